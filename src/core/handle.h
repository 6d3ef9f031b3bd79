// Users' handles: an index and a generation, so that a released or made-up one is told from a live one.
#pragma once

#include "core/call.h"

// Retains the object; NULL on failure.
void *ga_handle_new(void *object);
// Lends the handle's object if it is live and its kind is that of `destroy`; else NULL, with no error.
void *ga_handle_get(const void *handle, void (*destroy)(ga_object *));
// Points a live handle at another object.
void ga_handle_set(const void *handle, void *object);
// False, with no error, if ga_handle_get() would give NULL.
bool ga_handle_free(const void *handle, void (*destroy)(ga_object *));

// What a handle has to do with others, and with the user's memory: see api/writes.h. A new handle is a family
// of its own.
typedef struct {
    const void *family;
    bool view, retained, anchored;
} ga_role;
// These ignore a handle that is not live.
ga_role ga_handle_role(const void *handle);
void ga_handle_set_role(const void *handle, ga_role role);

// For walking over every handle: those in slots 0..ga_handle_slots()-1, each null if it is not live.
size_t ga_handle_slots(void);
void *ga_handle_at(size_t slot);
// The live handles of one kind.
size_t ga_handle_count(void (*destroy)(ga_object *));
