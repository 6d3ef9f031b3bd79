// The caching pool, and the buffers that it hands out.
//
// A free block lies on one shelf, that of the lease which took it last, and keeps its marks. Its next writer
// follows those like any others, so a block moves to another stream only behind an event.
#pragma once

#include "core/inventory.h"
#include "core/lease.h"

typedef struct ga_buffer ga_buffer;
struct ga_buffer {
    ga_object object; // a user's lock is one of the references
    ga_context *context;
    ga_pool pool;
    void *memory;
    size_t bytes;
    ga_marks marks;
    struct ga_view *views;          // core/view.c, under the object's lock
    atomic_uint separations, fills; // exec/turns.h
    atomic_bool locked, lent;
    atomic_int loans;           // DLPack tensors over it
    bool read_only;             // one of those says so
    bool foreign;               // the user allocated it
    bool retained;              // the driver counts a second reference: see ga_user_alloc()
    bool idle;                  // it has lain on its shelf since the pool last looked
    struct ga_manager *manager; // it belongs to this, not to the pool
    struct ga_shelves *home;
    ga_buffer *next;
};

// A block of the current context, with one reference; NULL on failure.
ga_buffer *ga_pool_take(ga_pool pool, size_t bytes);
// Takes over memory that the user allocated. It is freed with its last reference.
ga_buffer *ga_pool_adopt(void *memory, size_t bytes);
// Undoes that, for a call that then fails.
void ga_pool_disown(ga_buffer *block);
// Lends the block in use that holds this address. `known` tells a free block from none at all.
ga_buffer *ga_pool_find(ga_context *context, ga_pool pool, void *memory, bool *known);
// Frees the cached blocks.
void ga_pool_collect(ga_context *context);
// As ga_has_room(), but first gives up the CPU's cached blocks if it must, and fails the call.
bool ga_need_room(size_t bytes, const char *library);

typedef struct {
    size_t bytes, buffers;           // all that it holds
    size_t used_bytes, used_buffers; // of those, what is not cached
} ga_usage;
ga_usage ga_pool_usage(ga_context *context, ga_pool pool);

ga_pool_settings *ga_pool_setting(ga_context *context);
