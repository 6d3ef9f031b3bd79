// The records that the pool (core/pool.h) keeps in each context and each lease, which are made with those.
// No lock here is held across a driver's function.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

typedef enum {
    GA_ARRAYS,
    GA_WORK,   // workspaces, booked apart
    GA_PINNED, // page-locked host memory
    GA_NATIVE, // what a user's manager took, which is never cached
    GA_NATIVE_PINNED,
    GA_POOLS
} ga_pool;

typedef struct {
    atomic_size_t step, limit; // in bytes; a limit of 0 is none
} ga_pool_settings;

enum {
    GA_BUCKET_BITS = 6,
    GA_BUCKETS = 1 << GA_BUCKET_BITS,
    GA_REMEMBERED_SIZES = 128, // more than a loop is likely to have; far fewer than an array that grows
};

// A lease's free blocks.
struct ga_shelves {
    atomic_flag lock;
    size_t bytes[GA_POOLS], buffers[GA_POOLS];
    struct ga_buffer *buckets[GA_BUCKETS];
};

// All the blocks of a context.
struct ga_pools {
    atomic_flag lock;
    void *blocks[GA_POOLS]; // trees by address
    size_t bytes[GA_POOLS], buffers[GA_POOLS];
    atomic_size_t booked;    // device memory, with allocations under way
    atomic_ullong forgotten; // blocks, so far
    ga_pool_settings settings;

    size_t period_bytes;                     // allocated in this period
    size_t freed_sizes[GA_REMEMBERED_SIZES]; // of the latest idle blocks, as a ring
    unsigned freed_count;
};

// These come from malloc(); NULL on failure.
struct ga_pools *ga_pools_new(void);
struct ga_shelves *ga_shelves_new(void);
// The user's settings outlive a reset.
void ga_pools_inherit(struct ga_pools *pools, const struct ga_pools *old);
