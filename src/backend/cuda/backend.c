// Contexts, memory, streams, events and kernels, on the driver API.
//
// Clean-ups ignore the driver's result: it can only be a sticky error, which the next piece of work reports.
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/driver.h"

enum { STAGING_BYTES = 256 << 10, SMALL_TRANSFER = 32 << 10 };

static CUstream handle_of(void *stream) { return ((ga_cuda_stream *)stream)->handle; }

static void *open_context(const ga_device *device) {
    static ga_library_use use;
    const ga_cuda_device *own = device->driver;
    ga_cuda_context *context = ga_alloc(sizeof *context);
    bool first = ga_first_use(&use);
    ga_cuda_relax();
    bool made = context && GA_CU(cuDevicePrimaryCtxRetain, &context->handle, own->handle) &&
                GA_CU(cuCtxSetCurrent, context->handle) && GA_CU(cuCtxGetId, context->handle, &context->id);
    ga_cuda_restore();
    if (first) ga_first_use_done(&use);
    return ga_kept_if(made, context);
}

bool ga_cuda_is_alive(const ga_cuda_context *context) {
    unsigned long long id = 0;
    CUresult result = ga_cu.cuCtxGetId(context->handle, &id);
    if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT) return false;
    return result != CUDA_SUCCESS || id == context->id;
}

static bool bind_context(void *opaque) {
    const ga_cuda_context *context = opaque;
    if (!ga_cuda_is_alive(context)) return false;
    // The host program may have changed it since the last call.
    CUcontext current = NULL;
    ga_cu.cuCtxGetCurrent(&current);
    if (current != context->handle) ga_cu.cuCtxSetCurrent(context->handle);
    return true;
}

static bool allocated(CUresult result, const char *function) {
    return result != CUDA_ERROR_OUT_OF_MEMORY && ga_cuda_check(result, function);
}

static void *alloc_device(void *context, size_t bytes) {
    (void)context;
    CUdeviceptr memory = 0;
    return allocated(ga_cu.cuMemAlloc(&memory, bytes), "cuMemAlloc") ? (void *)memory : NULL;
}

static void free_device(void *context, void *memory) {
    (void)context;
    ga_cu.cuMemFree((CUdeviceptr)memory);
}

static void *alloc_pinned(void *context, size_t bytes) {
    (void)context;
    void *memory = NULL;
    CUresult result = ga_cu.cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE);
    return allocated(result, "cuMemHostAlloc") ? memory : NULL;
}

static void free_pinned(void *context, void *memory) {
    (void)context;
    ga_cu.cuMemFreeHost(memory);
}

static void *stream_new(void *context) {
    (void)context;
    ga_cuda_stream *stream = ga_alloc(sizeof *stream);
    return ga_kept_if(stream && GA_CU(cuStreamCreate, &stream->handle, CU_STREAM_NON_BLOCKING), stream);
}

static bool sync_stream(void *stream) { return ga_cuda_sync(handle_of(stream)); }

// Page-locked room for a small transfer, which no earlier one is using. NULL for a large one.
static char *stage(ga_cuda_stream *stream, size_t bytes) {
    if (bytes > SMALL_TRANSFER) return NULL;
    if (!stream->staging) stream->staging = alloc_pinned(NULL, STAGING_BYTES);
    if (!stream->staging) return NULL;
    if (stream->staged + bytes > STAGING_BYTES) {
        if (!sync_stream(stream)) return NULL;
        stream->staged = 0;
    }
    char *room = stream->staging + stream->staged;
    stream->staged += ga_div_up((dim_t)bytes, 64) * 64;
    return room;
}

static bool upload(void *stream, void *memory, size_t offset, const void *from, size_t bytes) {
    char *room = stage(stream, bytes);
    if (ga_failed()) return false;
    if (room) from = memcpy(room, from, bytes);
    // The driver would read the user's own page-locked memory after returning.
    return GA_CU(cuMemcpyHtoDAsync, (CUdeviceptr)memory + offset, from, bytes, handle_of(stream)) &&
           (room || sync_stream(stream));
}

static bool download(void *opaque, void *to, void *memory, size_t offset, size_t bytes) {
    ga_cuda_stream *stream = opaque;
    char *room = stage(stream, bytes);
    if (ga_failed() ||
        !GA_CU(cuMemcpyDtoHAsync, room ? room : to, (CUdeviceptr)memory + offset, bytes, stream->handle) ||
        !sync_stream(stream))
        return false;
    if (room) memcpy(to, room, bytes);
    stream->staged = 0;
    return true;
}

static bool copy(void *stream, void *to, size_t to_offset, void *from, size_t from_offset, size_t bytes) {
    return GA_CU(cuMemcpyAsync, (CUdeviceptr)to + to_offset, (CUdeviceptr)from + from_offset, bytes,
                 handle_of(stream));
}

static bool clear(void *stream, void *memory, size_t bytes) {
    return GA_CU(cuMemsetD8Async, (CUdeviceptr)memory, 0, bytes, handle_of(stream));
}

