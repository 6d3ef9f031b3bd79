// The cache of schedules. Each thread has its own, so a hit takes no lock.
#pragma once

#include "plan/schedule.h"

// A key has one set. Schedules that differ only in their guards share it.
enum { GA_CACHE_SETS = 128, GA_CACHE_WAYS = 8 };

typedef struct {
    struct ga_cached *entries[GA_CACHE_SETS][GA_CACHE_WAYS]; // the latest used first
    size_t bytes;
    unsigned hand; // the set that gives way next when there are too many bytes
    atomic_ullong hits, misses;
} ga_schedule_cache;

// Lends a snapshot's schedule, which is `fresh` if it had to be planned, and binds the snapshot's offsets.
// NULL on failure.
const ga_schedule *ga_schedule_for(ga_schedule_cache *cache, ga_snapshot *s, bool *fresh);
