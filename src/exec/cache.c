#include "exec/cache.h"

#include <stdlib.h>

#include "core/hash.h"

// For each thread. A step of a large program has some hundreds of kernels, of a few KiB each.
enum { MOST_BYTES = 8 << 20, LARGEST_ENTRY = MOST_BYTES / 8 };

typedef struct ga_cached {
    ga_object object;
    ga_schedule *schedule;
    size_t bytes;
    uint64_t hash;
    int key_count;
    uint64_t key[];
} cached;

static void destroy(ga_object *object) {
    ga_schedule_free(((cached *)object)->schedule);
    free(object);
}

static void count(atomic_ullong *counter) {
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

static void evict(ga_schedule_cache *cache, cached **entry) {
    if (*entry) cache->bytes -= (*entry)->bytes;
    ga_release(*entry);
    *entry = NULL;
}

static void put_first(cached **set, int way, cached *entry) {
    memmove(set + 1, set, way * sizeof(cached *));
    set[0] = entry;
}

static void insert(ga_schedule_cache *cache, cached **set, cached *entry) {
    evict(cache, &set[GA_CACHE_WAYS - 1]);
    while (cache->bytes + entry->bytes > MOST_BYTES) {
        cached **other = cache->entries[cache->hand++ % GA_CACHE_SETS];
        int way = GA_CACHE_WAYS - 1;
        while (way && !other[way]) way--;
        evict(cache, &other[way]);
    }
    put_first(set, GA_CACHE_WAYS - 1, ga_retain(entry));
    cache->bytes += entry->bytes;
}

const ga_schedule *ga_schedule_for(ga_schedule_cache *cache, ga_snapshot *s, bool *fresh) {
    *fresh = false;
    ga_describe_snapshot(s);
    if (ga_failed()) return NULL;
    size_t key_bytes = s->key.count * sizeof *s->key.at;
    uint64_t hash = ga_hash(s->key.at, key_bytes);
    cached **set = cache->entries[hash % GA_CACHE_SETS];
    for (int way = 0; way < GA_CACHE_WAYS && set[way]; way++) {
        cached *entry = set[way];
        if (entry->hash != hash || entry->key_count != s->key.count ||
            memcmp(entry->key, s->key.at, key_bytes) != 0 || !ga_bind_offsets(entry->schedule, s))
            continue;
        count(&cache->hits);
        put_first(set, way, entry);
        // A memory manager's callback may evaluate too, and evict it.
        return ga_defer(ga_retain(entry)) ? entry->schedule : NULL;
    }

    count(&cache->misses);
    *fresh = true;
    cached *entry = ga_object_new(sizeof *entry + key_bytes, destroy);
    if (!entry || !(entry->schedule = ga_plan(s))) return NULL;
    entry->schedule->serial = cache->misses;
    ga_trace_schedule(entry->schedule, s);
    entry->bytes = sizeof *entry + key_bytes + entry->schedule->bytes;
    entry->hash = hash;
    entry->key_count = s->key.count;
    memcpy(entry->key, s->key.at, key_bytes);
    if (entry->bytes <= LARGEST_ENTRY) insert(cache, set, entry);
    return ga_assert(ga_bind_offsets(entry->schedule, s)) ? entry->schedule : NULL;
}
