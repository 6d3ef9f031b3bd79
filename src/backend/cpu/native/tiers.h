// Decides when a nest stops being interpreted: once that has taken about as long as compiling it would. So a
// program never spends more than twice the time that it would if it knew its future.
#pragma once

#include "backend/cpu/native/boxes.h"
#include "core/kernel_cache.h"

// A nest's progress. It starts as zeros, but for `work`.
typedef struct {
    double work;              // of one run, in steps times elements
    bool final;               // it is interpreted, and will stay so
    int64_t unbooked;         // nanoseconds of that, which the cache has yet to hear of
    ga_cached_kernel *cached; // a reference, once it has been worth looking up
    ga_boxes boxes;           // from then on
} ga_tier;

// The native code for a bound program, or null if it is to be interpreted this time.
ga_box_function *ga_native_code(ga_tier *tier, const ga_program *p);
static inline void ga_charge_tier(ga_tier *tier, int64_t nanoseconds) { tier->unbooked += nanoseconds; }
