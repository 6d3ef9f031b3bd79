// Compiles, loads and launches kernels.
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "backend/opencl/driver.h"

enum { MOST_REMEMBERED = 256 };

typedef struct {
    cl_kernel handle;
    pthread_mutex_t mutex; // a cl_kernel holds its arguments until it is queued
    // Those of 32 bits that it holds, each plus one, or 0. Setting one takes a tenth of a microsecond.
    uint64_t numbers[MOST_REMEMBERED];
} opencl_kernel;

// NVIDIA's compiler ignores #line, and counts the lines of the whole source. This counts them again.
static bool fail_to_compile(const char *error, const char *source) {
    static const char whole[] = "<kernel>:", directive[] = "#line 1 \"";
    char *rest = NULL;
    const char *file = NULL;
    long wanted =
        source && !strncmp(error, whole, strlen(whole)) ? strtol(error + strlen(whole), &rest, 10) : 0;
    long first = 0;
    for (long line = 1; line < wanted && source; line++, source = strchr(source, '\n')) {
        source += line > 1;
        if (!strncmp(source, directive, strlen(directive))) file = source + strlen(directive), first = line;
    }
    if (!file) return ga_fail(AF_ERR_INTERNAL, "the OpenCL compiler failed: %s", error);
    return ga_fail(AF_ERR_INTERNAL, "the OpenCL compiler failed: %.*s:%ld%s", (int)strcspn(file, "\""), file,
                   wanted - first, rest);
}

// `source` is null for a binary.
static bool build(cl_program program, const ga_opencl_device *device, const char *source) {
    cl_int status = ga_cl.clBuildProgram(program, 1, &device->id, device->options, NULL, NULL);
    if (status != CL_BUILD_PROGRAM_FAILURE) return ga_opencl_check(status, "clBuildProgram");
    size_t size = 0;
    ga_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = ga_temp(size + 1);
    if (!log) return false;
    ga_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return fail_to_compile(ga_from_first_error(log), source);
}

// A program of a user's context has a place for each of its devices, though it was built for one.
static void *binary_of(cl_program program, cl_device_id device, size_t *bytes) {
    cl_uint count = 0;
    GA_CL(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL);
    cl_device_id *ids = ga_temp(count * sizeof(cl_device_id));
    size_t *sizes = ga_temp(count * sizeof *sizes), own = 0;
    void **binaries = ga_temp(count * sizeof *binaries);
    if (ga_failed() ||
        !GA_CL(clGetProgramInfo, program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), ids, NULL) ||
        !GA_CL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (ids[i] == device) own = i;
    if (!ga_check(count && sizes[own], AF_ERR_DRIVER, "the OpenCL driver gave no binary for a program"))
        return NULL;
    for (size_t i = 0; i < count; i++) binaries[i] = i == own ? ga_alloc(sizes[i]) : ga_scratch(sizes[i]);
    *bytes = sizes[own];
    bool read = !ga_failed() && GA_CL(clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                                      count * sizeof *binaries, binaries, NULL);
    return ga_kept_if(read, binaries[own]);
}

// Each stage of a GPU's compiler registers exit handlers when it first runs, and ours must come after them. A
// hit in the driver's own cache would put that off, so this builds a kernel that no cache can hold.
static void warm_up(const ga_opencl_context *context) {
    ga_opencl_device *device = context->device;
    if (device->type & CL_DEVICE_TYPE_CPU || !ga_first_use(&device->warming)) return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char source[96];
    snprintf(source, sizeof source, "kernel void warm(global long *x) { *x = %lld%09ld; }",
             (long long)now.tv_sec, now.tv_nsec);
    cl_program program =
        ga_cl.clCreateProgramWithSource(context->handle, 1, &(const char *){source}, NULL, NULL);
    if (program) {
        ga_cl.clBuildProgram(program, 1, &device->id, device->options, NULL, NULL);
        ga_cl.clReleaseProgram(program);
    }
    ga_first_use_done(&device->warming);
}

void *ga_opencl_compile(const ga_device *device, void *opaque, const char *source, size_t *bytes) {
    const ga_opencl_context *context = opaque;
    ga_opencl_device *own = device->driver;
    warm_up(context);
    bool first = ga_first_use(&own->compiling);

    cl_int status = CL_SUCCESS;
    cl_program program = ga_cl.clCreateProgramWithSource(context->handle, 1, &source, NULL, &status);
    bool built = ga_opencl_check(status, "clCreateProgramWithSource") && build(program, own, source);
    void *binary = built ? binary_of(program, own->id, bytes) : NULL;
    if (program) ga_cl.clReleaseProgram(program);
    if (first) ga_first_use_done(&own->compiling);
    return binary;
}

// A kernel that needs many registers may not run in groups as large as the device's others do.
static bool fits_groups(const ga_opencl_context *context, cl_kernel kernel, const char *name) {
    size_t most = 0;
    return GA_CL(clGetKernelWorkGroupInfo, kernel, context->device->id, CL_KERNEL_WORK_GROUP_SIZE,
                 sizeof most, &most, NULL) &&
           ga_check(
               most >= context->group_size, AF_ERR_NOT_SUPPORTED,
               "the driver runs %s in groups of at most %zu threads, not %zu; set AF_OPENCL_GROUP_SIZE=%zu",
               name, most, context->group_size, most);
}

