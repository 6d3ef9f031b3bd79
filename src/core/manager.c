#include "core/manager.h"

#include <stdlib.h>

#include "core/spin.h"

static ga_manager *_Atomic managers[AF_BACKEND_OPENCL + 1][2];
static atomic_flag lock;

void ga_manager_destroy(ga_object *object) { free(object); }

static ga_manager *_Atomic *place_of(const ga_context *context, bool pinned) {
    return &managers[context->backend->id % GA_LENGTH(managers)][pinned];
}

bool ga_is_managed(const ga_context *context) { return *place_of(context, false) != NULL; }

ga_manager *ga_manager_of(const ga_context *context, bool pinned) {
    if (!context || !*place_of(context, pinned)) return NULL;
    ga_lock(&lock);
    ga_manager *manager = ga_retain(*place_of(context, pinned));
    ga_unlock(&lock);
    return ga_defer(manager);
}

bool ga_answered(af_err error, const char *callback) {
    ga_callback_end();
    return !error || ga_fail(error, "the memory manager's %s callback failed", callback);
}

void ga_manager_install(const ga_context *context, ga_manager *manager, bool pinned) {
    ga_retain(manager);
    ga_lock(&lock);
    ga_manager *old = atomic_exchange(place_of(context, pinned), manager);
    ga_unlock(&lock);
    ga_release(old);
}

bool ga_manager_is_pressed(size_t bytes) {
    ga_manager *manager = ga_manager_of(ga_current(), false);
    if (!manager || !manager->get_memory_pressure || !manager->jit_tree_exceeds_memory_pressure) return false;
    float pressure = 0;
    int exceeds = 0;
    return ga_ask(manager, get_memory_pressure, manager->handle, &pressure) &&
           pressure >= manager->threshold &&
           ga_ask(manager, jit_tree_exceeds_memory_pressure, manager->handle, &exceeds, bytes) && exceeds;
}
