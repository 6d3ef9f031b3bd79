// One API call: its first error and its temporaries.
//
// The first failure sticks until ga_end(). From then on the functions that build, allocate, copy or launch do
// nothing, and those that return an array return an empty stand-in, never NULL. So an algorithm is written
// as if nothing failed, and looks at ga_failed() only before it touches host memory or could loop for long.
#pragma once

#include <stdatomic.h>

#include "core/fp_env.h"
#include "core/types.h"

// A call runs in the default floating-point environment, and gives the caller's back with its flags. So do no
// floating-point arithmetic outside it. Calls nest, because a user's memory manager calls back into the API.
void ga_begin(const char *function);
// Releases the call's temporaries and returns its first error.
af_err ga_end(void);

typedef struct {
    const char *function;
    af_err error;
    size_t mark;                // where its temporaries start
    struct ga_context *context; // null until it is needed
    ga_fp_env callers_env;
} ga_frame;

// The innermost call. It is asked about so often that it lies in the open.
extern _Thread_local ga_frame ga_call;

// The address of a thread-local variable, for a function that uses it often. Otherwise GCC asks the loader
// for it at each use.
#define GA_PINNED(variable)                                                                                  \
    __extension__({                                                                                          \
        __typeof__(variable) *address = &(variable);                                                         \
        __asm__("" : "+r"(address));                                                                         \
        address;                                                                                             \
    })

// Comes before arithmetic in long double, ours or a library's: see core/fp_env.h.
static inline void ga_allow_long_double(void) { ga_fp_save_long_double(&ga_call.callers_env); }

// Runs a statement that calls the user's code, in the user's floating-point environment.
#define GA_CALL_BACK(statement) (ga_callback_begin(), (void)(statement), ga_callback_end())
void ga_callback_begin(void);
void ga_callback_end(void);

static inline bool ga_failed(void) { return ga_call.error != AF_SUCCESS; }
// Records an error unless the call has one, and returns false. The function's name is put before the text.
__attribute__((format(printf, 2, 3))) bool ga_fail(af_err code, const char *format, ...);
// True if the condition holds and the call has not failed.
#define ga_check(condition, ...) ((condition) ? !ga_failed() : (ga_fail(__VA_ARGS__), false))
#define ga_given(pointer) ga_check((pointer) != NULL, AF_ERR_ARG, "%s is null", #pointer)
// Forgets the call's error, for a step that is tried again or may fail, and returns it.
af_err ga_recover(void);
// Does that only if the error is `code`.
bool ga_recover_from(af_err code);
// The thread's last message, which the caller may clear.
char *ga_last_error(void);

// Anything counted by references starts with this. `destroy` also tells the kinds apart.
typedef struct ga_object {
    atomic_int refs;
    atomic_int handles; // how many of the references are users' handles
    void (*destroy)(struct ga_object *);
} ga_object;

// A zeroed object whose one reference is a temporary of the call; NULL on failure. `destroy` ends in free().
void *ga_object_new(size_t bytes, void (*destroy)(ga_object *));

static inline void *ga_retain(void *object) {
    if (object) atomic_fetch_add_explicit(&((ga_object *)object)->refs, 1, memory_order_relaxed);
    return object;
}

static inline void ga_release(void *object) {
    ga_object *counted = object;
    if (counted && atomic_fetch_sub_explicit(&counted->refs, 1, memory_order_acq_rel) == 1)
        counted->destroy(counted);
}

// Hands one reference to the call. If that fails, releases it and returns NULL.
void *ga_defer(void *object);
// How many of an object's references are temporaries of this thread.
int ga_deferred(const void *object);

// Zeroed host memory that lasts until the call or the scope ends; NULL on failure.
void *ga_temp(size_t bytes);
// The same, not zeroed.
void *ga_scratch(size_t bytes);
// calloc that records its failure.
void *ga_alloc(size_t bytes);

// A loop drops each round's temporaries: ga_scope_end(mark, keep) releases all since `mark` but `keep`,
// which may be NULL, and returns it.
size_t ga_scope(void);
void *ga_scope_end(size_t mark, void *keep);