static void *event_new(void *context) {
    (void)context;
    CUevent event = NULL;
    return GA_CU(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING) ? event : NULL;
}

static void event_free(void *event) { ga_cu.cuEventDestroy(event); }
static bool event_record(void *event, void *stream) { return ga_cuda_record(event, handle_of(stream)); }
static bool event_wait(void *event, void *stream) { return ga_cuda_wait(event, handle_of(stream)); }
static bool event_sync(void *event) { return GA_CU(cuEventSynchronize, event); }

// The libraries load their kernels lazily, inside any call. Under compute-sanitizer that deadlocks with a
// thread that loads a module, as we do and as cuDNN does for a new handle or plan. So the two take turns.
static pthread_rwlock_t modules = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static size_t in_turn(bool loads_modules, ga_routine routine, void *stream, const ga_job *job) {
    (loads_modules ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&modules);
    size_t wanted = routine(stream, job);
    pthread_rwlock_unlock(&modules);
    return wanted;
}

static size_t in_library(ga_routine routine, void *stream, const ga_job *job) {
    return in_turn(false, routine, stream, job);
}

static size_t gemm(void *stream, const ga_job *job) { return in_library(ga_cublas_gemm, stream, job); }
static size_t lapack(void *stream, const ga_job *job) { return in_library(ga_cusolver_lapack, stream, job); }
static size_t fft(void *stream, const ga_job *job) { return in_library(ga_cufft_transform, stream, job); }
static size_t csr_product(void *stream, const ga_job *job) {
    return in_library(ga_cusparse_product, stream, job);
}
static size_t plan_layer(void *stream, const ga_job *job) {
    return in_turn(ga_cudnn_must_plan(stream, job), ga_cudnn_plan_layer, stream, job);
}
static size_t layer(void *stream, const ga_job *job) {
    return in_turn(ga_cudnn_must_plan(stream, job), ga_cudnn_layer, stream, job);
}

static void drop_plans(void *stream) {
    ga_cufft_drop_plans(stream);
    ga_cudnn_drop_plans(stream);
}

static void *load(void *context, const void *binary, size_t bytes, const char *name) {
    (void)context, (void)bytes;
    ga_cuda_kernel *kernel = ga_alloc(sizeof *kernel);
    pthread_rwlock_wrlock(&modules);
    bool loaded = kernel && GA_CU(cuModuleLoadData, &kernel->module, binary);
    bool found = loaded && GA_CU(cuModuleGetFunction, &kernel->function, kernel->module, name);
    if (loaded && !found) ga_cu.cuModuleUnload(kernel->module);
    pthread_rwlock_unlock(&modules);
    return ga_kept_if(found, kernel);
}

static void unload(void *opaque) {
    ga_cuda_kernel *kernel = opaque;
    ga_cu.cuModuleUnload(kernel->module);
    free(kernel);
}

static bool launch(void *stream, void *kernel, dim_t groups, const ga_argument *arguments, int count) {
    if (groups > INT32_MAX)
        return ga_fail(AF_ERR_SIZE, "a kernel of %lld groups is too large for CUDA", groups);
    void *places[count + 1];
    for (int i = 0; i < count; i++) places[i] = (void *)&arguments[i].value;
    // A profiler shows which call the kernel ran for.
    nvtxRangePushA(ga_call.function);
    bool launched = GA_CU(cuLaunchKernel, ((ga_cuda_kernel *)kernel)->function, (unsigned)groups, 1, 1,
                          GA_CUDA_GROUP_SIZE, 1, 1, 0, handle_of(stream), places, NULL);
    nvtxRangePop();
    return launched;
}

static const struct ga_libraries libraries = {
    .gemm = gemm,
    .fft = fft,
    .lapack = lapack,
    .lapack_batch = 1 << 15, // the batched routines refuse longer batches
    .csr_product = csr_product,
    .plan_layer = plan_layer,
    .layer = layer,
    .drop_plans = drop_plans,
    .lu_stops = true,
    .half_gemm = true,
    .real_fft = true,
};

const ga_backend ga_cuda_backend = {
    .id = AF_BACKEND_CUDA,
    .name = "CUDA",
    .probe = ga_cuda_probe,
    .open = open_context,
    .bind = bind_context,
    .enter = ga_cuda_relax,
    .leave = ga_cuda_restore,
    .alloc = alloc_device,
    .free = free_device,
    .alloc_pinned = alloc_pinned,
    .free_pinned = free_pinned,
    .stream_new = stream_new,
    .upload = upload,
    .download = download,
    .copy = copy,
    .clear = clear,
    .sync = sync_stream,
    .event_new = event_new,
    .event_free = event_free,
    .event_record = event_record,
    .event_wait = event_wait,
    .event_sync = event_sync,
    .compile = ga_nvrtc_compile,
    .load = load,
    .unload = unload,
    .launch = launch,
    .graphs = &ga_cuda_graphs,
    .libraries = &libraries,
    .interop = &ga_cuda_interop,
};
