// Running results along an axis.
#pragma once

#include "codegen/handwritten.h"
#include "core/primitives.h"
#include "graph/graph.h"

// Scans by add, mul, min or max; min and max skip NaN once they have met a number. The result has the type
// that x computes in, so widen x first. An exclusive scan leaves out the element itself, and starts with
// ga_reduction_of_nothing(). A product of floats overflows or underflows only where its result does.
ga_array *ga_scan(ga_op op, ga_array *x, int axis, bool inclusive);
// The same, starting again wherever `heads`, which is broadcast to x's shape, is not zero.
ga_array *ga_segmented_scan(ga_op op, ga_array *x, ga_array *heads, int axis, bool inclusive);

// The kernel that scans contiguous lines, or lines side by side: of elements, or of the totals of chunks.
ga_primitive ga_scan_kernel(ga_op op, af_dtype type, bool contiguous, bool heads, bool of_totals);

// For the `prepare` and `run` of another opaque call: inclusive running sums, of packed operands.
void ga_prepare_running_sums(af_dtype type, ga_lines lines);
void ga_issue_running_sums(ga_operand out, ga_operand in, ga_lines lines);
// A column of ga_device_scratch(), which has no memory if it is empty.
ga_operand ga_scratch_column(af_dtype type, dim_t count);
