#include "core/pool.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/resources.h"
#include "core/settings.h"
#include "core/spin.h"

enum {
    WORTH_TAKING = 1 << 20,     // in bytes, from another live thread's shelves
    SHORTEST_PERIOD = 32 << 20, // in bytes. The wait for the device that ends one is small beside their use
};

ga_pool_settings *ga_pool_setting(ga_context *context) { return &context->pools->settings; }

static bool is_pinned(ga_pool pool) { return pool == GA_PINNED || pool == GA_NATIVE_PINNED; }

// The record of blocks.

// A user may free foreign memory without telling us, so such a block claims only its first byte.
static size_t extent(const ga_buffer *block) {
    bool ranged =
        block->context && !block->foreign && (block->context->device->addressable || is_pinned(block->pool));
    return ranged ? block->bytes : 1;
}

// Blocks that overlap are equal.
static int compare(const void *left, const void *right) {
    const ga_buffer *a = left, *b = right;
    uintptr_t from = (uintptr_t)a->memory, to = (uintptr_t)b->memory;
    if (from < to) return to - from >= extent(a) ? -1 : 0;
    return from - to >= extent(b);
}

static bool record(ga_buffer *block) {
    struct ga_pools *pools = block->context->pools;
    void **tree = &pools->blocks[block->pool];
    ga_lock(&pools->lock);
    ga_buffer **entry = NULL;
    while ((entry = tsearch(block, tree, compare)) && *entry != block) {
        // Its owner has freed it. All that is left of it is the lock that was never undone.
        ga_buffer *stale = *entry;
        tdelete(stale, tree, compare);
        if (stale->foreign && stale->locked && stale->object.refs == 1) free(stale);
    }
    if (entry && !block->foreign) {
        pools->bytes[block->pool] += block->bytes;
        pools->buffers[block->pool]++;
    }
    ga_unlock(&pools->lock);
    return entry || ga_fail(AF_ERR_NO_MEM, "cannot allocate host memory for the pool's records");
}

static void forget(ga_buffer *block) {
    struct ga_pools *pools = block->context->pools;
    ga_lock(&pools->lock);
    ga_buffer **entry = tfind(block, &pools->blocks[block->pool], compare);
    if (entry && *entry == block) tdelete(block, &pools->blocks[block->pool], compare);
    pools->forgotten++;
    if (!block->foreign) {
        pools->bytes[block->pool] -= block->bytes;
        pools->buffers[block->pool]--;
    }
    ga_unlock(&pools->lock);
}

ga_buffer *ga_pool_find(ga_context *context, ga_pool pool, void *memory, bool *known) {
    struct ga_pools *pools = context->pools;
    ga_lock(&pools->lock);
    ga_buffer **entry = tfind(&(ga_buffer){.memory = memory}, &pools->blocks[pool], compare);
    ga_buffer *block = entry ? *entry : NULL;
    bool in_use = block && ga_try_retain(&block->object);
    ga_unlock(&pools->lock);
    *known = block != NULL;
    return in_use ? ga_defer(block) : NULL;
}

// The driver.

static void *driver_alloc(ga_context *context, ga_pool pool, size_t bytes) {
    struct ga_pools *pools = context->pools;
    size_t limit = pools->settings.limit, booking = is_pinned(pool) ? 0 : bytes;
    size_t booked = atomic_fetch_add(&pools->booked, booking) + booking;
    void *memory = NULL;
    if ((!booking || (bytes <= context->device->memory && (!limit || booked <= limit))) &&
        ga_driver_enter(context)) {
        memory = (is_pinned(pool) ? context->backend->alloc_pinned : context->backend->alloc)(context->driver,
                                                                                              bytes);
        ga_driver_leave(context);
    }
    if (!memory) pools->booked -= booking;
    return memory;
}

// After exit began, a fork or a reset, the memory is abandoned.
static void driver_free(ga_buffer *block) {
    ga_context *context = block->context;
    bool pinned = is_pinned(block->pool);
    ga_trace(GA_TRACE_MEM, "free %zu bytes at %p", block->bytes, block->memory);
    if (ga_driver_enter_to_free(context)) {
        if (block->retained) context->backend->free(context->driver, block->memory);
        (pinned ? context->backend->free_pinned : context->backend->free)(context->driver, block->memory);
        ga_driver_leave(context);
    }
    if (!pinned && !block->foreign) context->pools->booked -= block->bytes;
    free(block);
}

static void discard(ga_context *context, ga_buffer *list) {
    if (list) ga_sync(context);
    for (ga_buffer *next = NULL; list; list = next) {
        next = list->next;
        forget(list);
        driver_free(list);
    }
}

