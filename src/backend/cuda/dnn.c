// Convolutional layers, with cuDNN where it is installed. A stream keeps a handle and its latest plans.
#include "backend/cuda/dnn.h"

#include <string.h>

#include "core/context.h"
#include "core/settings.h"

enum {
    MOST_PLANS = 512,      // a deep network has some dozens of shapes, and three plans for each
    STAGED_ALIGNMENT = 256 // of the parts of the scratch memory, as of the driver's own blocks
};

ga_dnn_api ga_dnn;
#define OPTIONAL                                                                                             \
    .folder = GA_CUDA_LIBRARY_DIR, .remedy = "convolutional layers are matrix products without it"
static ga_library library = {GA_LIBRARY("libcudnn.so.9", ga_dnn, GA_DNN_SYMBOLS), OPTIONAL};
// cuDNN opens this by its name alone, and aborts the process if it is not found.
static ga_library helper = {"libcublasLt.so." GA_CUDA_MAJOR, .symbols = (const char *const[]){NULL},
                            OPTIONAL};

static atomic_bool absent; // once it has been looked for

// cuDNN keeps a stream of its own for the rest of the process. After a reset, each new handle would use that
// stream, whose memory has been freed.
static bool is_ruled_out(void) { return absent || ga_call.context->earlier; }

// One that was built for another CUDA would look for that release's libraries.
static bool is_usable(void) {
    static ga_library_use use;
    if (is_ruled_out() || !ga_first_use(&use)) return !is_ruled_out();
    bool usable = !ga_setting()->without_cudnn && ga_library_try(&library);
    if (usable) {
        size_t cuda = ga_dnn.cudnnGetCudartVersion() / 1000;
        usable = cuda == CUDA_VERSION / 1000 && ga_library_try(&helper);
        ga_trace(GA_TRACE_PLATFORM, "cuDNN %zu, for CUDA %zu, is %s", ga_dnn.cudnnGetVersion(), cuda,
                 usable ? "used" : "left out");
    }
    absent = !usable;
    ga_first_use_done(&use);
    return usable;
}

static bool check(ga_cuda_stream *stream, ga_dnn_enum status) {
    return !status || ga_cuda_library_failed(stream, "cuDNN", ga_dnn.cudnnGetErrorString(status),
                                             ga_dnn_lacks_memory(status));
}

typedef struct {
    ga_cached_plan link;
    ga_layer_shape layer;
    ga_cuda_stream *stream;
    ga_dnn_plan made;
} kept_plan;

static bool fits(const void *plan, const void *layer) {
    return !memcmp(&((const kept_plan *)plan)->layer, layer, sizeof(ga_layer_shape));
}

static void destroy(void *opaque) {
    kept_plan *plan = opaque;
    if (plan->made.descriptor) {
        // A plan may own the kernels that are in flight.
        ga_cu.cuStreamSynchronize(plan->stream->handle);
        ga_dnn.cudnnBackendDestroyDescriptor(plan->made.descriptor);
    }
    free(plan);
}

// Of a cuDNN that is incomplete, or does not support the device or the driver.
static bool means_unfit(ga_dnn_enum status) {
    return status == DNN_STATUS_SUBLIBRARY_VERSION_MISMATCH ||
           status == DNN_STATUS_SUBLIBRARY_LOADING_FAILED ||
           (status >= DNN_STATUS_NOT_SUPPORTED && status < DNN_STATUS_INTERNAL_ERROR);
}

// False on failure, and with no error if cuDNN is unfit.
static bool has_handle(ga_cuda_stream *stream) {
    if (stream->dnn) return true;
    struct cudnnContext *handle = NULL;
    ga_dnn_enum status = ga_dnn.cudnnCreate(&handle);
    if (means_unfit(status) || !check(stream, status)) return false;
    stream->dnn = handle;
    return true;
}

// It stays in the cache until the stream's next job. NULL on failure.
static const ga_dnn_plan *plan_for(ga_cuda_stream *stream, const ga_layer_shape *layer) {
    kept_plan *plan = ga_plan_take(&stream->layer_plans, fits, layer);
    if (!plan && (plan = ga_alloc(sizeof *plan))) {
        *plan = (kept_plan){.layer = *layer, stream};
        if (has_handle(stream)) check(stream, ga_dnn_make_plan(&plan->made, stream->dnn, layer));
        plan = ga_kept_if(!ga_failed(), plan);
    }
    if (!plan) return NULL;
    ga_plan_put(&stream->layer_plans, &plan->link, MOST_PLANS, destroy);
    return &plan->made;
}

bool ga_cudnn_must_plan(void *stream, const ga_job *job) {
    for (const ga_cached_plan *plan = ((ga_cuda_stream *)stream)->layer_plans; plan; plan = plan->next)
        if (fits(plan, &job->layer)) return false;
    return !is_ruled_out();
}

static size_t plan_layer(void *stream, const ga_job *job) {
    const ga_dnn_plan *plan = plan_for(stream, &job->layer);
    *job->planned = plan && plan->descriptor;
    return 0;
}

size_t ga_cudnn_plan_layer(void *stream, const ga_job *job) {
    *job->planned = false;
    return is_usable() ? ga_library_run(&library, plan_layer, stream, job) : 0;
}

static bool copy(ga_cuda_stream *stream, void *to, void *from, size_t bytes) {
    return to == from || ga_cuda_backend.copy(stream, to, 0, from, 0, bytes);
}

// A plan for less alignment would have another engine, and give other bits. So an array that lies askew, as a
// view or the user's own memory may, goes through the scratch memory, after the workspace.
static size_t execute(ga_cuda_stream *stream, const ga_dnn_plan *plan, const ga_job *job) {
    const ga_layer_shape *layer = &job->layer;
    int out = (int)layer->wanted;
    void *given[GA_LAYER_ARRAYS], *used[GA_LAYER_ARRAYS];
    size_t wanted = plan->workspace_bytes;
    for (int i = 0; i < GA_LAYER_ARRAYS; i++) {
        used[i] = given[i] = ga_address(i == out ? &job->out : &job->in[i]);
        if ((uintptr_t)given[i] % GA_DNN_ALIGNMENT == 0) continue;
        wanted = (size_t)ga_div_up((dim_t)wanted, STAGED_ALIGNMENT) * STAGED_ALIGNMENT;
        used[i] = job->scratch ? (char *)job->scratch + wanted : NULL;
        wanted += ga_layer_bytes(layer, i);
    }
    if (wanted > job->scratch_bytes) return wanted;
    for (int i = 0; i < GA_LAYER_ARRAYS; i++)
        if (i != out && !copy(stream, used[i], given[i], ga_layer_bytes(layer, i))) return 0;

    // Planning was the library's first job, and its first launch may register more exit handlers.
    static ga_library_use use;
    bool first = ga_first_use(&use);
    if (check(stream, ga_dnn.cudnnSetStream(stream->dnn, stream->handle)) &&
        check(stream, ga_dnn_execute(plan, stream->dnn, used, job->scratch)))
        copy(stream, given[out], used[out], ga_layer_bytes(layer, out));
    if (first) ga_first_use_done(&use);
    return 0;
}

size_t ga_cudnn_layer(void *stream, const ga_job *job) {
    const ga_dnn_plan *plan = plan_for(stream, &job->layer);
    return plan && ga_check(plan->descriptor, AF_ERR_RUNTIME,
                            "cuDNN no longer takes a layer that it had planned")
               ? execute(stream, plan, job)
               : 0;
}

void ga_cudnn_drop_plans(void *stream) {
    ga_plans_shrink(&((ga_cuda_stream *)stream)->layer_plans, 0, destroy);
}
