// Matrix products, triangular systems and batches of LU factorisations, with cuBLAS.
#include <cublas_v2.h>

#include "backend/cuda/lapack.h"
#include "backend/cuda/types.h"
#include "core/context.h"

// clang-format off
#define SYMBOLS(X) \
    X(cublasCreate) X(cublasSetStream) X(cublasSetWorkspace) X(cublasSetMathMode) X(cublasGetStatusName) \
    X(cublasGemmEx) X(cublasGemmStridedBatchedEx) \
    GA_EACH_TYPE(X, cublas, trsm, trsm) GA_EACH_TYPE(X, cublas, trsmBatched, trsmBatched) \
    GA_EACH_TYPE(X, cublas, getrfBatched, getrfBatched) GA_EACH_TYPE(X, cublas, getrsBatched, getrsBatched)
// clang-format on

static struct { SYMBOLS(GA_SYMBOL_FIELD) } blas;
static ga_library library = {GA_LIBRARY("libcublas.so." GA_STRING(CUBLAS_VER_MAJOR), blas, SYMBOLS),
                             GA_IN_TOOLKIT};

static cublasStatus_t make_handle(ga_cuda_stream *stream) {
    cublasHandle_t handle = NULL;
    cublasStatus_t status = blas.cublasCreate(&handle);
    if (!status) stream->blas = handle;
    return status;
}

// Else a graph would allocate a workspace each time it ran. The sizes are those of cuBLAS's own, so that it
// chooses the same algorithms. Setting the stream takes this one away again.
static cublasStatus_t set_graph_workspace(ga_cuda_stream *stream) {
    const ga_cuda_device *device = ga_this_device()->driver;
    size_t bytes = (size_t)(device->target.architecture >= GA_HOPPER ? 32 : 4) << 20;
    if (!stream->graph_workspace && ga_cu.cuMemAlloc(&stream->graph_workspace, bytes))
        return CUBLAS_STATUS_ALLOC_FAILED;
    return blas.cublasSetWorkspace(stream->blas, (void *)stream->graph_workspace, bytes);
}

// A stream passes from thread to thread, so each job sets its own mode.
static cublasStatus_t prepare(ga_cuda_stream *stream, int mode) {
    cublasStatus_t status = stream->blas ? CUBLAS_STATUS_SUCCESS : make_handle(stream);
    if (!status) status = blas.cublasSetStream(stream->blas, ga_cuda_job_stream(stream));
    if (!status && stream->capturing) status = set_graph_workspace(stream);
    if (status) return status;
    // The default mode never uses TF32, but would add up the parts of an f16 product in f16.
    return blas.cublasSetMathMode(stream->blas, mode | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
}

static cublasComputeType_t compute_type(af_dtype type, int mode) {
    mode &= ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    bool pedantic = mode == CUBLAS_PEDANTIC_MATH;
    if (ga_types[type].part == f64) return pedantic ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
    if (mode == CUBLAS_TF32_TENSOR_OP_MATH && !ga_is_half(type)) return CUBLAS_COMPUTE_32F_FAST_TF32;
    return pedantic ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
}

static cublasStatus_t multiply(cublasHandle_t handle, const ga_job *job) {
    const ga_gemm_shape *g = &job->gemm;
    cudaDataType type = ga_cuda_type(job->out.type);
    cublasComputeType_t compute = compute_type(job->out.type, g->math_mode);
    cublasOperation_t op_a = ga_cublas_operation(g->ops[0]), op_b = ga_cublas_operation(g->ops[1]);
    ga_cuda_scalar alpha = {g->alpha}, beta = {g->beta};
    void *a = ga_address(&job->in[0]), *b = ga_address(&job->in[1]), *c = ga_address(&job->out);
    if (g->batch == 1)
        return blas.cublasGemmEx(handle, op_a, op_b, g->m, g->n, g->k, &alpha, a, type, g->leads[0], b, type,
                                 g->leads[1], &beta, c, type, g->out_lead, compute, CUBLAS_GEMM_DEFAULT);
    return blas.cublasGemmStridedBatchedEx(handle, op_a, op_b, g->m, g->n, g->k, &alpha, a, type, g->leads[0],
                                           g->steps[0], b, type, g->leads[1], g->steps[1], &beta, c, type,
                                           g->out_lead, g->out_step, g->batch, compute, CUBLAS_GEMM_DEFAULT);
}

static size_t gemm(void *opaque, const ga_job *job) {
    ga_cuda_stream *stream = opaque;
    cublasStatus_t status = prepare(stream, job->gemm.math_mode);
    if (!status) status = multiply(stream->blas, job);
    if (status)
        ga_cuda_library_failed(stream, "cuBLAS", blas.cublasGetStatusName(status),
                               status == CUBLAS_STATUS_ALLOC_FAILED);
    return 0;
}

size_t ga_cublas_gemm(void *stream, const ga_job *job) { return ga_library_run(&library, gemm, stream, job); }

#define TYPED(name, ...) GA_BY_TYPE(job->out.type, blas.cublas, name, name, stream->blas, __VA_ARGS__)

static cublasStatus_t solve(ga_cuda_stream *stream, const ga_job *job) {
    const ga_lapack_shape *how = &job->lapack;
    const ga_operand *a = &job->in[0], *b = &job->out;
    int m = b->dims[0], n = b->dims[1], batch = b->dims[2], lead = a->strides[1], invalid = 0;
    ga_cuda_scalar one = {ga_value_from(b->type, 1, 0)};
    cublasOperation_t op = ga_cublas_operation(how->op);
#define TRIANGLE                                                                                             \
    CUBLAS_SIDE_LEFT, how->upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, op,                      \
        how->unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, a->dims[1], n, (void *)&one
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    if (!ga_cuda_batched(job)) {
        for (int i = 0; i < batch && !status; i++)
            status = TYPED(trsm, TRIANGLE, ga_matrix_address(a, i), lead, ga_matrix_address(b, i), m);
        return status;
    }
    void *outs = ga_cuda_list(stream, job, b), *ins = a->memory ? ga_cuda_list(stream, job, a) : NULL;
    if (ga_failed()) return status;
    if (how->routine == GA_TRSM) return TYPED(trsmBatched, TRIANGLE, ins, lead, outs, m, batch);
    if (how->routine == GA_GETRS) {
        status = TYPED(getrsBatched, op, m, n, ins, m, ga_address(&job->in[1]), outs, m, &invalid, batch);
        return !status && invalid ? CUBLAS_STATUS_INVALID_VALUE : status;
    }
    return TYPED(getrfBatched, m, outs, m, ga_address(&job->more[0]), ga_address(&job->more[GA_INFO]), batch);
}

static size_t lapack(void *opaque, const ga_job *job) {
    ga_cuda_stream *stream = opaque;
    cublasStatus_t status = prepare(stream, CUBLAS_DEFAULT_MATH);
    // A lack of memory has the job tried again, which it must not be once it has overwritten its matrix.
    bool no_memory = status == CUBLAS_STATUS_ALLOC_FAILED;
    if (!status && ga_cuda_batched(job) && !job->scratch) return ga_cuda_list_bytes(job);
    if (!status) status = solve(stream, job);
    if (status) ga_cuda_library_failed(stream, "cuBLAS", blas.cublasGetStatusName(status), no_memory);
    return 0;
}

size_t ga_cublas_lapack(void *stream, const ga_job *job) {
    return ga_library_run(&library, lapack, stream, job);
}
