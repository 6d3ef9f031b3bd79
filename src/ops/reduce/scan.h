// Running results along an axis.
#pragma once

#include "jit/graph.h"
#include "jit/launch.h"

// Scans by add, mul, min or max; min and max skip NaN once they have met a number. The result has the type
// that x computes in, so widen x first. An exclusive scan leaves out the element itself, and starts with
// ga_reduction_of_nothing().
ga_array *ga_scan(ga_op op, ga_array *x, int axis, bool inclusive);
// The same, starting again wherever `heads`, which is broadcast to x's shape, is not zero.
ga_array *ga_segmented_scan(ga_op op, ga_array *x, ga_array *heads, int axis, bool inclusive);

// The kernel that scans contiguous lines, or lines side by side. Its text lasts until the call ends.
ga_primitive ga_scan_kernel(ga_op op, af_dtype type, bool contiguous, bool heads);
