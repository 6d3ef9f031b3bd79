// LAPACK, with cuSOLVER.
#include "backend/cuda/lapack.h"

#include <cusolverDn.h>
#include <dlfcn.h>
#include <stdio.h>

#include "backend/cuda/types.h"

// These came with CUDA 12.6.2. An earlier 12.x has the same file name, and serves for all the rest.
#if CUSOLVER_VERSION >= 11701
#define RECENT(X)                                                                                            \
    X(cusolverDnXgeev_bufferSize)                                                                            \
    X(cusolverDnXgeev) X(cusolverDnXsyevBatched_bufferSize) X(cusolverDnXsyevBatched)
#else
#define RECENT(X)
#endif

// clang-format off
#define SYMBOLS(X) \
    X(cusolverDnCreate) X(cusolverDnDestroy) X(cusolverDnSetStream) X(cusolverDnCreateParams) \
    GA_EACH_TYPE(X, cusolverDn, getrf_bufferSize, getrf_bufferSize) GA_EACH_TYPE(X, cusolverDn, getrf, getrf) \
    GA_EACH_TYPE(X, cusolverDn, orgqr_bufferSize, ungqr_bufferSize) GA_EACH_TYPE(X, cusolverDn, orgqr, ungqr) \
    GA_EACH_TYPE(X, cusolverDn, ormqr_bufferSize, unmqr_bufferSize) GA_EACH_TYPE(X, cusolverDn, ormqr, unmqr) \
    GA_EACH_TYPE(X, cusolverDn, getrs, getrs) GA_EACH_TYPE(X, cusolverDn, potrfBatched, potrfBatched) \
    X(cusolverDnXpotrf_bufferSize) X(cusolverDnXpotrf) X(cusolverDnXgeqrf_bufferSize) X(cusolverDnXgeqrf) \
    X(cusolverDnXgesvd_bufferSize) X(cusolverDnXgesvd) X(cusolverDnXsyevd_bufferSize) X(cusolverDnXsyevd)
// clang-format on

static struct { SYMBOLS(GA_SYMBOL_FIELD) RECENT(GA_SYMBOL_FIELD) } solver;
static ga_library library = {GA_LIBRARY("libcusolver.so." GA_STRING(CUSOLVER_VER_MAJOR), solver, SYMBOLS),
                             GA_IN_TOOLKIT};

static bool has_recent;