// Shelves.

static ga_buffer **bucket(struct ga_shelves *shelves, size_t bytes) {
    return &shelves->buckets[bytes * 0x9e3779b97f4a7c15 >> (64 - GA_BUCKET_BITS)];
}

// The first few blocks are in the order of their addresses. Which one is taken next then depends on which are
// free, and not on the order in which they came back. So the rounds of a loop soon use the same blocks again
// and again, and can be played from a tape.
static ga_buffer **place_for(struct ga_shelves *shelves, const ga_buffer *block) {
    enum { IN_ORDER = 16 };
    ga_buffer **link = bucket(shelves, block->bytes);
    for (int i = 0; i < IN_ORDER && *link && (uintptr_t)(*link)->memory < (uintptr_t)block->memory; i++)
        link = &(*link)->next;
    return link;
}

static void give_back(ga_object *object) {
    ga_buffer *block = (ga_buffer *)object;
    struct ga_shelves *home = block->home;
    block->next = NULL;
    if (!home || block->context->stale || ga_setting()->memory_debug) {
        discard(block->context, block);
        return;
    }
    block->lent = false;
    block->idle = false;
    ga_order_reunite(&block->marks);
    ga_lock(&home->lock);
    ga_buffer **link = place_for(home, block);
    block->next = *link;
    *link = block;
    home->bytes[block->pool] += block->bytes;
    home->buffers[block->pool]++;
    ga_unlock(&home->lock);
}

static ga_buffer *unshelve(struct ga_shelves *shelves, ga_buffer **link) {
    ga_buffer *block = *link;
    *link = block->next;
    shelves->bytes[block->pool] -= block->bytes;
    shelves->buffers[block->pool]--;
    return block;
}

static ga_buffer *cached(struct ga_shelves *shelves, ga_pool pool, size_t bytes) {
    ga_lock(&shelves->lock);
    ga_buffer **link = bucket(shelves, bytes);
    while (*link && ((*link)->bytes != bytes || (*link)->pool != pool)) link = &(*link)->next;
    ga_buffer *block = *link ? unshelve(shelves, link) : NULL;
    ga_unlock(&shelves->lock);
    return block;
}

// Takes all blocks off the shelves, or only the idle ones, and marks the others as idle.
static ga_buffer *clear_shelves(ga_context *context, bool all) {
    ga_buffer *list = NULL;
    for (ga_lease *lease = context->leases; lease; lease = lease->next) {
        struct ga_shelves *shelves = lease->shelves;
        ga_lock(&shelves->lock);
        for (int i = 0; i < GA_BUCKETS; i++)
            for (ga_buffer **link = &shelves->buckets[i], *block; (block = *link);) {
                if (all || block->idle) {
                    unshelve(shelves, link)->next = list;
                    list = block;
                } else {
                    block->idle = true;
                    link = &block->next;
                }
            }
        ga_unlock(&shelves->lock);
    }
    return list;
}

void ga_pool_collect(ga_context *context) {
    struct ga_pools *pools = context->pools;
    ga_lock(&pools->lock);
    pools->period_bytes = 0;
    memset(pools->freed_sizes, 0, sizeof pools->freed_sizes);
    ga_unlock(&pools->lock);
    discard(context, clear_shelves(context, true));
}

bool ga_need_room(size_t bytes, const char *library) {
    if (ga_failed()) return false;
    if (ga_has_room(bytes)) return true;
    ga_context *context = ga_call.context;
    if (context && context->backend->host) ga_pool_collect(context);
    return ga_check(ga_has_room(bytes), AF_ERR_NO_MEM,
                    "cannot allocate the %zu bytes of host memory that %s needs", bytes, library);
}

ga_usage ga_pool_usage(ga_context *context, ga_pool pool) {
    struct ga_pools *pools = context->pools;
    ga_lock(&pools->lock);
    ga_usage usage = {pools->bytes[pool], pools->buffers[pool], pools->bytes[pool], pools->buffers[pool]};
    for (ga_lease *lease = context->leases; lease; lease = lease->next) {
        struct ga_shelves *shelves = lease->shelves;
        ga_lock(&shelves->lock);
        // A block that moves between shelves meanwhile may be met twice.
        usage.used_bytes -= ga_min((dim_t)shelves->bytes[pool], (dim_t)usage.used_bytes);
        usage.used_buffers -= ga_min((dim_t)shelves->buffers[pool], (dim_t)usage.used_buffers);
        ga_unlock(&shelves->lock);
    }
    ga_unlock(&pools->lock);
    return usage;
}

// New blocks.

