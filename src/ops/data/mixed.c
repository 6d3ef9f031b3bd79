#include "ops/data/mixed.h"

#include <float.h>
#include <math.h>

#include "ops/data/formula.h"

af_dtype ga_floating_type(af_dtype type) {
    if (ga_is_floating(type)) return type;
    return ga_size(type) == sizeof(double) ? ga_widest_real() : f32;
}

// The bits of an integer type's greatest value.
static int bits_of(af_dtype type) { return 8 * (int)ga_size(type) - (ga_types[type].family == GA_SIGNED); }

// A floating type holds every integer of this many bits.
static int digits_of(af_dtype type) {
    enum { HALF_DIGITS = 11, BFLOAT_DIGITS = 8 };
    if (type == afx_bf16) return BFLOAT_DIGITS;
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
    if (ga_is_half(b->type)) return compare(op, a, ga_cast(b, f32));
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
    if (ga_is_half(type) && (rounds_in(type, a) || rounds_in(type, b)))
        return ga_cast(ga_binary(op, ga_cast(a, f32), ga_cast(b, f32)), type);
    return ga_binary(op, a, b);
}

ga_array *ga_limited(ga_array *x, ga_array *low, ga_array *high) {
    af_dtype type = ga_promote(x->type, ga_promote(low->type, high->type));
    x = ga_binary(ga_op_at_least, nearest_in(type, x), nearest_in(type, low));
    return ga_binary(ga_op_at_most, x, nearest_in(type, high));
}

af_dtype ga_widest_real(void) { return ga_this_device()->doubles ? f64 : f32; }

af_dtype ga_holding_type(af_dtype a, af_dtype b) {
    af_dtype x = ga_types[a].compute, y = ga_types[b].compute;
    if (x == y) return x;
    if (ga_is_floating(a) || ga_is_floating(b))
        return ga_exceeds_f32(a) || ga_exceeds_f32(b) ? ga_widest_real() : f32;
    if (a != u64 && b != u64) return s64;
    return ga_types[a].family == GA_SIGNED || ga_types[b].family == GA_SIGNED ? ga_widest_real() : u64;
}

// A signed integer keeps its sign beside an unsigned one.
static af_dtype division_type(af_dtype a, af_dtype b) {
    af_dtype type = ga_promote(a, b);
    bool is_signed = ga_types[a].family == GA_SIGNED || ga_types[b].family == GA_SIGNED;
    return type == b8 ? s8 : ga_types[type].family == GA_UNSIGNED && is_signed ? ga_holding_type(a, b) : type;
}

// Whether C's remainder has the other sign than its divisor.
static ga_array *falls_short(ga_array *rest, ga_array *b) {
    return ga_binary(ga_op_both, rest,
                     ga_binary(ga_op_ne, ga_with(ga_op_lt, rest, 0), ga_with(ga_op_lt, b, 0)));
}

ga_array *ga_floor_mod(ga_array *a, ga_array *b) {
    af_dtype type = division_type(a->type, b->type);
    a = ga_cast(ga_truth(a), type), b = ga_cast(ga_truth(b), type);
    ga_array *rest = ga_binary(ga_op_mod, a, b),
             *moved = ga_select(falls_short(rest, b), ga_add(rest, b), rest);
    if (!ga_is_floating(type)) return moved;
    return ga_select(rest, moved,
                     ga_select(ga_with(ga_op_lt, b, 0), ga_number(type, -0.0), ga_number(type, 0)));
}

ga_array *ga_floor_div(ga_array *a, ga_array *b) {
    af_dtype type = division_type(a->type, b->type), wide = ga_is_half(type) ? f32 : type;
    a = ga_cast(ga_truth(a), wide), b = ga_cast(ga_truth(b), wide);
    ga_array *rest = ga_binary(ga_op_mod, a, b), *short_by = ga_cast(falls_short(rest, b), wide);
    if (!ga_is_floating(type)) return ga_sub(ga_div(a, b), short_by);
    // The floor of a / b is one too many where that is rounded up to a whole number, as 1 / 0.1 is.
    ga_array *whole = ga_unary(ga_op_round, ga_sub(ga_div(ga_sub(a, rest), b), short_by));
    return ga_cast(ga_select(b, whole, ga_div(a, b)), type);
}
