// Keeps exit() and fork() from meeting a thread inside a vendor's library or under one of our locks.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// Around each outermost API call, so they must be cheap and share no cache line between threads.
// fork() waits, for a bounded time, until other threads are outside their calls or paused with no lock held.
void ga_gate_call_begin(void);
void ga_gate_call_end(void);
// Between looks at what another thread has claimed or pinned. That one may be paused by a fork, so this
// pauses too, and the caller holds no lock.
void ga_wait_a_little(void);
// The same, between looks at a compiler, which takes far longer.
void ga_wait_for_compiler(void);

// Around each use of a GPU library; they nest. Once the gate has closed, and in a forked child of a process
// that used a GPU, entering fails the call and returns false. While exit is under way it first parks other
// threads, so take no lock outside the gate that is also taken inside it.
bool ga_vendor_enter(void);
// The same for clean-ups: it neither fails the call nor parks the thread.
bool ga_vendor_try_enter(void);
void ga_vendor_leave(void);

// Around the host's BLAS, LAPACK and FFTW, whose threads, buffers and locks do not survive an exit or a fork
// in their midst. fork() waits for these however long they take. They do not nest.
void ga_blas_enter(void);
void ga_blas_leave(void);

// A library registers exit handlers during its first use, and ours must come after them. Inside the gate:
//     if (ga_first_use(&nvrtc)) { open it and compile something; ga_first_use_done(&nvrtc); }
// One thread gets true, and the others wait for it.
typedef struct {
    atomic_int state;
} ga_library_use;
bool ga_first_use(ga_library_use *library);
void ga_first_use_done(ga_library_use *library);

// Work that a library does on threads of its own, which exit waits for too. Any thread may end it.
void ga_background_begin(void);
void ga_background_end(void);
