// Every thread publishes where it is, then looks whether it may be there; exit and fork forbid a place, then
// wait until it is empty. Both sides use sequentially consistent atomics, so one always sees the other.
// Waiting is rare, and polls: there is no lock here for a fork to leave held.
#include "core/gate.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unwind.h>

#include "core/call.h"
#include "core/clock.h"

// glibc's: what C++ runs thread_local destructors with. exit() runs these before any exit handler.
// NOLINTBEGIN(bugprone-reserved-identifier)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier)

// In milliseconds.
enum {
    DRAIN_LIMIT = 60000, // for threads to come out of a library
    FORK_LIMIT = 2000,   // for threads to end their calls; one that takes longer holds no lock of ours
    HEAD_START = 1000,   // that the exit handlers get, before other threads may use a GPU again
    PARK_LIMIT = 5000,   // for the process to end, before other threads hear that the gate has closed
};
#define FOREVER INT64_MAX

// A place is a field of a counter. Threads take counters in turn, so none is allocated or handed back.
// The first threads have one to themselves, and the rest share the others.
typedef uint64_t place;
enum { FIELD_BITS = 21, COUNTERS = 256, PRIVATE_COUNTERS = 64 };
#define OUTSIDE ((place)0)
#define IN_CALL ((place)1)
#define IN_VENDOR (IN_CALL << FIELD_BITS)
#define IN_BLAS (IN_VENDOR << FIELD_BITS)

static struct { _Alignas(128) _Atomic place places; } counters[COUNTERS];

typedef struct {
    _Atomic place *counter;
    place at;
    int calls, vendors; // depths
    bool exiting, shares_counter;
} visitor;

static _Thread_local visitor self;

// Times; 0 if nobody is held.
static _Atomic int64_t calls_held_until, vendors_held_until, first_uses_held_until, blas_held_until;
static atomic_bool closed, vendor_used, forked;
static atomic_int background;
static pthread_mutex_t forking = PTHREAD_MUTEX_INITIALIZER;

static int64_t now(void) { return ga_nanoseconds() / 1000000; }

static void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL); }

static bool is_held(_Atomic int64_t *until) {
    int64_t time = *until;
    return time && !self.exiting && now() < time;
}

// `where` may be a sum of places.
static void wait_until_empty(place where, int64_t deadline) {
    place field = where * ((IN_CALL << FIELD_BITS) - 1);
    for (int i = 0; i < COUNTERS; i++) {
        _Atomic place *counter = &counters[i].places;
        place own = counter == self.counter ? self.at : OUTSIDE;
        while (((*counter - own) & field) && now() < deadline) nap();
    }
}

// Exit.

static void hold_vendors(int milliseconds) {
    static atomic_bool stuck; // then one wait is enough
    self.exiting = true;
    vendors_held_until = FOREVER;
    int64_t deadline = now() + (stuck ? 0 : DRAIN_LIMIT);
    wait_until_empty(IN_VENDOR, deadline);
    while (background > 0 && now() < deadline) nap();
    stuck = now() >= deadline;
    vendors_held_until = now() + milliseconds;
}

static _Unwind_Reason_Code find_exit(struct _Unwind_Context *frame, void *found) {
    if (_Unwind_GetRegionStart(frame) != (uintptr_t)exit) return _URC_NO_REASON;
    *(bool *)found = true;
    return _URC_NORMAL_STOP;
}

// The first stage. It runs when a thread merely ends too, and only the stack tells the two apart.
static void before_exit_handlers(void *unused) {
    (void)unused;
    bool in_exit = false;
    _Unwind_Backtrace(find_exit, &in_exit);
    if (!in_exit) return;
    hold_vendors(HEAD_START);
    first_uses_held_until = now() + PARK_LIMIT;
}

// The second stage, just before the exit handlers of the library that was first used last.
static void close_gate(void) {
    if (closed) return;
    // Held first, so that no thread sees the gate closed without parking.
    vendors_held_until = FOREVER;
    closed = true;
    hold_vendors(PARK_LIMIT);
}

// The loader runs this before OpenBLAS's destructor, which unmaps the buffers that its routines work in.
__attribute__((destructor)) static void before_unloading(void) {
    close_gate();
    calls_held_until = blas_held_until = FOREVER;
    wait_until_empty(IN_BLAS, now() + DRAIN_LIMIT);
    calls_held_until = blas_held_until = now() + PARK_LIMIT;
}

// Moving between places.

static void enrol(visitor *own) {
    static _Atomic uint64_t threads;
    uint64_t number = threads++;
    own->shares_counter = number >= PRIVATE_COUNTERS;
    if (own->shares_counter) number = PRIVATE_COUNTERS + number % (COUNTERS - PRIVATE_COUNTERS);
    own->counter = &counters[number].places;
    __cxa_thread_atexit_impl(before_exit_handlers, NULL, &__dso_handle);
}

static inline void move(visitor *own, place where) {
    if (!own->counter) enrol(own);
    *own->counter += where - own->at;
    own->at = where;
}

