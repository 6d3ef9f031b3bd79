#include "core/buffer.h"

#include <stdlib.h>

#include "core/manager.h"

static void free_managed(ga_object *object) {
    ga_buffer *buffer = (ga_buffer *)object;
    ga_manager *manager = buffer->manager;
    ga_context *outer = ga_switch(buffer->context);
    // A manager that has shut down has taken its memory back.
    if (buffer->memory && manager->in_charge && manager->unlock && !buffer->context->stale)
        GA_CALL_BACK(manager->unlock(manager->handle, buffer->memory, 0));
    ga_switch(outer);
    ga_release(manager);
    free(buffer);
}

static ga_buffer *new_managed(ga_manager *manager, void *memory, size_t bytes) {
    ga_context *context = ga_current();
    ga_buffer *buffer = context ? ga_alloc(sizeof *buffer) : NULL;
    if (buffer)
        *buffer = (ga_buffer){.object = GA_OBJECT(free_managed),
                              .context = context,
                              .memory = memory,
                              .bytes = bytes,
                              .manager = ga_retain(manager)};
    return buffer;
}

static void *managed_alloc(ga_manager *manager, bool for_user, dim_t count, size_t element_size) {
    void *memory = NULL;
    bool given =
        ga_ask(manager, alloc, manager->handle, &memory, for_user, 1, &count, (unsigned)element_size) &&
        ga_check(memory, AF_ERR_NO_MEM, "the memory manager gave no memory for %lld elements", count);
    return given ? memory : NULL;
}

ga_buffer *ga_buffer_new(ga_pool pool, dim_t count, size_t element_size) {
    size_t bytes = (size_t)count * element_size;
    ga_manager *manager = pool == GA_ARRAYS ? ga_manager_of(ga_current(), false) : NULL;
    if (!manager) return ga_pool_take(pool, bytes);
    ga_buffer *buffer = new_managed(manager, NULL, bytes);
    if (buffer && (buffer->memory = managed_alloc(manager, false, count, element_size))) return buffer;
    ga_release(buffer);
    return NULL;
}

ga_buffer *ga_buffer_around(void *memory, size_t bytes, size_t *offset) {
    ga_context *context = ga_current();
    if (!context) return NULL;
    bool known = false;
    ga_buffer *buffer = ga_pool_find(context, GA_ARRAYS, memory, &known);
    *offset = buffer ? (uintptr_t)memory - (uintptr_t)buffer->memory : 0;
    if (!ga_check(buffer || !known, AF_ERR_ARG, "the memory at %p has been freed", memory)) return NULL;
    if (!buffer) {
        ga_manager *manager = ga_manager_of(context, false);
        return manager ? new_managed(manager, memory, bytes) : ga_pool_adopt(memory, bytes);
    }
    // Only the user knows how large foreign memory is.
    if (buffer->foreign && bytes > buffer->bytes) buffer->bytes = bytes;
    bool fits = ga_check(bytes <= buffer->bytes - *offset, AF_ERR_SIZE,
                         "%zu bytes are needed at %p, which has %zu", bytes, memory, buffer->bytes - *offset);
    return fits ? ga_retain(buffer) : NULL;
}

void ga_buffer_hand_back(ga_buffer *buffer) {
    if (buffer->manager) buffer->memory = NULL;
    if (buffer->foreign && buffer->object.refs == 1)
        ga_pool_disown(buffer);
    else
        ga_release(buffer);
}

// The user works on the thread's stream. After exit began, a fork or a reset there is nothing to order.
static void count_as_write(ga_buffer *buffer) {
    if (!ga_driver_try_enter(buffer->context)) return;
    ga_context *outer = ga_switch(buffer->context);
    ga_order_users_write(&buffer->marks);
    ga_switch(outer);
    ga_driver_leave(buffer->context);
}

void ga_buffer_lock(ga_buffer *buffer) {
    ga_manager *manager = buffer->manager;
    count_as_write(buffer);
    if (manager && manager->in_charge) (void)ga_ask(manager, user_lock, manager->handle, buffer->memory);
    if (!ga_failed() && !atomic_exchange(&buffer->locked, true) && !manager) ga_retain(buffer);
}