// They must come from the very file that the others did, whose handles they take.
static void find_recent(void) {
    void *known, *address;
    Dl_info file;
    memcpy(&known, &solver.cusolverDnCreate, sizeof known);
    void *handle = dladdr(known, &file) ? dlopen(file.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    if (!handle) return;
#define FIND(name)                                                                                           \
    address = dlsym(handle, GA_STRING(name));                                                                \
    if (!address) return;                                                                                    \
    memcpy(&solver.name, &address, sizeof address);
    RECENT(FIND)
    (void)address;
    has_recent = true;
}

enum { MOST_EIGENPROBLEMS = 512 }; // in one call, whose workspace is large for each, however small it is

// One matrix of a job. While `sizing`, a routine only fills in the sizes of its workspaces.
typedef struct {
    const ga_job *job;
    ga_cuda_stream *stream;
    cudaDataType type;
    int m, n, *info;
    void *a, *more[GA_INFO], *in[2], *host;
    bool sizing;
    dim_t left, taken; // matrices from this one on, and those that the routine took
    int length;        // of the workspace in elements, where a routine is made for each type
    size_t bytes, host_bytes;
} task;

#define TYPED(real, complex, ...)                                                                            \
    GA_BY_TYPE(t->job->out.type, solver.cusolverDn, real, complex, t->stream->solver, __VA_ARGS__)
#define SIZES(name, ...)                                                                                     \
    solver.cusolverDnX##name##_bufferSize(t->stream->solver, t->stream->solver_options, __VA_ARGS__)
#define WORK(name, ...) solver.cusolverDnX##name(t->stream->solver, t->stream->solver_options, __VA_ARGS__)
#define WORKSPACES t->job->scratch, t->bytes, t->host, t->host_bytes, t->info
#define GENERIC(name, ...)                                                                                   \
    (t->sizing ? SIZES(name, __VA_ARGS__, t->type, &t->bytes, &t->host_bytes)                                \
               : WORK(name, __VA_ARGS__, t->type, WORKSPACES))

static cusolverStatus_t getrf(task *t) {
    if (t->sizing) return TYPED(getrf_bufferSize, getrf_bufferSize, t->m, t->n, t->a, t->m, &t->length);
    return TYPED(getrf, getrf, t->m, t->n, t->a, t->m, t->job->scratch, t->more[0], t->info);
}

static cusolverStatus_t getrs(task *t) {
    if (t->sizing) return CUSOLVER_STATUS_SUCCESS;
    cublasOperation_t op = ga_cublas_operation(t->job->lapack.op);
    return TYPED(getrs, getrs, op, t->m, t->n, t->in[0], t->m, t->in[1], t->a, t->m, t->info);
}

static cusolverStatus_t potrf(task *t) {
    cublasFillMode_t side = t->job->lapack.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    if (!ga_cuda_batched(t->job)) return GENERIC(potrf, side, t->n, t->type, t->a, t->n);
    t->bytes = ga_cuda_list_bytes(t->job);
    void *list = t->sizing ? NULL : ga_cuda_list(t->stream, t->job, &t->job->out);
    if (!list) return CUSOLVER_STATUS_SUCCESS;
    t->taken = t->left;
    return TYPED(potrfBatched, potrfBatched, side, t->n, list, t->n, t->info, t->taken);
}

static cusolverStatus_t geqrf(task *t) {
    return GENERIC(geqrf, t->m, t->n, t->type, t->a, t->m, t->type, t->more[0]);
}

static cusolverStatus_t ungqr(task *t) {
#define REFLECTORS t->m, t->n, t->job->in[0].dims[0], t->a, t->m, t->in[0]
    if (t->sizing) return TYPED(orgqr_bufferSize, ungqr_bufferSize, REFLECTORS, &t->length);
    return TYPED(orgqr, ungqr, REFLECTORS, t->job->scratch, t->length, t->info);
}

static cusolverStatus_t unmqr(task *t) {
    cublasOperation_t op = ga_cublas_operation(t->job->lapack.op);
#define PRODUCT                                                                                              \
    CUBLAS_SIDE_LEFT, op, t->m, t->n, t->job->in[0].dims[0], t->more[0], t->m, t->in[0], t->a, t->m
    if (t->sizing) return TYPED(ormqr_bufferSize, unmqr_bufferSize, PRODUCT, &t->length);
    return TYPED(ormqr, unmqr, PRODUCT, t->job->scratch, t->length, t->info);
}

static cudaDataType type_of_values(const task *t) { return ga_cuda_type(t->job->more[0].type); }

static cusolverEigMode_t vectors(const task *t) {
    return t->job->lapack.vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

static cusolverStatus_t gesvd(task *t) {
    signed char which = !t->job->lapack.vectors ? 'N' : t->job->more[1].dims[1] == t->m ? 'A' : 'S';
    return GENERIC(gesvd, which, which, t->m, t->n, t->type, t->a, t->m, type_of_values(t), t->more[0],
                   t->type, t->more[1], t->m, t->type, t->more[2], t->n);
}

static cusolverStatus_t heevd(task *t) {
#define HERMITIAN vectors(t), CUBLAS_FILL_MODE_LOWER, t->n, t->type, t->a, t->n, type_of_values(t), t->more[0]
#if CUSOLVER_VERSION >= 11701
    if (has_recent && ga_cuda_batched(t->job)) {
        t->taken = ga_min(t->left, MOST_EIGENPROBLEMS);
        if (t->sizing) return SIZES(syevBatched, HERMITIAN, t->type, &t->bytes, &t->host_bytes, t->taken);
        return WORK(syevBatched, HERMITIAN, t->type, WORKSPACES, t->taken);
    }
#endif
    return GENERIC(syevd, HERMITIAN);
}

static cusolverStatus_t geev(task *t) {
#if CUSOLVER_VERSION >= 11701
    if (!has_recent) {
        ga_fail(AF_ERR_NOT_SUPPORTED, "this needs the cuSOLVER of CUDA 12.6.2 or later");
        return CUSOLVER_STATUS_SUCCESS;
    }
    return GENERIC(geev, CUSOLVER_EIG_MODE_NOVECTOR, vectors(t), t->n, t->type, t->a, t->n, type_of_values(t),
                   t->more[0], t->type, NULL, t->n, t->type, t->more[1], t->n);
#else
    (void)t;
    ga_fail(AF_ERR_NOT_SUPPORTED, "this needs a build with CUDA 12.6.2 or later");
    return CUSOLVER_STATUS_SUCCESS;
#endif
}

static cusolverStatus_t run(task *t, dim_t i) {
    static cusolverStatus_t (*const routines[GA_LAPACK_ROUTINES])(task *) = {
        [GA_GETRF] = getrf, [GA_GETRS] = getrs, [GA_POTRF] = potrf, [GA_GEQRF] = geqrf, [GA_UNGQR] = ungqr,
        [GA_UNMQR] = unmqr, [GA_GESVD] = gesvd, [GA_HEEVD] = heevd, [GA_GEEV] = geev,
    };
    t->left = t->job->out.dims[2] - i;
    t->taken = 1;
    t->a = ga_matrix_address(&t->job->out, i);
    t->info = ga_matrix_address(&t->job->more[GA_INFO], i);
    for (int j = 0; j < GA_LENGTH(t->more); j++) t->more[j] = ga_matrix_address(&t->job->more[j], i);
    for (int j = 0; j < GA_LENGTH(t->in); j++) t->in[j] = ga_matrix_address(&t->job->in[j], i);
    return routines[t->job->lapack.routine](t);
}

static cusolverStatus_t make_handle(ga_cuda_stream *stream) {
    cusolverDnHandle_t handle = NULL;
    cusolverStatus_t status = solver.cusolverDnCreate(&handle);
    if (status) return status;
    status = solver.cusolverDnCreateParams(&stream->solver_options);
    if (status)
        solver.cusolverDnDestroy(handle);
    else
        stream->solver = handle;
    return status;
}

static cusolverStatus_t run_all(task *t) {
    // Each routine starts other parts of cuSOLVER and cuBLAS, which may register exit handlers.
    static ga_library_use uses[GA_LAPACK_ROUTINES];
    ga_library_use *use = &uses[t->job->lapack.routine];
    bool first = ga_first_use(use);
    cusolverStatus_t status = CUSOLVER_STATUS_SUCCESS;
    t->sizing = false;
    t->host = t->host_bytes ? ga_scratch(t->host_bytes) : NULL;
    for (dim_t i = 0; i < t->job->out.dims[2] && !status && !ga_failed(); i += t->taken) {
        status = run(t, i);
        // Queued work may still use the host's workspace, which is about to be reused or freed.
        if (t->host) GA_CU(cuStreamSynchronize, t->stream->handle);
    }
    if (first) ga_first_use_done(use);
    return status;
}

static size_t lapack(void *stream, const ga_job *job) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_recent);
    task t = {.job = job,
              .stream = stream,
              .type = ga_cuda_type(job->out.type),
              .m = job->out.dims[0],
              .n = job->out.dims[1],
              .sizing = true};
    cusolverStatus_t status = t.stream->solver ? CUSOLVER_STATUS_SUCCESS : make_handle(t.stream);
    if (!status) status = solver.cusolverDnSetStream(t.stream->solver, t.stream->handle);
    if (!status) status = run(&t, 0);
    // The arguments are valid, so this is a workspace that it cannot count.
    if (status == CUSOLVER_STATUS_INVALID_VALUE || t.length < 0) {
        ga_fail(AF_ERR_SIZE, "cuSOLVER refuses a matrix of %d x %d; expected a smaller one", t.m, t.n);
        return 0;
    }
    if (!status) {
        // At least a byte, as a routine may refuse a null workspace.
        size_t wanted = t.bytes + t.length * ga_size(job->out.type) + 1;
        if (wanted > job->scratch_bytes) return wanted;
        status = run_all(&t);
    }
    if (!status) return 0;
    char name[32];
    snprintf(name, sizeof name, "status %d", status);
    // A lack of memory has the job tried again, which it must not be once it has overwritten its matrix.
    ga_cuda_library_failed(t.stream, "cuSOLVER", name, t.sizing && status == CUSOLVER_STATUS_ALLOC_FAILED);
    return 0;
}

size_t ga_cusolver_lapack(void *stream, const ga_job *job) {
    ga_lapack_routine routine = job->lapack.routine;
    if (routine == GA_TRSM || ((routine == GA_GETRF || routine == GA_GETRS) && ga_cuda_batched(job)))
        return ga_cublas_lapack(stream, job);
    return ga_library_run(&library, lapack, stream, job);
}
