// What the threads of exits.cpp do: work_api.c uses the public API, and work_nvrtc.c the compiler alone.
// A function that fails says why on stderr.
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { COMPILE, LAUNCH, PLAN_FFT, MULTIPLY, FACTOR, CONVOLVE } work_kind;

// One piece of work, checked. A new number compiles a new kernel, or plans a new shape.
af_err work(work_kind kind, unsigned number);
// Whether it needs a GPU's libraries, which stop at exit, and whether NVRTC is one of them.
bool work_needs_gpu(void);
bool work_needs_nvrtc(void);

// An object that lasts into the exit. Releasing it also does what must work at any time.
void *work_hold(void);
af_err work_use(void *held);
af_err work_release(void *held);

#ifdef __cplusplus
}
#endif
