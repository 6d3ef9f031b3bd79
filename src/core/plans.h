// A bounded cache of FFT plans, which its owner locks. A plan is out of the cache while it is in use.
#pragma once

#include "core/libraries.h"

// A backend's plan starts with this.
typedef struct ga_fft_plan {
    struct ga_fft_plan *next;
    ga_fft_shape shape;
    af_dtype type; // of the output
    int variant;   // whatever else the backend's plan depends on
} ga_fft_plan;

// What each cache shrinks to when it is next used.
void ga_set_plan_limit(size_t plans);

ga_fft_plan ga_plan_key(const ga_job *job, int variant);
// NULL if there is none like `key`.
void *ga_plan_take(ga_fft_plan **cache, const ga_fft_plan *key);
// Destroys all but so many of the most recently used.
void ga_plans_shrink(ga_fft_plan **cache, size_t kept, void (*destroy)(void *plan));
// Destroys the least recently used plans past the limit, which may include this one.
void ga_plan_put(ga_fft_plan **cache, ga_fft_plan *plan, void (*destroy)(void *plan));
