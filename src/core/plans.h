// A bounded cache of a library's plans, which its owner locks. A plan is out of the cache while it is in use.
#pragma once

#include "core/libraries.h"

// A plan starts with this.
typedef struct ga_cached_plan {
    struct ga_cached_plan *next;
} ga_cached_plan;

// NULL if none `fits` the key.
void *ga_plan_take(ga_cached_plan **cache, bool (*fits)(const void *plan, const void *key), const void *key);
// Destroys all but so many of the most recently used.
void ga_plans_shrink(ga_cached_plan **cache, size_t kept, void (*destroy)(void *plan));
// Puts a plan first and then shrinks the cache, which may destroy this one.
void ga_plan_put(ga_cached_plan **cache, ga_cached_plan *plan, size_t kept, void (*destroy)(void *plan));

// A backend's plan of an FFT starts with this.
typedef struct {
    ga_cached_plan link;
    ga_fft_shape shape;
    af_dtype type; // of the output
    int variant;   // whatever else the backend's plan depends on
} ga_fft_plan;

// What each cache of those shrinks to when it is next used.
void ga_set_plan_limit(size_t plans);

ga_fft_plan ga_plan_key(const ga_job *job, int variant);
void *ga_fft_plan_take(ga_cached_plan **cache, const ga_fft_plan *key);
void ga_fft_plan_put(ga_cached_plan **cache, ga_fft_plan *plan, void (*destroy)(void *plan));
