// Builds the expression graph. Nothing is computed here, unless a graph has grown too large to leave pending.
#pragma once

#include "core/array.h"
#include "jit/ops.h"

// Leaves.
ga_array *ga_constant(af_dtype type, const dim_t dims[GA_RANK], ga_value value);
static inline bool ga_is_constant(const ga_array *x) { return x->kind == GA_CONSTANT && ga_is_pending(x); }
// One element, which broadcasts.
ga_array *ga_number(af_dtype type, double value);
// base + the sum of steps[d] * coordinate d, as s32 where that holds every value and else as s64.
ga_array *ga_position(const dim_t dims[GA_RANK], dim_t base, const dim_t steps[GA_RANK]);
// The coordinate along one axis, typed likewise.
ga_array *ga_range(const dim_t dims[GA_RANK], int axis);
// Philox or Threefry numbers in ArrayFire's GPU order. A complex element uses two of the counter's values.
ga_array *ga_random(af_dtype type, const dim_t dims[GA_RANK], ga_draw draw);

// Element-wise operations. Operands are promoted to one type, which the operation must take (AF_ERR_TYPE),
// and lengths of 1 broadcast (else AF_ERR_SIZE). The result is rounded or wrapped to its type. A b8 result
// is 0 or 1, except that min, max and select keep the byte that they choose. Integers compare by their
// values, whatever their signs.
ga_array *ga_unary(ga_op op, ga_array *x);
ga_array *ga_binary(ga_op op, ga_array *a, ga_array *b);
ga_array *ga_select(ga_array *condition, ga_array *a, ga_array *b);
// To b8 it tests for non-zero, and from b8 it takes the byte. Floats saturate in an integer type, and NaN
// gives 0. Integers wrap. Complex to real is the magnitude.
ga_array *ga_cast(ga_array *x, af_dtype type);
// A b8 from the user may hold any byte, and this gives 1 for all but 0. Other types pass unchanged.
ga_array *ga_truth(ga_array *x);

// Index maps: map[d] gives x's coordinate d. The caller keeps it inside x.
ga_array *ga_map(ga_array *x, const dim_t dims[GA_RANK], const ga_coordinate map[GA_RANK]);
// Fills in the map that changes nothing, to start from.
void ga_identity_map(ga_coordinate map[GA_RANK]);
// Repeats x until it fills `dims`.
ga_array *ga_broadcast(ga_array *x, const dim_t dims[GA_RANK]);
// Output axis d is x's axis order[d].
ga_array *ga_permute(ga_array *x, const int order[GA_RANK]);
// As af_index: a view if every step is positive and the first is 1, else a map with a buffer reserved.
ga_array *ga_slice(ga_array *x, const dim_t dims[GA_RANK], const dim_t begin[GA_RANK],
                   const dim_t steps[GA_RANK]);
// The `op` of a slice of a pending array, which ga_sliced_view() evaluates.
enum { GA_BECOMES_VIEW = 1 };
// Such slices, and reshapes, share their input's buffer and need no kernel of their own.
static inline bool ga_becomes_view(const ga_array *x) {
    return x->kind == GA_RESHAPE || (x->kind == GA_MAP && x->op == GA_BECOMES_VIEW);
}
ga_array *ga_sliced_view(ga_array *x, const dim_t dims[GA_RANK], const ga_coordinate map[GA_RANK]);
// The same elements in another shape; it shares a packed buffer.
ga_array *ga_reshape(ga_array *x, const dim_t dims[GA_RANK]);
// The elements of x, read flat, at integer `places`, whose shape the result has. Places are clamped into x.
ga_array *ga_gather(ga_array *x, ga_array *places);

// Reductions by add, mul, min or max over the axes whose bits are set; those get length 1. The result has x's
// type, so widen x first. min and max skip NaN, unless there is nothing else.
enum { GA_ALL_AXES = (1 << GA_RANK) - 1 };
ga_array *ga_reduce(ga_op op, ga_array *x, unsigned axes);
// min or max, and its u32 place among the reduced elements: the last of equal minima, the first of equal
// maxima.
ga_array *ga_reduce_indexed(ga_op op, ga_array *x, unsigned axes, ga_array **index);
// What a reduction or scan by `op` starts from. For the min or max of floats it is NaN, which any number
// replaces.
ga_value ga_identity(ga_op op, af_dtype type);
// The largest value of a type for min, and the smallest for max.
ga_value ga_worst(ga_op op, af_dtype type);
// The result over no elements: 0, 1 or the worst value.
ga_value ga_reduction_of_nothing(ga_op op, af_dtype type);
