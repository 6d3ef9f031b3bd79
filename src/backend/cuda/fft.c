// Fourier transforms, with cuFFT. Plans own no work area: the pool lends one for each transform.
#include <cufftXt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/driver.h"

// clang-format off
#define SYMBOLS(X) \
    X(cufftCreate) X(cufftDestroy) X(cufftSetAutoAllocation) X(cufftMakePlanMany64) X(cufftSetStream) \
    X(cufftSetWorkArea) X(cufftXtExec)
// clang-format on

static struct { SYMBOLS(GA_SYMBOL_FIELD) } fft;
static ga_library library = {GA_LIBRARY("libcufft.so." GA_STRING(CUFFT_VER_MAJOR), fft, SYMBOLS),
                             GA_IN_TOOLKIT};

typedef struct {
    ga_fft_plan key;
    cufftHandle handle;
    ga_cuda_stream *stream;
    size_t scratch_bytes;
    bool warm; // it has run
} cuda_plan;

static bool check(ga_cuda_stream *stream, cufftResult result) {
    if (result == CUFFT_SUCCESS) return true;
    char status[64];
    snprintf(status, sizeof status, "error %d%s", result,
             result == CUFFT_ALLOC_FAILED   ? " (out of memory)"
             : result == CUFFT_INVALID_SIZE ? " (it does not take this size)"
                                            : "");
    return ga_cuda_library_failed(stream, "cuFFT", status, result == CUFFT_ALLOC_FAILED);
}

// cuFFT loads its kernels for a new plan, and unloads them with the last. Threads do that in turn, like all
// loading of modules.
static pthread_mutex_t loading = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void destroy(void *opaque) {
    cuda_plan *plan = opaque;
    // A transform in flight reads the plan's tables.
    ga_cu.cuStreamSynchronize(plan->stream->handle);
    pthread_mutex_lock(&loading);
    fft.cufftDestroy(plan->handle);
    pthread_mutex_unlock(&loading);
    free(plan);
}

static cuda_plan *make_plan(ga_cuda_stream *stream, const ga_fft_plan *key) {
    static const cufftType types[][2] = {
        [GA_FORWARD] = {CUFFT_C2C, CUFFT_Z2Z},
        [GA_INVERSE] = {CUFFT_C2C, CUFFT_Z2Z},
        [GA_FROM_REAL] = {CUFFT_R2C, CUFFT_D2Z},
        [GA_TO_REAL] = {CUFFT_C2R, CUFFT_Z2D},
    };
    if (!ga_check(
            !ga_cuda_capture_of(CU_STREAM_LEGACY), AF_ERR_NOT_SUPPORTED,
            "cuFFT makes a new plan on the legacy stream, which cannot be used while a blocking stream is "
            "being captured; capture a non-blocking one, or run this transform once beforehand"))
        return NULL;
    cuda_plan *plan = ga_alloc(sizeof *plan);
    if (!plan || !check(stream, fft.cufftCreate(&plan->handle))) {
        free(plan);
        return NULL;
    }
    plan->key = *key;
    plan->stream = stream;
    const ga_fft_shape *shape = &key->shape;
    long long lengths[3] = {0}; // the slowest axis first
    for (int d = 0; d < shape->rank; d++) lengths[d] = shape->lengths[shape->rank - 1 - d];
    cufftType type = types[shape->kind][ga_types[key->type].part == f64];
    // cuFFT fills the plan's tables on the legacy stream, for which ours do not wait.
    if (check(stream, fft.cufftSetAutoAllocation(plan->handle, 0)) &&
        check(stream, fft.cufftMakePlanMany64(plan->handle, shape->rank, lengths, NULL, 1, 0, NULL, 1, 0,
                                              type, shape->batch, &plan->scratch_bytes)) &&
        GA_CU(cuStreamSynchronize, CU_STREAM_LEGACY))
        return plan;
    destroy(plan);
    return NULL;
}

static size_t execute(ga_cuda_stream *stream, cuda_plan *plan, const ga_job *job) {
    size_t wanted = plan->scratch_bytes > job->scratch_bytes ? plan->scratch_bytes : 0;
    bool forward = job->fft.kind == GA_FORWARD || job->fft.kind == GA_FROM_REAL;
    if (!wanted && check(stream, fft.cufftSetStream(plan->handle, stream->handle)) &&
        (!plan->scratch_bytes || check(stream, fft.cufftSetWorkArea(plan->handle, job->scratch))))
        check(stream, fft.cufftXtExec(plan->handle, ga_address(&job->in[0]), ga_address(&job->out),
                                      forward ? CUFFT_FORWARD : CUFFT_INVERSE));
    plan->warm = plan->warm || !wanted;
    ga_fft_plan_put(&stream->plans, &plan->key, destroy);
    return wanted;
}

static size_t transform(void *opaque, const ga_job *job) {
    ga_cuda_stream *stream = opaque;
    ga_fft_plan key = ga_plan_key(job, 0);
    cuda_plan *plan = ga_fft_plan_take(&stream->plans, &key);
    if (plan && plan->warm) return execute(stream, plan, job);
    pthread_mutex_lock(&loading);
    if (!plan) plan = make_plan(stream, &key);
    size_t wanted = plan ? execute(stream, plan, job) : 0;
    pthread_mutex_unlock(&loading);
    return wanted;
}

size_t ga_cufft_transform(void *stream, const ga_job *job) {
    return ga_library_run(&library, transform, stream, job);
}

void ga_cufft_drop_plans(void *stream) { ga_plans_shrink(&((ga_cuda_stream *)stream)->plans, 0, destroy); }
