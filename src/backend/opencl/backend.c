// Contexts, memory, queues and events, on OpenCL 1.2.
#include <pthread.h>

#include "backend/opencl/driver.h"

// Page-locked memory is a mapped buffer, whose cl_mem is kept in a header of this size.
enum { PINNED_HEADER = 256 };

// A cl_event marks one moment, so recording again replaces it.
typedef struct {
    pthread_mutex_t mutex;
    cl_event marker;
} opencl_event;

static cl_command_queue queue_of(void *stream) { return ((ga_opencl_stream *)stream)->queue; }

static cl_command_queue queue_new(const ga_opencl_context *context) {
    cl_int status = CL_SUCCESS;
    cl_command_queue queue = ga_cl.clCreateCommandQueue(context->handle, context->device->id, 0, &status);
    return ga_opencl_check(status, "clCreateCommandQueue") ? queue : NULL;
}

static void *open_context(const ga_device *device) {
    ga_opencl_context *context = ga_alloc(sizeof *context);
    if (!context) return NULL;
    ga_opencl_device *own = device->driver;
    *context =
        (ga_opencl_context){.handle = own->users_context, .device = own, .group_size = device->group_size};
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)own->platform, 0};
    cl_int status = CL_SUCCESS;
    bool first = ga_first_use(&own->opening);
    if (context->handle)
        ga_cl.clRetainContext(context->handle);
    else
        context->handle = ga_cl.clCreateContext(properties, 1, &own->id, NULL, NULL, &status);
    if (ga_opencl_check(status, "clCreateContext")) context->service = queue_new(context);
    if (context->handle && !context->service) ga_cl.clReleaseContext(context->handle);
    if (context->service && own->users_queue) ga_cl.clRetainCommandQueue(own->users_queue);
    if (first) ga_first_use_done(&own->opening);
    return ga_kept_if(context->service, context);
}

static bool allocated(cl_int status, const char *function) {
    return !ga_opencl_out_of_memory(status) && status != CL_OUT_OF_RESOURCES &&
           status != CL_INVALID_BUFFER_SIZE && ga_opencl_check(status, function);
}

static cl_mem buffer_new(const ga_opencl_context *context, cl_mem_flags flags, size_t bytes) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = ga_cl.clCreateBuffer(context->handle, CL_MEM_READ_WRITE | flags, bytes, NULL, &status);
    // The driver decides, because NVIDIA's gives buffers past the limit that it states.
    if (status == CL_INVALID_BUFFER_SIZE && bytes > context->device->largest_buffer)
        ga_fail(
            AF_ERR_NO_MEM,
            "cannot allocate %zu bytes in one buffer, as the device's CL_DEVICE_MAX_MEM_ALLOC_SIZE is %llu; "
            "use several smaller arrays",
            bytes, (unsigned long long)context->device->largest_buffer);
    return allocated(status, "clCreateBuffer") ? buffer : NULL;
}