// False if it was not locked.
static bool unlock(ga_buffer *buffer) {
    count_as_write(buffer);
    if (ga_failed() || !atomic_exchange(&buffer->locked, false)) return false;
    if (!buffer->manager) ga_release(buffer);
    return true;
}

void ga_buffer_unlock(ga_buffer *buffer) {
    ga_manager *manager = buffer->manager;
    if (manager && manager->in_charge) (void)ga_ask(manager, user_unlock, manager->handle, buffer->memory);
    unlock(buffer);
}

bool ga_buffer_is_locked(ga_buffer *buffer) {
    ga_manager *manager = buffer->manager;
    int locked = buffer->locked;
    if (manager && manager->in_charge)
        (void)ga_ask(manager, is_user_locked, manager->handle, &locked, buffer->memory);
    return locked;
}

size_t ga_buffer_size(ga_buffer *buffer) {
    ga_manager *manager = buffer->manager;
    size_t size = buffer->bytes;
    if (manager && manager->in_charge)
        (void)ga_ask(manager, allocated, manager->handle, &size, buffer->memory);
    return size;
}

int ga_buffer_users(const ga_buffer *buffer) {
    return (int)buffer->object.refs - (buffer->locked && !buffer->manager);
}

// On the host, page-locked memory is ordinary memory.
static ga_pool pool_on(const ga_context *context, ga_pool pool) {
    return pool == GA_PINNED && context->backend->host ? GA_ARRAYS : pool;
}

static ga_manager *manager_for(const ga_context *context, ga_pool pool) {
    return pool < GA_NATIVE ? ga_manager_of(context, pool == GA_PINNED) : NULL;
}

// ArrayFire's tests fix the count of references to a user's cl_mem at two.
static void retain_for_user(ga_buffer *buffer) {
    const ga_interop *interop = buffer->context->backend->interop;
    if (!interop || !interop->retain || buffer->retained || !ga_driver_enter(buffer->context)) return;
    interop->retain(buffer->memory);
    buffer->retained = true;
    ga_driver_leave(buffer->context);
}

void *ga_user_alloc(ga_pool pool, size_t bytes) {
    ga_context *context = ga_current();
    if (!context || !bytes) return NULL;
    ga_manager *manager = manager_for(context, pool);
    if (manager) return managed_alloc(manager, true, (dim_t)bytes, 1);
    ga_buffer *buffer = ga_defer(ga_pool_take(pool_on(context, pool), bytes));
    if (buffer && pool == GA_ARRAYS) retain_for_user(buffer);
    if (buffer) ga_buffer_lock(buffer);
    return buffer && !ga_failed() ? buffer->memory : NULL;
}

static ga_buffer *find_in_list(ga_context *context, ga_pool pool, void *memory) {
    for (; context; context = context->earlier) {
        bool known = false;
        ga_buffer *buffer = ga_pool_find(context, pool_on(context, pool), memory, &known);
        if (buffer && buffer->locked) return buffer;
    }
    return NULL;
}

// The memory may come from any device of any backend, whichever is active now.
static ga_buffer *find_anywhere(ga_pool pool, void *memory) {
    ga_buffer *buffer = NULL;
    for (const ga_platform *platform = ga_platforms; platform < ga_platforms + GA_PLATFORMS; platform++) {
        // Downwards, so that a device which moves up the list meanwhile is not missed.
        for (int device = platform->probed ? platform->count : 0; device-- && !buffer;)
            buffer = find_in_list(platform->contexts[device], pool, memory);
        if (!buffer) buffer = find_in_list(platform->removed, pool, memory);
    }
    return buffer;
}

void ga_user_free(ga_pool pool, void *memory) {
    if (!memory) return;
    ga_buffer *buffer = find_anywhere(pool, memory);
    if (buffer && buffer->memory == memory && unlock(buffer)) return;
    ga_manager *manager = buffer ? NULL : manager_for(ga_active_context(), pool);
    if (manager)
        (void)ga_ask(manager, unlock, manager->handle, memory, 1);
    else
        ga_fail(AF_ERR_ARG,
                "ptr %p is not the start of memory that this library allocated, or has been freed", memory);
}
