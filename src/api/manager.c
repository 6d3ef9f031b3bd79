// Custom memory managers.
#include "core/manager.h"
#include "api/entry.h"
#include "core/buffer.h"
#include "core/handle.h"
#include "core/lifecycle.h"
#include "exec/trim.h"

static ga_manager *in_manager(af_memory_manager handle) {
    ga_manager *manager = ga_handle_get(handle, ga_manager_destroy);
    return ga_check(manager, AF_ERR_ARG, "handle is not a live memory manager") ? manager : NULL;
}

af_err af_create_memory_manager(af_memory_manager *out) {
    GA_BEGIN();
    ga_manager *manager = ga_given(out) ? ga_object_new(sizeof *manager, ga_manager_destroy) : NULL;
    if (!manager) return ga_end();
    manager->threshold = 1;
    manager->handle = ga_handle_new(manager);
    return ga_return_value(out, manager->handle);
}

af_err af_release_memory_manager(af_memory_manager handle) {
    GA_BEGIN();
    ga_manager *manager = in_manager(handle);
    if (manager) manager->released = true;
    if (manager && !manager->in_charge) ga_handle_free(handle, ga_manager_destroy);
    return ga_end();
}

// Owed work may read memory that the old manager is about to take back.
static void replace(ga_manager *manager, bool pinned) {
    const ga_platform *platform = ga_active_platform();
    for (int i = 0; platform && i < platform->count; i++)
        if (platform->contexts[i] && ga_is_managed(platform->contexts[i]))
            ga_issue_owed(platform->contexts[i], true);
    ga_manager_replace(manager, pinned);
}

static af_err put_in_charge(const char *function, af_memory_manager handle, bool pinned) {
    ga_begin(function);
    ga_manager *manager = in_manager(handle);
    if (manager) replace(manager, pinned);
    return ga_end();
}

static af_err dismiss(const char *function, bool pinned) {
    ga_begin(function);
    replace(NULL, pinned);
    return ga_end();
}

af_err af_set_memory_manager(af_memory_manager handle) { return put_in_charge(__func__, handle, false); }
af_err af_set_memory_manager_pinned(af_memory_manager handle) {
    return put_in_charge(__func__, handle, true);
}
af_err af_unset_memory_manager(void) { return dismiss(__func__, false); }
af_err af_unset_memory_manager_pinned(void) { return dismiss(__func__, true); }

#define SETTER(function, type, field)                                                                        \
    af_err function(af_memory_manager handle, type field) {                                                  \
        GA_BEGIN();                                                                                          \
        ga_manager *manager = in_manager(handle);                                                            \
        if (manager) manager->field = field;                                                                 \
        return ga_end();                                                                                     \
    }
#define CALLBACK_SETTER(name) SETTER(af_memory_manager_set_##name##_fn, af_memory_manager_##name##_fn, name)

GA_CALLBACKS(CALLBACK_SETTER)
SETTER(af_memory_manager_set_payload, void *, payload)
SETTER(af_memory_manager_set_memory_pressure_threshold, float, threshold)

af_err af_memory_manager_get_payload(af_memory_manager handle, void **payload) {
    GA_BEGIN();
    ga_manager *manager = in_manager(handle);
    return manager ? ga_return_value(payload, manager->payload) : ga_end();
}

af_err af_memory_manager_get_memory_pressure_threshold(af_memory_manager handle, float *value) {
    GA_BEGIN();
    ga_manager *manager = in_manager(handle);
    return manager ? ga_return_value(value, manager->threshold) : ga_end();
}

af_err af_memory_manager_native_alloc(af_memory_manager handle, void **ptr, size_t size) {
    GA_BEGIN();
    ga_manager *manager = in_manager(handle);
    void *memory =
        manager && ga_given(ptr) ? ga_user_alloc(manager->pinned ? GA_NATIVE_PINNED : GA_NATIVE, size) : NULL;
    return ga_return_value(ptr, memory);
}

af_err af_memory_manager_native_free(af_memory_manager handle, void *ptr) {
    GA_BEGIN();
    ga_manager *manager = in_manager(handle);
    if (manager) ga_user_free(manager->pinned ? GA_NATIVE_PINNED : GA_NATIVE, ptr);
    return ga_end();
}

af_err af_memory_manager_get_active_device_id(af_memory_manager handle, int *id) {
    GA_BEGIN();
    const ga_context *context = in_manager(handle) ? ga_active_context() : NULL;
    int number = context ? context->number : ga_active_device();
    return ga_return_value(id, number);
}

af_err af_memory_manager_get_max_memory_size(af_memory_manager handle, size_t *size, int id) {
    GA_BEGIN();
    const ga_device *device = in_manager(handle) ? ga_device_of(ga_active_platform(), id) : NULL;
    return device ? ga_return_value(size, device->memory) : ga_end();
}
