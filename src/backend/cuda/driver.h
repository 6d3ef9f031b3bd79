// What the CUDA backend's files share.
#pragma once

#include <cuda.h>

#include "backend/cuda/target.h"
#include "core/call.h"
#include "core/loader.h"
#include "core/plans.h"

#if CUDA_VERSION / 1000 == 13
#define GA_CUDA_MAJOR "13"
#elif CUDA_VERSION / 1000 == 12
#define GA_CUDA_MAJOR "12"
#else
#error "The CUDA backend needs CUDA 12 or 13. Configure with -DGPUARRAY_CUDA=OFF to leave it out."
#endif

// clang-format off
#define GA_CUDA_SYMBOLS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuCtxGetId) X(cuCtxGetCurrent) X(cuCtxSetCurrent) \
    X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuStreamGetCtx) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) \
    X(cuMemcpyAsync) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemsetD8Async) \
    X(cuStreamCreate) X(cuStreamSynchronize) X(cuStreamWaitEvent) X(cuCtxSynchronize) \
    X(cuStreamIsCapturing) X(cuThreadExchangeStreamCaptureMode) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) \
    X(cuModuleLoadData) X(cuModuleGetFunction) X(cuModuleUnload) X(cuLaunchKernel) \
    X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphAddKernelNode) X(cuGraphAddChildGraphNode) \
    X(cuGraphAddDependencies) X(cuStreamBeginCapture) X(cuStreamEndCapture) \
    X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphExecDestroy)
// clang-format on

typedef struct {
    GA_CUDA_SYMBOLS(GA_SYMBOL_FIELD)
} ga_cuda_api;
extern ga_cuda_api ga_cu;

// Calls the driver; false, having failed the call, unless that succeeds.
#define GA_CU(function, ...) ga_cuda_check(ga_cu.function(__VA_ARGS__), #function)
bool ga_cuda_check(CUresult result, const char *function);

// The toolkit's libraries that others of them need.
extern const char *const ga_cuda_companions[];
// Completes a ga_library that comes with the toolkit.
#define GA_IN_TOOLKIT                                                                                        \
    .folder = GA_CUDA_LIBRARY_DIR, .companions = ga_cuda_companions,                                         \
    .remedy = "install the CUDA toolkit, or add its folder to LD_LIBRARY_PATH"

enum { GA_CUDA_GROUP_SIZE = 256 };

// A ga_device's `driver`.
typedef struct {
    CUdevice handle;
    ga_cuda_target target;
} ga_cuda_device;

typedef struct {
    CUcontext handle;
    unsigned long long id; // a reset keeps the handle, and changes this
} ga_cuda_context;

// False once a reset has destroyed it.
bool ga_cuda_is_alive(const ga_cuda_context *context);

// Around calls of the driver and its libraries, so that they harm no capture of a graph. They nest.
void ga_cuda_relax(void);
void ga_cuda_restore(void);

typedef enum {
    GA_UNCAPTURED,
    GA_CAPTURED,
    GA_BARRED // the legacy stream, which cannot be used while a blocking one is captured
} ga_cuda_capture;
ga_cuda_capture ga_cuda_capture_of(CUstream stream);

// cuCtxSynchronize, cuStreamSynchronize, cuEventRecord and cuStreamWaitEvent, in forms that leave every
// capture valid and add nothing to it. The first fails no call.
CUresult ga_cuda_wait_for_all(void);
bool ga_cuda_sync(CUstream stream);
bool ga_cuda_record(CUevent event, CUstream stream);
bool ga_cuda_wait(CUevent event, CUstream stream);

typedef struct {
    CUstream handle; // it may be the user's and change between jobs, so each job gives it to its library
    char *staging;   // page-locked, for small transfers
    size_t staged;   // the bytes of it that uploads in flight may be reading
    struct cublasContext *blas;
    struct cusolverDnContext *solver;
    struct cusolverDnParams *solver_options;
    struct cusparseContext *sparse;
    struct cudnnContext *dnn;
    ga_cached_plan *plans, *layer_plans;
    CUstream spare; // on which jobs are captured for a graph
    bool capturing;
    CUdeviceptr graph_workspace; // cuBLAS's, in this stream's graphs
} ga_cuda_stream;

// Where the work of a job goes, if a graph can take it.
static inline CUstream ga_cuda_job_stream(const ga_cuda_stream *stream) {
    return stream->capturing ? stream->spare : stream->handle;
}

typedef struct {
    CUmodule module;
    CUfunction function;
} ga_cuda_kernel;

// Fails the call for a library's status, or for the fault on the device that lies behind it.
bool ga_cuda_library_failed(ga_cuda_stream *stream, const char *library, const char *status, bool no_memory);

typedef struct {
    int version; // as CUDA_VERSION counts
    ga_cuda_architectures known;
} ga_nvrtc;

int ga_cuda_probe(ga_device devices[GA_MAX_DEVICES], ga_text *report);
// Describes the driver's device of that number. False, with the reason in `report`, if it must be left out.
bool ga_cuda_describe(ga_device *device, ga_cuda_device *own, int number, const ga_nvrtc *nvrtc,
                      ga_text *report);

// False, with the reason in `report`, if NVRTC cannot be opened.
bool ga_nvrtc_describe(ga_nvrtc *nvrtc, ga_text *report);
// What a binary depends on in the way that it is compiled.
extern const char ga_nvrtc_options[];
void *ga_nvrtc_compile(const ga_device *device, void *context, const char *source, size_t *bytes);

extern const ga_interop ga_cuda_interop;
extern const struct ga_graphs ga_cuda_graphs;

size_t ga_cublas_gemm(void *stream, const ga_job *job);
size_t ga_cusolver_lapack(void *stream, const ga_job *job);
void ga_cufft_drop_plans(void *stream);
size_t ga_cufft_transform(void *stream, const ga_job *job);
size_t ga_cusparse_product(void *stream, const ga_job *job);
void ga_cudnn_drop_plans(void *stream);
// Whether the next two may make a plan for this job.
bool ga_cudnn_must_plan(void *stream, const ga_job *job);
size_t ga_cudnn_plan_layer(void *stream, const ga_job *job);
size_t ga_cudnn_layer(void *stream, const ga_job *job);
