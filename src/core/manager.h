// A user's memory manager, which takes the pool's place on all the devices of one backend.
#pragma once

#include <af/memory.h>

#include "core/context.h"

// ROW(name) for each callback, whose type is af_memory_manager_NAME_fn.
// clang-format off
#define GA_CALLBACKS(ROW) \
    ROW(initialize) ROW(shutdown) ROW(alloc) ROW(allocated) ROW(unlock) ROW(signal_memory_cleanup) \
    ROW(print_info) ROW(user_lock) ROW(user_unlock) ROW(is_user_locked) ROW(get_memory_pressure) \
    ROW(jit_tree_exceeds_memory_pressure) ROW(add_memory_management) ROW(remove_memory_management)
// clang-format on

typedef struct ga_manager {
    ga_object object;
    af_memory_manager handle; // for the callbacks; it stays live while the manager is in charge
    void *_Atomic payload;
    _Atomic float threshold;
    atomic_bool in_charge, released;
    bool pinned;
#define GA_FIELD(name) af_memory_manager_##name##_fn name;
    GA_CALLBACKS(GA_FIELD)
#undef GA_FIELD
} ga_manager;

void ga_manager_destroy(ga_object *object);

// Whether a context's device memory has a manager; and lends that, or the one for page-locked memory.
bool ga_is_managed(const ga_context *context);
ga_manager *ga_manager_of(const ga_context *context, bool pinned);
// Puts a manager, or none, in that place, without calling back.
void ga_manager_install(const ga_context *context, ga_manager *manager, bool pinned);

// Calls back, and fails the call if the callback is missing or fails.
#define ga_ask(manager, name, ...)                                                                           \
    (ga_check((manager)->name != NULL, AF_ERR_NOT_CONFIGURED, "the memory manager has no %s callback",       \
              #name) &&                                                                                      \
     (ga_callback_begin(), ga_answered((manager)->name(__VA_ARGS__), #name)))
// Ends the callback, as ga_callback_end() does, and records its error.
bool ga_answered(af_err error, const char *callback);

// Whether the current context's manager wants an expression over this many bytes evaluated now.
bool ga_manager_is_pressed(size_t bytes);