static bool is_crowded(ga_context *context, ga_pool pool, size_t bytes, ga_usage usage) {
    if (usage.buffers - usage.used_buffers >= (size_t)ga_setting()->max_buffers) return true;
    size_t held = (is_pinned(pool) ? usage.bytes : context->pools->booked) + bytes;
    size_t memory = context->device->memory;
    if (context->device->gpu && !is_pinned(pool)) return held > memory / 4 * 3;
    // The host kills a process that takes too much, where a GPU only refuses it.
    if (memory > ga_host_memory()) memory = ga_host_memory();
    return held > memory / 2 || usage.bytes - usage.used_bytes > memory / 4;
}

static bool was_freed(const struct ga_pools *pools, size_t bytes) {
    for (int i = 0; i < GA_REMEMBERED_SIZES; i++)
        if (pools->freed_sizes[i] == bytes) return true;
    return false;
}

// Time passes in periods, which are measured in bytes newly allocated, and a block that stays on its shelf
// for a whole period is freed. A size that comes back after that belongs to a long loop, and does not count.
// So sizes that never repeat are not hoarded, and a loop allocates nothing from its third round on.
static void free_idle_blocks(ga_context *context, size_t bytes, ga_usage usage) {
    struct ga_pools *pools = context->pools;
    ga_lock(&pools->lock);
    if (!was_freed(pools, bytes)) pools->period_bytes += bytes;
    bool ended = pools->period_bytes > SHORTEST_PERIOD + usage.used_bytes / 2;
    if (ended) pools->period_bytes = 0;
    ga_unlock(&pools->lock);
    if (!ended) return;

    ga_buffer *list = clear_shelves(context, false);
    ga_lock(&pools->lock);
    for (const ga_buffer *block = list; block; block = block->next)
        if (!was_freed(pools, block->bytes))
            pools->freed_sizes[pools->freed_count++ % GA_REMEMBERED_SIZES] = block->bytes;
    ga_unlock(&pools->lock);
    discard(context, list);
}

static ga_buffer *new_block(ga_context *context, ga_pool pool, size_t bytes) {
    ga_usage usage = ga_pool_usage(context, pool);
    if (is_crowded(context, pool, bytes, usage))
        ga_pool_collect(context);
    else
        free_idle_blocks(context, bytes, usage);
    ga_buffer *block = ga_alloc(sizeof *block);
    if (!block) return NULL;
    void *memory = driver_alloc(context, pool, bytes);
    if (!memory && !ga_failed()) {
        ga_pool_collect(context);
        memory = driver_alloc(context, pool, bytes);
    }
    if (!memory) {
        ga_fail(AF_ERR_NO_MEM, "cannot allocate %zu bytes of memory on %s, where the pool holds %zu%s", bytes,
                context->device->name, (size_t)context->pools->booked,
                context->pools->settings.limit ? " under the cap of afx_set_memory_limit" : "");
        free(block);
        return NULL;
    }
    ga_trace(GA_TRACE_MEM, "allocate %zu bytes at %p", bytes, memory);
    *block = (ga_buffer){
        .object.destroy = give_back, .context = context, .pool = pool, .memory = memory, .bytes = bytes};
    if (record(block)) return block;
    driver_free(block);
    return NULL;
}

ga_buffer *ga_pool_take(ga_pool pool, size_t bytes) {
    ga_lease *own = ga_this_lease();
    if (!own) return NULL;
    ga_context *context = own->context;
    bool caching = pool < GA_NATIVE && !ga_setting()->memory_debug;
    size_t step = caching ? context->pools->settings.step : 1;
    if (bytes % step) bytes += step - bytes % step;
    ga_buffer *block = cached(own->shelves, pool, bytes);
    // A live thread keeps its small blocks, or busy threads would pass them round and wait for each other.
    for (ga_lease *other = context->leases; other && !block; other = other->next)
        if (bytes >= WORTH_TAKING || !other->taken) block = cached(other->shelves, pool, bytes);
    if (!block && !(block = new_block(context, pool, bytes))) return NULL;
    block->home = caching ? own->shelves : NULL;
    block->object.refs = 1;
    return block;
}

ga_buffer *ga_pool_adopt(void *memory, size_t bytes) {
    ga_context *context = ga_current();
    ga_buffer *block = context ? ga_alloc(sizeof *block) : NULL;
    if (!block) return NULL;
    *block = (ga_buffer){.object = GA_OBJECT(give_back),
                         .context = context,
                         .memory = memory,
                         .bytes = bytes,
                         .foreign = true};
    if (record(block)) return block;
    free(block);
    return NULL;
}

void ga_pool_disown(ga_buffer *block) {
    forget(block);
    free(block);
}
