// The reductions that users ask for, as graph reductions of a prepared input.
#pragma once

#include "graph/graph.h"

typedef enum { GA_SUM, GA_PRODUCT, GA_LEAST, GA_GREATEST, GA_COUNT, GA_ALL, GA_ANY } ga_reduction;

// The type that sums and products of a type accumulate in and give.
af_dtype ga_widened(af_dtype type);
// What combines two elements of the prepared input: add, mul, min or max.
ga_op ga_reduction_op(ga_reduction kind);
// x as the reduction sees it, in the type of its result.
ga_array *ga_reduction_input(ga_reduction kind, ga_array *x);
// x with `value` for each NaN; f16 becomes f32 first.
ga_array *ga_replace_nan(ga_array *x, double value);
// False, with AF_ERR_SIZE, if a count or position up to `largest` would not fit the API's u32.
bool ga_fits_u32(dim_t largest);

// `axes` has a bit for each.
ga_array *ga_reduce_as(ga_reduction kind, ga_array *x, unsigned axes);
// A product of floats that leaves the range only if its result does, in the widest type of x's kind.
ga_array *ga_multiply(ga_array *x, unsigned axes);
// How many elements go into each result.
dim_t ga_reduced_length(const ga_array *x, unsigned axes);
// The maximum of the first `lengths` elements along an axis, and its position.
ga_array *ga_ragged_max(ga_array *x, ga_array *lengths, int axis, ga_array **index);
// First or second differences along an axis, whose length falls by the order, to no less than 0.
ga_array *ga_difference(ga_array *x, int axis, int order);