static void move_to(place where) { move(GA_PINNED(self), where); }

static void move_when_allowed(place where, _Atomic int64_t *held_until) {
    for (move_to(where); is_held(held_until); move_to(where)) {
        move_to(where == IN_VENDOR + IN_BLAS ? IN_VENDOR : OUTSIDE);
        while (is_held(held_until)) nap();
    }
}

static void resume(void) {
    if (self.vendors) return;
    if (self.calls)
        move_when_allowed(IN_CALL, &calls_held_until);
    else
        move_to(OUTSIDE);
}

void ga_gate_call_begin(void) {
    visitor *own = GA_PINNED(self);
    if (own->calls++ || own->vendors) return;
    move(own, IN_CALL);
    if (calls_held_until) resume();
}

// Leaving needs no look at anything, so a plain store will do, which is far cheaper than an addition.
static void step_back(visitor *own, place where) {
    if (own->shares_counter)
        move(own, where);
    else
        atomic_store_explicit(own->counter, own->at = where, memory_order_release);
}

void ga_gate_call_end(void) {
    visitor *own = GA_PINNED(self);
    if (!--own->calls && !own->vendors) step_back(own, OUTSIDE);
}

void ga_wait_a_little(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    resume();
}

void ga_wait_for_compiler(void) {
    nap();
    resume();
}

static bool enter_vendor(bool may_park) {
    visitor *own = GA_PINNED(self);
    if (forked) return false;
    if (own->vendors++) return true;
    ga_allow_long_double();
    if (!vendor_used) vendor_used = true;
    move(own, IN_VENDOR);
    if (may_park && vendors_held_until) move_when_allowed(IN_VENDOR, &vendors_held_until);
    if (!closed) return true;
    ga_vendor_leave();
    return false;
}

bool ga_vendor_enter(void) {
    if (enter_vendor(true)) return true;
    if (forked)
        return ga_fail(AF_ERR_RUNTIME,
                       "GPU drivers do not survive fork(), and this process's parent had used "
                       "one; use the CPU backend here, or fork before the first GPU call");
    // The gate may have closed just after this thread was let in.
    while (is_held(&vendors_held_until)) nap();
    return ga_fail(AF_ERR_RUNTIME,
                   "the process is exiting and the GPU libraries have shut down; only the CPU "
                   "backend still works");
}

bool ga_vendor_try_enter(void) { return enter_vendor(false); }

void ga_vendor_leave(void) {
    visitor *own = GA_PINNED(self);
    if (--own->vendors) return;
    // A fork that waits for calls waits for vendors too, so it has not overlooked this thread.
    step_back(own, own->calls ? IN_CALL : OUTSIDE);
    if (calls_held_until) resume();
}

// An OpenCL device of CPU type uses the host's libraries from inside the gate.
void ga_blas_enter(void) {
    ga_allow_long_double();
    move_when_allowed((self.vendors ? IN_VENDOR : OUTSIDE) + IN_BLAS, &blas_held_until);
}

void ga_blas_leave(void) {
    if (self.vendors) move_to(IN_VENDOR);
    resume();
}

enum { UNUSED, STARTING, STARTED };

bool ga_first_use(ga_library_use *library) {
    // The handlers that it registers would run next, unless the exiting thread is waiting at the closed gate.
    while (library->state == UNUSED && !closed && is_held(&first_uses_held_until)) nap();
    int state = library->state;
    if (state == UNUSED && atomic_compare_exchange_strong(&library->state, &state, STARTING)) return true;
    while (library->state != STARTED) nap();
    return false;
}

void ga_first_use_done(ga_library_use *library) {
    // Without memory for this, the first stage and the destructor remain.
    (void)atexit(close_gate);
    library->state = STARTED;
}

void ga_background_begin(void) { background++; }
void ga_background_end(void) { background--; }

// Fork.

static void before_fork(void) {
    pthread_mutex_lock(&forking);
    if (self.vendors) return; // a compiler is starting its linker
    calls_held_until = FOREVER;
    // The child's exit() runs the drivers' handlers too, which need the locks that a thread inside one holds.
    int64_t deadline = now() + FORK_LIMIT;
    wait_until_empty(IN_CALL + IN_VENDOR + IN_BLAS, deadline);
    while (background > 0 && now() < deadline) nap();

    // OpenBLAS ends its threads before a fork, and a routine that was using them would never return.
    blas_held_until = FOREVER;
    wait_until_empty(IN_BLAS, FOREVER);
}

static void after_fork(void) {
    calls_held_until = blas_held_until = 0;
    pthread_mutex_unlock(&forking);
}

static void after_fork_in_child(void) {
    for (int i = 0; i < COUNTERS; i++) counters[i].places = OUTSIDE;
    if (self.counter) *self.counter = self.at;
    background = 0;
    vendors_held_until = first_uses_held_until = 0;
    forked = vendor_used;
    after_fork();
}

// The loading thread is nearly always the main one, which may exit without ever calling in.
__attribute__((constructor)) static void on_load(void) {
    move_to(self.at);
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
