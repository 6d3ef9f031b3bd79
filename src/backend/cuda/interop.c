// Where our streams meet the user's. A null stream is CUDA's legacy default one.
#include "backend/cuda/driver.h"

static void *native(void *stream) { return ((ga_cuda_stream *)stream)->handle; }

static bool redirect(void *stream, void *users) {
    CUcontext its = NULL, current = NULL;
    if (!GA_CU(cuStreamGetCtx, users, &its) || !GA_CU(cuCtxGetCurrent, &current) ||
        !ga_check(its == current, AF_ERR_DEVICE, "stream is not in the active device's primary context"))
        return false;
    ((ga_cuda_stream *)stream)->handle = users;
    return true;
}

static bool check_open(void *stream) {
    ga_cuda_capture capture = ga_cuda_capture_of(native(stream));
    return ga_check(!capture, AF_ERR_NOT_SUPPORTED,
                    "%s, and a CUDA graph cannot hold this library's work; make the call before or after the "
                    "capture, or on another stream",
                    capture == GA_BARRED
                        ? "this thread uses the legacy stream while a blocking one is being captured"
                        : "this thread's stream is being captured");
}

// The driver keeps the event until the wait has ended.
static bool follow(CUstream later, CUstream earlier) {
    CUevent event = NULL;
    if (later == earlier) return true;
    if (!GA_CU(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING)) return false;
    bool follows = ga_cuda_record(event, earlier) && ga_cuda_wait(event, later);
    ga_cu.cuEventDestroy(event);
    return follows;
}

static bool borrow(void *stream, void *users, void *memory, size_t bytes) {
    (void)memory, (void)bytes;
    return ga_check(ga_cuda_capture_of(users) != GA_CAPTURED, AF_ERR_NOT_SUPPORTED,
                    "stream is being captured, so the work that fills the tensor may not have run; take the "
                    "tensor before or after the capture") &&
           follow(native(stream), users);
}

static bool lend(void *stream, void *users) { return follow(users, native(stream)); }

// Libraries let go of a tensor with work still queued, on any stream. This runs in their destructors, so it
// leaves the thread's device as it was.
static void reclaim(void *opaque, void *users) {
    (void)users;
    const ga_cuda_context *context = opaque;
    if (!ga_cuda_is_alive(context) || ga_cu.cuCtxPushCurrent(context->handle)) return;
    ga_cuda_relax();
    ga_cuda_wait_for_all();
    ga_cuda_restore();
    ga_cu.cuCtxPopCurrent(&(CUcontext){NULL});
}

const ga_interop ga_cuda_interop = {
    .native = native,
    .redirect = redirect,
    .check_open = check_open,
    .borrow = borrow,
    .lend = lend,
    .reclaim = reclaim,
};
