// Users' handles: an index and a generation, so that a released or made-up one is told from a live one.
#pragma once

#include "core/call.h"
#include "core/list.h"

// What a handle has to do with others, and with the user's memory: see api/writes.h.
typedef struct {
    uint64_t family; // 0 if it has none
    bool view, anchored;
    bool retained, inherited; // from another handle, and so is its family
} ga_role;

// They retain the object; NULL on failure.
void *ga_handle_with_role(void *object, ga_role role);
static inline void *ga_handle_new(void *object) { return ga_handle_with_role(object, (ga_role){0}); }
// The same, where the call is about to end. The handle may take over its reference.
void *ga_handle_for_result(void *object, ga_role role);
// Lends the handle's object if it is live and its kind is that of `destroy`; else NULL, with no error.
void *ga_handle_get(const void *handle, void (*destroy)(ga_object *));
// Whether that would succeed, and whether the handle is live at all. They take no lock.
bool ga_handle_is(const void *handle, void (*destroy)(ga_object *));
bool ga_is_live(const void *handle);
// Points a live handle at another object of its kind.
void ga_handle_set(const void *handle, void *object);
// Ends a handle, and gives the caller its reference; NULL, with no error, if ga_handle_get() would give that.
void *ga_handle_take(const void *handle, void (*destroy)(ga_object *));
static inline bool ga_handle_free(const void *handle, void (*destroy)(ga_object *)) {
    void *object = ga_handle_take(handle, destroy);
    ga_release(object);
    return object != NULL;
}

// Its role, after `change` unless that is null; the two are one step to other threads. It ignores a handle
// that is not live.
typedef void ga_role_change(ga_role *role, const ga_object *object);
ga_role ga_handle_role(const void *handle, ga_role_change *change);
// A number that no family has had.
uint64_t ga_new_family(void);

// A handle is *scoped* while a scope of afx_begin() owns it and the user has not named it as lasting. The
// others are *kept*. It only guides the planner, so these take no lock.
void ga_set_scoped(const void *handle, bool scoped);
bool ga_is_scoped(const void *handle);
bool ga_is_kept(const ga_object *object);

// The number of the user's body that this thread is running, or 0: see api/body.h. Later ones are greater.
extern _Thread_local uint64_t ga_this_body;
// Whether a handle was made outside the body with this number, which has then *captured* it.
bool ga_predates(const void *handle, uint64_t body);

typedef GA_LIST(void *) ga_handles;
// Replaces the list with the object's handles.
void ga_handles_of(ga_handles *handles, ga_object *object);
// The live handles of one kind.
size_t ga_handle_count(void (*destroy)(ga_object *));
