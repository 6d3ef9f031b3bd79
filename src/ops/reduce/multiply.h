// Products and running products of floats that overflow or underflow only if the result does.
//
// A reduction or scan multiplies in an order of its own, so a plain one of [10, 0.1, 10, 0.1, ...] may gather
// the tens in one lane and the tenths in another.
#pragma once

#include "jit/graph.h"

// Over the axes whose bits are set. The result may have a wider type than x, and is not yet rounded to x's.
// For long lines of a large x it waits for the device, to learn whether a plain product will do.
ga_array *ga_multiply(ga_array *x, unsigned axes);
// As ga_segmented_scan(), for any type and operation. For a product of floats it waits for the device.
ga_array *ga_scan_in_range(ga_op op, ga_array *x, ga_array *heads, int axis, bool inclusive);
