// What the OpenCL backend's files share.
#pragma once

#include <CL/cl.h>
#include <pthread.h>

#include "core/call.h"
#include "core/loader.h"
#include "core/plans.h"

// clang-format off
#define GA_OPENCL_SYMBOLS(X) \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clCreateContext) X(clRetainContext) X(clReleaseContext) X(clGetContextInfo) \
    X(clRetainCommandQueue) X(clGetCommandQueueInfo) X(clRetainMemObject) \
    X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFlush) X(clFinish) \
    X(clCreateBuffer) X(clReleaseMemObject) X(clGetMemObjectInfo) X(clEnqueueMigrateMemObjects) \
    X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer) \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) \
    X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) \
    X(clWaitForEvents) X(clSetEventCallback) X(clRetainEvent) X(clReleaseEvent) \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) X(clReleaseProgram) \
    X(clGetProgramInfo) X(clGetProgramBuildInfo) \
    X(clCreateKernel) X(clReleaseKernel) X(clGetKernelWorkGroupInfo) \
    X(clSetKernelArg) X(clEnqueueNDRangeKernel)
// clang-format on

typedef struct {
    GA_OPENCL_SYMBOLS(GA_SYMBOL_FIELD)
} ga_opencl_api;
extern ga_opencl_api ga_cl;

// Calls the driver; false, having failed the call, unless that succeeds.
#define GA_CL(function, ...) ga_opencl_check(ga_cl.function(__VA_ARGS__), #function)
bool ga_opencl_check(cl_int status, const char *function);
bool ga_opencl_out_of_memory(cl_int status);

// A ga_device's `driver`.
typedef struct {
    cl_platform_id platform;
    cl_device_id id;
    cl_device_type type;
    cl_ulong largest_buffer;  // in bytes
    char options[80];         // for building programs
    bool host_libraries;      // OpenBLAS and FFTW stand in for CLBlast and VkFFT, which take long to compile
    cl_context users_context; // of a device that the user added
    cl_command_queue users_queue;
    ga_library_use opening, warming, compiling, loading, launching, transforming;
} ga_opencl_device;

typedef struct {
    cl_context handle;
    cl_command_queue service; // for work that belongs to no stream
    ga_opencl_device *device;
    size_t group_size;
} ga_opencl_context;

typedef struct {
    cl_command_queue queue;
    ga_opencl_context *context;
    ga_cached_plan *plans;
} ga_opencl_stream;

int ga_opencl_probe(ga_device devices[GA_MAX_DEVICES], ga_text *report);
// Describes a device of the user's, having checked that the three belong together. `queue` may be null.
bool ga_opencl_describe(ga_device *device, ga_opencl_device *own, cl_device_id id, cl_context context,
                        cl_command_queue queue);
// What the device makes of kernels/trial.cl. It fails no call.
typedef enum { GA_SOUND, GA_DOUBLES_NEED_MENDING, GA_UNSOUND } ga_opencl_verdict;
ga_opencl_verdict ga_opencl_trial(const ga_opencl_device *device, bool doubles);

void *ga_opencl_compile(const ga_device *device, void *context, const char *source, size_t *bytes);
void *ga_opencl_load(void *context, const void *binary, size_t bytes, const char *name);
void ga_opencl_unload(void *kernel);
bool ga_opencl_launch(void *stream, void *kernel, dim_t groups, const ga_argument *arguments, int count);
// After a library has queued kernels: has exit wait for them, if they run on threads of this process.
bool ga_opencl_watch(ga_opencl_stream *stream);
// Lets go of the latest launch, if it is this context's.
void ga_opencl_forget_launch(const ga_opencl_context *context);

extern const ga_interop ga_opencl_interop;

extern const struct ga_libraries ga_opencl_libraries;
size_t ga_clblast_gemm(void *stream, const ga_job *job);
// The most elements of a padded copy in CLBlast, whose kernels count them in an int. Tests lower it.
extern dim_t ga_clblast_most_copied;
size_t ga_vkfft_transform(void *stream, const ga_job *job);
void ga_vkfft_drop_plans(void *stream);
