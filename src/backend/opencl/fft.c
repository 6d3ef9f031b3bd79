// Complex Fourier transforms, with VkFFT. They work in place on a copy, which suits every length and offset.
#include "backend/opencl/vkfft.h"

typedef struct {
    ga_fft_plan key;
    VkFFTApplication application;
    // VkFFT keeps pointers to these.
    uint64_t bytes;
    cl_mem buffer;
} opencl_plan;

static bool check(VkFFTResult result) {
    if (result == VKFFT_SUCCESS) return true;
    bool no_memory = result == VKFFT_ERROR_MALLOC_FAILED || result == VKFFT_ERROR_FAILED_TO_ALLOCATE;
    return ga_fail(no_memory ? AF_ERR_NO_MEM : AF_ERR_RUNTIME, "VkFFT gave error %d%s", result,
                   no_memory ? " (out of memory)" : "");
}

// The driver keeps the kernels and tables until the launches that use them have ended.
static void destroy(void *opaque) {
    opencl_plan *plan = opaque;
    deleteVkFFT(&plan->application);
    free(plan);
}

// VkFFT writes numbers into its kernels with sprintf.
static bool initialize(opencl_plan *plan, const VkFFTConfiguration *configuration) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return check(VKFFT_ERROR_MALLOC_FAILED);
    locale_t before = uselocale(plain);
    VkFFTResult result = initializeVkFFT(&plan->application, *configuration);
    uselocale(before);
    freelocale(plain);
    return check(result);
}

static opencl_plan *make_plan(ga_opencl_context *context, const ga_fft_plan *key, size_t bytes) {
    opencl_plan *plan = ga_alloc(sizeof *plan);
    if (!plan) return NULL;
    plan->key = *key;
    plan->bytes = bytes;
    VkFFTConfiguration configuration = {
        .FFTdim = key->shape.rank,
        .numberBatches = key->shape.batch,
        .platform = &context->device->platform,
        .device = &context->device->id,
        .context = &context->handle,
        .bufferSize = &plan->bytes,
        .doublePrecision = key->type == c64,
        .useLUT = 1, // the native sine and cosine have no stated accuracy
        .makeForwardPlanOnly = key->shape.kind == GA_FORWARD,
        .makeInversePlanOnly = key->shape.kind == GA_INVERSE,
    };
    // It picks the width of its indices by the buffer alone, but may pad an awkward length to four times
    // that.
    size_t count = bytes / ga_size(key->type);
    configuration.useUint64 = count > UINT32_MAX / 4 && (count & (count - 1));
    for (int d = 0; d < key->shape.rank; d++) configuration.size[d] = key->shape.lengths[d];
    return ga_kept_if(initialize(plan, &configuration), plan);
}

static void transform(ga_opencl_stream *stream, const ga_job *job) {
    size_t size = ga_size(job->out.type), bytes = ga_count(job->out.shape) * size;
    ga_fft_plan key = ga_plan_key(job, 0);
    opencl_plan *plan = ga_fft_plan_take(&stream->plans, &key);
    if (!plan) plan = make_plan(stream->context, &key, bytes);
    if (!plan) return;
    plan->buffer = job->out.memory;
    VkFFTLaunchParams launch = {.commandQueue = &stream->queue, .buffer = &plan->buffer};
    if (GA_CL(clEnqueueCopyBuffer, stream->queue, job->in[0].memory, plan->buffer, job->in[0].offset * size,
              0, bytes, 0, NULL, NULL))
        check(VkFFTAppend(&plan->application, job->fft.kind == GA_FORWARD ? -1 : 1, &launch));
    ga_opencl_watch(stream);
    ga_fft_plan_put(&stream->plans, &plan->key, destroy);
}

size_t ga_vkfft_transform(void *opaque, const ga_job *job) {
    ga_opencl_stream *stream = opaque;
    bool first = ga_first_use(&stream->context->device->transforming);
    transform(stream, job);
    if (first) ga_first_use_done(&stream->context->device->transforming);
    return 0;
}

void ga_vkfft_drop_plans(void *stream) { ga_plans_shrink(&((ga_opencl_stream *)stream)->plans, 0, destroy); }
