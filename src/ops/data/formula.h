// Shorthand for long formulas on arrays.
#pragma once

#include "exec/eval.h"
#include "exec/trim.h"
#include "ops/data/layout.h"

static inline ga_array *ga_add(ga_array *a, ga_array *b) { return ga_binary(ga_op_add, a, b); }
static inline ga_array *ga_sub(ga_array *a, ga_array *b) { return ga_binary(ga_op_sub, a, b); }
static inline ga_array *ga_mul(ga_array *a, ga_array *b) { return ga_binary(ga_op_mul, a, b); }
static inline ga_array *ga_div(ga_array *a, ga_array *b) { return ga_binary(ga_op_div, a, b); }
static inline ga_array *ga_square(ga_array *x) { return ga_mul(x, x); }
static inline ga_array *ga_conjugate(ga_array *x) {
    return ga_is_complex(x->type) ? ga_unary(ga_op_conj, x) : x;
}

// The sum over the axes whose bits are set. If there is anything to add, halves are widened first.
static inline ga_array *ga_sum_over(ga_array *x, unsigned axes) {
    bool adds = false;
    for (int d = 0; d < x->rank; d++) adds |= axes >> d & 1 && x->dims[d] != 1;
    return adds ? ga_reduce(ga_op_add, ga_cast(x, ga_types[x->type].compute), axes) : x;
}

// x op number, where the number takes x's type.
static inline ga_array *ga_with(ga_op op, ga_array *x, double number) {
    return ga_binary(op, x, ga_number(x->type, number));
}
static inline ga_array *ga_plus(ga_array *x, double number) { return ga_with(ga_op_add, x, number); }
static inline ga_array *ga_times(ga_array *x, double number) { return ga_with(ga_op_mul, x, number); }
static inline ga_array *ga_over(ga_array *x, double number) { return ga_with(ga_op_div, x, number); }
// NaN becomes `low`.
static inline ga_array *ga_between(ga_array *x, double low, double high) {
    return ga_with(ga_op_min, ga_with(ga_op_max, x, low), high);
}

// x where the condition holds, and 0 elsewhere.
static inline ga_array *ga_only(ga_array *condition, ga_array *x) {
    return ga_select(condition, x, ga_number(x->type, 0));
}

// Which elements are neither NaN nor infinite.
static inline ga_array *ga_finite(ga_array *x) { return ga_unary(ga_op_is_zero, ga_sub(x, x)); }

// The real part of the first element.
static inline double ga_first_real(ga_array *x) {
    double parts[2];
    ga_value_parts(x->type, ga_first(x), parts);
    return parts[0];
}

// x as f32, unless it is f64 or complex.
static inline ga_array *ga_floats(ga_array *x) { return ga_cast(x, ga_promote(x->type, f32)); }

// Whether f32 would round some values of a type, or of its parts.
static inline bool ga_exceeds_f32(af_dtype type) {
    return ga_types[type].part != f32 && ga_size(type) >= sizeof(int32_t);
}

// The element this far along the first three axes from each, or the nearest one inside x. See ga_stored().
static inline ga_array *ga_neighbour(ga_array *x, dim_t down, dim_t right, dim_t behind) {
    const dim_t by[] = {down, right, behind};
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    for (int d = 0; d < GA_LENGTH(by); d++)
        if (by[d])
            map[d] = (ga_coordinate){
                .axis = d, .boundary = GA_CLAMP, .step = 1, .shift = by[d], .period = x->dims[d]};
    return ga_map(x, x->shape, map);
}

// Along one axis of x, false at the two ends.
static inline ga_array *ga_interior(const ga_array *x, int axis) {
    ga_array *place = ga_steps(axis, 0, x->dims[axis]);
    return ga_binary(ga_op_both, place, ga_with(ga_op_lt, place, (double)x->dims[axis] - 1));
}