static void *alloc_device(void *opaque, size_t bytes) {
    const ga_opencl_context *context = opaque;
    cl_mem buffer = buffer_new(context, 0, bytes);
    if (!buffer || context->device->type & CL_DEVICE_TYPE_CPU) return buffer;
    // A driver finds room at a buffer's first use, when it would be too late for the pool to make some.
    cl_int status = ga_cl.clEnqueueMigrateMemObjects(context->service, 1, &buffer,
                                                     CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    if (!status) status = ga_cl.clFinish(context->service);
    if (allocated(status, "clEnqueueMigrateMemObjects")) return buffer;
    ga_cl.clReleaseMemObject(buffer);
    return NULL;
}

static void free_device(void *context, void *memory) {
    (void)context;
    ga_cl.clReleaseMemObject(memory);
}

static void *alloc_pinned(void *opaque, size_t bytes) {
    const ga_opencl_context *context = opaque;
    cl_mem buffer = buffer_new(context, CL_MEM_ALLOC_HOST_PTR, PINNED_HEADER + bytes);
    if (!buffer) return NULL;
    cl_int status = CL_SUCCESS;
    char *start = ga_cl.clEnqueueMapBuffer(context->service, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                           PINNED_HEADER + bytes, 0, NULL, NULL, &status);
    if (!allocated(status, "clEnqueueMapBuffer")) {
        ga_cl.clReleaseMemObject(buffer);
        return NULL;
    }
    *(cl_mem *)start = buffer;
    return start + PINNED_HEADER;
}

static void free_pinned(void *opaque, void *memory) {
    const ga_opencl_context *context = opaque;
    void *start = (char *)memory - PINNED_HEADER;
    cl_mem buffer = *(cl_mem *)start;
    // Once the device is closed, only the buffer keeps its context alive.
    cl_command_queue queue = context->service ? context->service : queue_new(context);
    if (queue) {
        ga_cl.clEnqueueUnmapMemObject(queue, buffer, start, 0, NULL, NULL);
        ga_cl.clFinish(queue);
    }
    if (queue != context->service) ga_cl.clReleaseCommandQueue(queue);
    ga_cl.clReleaseMemObject(buffer);
}

static void *stream_new(void *opaque) {
    ga_opencl_context *context = opaque;
    cl_command_queue users = context->device->users_queue;
    ga_opencl_stream *stream = ga_alloc(sizeof *stream);
    if (stream) *stream = (ga_opencl_stream){.context = context, .queue = users ? users : queue_new(context)};
    return ga_kept_if(stream && stream->queue, stream);
}

static bool upload(void *stream, void *memory, size_t offset, const void *from, size_t bytes) {
    return GA_CL(clEnqueueWriteBuffer, queue_of(stream), memory, CL_TRUE, offset, bytes, from, 0, NULL, NULL);
}

static bool download(void *stream, void *to, void *memory, size_t offset, size_t bytes) {
    return GA_CL(clEnqueueReadBuffer, queue_of(stream), memory, CL_TRUE, offset, bytes, to, 0, NULL, NULL);
}

static bool copy(void *stream, void *to, size_t to_offset, void *from, size_t from_offset, size_t bytes) {
    return GA_CL(clEnqueueCopyBuffer, queue_of(stream), from, to, from_offset, to_offset, bytes, 0, NULL,
                 NULL);
}

static bool clear(void *stream, void *memory, size_t bytes) {
    return GA_CL(clEnqueueFillBuffer, queue_of(stream), memory, &(char){0}, 1, 0, bytes, 0, NULL, NULL);
}

static bool sync_stream(void *stream) { return GA_CL(clFinish, queue_of(stream)); }

static void *event_new(void *context) {
    (void)context;
    opencl_event *event = ga_alloc(sizeof *event);
    if (event) pthread_mutex_init(&event->mutex, NULL);
    return event;
}

static void event_free(void *opaque) {
    opencl_event *event = opaque;
    if (event->marker) ga_cl.clReleaseEvent(event->marker);
    pthread_mutex_destroy(&event->mutex);
    free(event);
}

static bool event_record(void *opaque, void *stream) {
    opencl_event *event = opaque;
    cl_event marker = NULL;
    if (!GA_CL(clEnqueueMarkerWithWaitList, queue_of(stream), 0, NULL, &marker)) return false;
    pthread_mutex_lock(&event->mutex);
    cl_event old = event->marker;
    event->marker = marker;
    pthread_mutex_unlock(&event->mutex);
    if (old) ga_cl.clReleaseEvent(old);
    // Another queue may only wait for work that has been flushed.
    return GA_CL(clFlush, queue_of(stream));
}

// Has the stream wait or, if it is null, the host.
static bool event_wait(void *opaque, void *stream) {
    opencl_event *event = opaque;
    pthread_mutex_lock(&event->mutex);
    cl_event marker = event->marker;
    if (marker) ga_cl.clRetainEvent(marker);
    pthread_mutex_unlock(&event->mutex);
    if (!marker) return true;
    bool waited = stream ? GA_CL(clEnqueueBarrierWithWaitList, queue_of(stream), 1, &marker, NULL)
                         : GA_CL(clWaitForEvents, 1, &marker);
    ga_cl.clReleaseEvent(marker);
    return waited;
}

static bool event_sync(void *event) { return event_wait(event, NULL); }

const ga_backend ga_opencl_backend = {
    .id = AF_BACKEND_OPENCL,
    .name = "OpenCL",

    .probe = ga_opencl_probe,
    .open = open_context,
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
    .compile = ga_opencl_compile,
    .load = ga_opencl_load,
    .unload = ga_opencl_unload,
    .launch = ga_opencl_launch,
    .libraries = &ga_opencl_libraries,
    .interop = &ga_opencl_interop,
};
