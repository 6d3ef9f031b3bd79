// Element-wise functions of two or three arrays.
#include "api/checks.h"
#include "api/sparse.h"
#include "ops/data/mixed.h"

static ga_array *combine(ga_op op, ga_array *a, ga_array *b, bool batch) {
    af_dtype type = ga_promote(a->type, b->type);
    // Empty arrays are made f32 by default, so their type is no mistake.
    if (!ga_op_takes(op, type) && !a->count && ga_same_shape(a->shape, b->shape)) return ga_cast(a, type);
    ga_check(ga_op_takes(op, type),
             op == ga_op_atan2 || op == ga_op_hypot ? AF_ERR_NOT_SUPPORTED : AF_ERR_TYPE,
             "lhs is %s and rhs is %s, but this function does not take %s", ga_types[a->type].name,
             ga_types[b->type].name, ga_types[type].name);
    ga_in_shapes(a, "lhs", b, "rhs", batch);
    return ga_mixed(op, a, b);
}

static af_err binary(const char *function, af_array *out, ga_op op, af_array lhs, af_array rhs, bool batch) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *a = ga_in(lhs);
    return ga_return(out, combine(op, a, ga_in(rhs), batch));
}

static af_err arithmetic(const char *function, af_array *out, ga_op op, af_array lhs, af_array rhs) {
    if (!ga_is_sparse(lhs) && !ga_is_sparse(rhs)) return binary(function, out, op, lhs, rhs, true);
    ga_begin_taking(function, GA_ANY_ARRAY);
    return ga_return_sparse_arithmetic(out, op, lhs, rhs);
}

af_err af_add(af_array *out, af_array lhs, af_array rhs, bool batch) {
    (void)batch;
    return arithmetic(__func__, out, ga_op_add, lhs, rhs);
}

af_err af_sub(af_array *out, af_array lhs, af_array rhs, bool batch) {
    (void)batch;
    return arithmetic(__func__, out, ga_op_sub, lhs, rhs);
}

af_err af_mul(af_array *out, af_array lhs, af_array rhs, bool batch) {
    (void)batch;
    return arithmetic(__func__, out, ga_op_mul, lhs, rhs);
}

af_err af_div(af_array *out, af_array lhs, af_array rhs, bool batch) {
    (void)batch;
    return arithmetic(__func__, out, ga_op_div, lhs, rhs);
}

af_err af_minof(af_array *out, af_array lhs, af_array rhs, bool batch) {
    (void)batch;
    return binary(__func__, out, ga_op_min, lhs, rhs, true);
}

af_err af_maxof(af_array *out, af_array lhs, af_array rhs, bool batch) {
    (void)batch;
    return binary(__func__, out, ga_op_max, lhs, rhs, true);
}

af_err af_mod(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_mod, lhs, rhs, batch);
}

af_err af_rem(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_rem, lhs, rhs, batch);
}

af_err af_pow(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_pow, lhs, rhs, batch);
}

af_err af_root(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_root, lhs, rhs, batch);
}

af_err af_atan2(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_atan2, lhs, rhs, batch);
}

af_err af_hypot(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_hypot, lhs, rhs, batch);
}

af_err af_lt(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_lt, lhs, rhs, batch);
}

af_err af_le(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_le, lhs, rhs, batch);
}

af_err af_gt(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_gt, lhs, rhs, batch);
}

af_err af_ge(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_ge, lhs, rhs, batch);
}

af_err af_eq(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_eq, lhs, rhs, batch);
}

af_err af_neq(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_ne, lhs, rhs, batch);
}

af_err af_and(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_both, lhs, rhs, batch);
}

af_err af_or(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_either, lhs, rhs, batch);
}

af_err af_bitand(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_bit_and, lhs, rhs, batch);
}

af_err af_bitor(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_bit_or, lhs, rhs, batch);
}

af_err af_bitxor(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_bit_xor, lhs, rhs, batch);
}

af_err af_bitshiftl(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_shift_left, lhs, rhs, batch);
}

af_err af_bitshiftr(af_array *out, af_array lhs, af_array rhs, bool batch) {
    return binary(__func__, out, ga_op_shift_right, lhs, rhs, batch);
}

af_err af_clamp(af_array *out, af_array in, af_array lo, af_array hi, bool batch) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in), *low = ga_in(lo), *high = ga_in(hi);
    ga_in_shapes(x, "in", low, "lo", batch);
    ga_in_shapes(x, "in", high, "hi", batch);
    ga_in_shapes(low, "lo", high, "hi", batch);
    return ga_return(out, ga_limited(x, low, high));
}

af_err af_cplx2(af_array *out, af_array real, af_array imag, bool batch) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *a = ga_in(real), *b = ga_in(imag);
    ga_in_real(a, "real", AF_ERR_ARG);
    ga_in_real(b, "imag", AF_ERR_ARG);
    ga_in_shapes(a, "real", b, "imag", batch);
    af_dtype part = ga_promote(ga_floating_type(ga_promote(a->type, b->type)), f32);
    return ga_return(out, ga_binary(ga_op_complex, ga_cast(ga_truth(a), part), ga_cast(ga_truth(b), part)));
}
