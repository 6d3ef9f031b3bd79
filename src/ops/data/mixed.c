#include "ops/data/mixed.h"

#include <float.h>
#include <math.h>

#include "ops/data/formula.h"

af_dtype ga_floating_type(af_dtype type) {
    if (ga_is_floating(type)) return type;
    return ga_size(type) == sizeof(double) && ga_this_device()->doubles ? f64 : f32;
}

// The bits of an integer type's greatest value.
static int bits_of(af_dtype type) { return 8 * (int)ga_size(type) - (ga_types[type].family == GA_SIGNED); }

// A floating type holds every integer of this many bits.
static int digits_of(af_dtype type) {
    enum { HALF_DIGITS = 11 };
    return type == f16 ? HALF_DIGITS : ga_types[type].part == f32 ? FLT_MANT_DIG : DBL_MANT_DIG;
}

static bool is_constant_below(const ga_array *x, int bits) {
    double parts[2];
    if (!ga_is_constant(x)) return false;
    ga_value_parts(x->type, x->value, parts);
    return hypot(parts[0], parts[1]) < ldexp(1, bits);
}

// Whether x holds integers that the floating `type` would round.
static bool rounds_in(af_dtype type, const ga_array *x) {
    return ga_is_integer(x->type) && bits_of(x->type) > digits_of(type) &&
           !is_constant_below(x, digits_of(type));
}

static ga_op reversed(ga_op op) {
    return op == ga_op_lt   ? ga_op_gt
           : op == ga_op_gt ? ga_op_lt
           : op == ga_op_le ? ga_op_ge
           : op == ga_op_ge ? ga_op_le
                            : op;
}

// Rounding keeps the order, so it decides unless it makes the two equal. Then the real is a whole number, and
// they compare as integers, unless it is the power of 2 just past their range.
static ga_array *compare_with_real(ga_op op, ga_array *integer, ga_array *real) {
    ga_array *rounded = ga_cast(integer, real->type);
    ga_array *inside = ga_with(ga_op_lt, real, ldexp(1, bits_of(integer->type)));
    ga_array *tie = ga_select(inside, ga_binary(op, integer, ga_cast(real, integer->type)),
                              ga_number(b8, ga_op_holds(op, -1)));
    return ga_select(ga_binary(ga_op_eq, rounded, real), tie, ga_binary(op, rounded, real));
}

static ga_array *compare(ga_op op, ga_array *a, ga_array *b) {
    if (ga_is_floating(a->type) && ga_is_integer(b->type)) return compare(reversed(op), b, a);
    if (!ga_is_floating(b->type) || !rounds_in(b->type, a) || is_constant_below(b, digits_of(b->type)))
        return ga_binary(op, a, b);
    if (b->type == f16) return compare(op, a, ga_cast(b, f32));
    if (!ga_is_complex(b->type)) return compare_with_real(op, a, b);
    // An order is of magnitudes, which are rounded anyway.
    if (op != ga_op_eq && op != ga_op_ne) return ga_binary(op, a, b);
    return ga_binary(op == ga_op_eq ? ga_op_both : ga_op_either,
                     compare_with_real(op, a, ga_unary(ga_op_real, b)),
                     ga_with(op, ga_unary(ga_op_imag, b), 0));
}

// The nearest values in a type that x promotes to.
static ga_array *nearest_in(af_dtype type, ga_array *x) {
    if (ga_types[type].family == GA_UNSIGNED && ga_types[x->type].family == GA_SIGNED)
        x = ga_with(ga_op_max, x, 0);
    return ga_cast(ga_truth(x), type);
}

ga_array *ga_mixed(ga_op op, ga_array *a, ga_array *b) {
    af_dtype type = ga_promote(a->type, b->type);
    if (op == ga_op_min || op == ga_op_max) return ga_binary(op, nearest_in(type, a), nearest_in(type, b));
    if (a->type == b->type) return ga_binary(op, a, b);
    // These only ask which elements are 0, which promotion does not change.
    if (op == ga_op_both || op == ga_op_either) return ga_binary(op, a, b);
    a = ga_truth(a), b = ga_truth(b);
    if (ga_op_compares(op)) return compare(op, a, b);
    if (type == f16 && (rounds_in(f16, a) || rounds_in(f16, b)))
        return ga_cast(ga_binary(op, ga_cast(a, f32), ga_cast(b, f32)), f16);
    return ga_binary(op, a, b);
}

ga_array *ga_limited(ga_array *x, ga_array *low, ga_array *high) {
    af_dtype type = ga_promote(x->type, ga_promote(low->type, high->type));
    x = ga_binary(ga_op_at_least, nearest_in(type, x), nearest_in(type, low));
    return ga_binary(ga_op_at_most, x, nearest_in(type, high));
}
