// Chooses between the GPU's libraries and, for a device of CPU type, the host's on mapped buffers.
#include <pthread.h>

#include "backend/opencl/driver.h"

// Replaces the operand's buffer with its address, or with null on failure.
static void map(cl_command_queue queue, ga_operand *x, cl_map_flags flags) {
    cl_mem buffer = x->memory;
    x->memory = NULL;
    size_t bytes = 0;
    if (!buffer || ga_failed() || !GA_CL(clGetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL))
        return;
    cl_int status = CL_SUCCESS;
    x->memory = ga_cl.clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, &status);
    ga_opencl_check(status, "clEnqueueMapBuffer");
}

static void unmap(cl_command_queue queue, const ga_operand *x, const ga_operand *mapped) {
    if (mapped->memory) GA_CL(clEnqueueUnmapMemObject, queue, x->memory, mapped->memory, 0, NULL, NULL);
}

static size_t on_host(ga_routine routine, const ga_opencl_stream *stream, const ga_job *job) {
    // PoCL tells mappings apart by address, so an unmap may free another thread's that is still in its queue.
    static pthread_mutex_t mapping = PTHREAD_MUTEX_INITIALIZER;
    if (!GA_CL(clFinish, stream->queue)) return 0;
    ga_job mapped = *job;
    pthread_mutex_lock(&mapping);
    map(stream->queue, &mapped.out, CL_MAP_READ | CL_MAP_WRITE);
    for (int i = 0; i < GA_LENGTH(job->more); i++)
        map(stream->queue, &mapped.more[i], CL_MAP_READ | CL_MAP_WRITE);
    for (int i = 0; i < GA_LENGTH(job->in); i++) map(stream->queue, &mapped.in[i], CL_MAP_READ);
    pthread_mutex_unlock(&mapping);

    if (!ga_failed()) routine(NULL, &mapped);

    pthread_mutex_lock(&mapping);
    unmap(stream->queue, &job->out, &mapped.out);
    for (int i = 0; i < GA_LENGTH(job->more); i++) unmap(stream->queue, &job->more[i], &mapped.more[i]);
    for (int i = 0; i < GA_LENGTH(job->in); i++) unmap(stream->queue, &job->in[i], &mapped.in[i]);
    pthread_mutex_unlock(&mapping);
    return 0;
}

static bool uses_host(const ga_opencl_stream *stream) { return stream->context->device->host_libraries; }

static size_t gemm(void *stream, const ga_job *job) {
    return uses_host(stream) ? on_host(ga_cpu_libraries.gemm, stream, job) : ga_clblast_gemm(stream, job);
}

// OpenCL has no LAPACK, so this is the host's on any device.
static size_t lapack(void *stream, const ga_job *job) {
    return on_host(ga_cpu_libraries.lapack, stream, job);
}

static size_t fft(void *stream, const ga_job *job) {
    return uses_host(stream) ? on_host(ga_cpu_libraries.fft, stream, job) : ga_vkfft_transform(stream, job);
}

// VkFFT's real transforms refuse some lengths.
const struct ga_libraries ga_opencl_libraries = {
    .gemm = gemm, .lapack = lapack, .fft = fft, .drop_plans = ga_vkfft_drop_plans};
