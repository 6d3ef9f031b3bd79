// Working while the program captures a CUDA graph.
//
// A capture is invalidated by a wait for its stream or for the whole context and, unless the calling thread
// is in the relaxed mode, by any allocation or wait at all. Work given to its stream would become part of the
// graph, whose replays would use buffers that the pool has given to others by then. So we call the driver in
// the relaxed mode and never touch a captured stream: where one must be ordered, the host waits instead.
#include "backend/cuda/driver.h"

static _Thread_local struct {
    int depth;
    CUstreamCaptureMode mode; // the program's, while the thread is in ours
} relaxing;

void ga_cuda_relax(void) {
    if (relaxing.depth++) return;
    relaxing.mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    ga_cu.cuThreadExchangeStreamCaptureMode(&relaxing.mode);
}

void ga_cuda_restore(void) {
    if (!--relaxing.depth) ga_cu.cuThreadExchangeStreamCaptureMode(&relaxing.mode);
}

// Any other error is left for the stream's next use to report.
ga_cuda_capture ga_cuda_capture_of(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUresult result = ga_cu.cuStreamIsCapturing(stream, &status);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return GA_BARRED;
    return result == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_NONE ? GA_CAPTURED : GA_UNCAPTURED;
}

// Nothing tells whether some stream is being captured. cuMemFree waits for every stream as cuCtxSynchronize
// does, and unlike that it leaves a capture valid.
CUresult ga_cuda_wait_for_all(void) {
    CUdeviceptr memory = 0;
    CUresult result = ga_cu.cuMemAlloc(&memory, 1);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return ga_cu.cuCtxSynchronize();
    return result ? result : ga_cu.cuMemFree(memory);
}

// For the work that a stream was given before its capture began.
static bool wait_for_all(void) { return ga_cuda_check(ga_cuda_wait_for_all(), "a wait for the device"); }

bool ga_cuda_sync(CUstream stream) {
    return ga_cuda_capture_of(stream) ? wait_for_all() : GA_CU(cuStreamSynchronize, stream);
}

bool ga_cuda_record(CUevent event, CUstream stream) {
    return ga_cuda_capture_of(stream) ? wait_for_all() : GA_CU(cuEventRecord, event, stream);
}

bool ga_cuda_wait(CUevent event, CUstream stream) {
    if (ga_cuda_capture_of(stream)) return GA_CU(cuEventSynchronize, event);
    return GA_CU(cuStreamWaitEvent, stream, event, CU_EVENT_WAIT_DEFAULT);
}
