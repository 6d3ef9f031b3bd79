#include "core/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/gate.h"
#include "core/lease.h"
#include "core/settings.h"
#include "core/thread.h"

_Thread_local ga_thread ga_self;
_Thread_local ga_frame ga_call;

static ga_object **temporary(ga_thread *self, size_t i) {
    return i < GA_INLINE_TEMPORARIES ? &self->first[i] : &self->more[i - GA_INLINE_TEMPORARIES];
}

static void release_to(ga_thread *self, size_t mark) {
    while (self->temporaries > mark) ga_release(*temporary(self, --self->temporaries));
}

void ga_begin(const char *function) {
    ga_thread *self = GA_PINNED(ga_self);
    ga_frame *call = GA_PINNED(ga_call);
    ga_gate_call_begin();
    if (self->depth++ >= GA_MAX_NESTING) {
        ga_fail(AF_ERR_RUNTIME, "callbacks are nested more than %d deep", GA_MAX_NESTING);
        return;
    }
    self->outer[self->depth - 1] = *call;
    // A callback works on the device that it was called for.
    *call = (ga_frame){function, AF_SUCCESS, self->temporaries, call->context, ga_fp_set_default()};
}

af_err ga_end(void) {
    ga_thread *self = GA_PINNED(ga_self);
    ga_frame *call = GA_PINNED(ga_call);
    if (self->depth == 1 && self->busy) ga_lease_end_call();
    af_err error = call->error;
    if (self->depth <= GA_MAX_NESTING) {
        if (self->temporaries > call->mark) release_to(self, call->mark);
        ga_fp_restore(call->callers_env);
        *call = self->outer[self->depth - 1];
    }
    if (error && ga_setting()->print_errors) fprintf(stderr, "%s\n", self->message);
    if (!--self->depth && self->more) {
        free(self->more);
        self->more = NULL;
        self->room = 0;
    }
    ga_gate_call_end();
    return error;
}

// A thread's last references may go outside any call.
void ga_callback_begin(void) {
    if (ga_self.depth) ga_fp_restore(ga_call.callers_env);
}

void ga_callback_end(void) {
    if (!ga_self.depth) return;
    ga_call.callers_env = ga_fp_set_default();
    ga_allow_long_double();
}

bool ga_fail(af_err code, const char *format, ...) {
    ga_thread *self = GA_PINNED(ga_self);
    if (ga_call.error) return false;
    ga_call.error = code;
    // The arguments may quote the last message.
    char text[GA_MESSAGE_BYTES];
    int start = snprintf(text, sizeof text, "%s: ", ga_call.function);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + start, sizeof text - start, format, arguments);
    va_end(arguments);
    memcpy(self->message, text, strlen(text) + 1);
    return false;
}

af_err ga_recover(void) {
    af_err error = ga_call.error;
    ga_call.error = AF_SUCCESS;
    if (error) ga_self.message[0] = 0;
    return error;
}

bool ga_recover_from(af_err code) { return ga_call.error == code && ga_recover(); }

char *ga_last_error(void) { return ga_self.message; }

static void *out_of_memory(size_t bytes) {
    ga_fail(AF_ERR_NO_MEM, "cannot allocate %zu bytes of host memory", bytes);
    return NULL;
}

void *ga_alloc(size_t bytes) {
    void *memory = calloc(1, bytes ? bytes : 1);
    return memory ? memory : out_of_memory(bytes);
}

// Only the first `zeroed` bytes are cleared. calloc would skip the allocator's per-thread cache.
static void *new_object(size_t bytes, size_t zeroed, void (*destroy)(ga_object *)) {
    if (ga_failed()) return NULL;
    ga_object *object = malloc(bytes);
    if (!object) return out_of_memory(bytes);
    atomic_init(&object->refs, 1);
    atomic_init(&object->handles, 0);
    object->destroy = destroy;
    memset(object + 1, 0, zeroed - sizeof *object);
    return ga_defer(object);
}

void *ga_object_new(size_t bytes, void (*destroy)(ga_object *)) { return new_object(bytes, bytes, destroy); }

void *ga_defer(void *object) {
    ga_thread *self = GA_PINNED(ga_self);
    if (!object) return NULL;
    if (self->temporaries == GA_INLINE_TEMPORARIES + self->room) {
        size_t bytes = 2 * self->temporaries * sizeof(void *);
        ga_object **more = realloc(self->more, bytes);
        if (!more) {
            ga_release(object);
            return out_of_memory(bytes);
        }
        self->more = more;
        self->room = 2 * self->temporaries;
    }
    return *temporary(self, self->temporaries++) = object;
}

int ga_deferred(const void *object) {
    int count = 0;
    for (size_t i = 0; i < ga_self.temporaries; i++) count += *temporary(&ga_self, i) == object;
    return count;
}

static void free_object(ga_object *object) { free(object); }

static void *new_bytes(size_t bytes, size_t zeroed) {
    if (bytes > PTRDIFF_MAX - sizeof(ga_object)) return out_of_memory(bytes);
    ga_object *object = new_object(sizeof *object + bytes, sizeof *object + zeroed, free_object);
    return object ? object + 1 : NULL;
}

void *ga_temp(size_t bytes) { return new_bytes(bytes, bytes); }
void *ga_scratch(size_t bytes) { return new_bytes(bytes, 0); }

size_t ga_scope(void) { return ga_self.temporaries; }

void *ga_scope_end(size_t mark, void *keep) {
    ga_thread *self = GA_PINNED(ga_self);
    // With none to release, `keep` is an outer scope's already; else there is room to put it back.
    if (self->temporaries <= mark) return keep;
    ga_retain(keep);
    release_to(self, mark);
    return keep ? ga_defer(keep) : NULL;
}
