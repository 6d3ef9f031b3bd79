#include "ops/image/precision.h"

#include <math.h>

#include "ops/data/formula.h"

// Exponents of two in f32. Squares between the first two leave room for sums of 2^32 terms, and for
// differences in the last digits. The third takes the ends of the type's range to between them.
enum { LEAST_ORDINARY = -32, LARGEST_ORDINARY = 48, RESCALE = 80 };
// f64's exponents reach this many times as far as f32's.
enum { F64_REACH = 8 };

af_dtype ga_real_holding(af_dtype type) { return ga_exceeds_f32(type) ? ga_widest_real() : f32; }

ga_array *ga_rounded_to(ga_array *x, af_dtype type) {
    return ga_cast(ga_is_floating(x->type) && !ga_is_floating(type) ? ga_unary(ga_op_round, x) : x, type);
}

// The identity of min is a type's highest value, and that of max its lowest.
static ga_array *end_of(ga_op op, af_dtype type, af_dtype as) {
    return ga_cast(ga_constant(type, GA_SHAPE(1), ga_worst(op, type)), as);
}

ga_array *ga_saturated_to(ga_array *x, af_dtype type) {
    if (x->type == type) return x;
    if (ga_types[x->type].family == GA_SIGNED) x = ga_binary(ga_op_max, x, end_of(ga_op_max, type, x->type));
    if (ga_size(type) < ga_size(x->type) || ga_types[type].family == GA_SIGNED)
        x = ga_binary(ga_op_min, x, end_of(ga_op_min, type, x->type));
    return ga_cast(x, type);
}

ga_array *ga_integer_gap(ga_array *a, ga_array *b) {
    af_dtype type = ga_size(a->type) > sizeof(uint32_t) ? u64 : u32;
    return ga_sub(ga_cast(ga_binary(ga_op_max, a, b), type), ga_cast(ga_binary(ga_op_min, a, b), type));
}

ga_array *ga_difference_as(ga_array *a, ga_array *b, af_dtype type) {
    if (ga_is_floating(a->type) || !ga_exceeds_f32(a->type))
        return ga_sub(ga_cast(a, type), ga_cast(b, type));
    ga_array *gap = ga_cast(ga_integer_gap(a, b), type);
    return ga_select(ga_binary(ga_op_lt, a, b), ga_times(gap, -1), gap);
}

ga_array *ga_moved_by(ga_array *x, ga_array *steps) {
    // The cast of the steps gives 0 for those that go the other way.
    ga_array *from = ga_cast(x, u64);
    ga_array *up = ga_binary(ga_op_min, ga_cast(steps, u64), ga_sub(end_of(ga_op_min, x->type, u64), from));
    ga_array *down = ga_binary(ga_op_min, ga_cast(ga_times(steps, -1), u64),
                               ga_sub(from, end_of(ga_op_max, x->type, u64)));
    return ga_cast(ga_sub(ga_add(from, up), down), x->type);
}

ga_array *ga_without_offset(ga_array *x) {
    ga_array *least = ga_reduce(ga_op_min, ga_stored(x), GA_ALL_AXES);
    ga_array *greatest = ga_reduce(ga_op_max, x, GA_ALL_AXES);

    ga_array *offset = ga_select(ga_binary(ga_op_gt, least, ga_over(greatest, 2)), least,
                                 ga_only(ga_binary(ga_op_lt, greatest, ga_over(least, 2)), greatest));
    return ga_sub(x, ga_stored(offset));
}

ga_array *ga_finite_mask(ga_array *x) { return ga_with(ga_op_lt, ga_unary(ga_op_abs, x), INFINITY); }

ga_array *ga_largest_finite(ga_array *x) {
    return ga_stored(ga_reduce(ga_op_max, ga_only(ga_finite_mask(x), ga_unary(ga_op_abs, x)), GA_ALL_AXES));
}

// 2^exponent for f32, and for f64 the power that lies as far out in that type's range.
static double range_power(af_dtype type, int exponent) {
    return ldexp(1, type == f64 ? F64_REACH * exponent : exponent);
}

ga_array *ga_scale_for_squares(ga_array *magnitude) {
    af_dtype type = magnitude->type;
    ga_array *huge = ga_with(ga_op_gt, magnitude, range_power(type, LARGEST_ORDINARY));
    ga_array *tiny = ga_with(ga_op_lt, magnitude, range_power(type, LEAST_ORDINARY));
    return ga_select(huge, ga_number(type, range_power(type, -RESCALE)),
                     ga_select(tiny, ga_number(type, range_power(type, RESCALE)), ga_number(type, 1)));
}
