// Inside one API call: its first error and its temporaries. core/boundary.h begins and ends it.
//
// The first failure sticks until ga_end(). From then on the functions that build, allocate, copy or launch do
// nothing, and those that return an array return an empty stand-in, never NULL. So an algorithm is written
// as if nothing failed, and looks at ga_failed() only before it touches host memory or could loop for long.
#pragma once

#include <stdatomic.h>

#include "core/fp_env.h"
#include "core/types.h"

typedef struct {
    const char *function; // null outside any call
    af_err error;
    // What it takes beyond ArrayFire's arrays, as a set of ga_extension, and the axes that it may name.
    unsigned char extensions, axes;
    size_t mark;                // where its temporaries start
    struct ga_context *context; // null until it is needed
    ga_fp_env callers_env;
} ga_frame;

enum { GA_INLINE_TEMPORARIES = 128 };

// The references that a thread's calls hold, as a stack.
typedef struct {
    struct ga_object *first[GA_INLINE_TEMPORARIES], **more;
    size_t count, room; // the latter, in `more`
} ga_temporaries;

typedef struct {
    ga_frame frame; // of the innermost call
    ga_temporaries temporaries;
} ga_calls;

// The calling thread's. A shared library asks the loader for a thread-local variable at each use, and these
// have hundreds in a small call. The attribute lets a function ask once.
__attribute__((const)) ga_calls *ga_own_calls(void);
#ifdef __clang_analyzer__ // which ignores the attribute, and would think that a call's error comes and goes
extern _Thread_local ga_frame ga_call;
#else
#define ga_call (ga_own_calls()->frame)
#endif

// The address of another thread-local variable, for a function that uses it often.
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
// An invariant. The library never aborts, so a broken one fails the call.
#define ga_assert(condition) ga_holds(condition, __func__, #condition)
static inline bool ga_holds(bool condition, const char *function, const char *text) {
    return ga_check(condition, AF_ERR_INTERNAL, "%s assumed that %s; please report this", function, text);
}
#define ga_given(pointer) ga_check((pointer) != NULL, AF_ERR_ARG, "%s is null", #pointer)
// Forgets the call's error, for a step that is tried again or may fail, and returns it.
af_err ga_recover(void);
// Does that only if the error is `code`.
bool ga_recover_from(af_err code);
// The thread's last message, which the caller may clear.
char *ga_last_error(void);

// Anything counted by references starts with this. `destroy` also tells the kinds apart.
typedef struct ga_object {
    _Alignas(16) atomic_long refs;
    void (*destroy)(struct ga_object *);
    atomic_flag lock;
    // It has no weak references, so only a thread that holds a reference can make another.
    atomic_bool strongly_held;
    // The users' handles among the references: see core/handle.c.
    atomic_int handles;
    _Atomic uint32_t first_handle;
} ga_object;

// The initialiser of an object with one reference.
#define GA_OBJECT(destructor)                                                                                \
    { .refs = 1, .destroy = (destructor) }

// A zeroed object whose one reference is a temporary of the call; NULL on failure. `destroy` ends in free().
void *ga_object_new(size_t bytes, void (*destroy)(ga_object *));

static inline void *ga_retain(void *object) {
    if (object) atomic_fetch_add_explicit(&((ga_object *)object)->refs, 1, memory_order_relaxed);
    return object;
}

// For a weak reference: false if the object is being destroyed.
static inline bool ga_try_retain(ga_object *object) {
    long refs = object->refs;
    while (refs && !atomic_compare_exchange_weak(&object->refs, &refs, refs + 1)) continue;
    return refs;
}

// Whether the caller's references, which count this much, are the only way to an object. Then it needs no
// lock, and no atomic operation, each of which takes as long as a few dozen plain ones.
static inline bool ga_are_sole_references(const ga_object *object, long count) {
    return atomic_load_explicit(&object->refs, memory_order_acquire) == count &&
           atomic_load_explicit(&object->strongly_held, memory_order_relaxed);
}
static inline bool ga_is_sole_reference(const ga_object *object) { return ga_are_sole_references(object, 1); }

// Whether they were the last, so that the caller must destroy it.
static inline bool ga_drop_references(ga_object *object, long count) {
    return ga_are_sole_references(object, count) ||
           atomic_fetch_sub_explicit(&object->refs, count, memory_order_acq_rel) == count;
}

static inline void ga_release(void *object) {
    ga_object *counted = object;
    if (counted && ga_drop_references(counted, 1)) counted->destroy(counted);
}

// Releases all but the first `mark`.
void ga_release_to(ga_temporaries *held, size_t mark);

// Hands one reference to the call. If that fails, releases it and returns NULL.
void *ga_defer(void *object);
// Gives the caller the call's latest temporary, if that is a reference to this object.
bool ga_take_temporary(const void *object);
// How many of an object's references are temporaries of this thread.
int ga_deferred(const void *object);

// Zeroed host memory that lasts until the call or the scope ends; NULL on failure.
void *ga_temp(size_t bytes);
// The same, not zeroed.
void *ga_scratch(size_t bytes);
// calloc and malloc that record their failure.
void *ga_alloc(size_t bytes);
void *ga_malloc(size_t bytes);
// Takes the next table from a block that several share.
static inline void *ga_carve(char **block, size_t count, size_t size) {
    void *start = *block;
    *block += count * size;
    return start;
}
// Zeroed memory that shares no cache line, for what one thread writes often.
void *ga_alloc_apart(size_t bytes);

// A loop drops each round's temporaries: ga_scope_end(mark, keep) releases all since `mark` but `keep`,
// which may be NULL, and returns it.
size_t ga_scope(void);
void *ga_scope_end(size_t mark, void *keep);
// The same for several objects.
#define GA_KEEP_ONLY(mark, ...)                                                                              \
    ga_scope_end_many(mark, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *), (void *[]){__VA_ARGS__})
void ga_scope_end_many(size_t mark, int count, void *const *keep);
