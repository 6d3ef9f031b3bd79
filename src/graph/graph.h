// Builds leaves, element-wise operations and reductions.
#pragma once

#include "graph/tracking.h"

// An array whose elements are yet to be given, by updates or as a call's output.
ga_array *ga_new(af_dtype type, ga_shape shape);
// The same as a column that is left out of af_device_mem_info(), as is what a call or an update makes of it.
// It must not reach the user.
ga_array *ga_workspace(af_dtype type, dim_t count);
// x's values as a node of their own, which is stored packed and shares no buffer that can still be read.
ga_array *ga_copy(ga_array *x);
// The same as a workspace.
ga_array *ga_as_workspace(ga_array *x);

// Leaves.
ga_array *ga_constant(af_dtype type, ga_shape shape, ga_value value);
static inline bool ga_is_constant(const ga_array *x) { return x->kind == GA_CONSTANT && ga_is_pending(x); }
// One element, which broadcasts.
ga_array *ga_number(af_dtype type, double value);
// One element of an integer type, which broadcasts. Exact where ga_number() would round.
ga_array *ga_integer(af_dtype type, dim_t value);
// base + the sum of steps[d] * coordinate d, as s32 where that holds every value and else as s64.
ga_array *ga_position(ga_shape shape, dim_t base, const dim_t steps[GA_RANK]);
// The coordinate along one axis, typed likewise.
ga_array *ga_range(ga_shape shape, int axis);
// Philox or Threefry numbers in ArrayFire's GPU order. A complex element uses two of the counter's values.
ga_array *ga_random(af_dtype type, ga_shape shape, ga_draw draw);
// The leaves of a recording: an input of the function, and a draw that each of its calls makes afresh.
ga_array *ga_placeholder(af_dtype type, ga_shape shape, int input, uint64_t recorder);
ga_array *ga_symbolic_random(af_dtype type, ga_shape shape, ga_draw draw, uint64_t recorder);

// Element-wise operations. Operands are promoted to one type, which the operation must take (AF_ERR_TYPE),
// and lengths of 1 broadcast (else AF_ERR_SIZE). The result is rounded or wrapped to its type. A b8 result
// is 0 or 1, except that min, max and select keep the byte that they choose. Integers compare by their
// values, whatever their signs.
ga_array *ga_unary(ga_op op, ga_array *x);
ga_array *ga_binary(ga_op op, ga_array *a, ga_array *b);
ga_array *ga_select(ga_array *condition, ga_array *a, ga_array *b);
// One output of a user's element-wise kernel. The inputs have the types that it takes, and broadcast.
ga_array *ga_apply_custom(struct ga_custom *custom, int output, af_dtype type, int count,
                          ga_array *const *inputs);
// To b8 it tests for non-zero, and from b8 it takes the byte. Floats saturate in an integer type, and NaN
// gives 0. Integers wrap. Complex to real is the magnitude.
ga_array *ga_cast(ga_array *x, af_dtype type);
// A b8 from the user may hold any byte, and this gives 1 for all but 0. Other types pass unchanged.
ga_array *ga_truth(ga_array *x);

// Reductions by add, mul, min or max over the axes whose bits are set; those get length 1. The result has x's
// type, so widen x first. min and max skip NaN, unless there is nothing else.
enum { GA_ALL_AXES = (1 << GA_RANK) - 1 };
ga_array *ga_reduce(ga_op op, ga_array *x, unsigned axes);
// The sum of f32 or f64 terms that are divided by 2 to the GA_SUM_HEADROOM, so that it cannot overflow: no
// array has that many. It may lose tiny terms. Beside the plain sum it costs little, unless that overflows.
enum { GA_SUM_HEADROOM = 64 };
ga_array *ga_shrunk_sum(ga_array *x, unsigned axes);
// The sum that makes a product of matrices, along one axis of its terms.
ga_array *ga_sum_of_products(ga_array *terms, int axis);
// A product of f32, f64, c32 or c64 that overflows or underflows only if its result does.
ga_array *ga_product_in_range(ga_array *x, unsigned axes);
// min or max, and its u32 place among those reduced: the last of equal minima, the first of equal maxima.
ga_array *ga_reduce_indexed(ga_op op, ga_array *x, unsigned axes, ga_array **index);
// The result over no elements: 0, 1 or the worst value.
ga_value ga_reduction_of_nothing(ga_op op, af_dtype type);
