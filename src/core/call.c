#include "core/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 1025 };

static _Thread_local ga_calls calls;
static _Thread_local char message[MESSAGE_BYTES];

ga_calls *ga_own_calls(void) { return GA_PINNED(calls); }

// A thread's last references may go outside any call.
void ga_callback_begin(void) {
    if (ga_call.function) ga_fp_restore(ga_call.callers_env);
}

void ga_callback_end(void) {
    if (!ga_call.function) return;
    ga_call.callers_env = ga_fp_set_default();
    ga_allow_long_double();
}

bool ga_fail(af_err code, const char *format, ...) {
    if (ga_call.error) return false;
    ga_call.error = code;
    // The arguments may quote the last message.
    char text[MESSAGE_BYTES];
    int start = snprintf(text, sizeof text, "%s: ", ga_call.function);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + start, sizeof text - start, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return false;
}

af_err ga_recover(void) {
    af_err error = ga_call.error;
    ga_call.error = AF_SUCCESS;
    if (error) message[0] = 0;
    return error;
}

bool ga_recover_from(af_err code) { return ga_call.error == code && ga_recover(); }

char *ga_last_error(void) { return message; }

static void *out_of_memory(size_t bytes) {
    ga_fail(AF_ERR_NO_MEM, "cannot allocate %zu bytes of host memory", bytes);
    return NULL;
}

void *ga_alloc(size_t bytes) {
    void *memory = calloc(1, bytes ? bytes : 1);
    return memory ? memory : out_of_memory(bytes);
}

void *ga_malloc(size_t bytes) {
    void *memory = malloc(bytes);
    return memory ? memory : out_of_memory(bytes);
}

void *ga_alloc_apart(size_t bytes) {
    enum { LINES = 128 }; // which processors fetch in pairs
    bytes = (size_t)ga_div_up((dim_t)bytes, LINES) * LINES;
    void *memory = aligned_alloc(LINES, bytes);
    return memory ? memset(memory, 0, bytes) : out_of_memory(bytes);
}

// Only the first `zeroed` bytes are cleared. calloc would skip the allocator's per-thread cache.
static void *new_object(size_t bytes, size_t zeroed, void (*destroy)(ga_object *)) {
    if (ga_failed()) return NULL;
    ga_object *object = malloc(bytes);
    if (!object) return out_of_memory(bytes);
    *object = (ga_object)GA_OBJECT(destroy);
    memset(object + 1, 0, zeroed - sizeof *object);
    return ga_defer(object);
}

void *ga_object_new(size_t bytes, void (*destroy)(ga_object *)) { return new_object(bytes, bytes, destroy); }

static ga_object **temporary(ga_temporaries *held, size_t i) {
    return i < GA_INLINE_TEMPORARIES ? &held->first[i] : &held->more[i - GA_INLINE_TEMPORARIES];
}

void ga_release_to(ga_temporaries *held, size_t mark) {
    while (held->count > mark) ga_release(*temporary(held, --held->count));
}

void *ga_defer(void *object) {
    ga_temporaries *held = &ga_own_calls()->temporaries;
    if (!object) return NULL;
    if (held->count == GA_INLINE_TEMPORARIES + held->room) {
        size_t bytes = 2 * held->count * sizeof(void *);
        ga_object **more = realloc(held->more, bytes);
        if (!more) {
            ga_release(object);
            return out_of_memory(bytes);
        }
        held->more = more;
        held->room = 2 * held->count;
    }
    return *temporary(held, held->count++) = object;
}

bool ga_take_temporary(const void *object) {
    ga_temporaries *held = &ga_own_calls()->temporaries;
    bool latest = held->count > ga_call.mark && *temporary(held, held->count - 1) == object;
    held->count -= latest;
    return latest;
}

int ga_deferred(const void *object) {
    ga_temporaries *held = &ga_own_calls()->temporaries;
    int count = 0;
    for (size_t i = 0; i < held->count; i++) count += *temporary(held, i) == object;
    return count;
}

static void free_object(ga_object *object) { free(object); }

static void *new_bytes(size_t bytes, size_t zeroed) {
    if (bytes > PTRDIFF_MAX - sizeof(ga_object)) return out_of_memory(bytes);
    ga_object *object = new_object(sizeof *object + bytes, sizeof *object + zeroed, free_object);
    if (object) atomic_init(&object->strongly_held, true);
    return object ? object + 1 : NULL;
}

void *ga_temp(size_t bytes) { return new_bytes(bytes, bytes); }
void *ga_scratch(size_t bytes) { return new_bytes(bytes, 0); }

size_t ga_scope(void) { return ga_own_calls()->temporaries.count; }

void *ga_scope_end(size_t mark, void *keep) {
    ga_temporaries *held = &ga_own_calls()->temporaries;
    // With none to release, `keep` is an outer scope's already; else there is room to put it back.
    if (held->count <= mark) return keep;
    ga_retain(keep);
    ga_release_to(held, mark);
    return keep ? ga_defer(keep) : NULL;
}

void ga_scope_end_many(size_t mark, int count, void *const *keep) {
    ga_temporaries *held = &ga_own_calls()->temporaries;
    // Those that are kept move to the front. One that is not found is an outer scope's.
    for (int k = 0; k < count; k++)
        for (size_t i = held->count; i-- > mark;) {
            if (*temporary(held, i) != keep[k]) continue;
            *temporary(held, i) = *temporary(held, mark);
            *temporary(held, mark++) = keep[k];
            break;
        }
    ga_release_to(held, mark);
}