static cl_kernel kernel_of(const ga_opencl_context *context, const unsigned char *binary, size_t bytes,
                           const char *name) {
    cl_int status = CL_SUCCESS;
    cl_program program = ga_cl.clCreateProgramWithBinary(context->handle, 1, &context->device->id, &bytes,
                                                         &binary, NULL, &status);
    if (!ga_opencl_check(status, "clCreateProgramWithBinary")) return NULL;
    cl_kernel kernel =
        build(program, context->device, NULL) ? ga_cl.clCreateKernel(program, name, &status) : NULL;
    ga_cl.clReleaseProgram(program);
    if (!ga_opencl_check(status, "clCreateKernel") || !kernel) return NULL;
    if (fits_groups(context, kernel, name)) return kernel;
    ga_cl.clReleaseKernel(kernel);
    return NULL;
}

void *ga_opencl_load(void *opaque, const void *binary, size_t bytes, const char *name) {
    const ga_opencl_context *context = opaque;
    opencl_kernel *kernel = ga_alloc(sizeof *kernel);
    if (!kernel) return NULL;
    pthread_mutex_init(&kernel->mutex, NULL);
    warm_up(context);
    bool first = ga_first_use(&context->device->loading);
    kernel->handle = kernel_of(context, binary, bytes, name);
    if (first) ga_first_use_done(&context->device->loading);
    return ga_kept_if(kernel->handle, kernel);
}

// The driver keeps the kernel until the launches that use it have ended.
void ga_opencl_unload(void *opaque) {
    opencl_kernel *kernel = opaque;
    ga_cl.clReleaseKernel(kernel->handle);
    pthread_mutex_destroy(&kernel->mutex);
    free(kernel);
}

static void CL_CALLBACK ended(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    ga_background_end();
}

// PoCL may compile a kernel, on a thread of its own, as late as when it runs it.
static bool runs_in_process(const ga_opencl_stream *stream) {
    return stream->context->device->type & CL_DEVICE_TYPE_CPU;
}

static bool watch(ga_opencl_stream *stream, cl_event event) {
    ga_background_begin();
    bool watched = GA_CL(clSetEventCallback, event, CL_COMPLETE, ended, NULL);
    if (!watched) ga_background_end();
    ga_cl.clReleaseEvent(event);
    return watched && GA_CL(clFlush, stream->queue);
}

bool ga_opencl_watch(ga_opencl_stream *stream) {
    cl_event marker = NULL;
    return !runs_in_process(stream) ||
           (GA_CL(clEnqueueMarkerWithWaitList, stream->queue, 0, NULL, &marker) && watch(stream, marker));
}

// PoCL 3.1 aborts in pocl_release_dlhandle_cache if two queues run one kernel on grids of different sizes at
// once. So in this process, where a large kernel has every core anyway, each launch follows the last.
static struct {
    pthread_mutex_t mutex;
    const ga_opencl_context *context;
    cl_event event;
} latest = {.mutex = PTHREAD_MUTEX_INITIALIZER};

// With the mutex held.
static void set_latest(const ga_opencl_context *context, cl_event event) {
    if (event) ga_cl.clRetainEvent(event);
    if (latest.event) ga_cl.clReleaseEvent(latest.event);
    latest.context = context;
    latest.event = event;
}

void ga_opencl_forget_launch(const ga_opencl_context *context) {
    pthread_mutex_lock(&latest.mutex);
    if (latest.context == context) set_latest(NULL, NULL);
    pthread_mutex_unlock(&latest.mutex);
}

static bool enqueue(ga_opencl_stream *stream, cl_kernel kernel, dim_t groups, cl_event *event) {
    ga_opencl_context *context = stream->context;
    size_t local = context->group_size, global = local * (size_t)groups;
    if (!runs_in_process(stream))
        return GA_CL(clEnqueueNDRangeKernel, stream->queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
    pthread_mutex_lock(&latest.mutex);
    // A queue cannot wait for another context's event.
    cl_event last = latest.context == context ? latest.event : NULL;
    if (latest.event && !last) ga_cl.clWaitForEvents(1, &latest.event);
    bool queued = GA_CL(clEnqueueNDRangeKernel, stream->queue, kernel, 1, NULL, &global, &local, last != NULL,
                        last ? &last : NULL, event);
    if (queued) set_latest(context, *event);
    pthread_mutex_unlock(&latest.mutex);
    return queued;
}

// A buffer is always set, since it may have the address of one that has been freed.
static bool set_argument(opencl_kernel *kernel, int i, const ga_argument *argument) {
    bool remembered = argument->size == sizeof(uint32_t) && i < MOST_REMEMBERED;
    uint64_t number = (uint64_t)argument->value.u32 + 1;
    if (remembered && kernel->numbers[i] == number) return true;
    bool set = GA_CL(clSetKernelArg, kernel->handle, i, argument->size, &argument->value);
    if (remembered) kernel->numbers[i] = set ? number : 0;
    return set;
}

bool ga_opencl_launch(void *opaque, void *loaded, dim_t groups, const ga_argument *arguments, int count) {
    ga_opencl_stream *stream = opaque;
    opencl_kernel *kernel = loaded;
    cl_event event = NULL;
    bool first = ga_first_use(&stream->context->device->launching), queued = true;

    pthread_mutex_lock(&kernel->mutex);
    for (int i = 0; queued && i < count; i++) queued = set_argument(kernel, i, &arguments[i]);
    queued = queued && enqueue(stream, kernel->handle, groups, &event);
    pthread_mutex_unlock(&kernel->mutex);

    if (event) queued = watch(stream, event);
    if (first) {
        queued = queued && GA_CL(clFinish, stream->queue);
        ga_first_use_done(&stream->context->device->launching);
    }
    return queued;
}
