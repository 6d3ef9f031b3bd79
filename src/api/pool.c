// The user's allocations, and the pool's figures and settings.
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/entry.h"
#include "core/buffer.h"
#include "core/manager.h"
#include "core/spin.h"
#include "exec/trim.h"

static bool valid_request(void **ptr, dim_t bytes) {
    return ga_given(ptr) && ga_check(bytes >= 0, AF_ERR_ARG, "bytes is %lld; expected 0 or more", bytes);
}

static af_err allocate(const char *function, ga_pool pool, void **ptr, dim_t bytes) {
    ga_begin(function);
    void *memory = valid_request(ptr, bytes) ? ga_user_alloc(pool, (size_t)bytes) : NULL;
    return ga_return_value(ptr, memory);
}

static af_err release(const char *function, ga_pool pool, void *ptr) {
    ga_begin(function);
    ga_user_free(pool, ptr);
    return ga_end();
}

af_err af_alloc_device_v2(void **ptr, dim_t bytes) { return allocate(__func__, GA_ARRAYS, ptr, bytes); }
af_err af_alloc_pinned(void **ptr, dim_t bytes) { return allocate(__func__, GA_PINNED, ptr, bytes); }
af_err af_free_device_v2(void *ptr) { return release(__func__, GA_ARRAYS, ptr); }
af_err af_free_pinned(void *ptr) { return release(__func__, GA_PINNED, ptr); }

// On OpenCL the older pair deals in pointers to a cl::Buffer, which is a cl_mem and nothing else. Those that
// are out lie in a tree, so that no other pointer is followed.
static void *boxes;
static atomic_flag boxes_lock;

static int by_address(const void *a, const void *b) { return (a > b) - (a < b); }

af_err af_alloc_device(void **ptr, dim_t bytes) {
    GA_BEGIN();
    void *memory = valid_request(ptr, bytes) ? ga_user_alloc(GA_ARRAYS, (size_t)bytes) : NULL;
    if (!memory || ga_this_device()->addressable) return ga_return_value(ptr, memory);
    void **box = malloc(sizeof *box);
    ga_lock(&boxes_lock);
    bool kept = box && tsearch(box, &boxes, by_address);
    ga_unlock(&boxes_lock);
    if (kept) {
        *box = memory;
    } else {
        free(box);
        box = NULL;
        ga_user_free(GA_ARRAYS, memory);
        ga_fail(AF_ERR_NO_MEM, "cannot allocate host memory");
    }
    return ga_return_value(ptr, box);
}

af_err af_free_device(void *ptr) {
    GA_BEGIN();
    ga_lock(&boxes_lock);
    void **box = tdelete(ptr, &boxes, by_address) ? ptr : NULL;
    ga_unlock(&boxes_lock);
    ga_user_free(GA_ARRAYS, box ? *box : ptr);
    free(box);
    return ga_end();
}

af_err af_alloc_host(void **ptr, dim_t bytes) {
    GA_BEGIN();
    void *memory = valid_request(ptr, bytes) ? ga_alloc((size_t)bytes) : NULL;
    if (memory) *ptr = memory;
    return ga_end();
}

af_err af_free_host(void *ptr) {
    free(ptr);
    return AF_SUCCESS;
}

// NULL, with an error, under a user's manager.
static ga_context *built_in_pool(void) {
    ga_context *context = ga_current();
    bool own = context && ga_check(!ga_is_managed(context), AF_ERR_NOT_SUPPORTED,
                                   "a custom memory manager is in charge");
    return own ? context : NULL;
}

af_err af_device_mem_info(size_t *alloc_bytes, size_t *alloc_buffers, size_t *lock_bytes,
                          size_t *lock_buffers) {
    GA_BEGIN();
    ga_context *context = built_in_pool();
    if (!context) return ga_end();
    ga_issue_owed(context, false);
    // Whoever needs those values will hear of their trouble.
    ga_recover();
    ga_usage usage = ga_pool_usage(context, GA_ARRAYS);
    if (alloc_bytes) *alloc_bytes = usage.bytes;
    if (alloc_buffers) *alloc_buffers = usage.buffers;
    if (lock_bytes) *lock_bytes = usage.used_bytes;
    if (lock_buffers) *lock_buffers = usage.used_buffers;
    return ga_end();
}

af_err af_print_mem_info(const char *msg, int device_id) {
    GA_BEGIN();
    static const char *const names[] = {
        [GA_ARRAYS] = "arrays", [GA_WORK] = "workspaces", [GA_PINNED] = "page-locked"};
    if (device_id == -1) device_id = ga_active_device();
    ga_context *context = ga_context_of(ga_active_platform(), device_id);
    ga_manager *manager = ga_manager_of(context, false);
    if (manager) (void)ga_ask(manager, print_info, manager->handle, (char *)(msg ? msg : ""), device_id);
    if (manager || !context) return ga_end();
    printf("%s\n", msg ? msg : "");
    for (int pool = 0; pool < GA_LENGTH(names); pool++) {
        ga_usage usage = ga_pool_usage(context, pool);
        printf("%-12s %zu bytes in %zu buffers, of which %zu in %zu are in use\n", names[pool], usage.bytes,
               usage.buffers, usage.used_bytes, usage.used_buffers);
    }
    return ga_end();
}

af_err af_device_gc(void) {
    GA_BEGIN();
    ga_context *context = ga_active_context();
    ga_manager *manager = ga_manager_of(context, false);
    if (manager) (void)ga_ask(manager, signal_memory_cleanup, manager->handle);
    if (context) ga_pool_collect(context);
    if (context && !ga_in_callback()) ga_drop_plans(context);
    return ga_end();
}

af_err af_get_mem_step_size(size_t *step_bytes) {
    GA_BEGIN();
    ga_context *context = built_in_pool();
    return ga_return_value(step_bytes, ga_pool_setting(context)->step);
}

af_err af_set_mem_step_size(size_t step_bytes) {
    GA_BEGIN();
    ga_context *context = built_in_pool();
    if (ga_check(step_bytes && step_bytes <= GA_MAX_ELEMENTS, AF_ERR_ARG,
                 "step_bytes is %zu; expected 1 to 2^56", step_bytes))
        ga_pool_setting(context)->step = step_bytes;
    return ga_end();
}

af_err afx_set_memory_limit(size_t bytes) {
    GA_BEGIN();
    ga_context *context = ga_current();
    if (!context) return ga_end();
    ga_pool_setting(context)->limit = bytes;
    if (bytes) ga_pool_collect(context);
    return ga_end();
}
