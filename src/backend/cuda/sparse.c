// CSR times a vector, with that of cuSPARSE's algorithms which repeats to the bit.
#include <cusparse.h>

#include "backend/cuda/driver.h"
#include "backend/cuda/types.h"

// clang-format off
#define SYMBOLS(X) \
    X(cusparseCreate) X(cusparseSetStream) X(cusparseGetErrorName) \
    X(cusparseCreateCsr) X(cusparseDestroySpMat) X(cusparseCreateDnVec) X(cusparseDestroyDnVec) \
    X(cusparseSpMV_bufferSize) X(cusparseSpMV)
// clang-format on

static struct { SYMBOLS(GA_SYMBOL_FIELD) } sparse;
static ga_library library = {GA_LIBRARY("libcusparse.so." GA_STRING(CUSPARSE_VER_MAJOR), sparse, SYMBOLS),
                             GA_IN_TOOLKIT};

#define PLAIN CUSPARSE_OPERATION_NON_TRANSPOSE

typedef struct {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cudaDataType type;
    ga_cuda_scalar one, zero;
    size_t scratch_bytes; // that it needs
} product;

static cusparseStatus_t make_handle(ga_cuda_stream *stream) {
    cusparseHandle_t handle = NULL;
    cusparseStatus_t status = sparse.cusparseCreate(&handle);
    if (!status) stream->sparse = handle;
    return status;
}

static cusparseStatus_t times_vector(product *p, const ga_job *job) {
    cusparseDnVecDescr_t x = NULL, y = NULL;
    cusparseStatus_t status =
        sparse.cusparseCreateDnVec(&x, job->in[3].dims[0], ga_address(&job->in[3]), p->type);
    if (!status) status = sparse.cusparseCreateDnVec(&y, job->out.dims[0], ga_address(&job->out), p->type);
    if (!status)
        status = sparse.cusparseSpMV_bufferSize(p->handle, PLAIN, &p->one, p->matrix, x, &p->zero, y, p->type,
                                                CUSPARSE_SPMV_CSR_ALG2, &p->scratch_bytes);
    if (!status && p->scratch_bytes <= job->scratch_bytes)
        status = sparse.cusparseSpMV(p->handle, PLAIN, &p->one, p->matrix, x, &p->zero, y, p->type,
                                     CUSPARSE_SPMV_CSR_ALG2, job->scratch);
    if (x) sparse.cusparseDestroyDnVec(x);
    if (y) sparse.cusparseDestroyDnVec(y);
    return status;
}

static size_t multiply(void *opaque, const ga_job *job) {
    ga_cuda_stream *stream = opaque;
    // cuSPARSE does not promise to leave the output unread when beta is 0, and old bytes may spell NaN.
    size_t bytes = ga_count(job->out.shape) * ga_size(job->out.type);
    if (!GA_CU(cuMemsetD8Async, (CUdeviceptr)ga_address(&job->out), 0, bytes, ga_cuda_job_stream(stream)))
        return 0;
    cusparseStatus_t status = stream->sparse ? CUSPARSE_STATUS_SUCCESS : make_handle(stream);
    if (!status) status = sparse.cusparseSetStream(stream->sparse, ga_cuda_job_stream(stream));
    product p = {.handle = stream->sparse,
                 .type = ga_cuda_type(job->out.type),
                 .one = {ga_value_from(job->out.type, 1, 0)}};
    if (!status)
        status = sparse.cusparseCreateCsr(&p.matrix, job->out.dims[0], job->in[3].dims[0], job->in[0].dims[0],
                                          ga_address(&job->in[1]), ga_address(&job->in[2]),
                                          ga_address(&job->in[0]), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                          CUSPARSE_INDEX_BASE_ZERO, p.type);
    if (!status) status = times_vector(&p, job);
    if (p.matrix) sparse.cusparseDestroySpMat(p.matrix);
    if (!status) return p.scratch_bytes > job->scratch_bytes ? p.scratch_bytes : 0;
    ga_cuda_library_failed(stream, "cuSPARSE", sparse.cusparseGetErrorName(status),
                           status == CUSPARSE_STATUS_ALLOC_FAILED);
    return 0;
}

size_t ga_cusparse_product(void *stream, const ga_job *job) {
    return ga_library_run(&library, multiply, stream, job);
}
