// Element-wise functions of one array.
#include "api/checks.h"
#include "ops/data/formula.h"
#include "ops/data/mixed.h"
#include "ops/sparse/sparse.h"

static ga_array *floating_for(ga_op op, ga_array *x) {
    if (!ga_op_takes(op, c32)) ga_in_real(x, "in", AF_ERR_ARG);
    return ga_cast(ga_truth(x), ga_floating_type(x->type));
}

static af_err mathematics(const char *function, af_array *out, ga_op op, af_array in) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    return ga_return(out, ga_unary(op, floating_for(op, ga_in(in))));
}

static af_err test(const char *function, af_array *out, ga_op op, af_array in) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    return ga_return(out, ga_unary(op, ga_in(in)));
}

static af_err part(const char *function, af_array *out, ga_op op, af_array in) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    if (ga_is_complex(x->type)) return ga_return(out, ga_unary(op, x));
    return ga_return(out, op == ga_op_real || op == ga_op_conj ? x : ga_zeros(x->type, x->shape));
}

af_err af_abs(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_abs, in); }
af_err af_sign(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_sign, in); }
af_err af_round(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_round, in); }
af_err af_trunc(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_trunc, in); }
af_err af_floor(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_floor, in); }
af_err af_ceil(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_ceil, in); }

af_err af_sqrt(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_sqrt, in); }
af_err af_rsqrt(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_rsqrt, in); }
af_err af_cbrt(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_cbrt, in); }
af_err af_exp(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_exp, in); }
af_err af_expm1(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_expm1, in); }
af_err af_sigmoid(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_sigmoid, in); }
af_err af_log(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_log, in); }
af_err af_log1p(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_log1p, in); }
af_err af_log2(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_log2, in); }
af_err af_log10(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_log10, in); }
af_err af_erf(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_erf, in); }
af_err af_erfc(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_erfc, in); }
af_err af_tgamma(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_tgamma, in); }
af_err af_lgamma(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_lgamma, in); }

af_err af_sin(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_sin, in); }
af_err af_cos(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_cos, in); }
af_err af_tan(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_tan, in); }
af_err af_asin(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_asin, in); }
af_err af_acos(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_acos, in); }
af_err af_atan(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_atan, in); }
af_err af_sinh(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_sinh, in); }
af_err af_cosh(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_cosh, in); }
af_err af_tanh(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_tanh, in); }
af_err af_asinh(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_asinh, in); }
af_err af_acosh(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_acosh, in); }
af_err af_atanh(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_atanh, in); }

af_err af_not(af_array *out, af_array in) { return test(__func__, out, ga_op_is_zero, in); }
af_err af_iszero(af_array *out, af_array in) { return test(__func__, out, ga_op_is_zero, in); }
af_err af_isinf(af_array *out, af_array in) { return test(__func__, out, ga_op_is_inf, in); }
af_err af_isnan(af_array *out, af_array in) { return test(__func__, out, ga_op_is_nan, in); }

af_err af_real(af_array *out, af_array in) { return part(__func__, out, ga_op_real, in); }
af_err af_imag(af_array *out, af_array in) { return part(__func__, out, ga_op_imag, in); }
af_err af_conjg(af_array *out, af_array in) { return part(__func__, out, ga_op_conj, in); }
af_err af_arg(af_array *out, af_array in) { return mathematics(__func__, out, ga_op_arg, in); }

af_err af_factorial(af_array *out, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = floating_for(ga_op_tgamma, ga_in(in));
    // x + 1 would lose digits of an f16.
    return ga_return(out, ga_cast(ga_unary(ga_op_tgamma, ga_plus(ga_floats(x), 1)), x->type));
}

af_err af_pow2(af_array *out, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    bool real = ga_is_floating(x->type) && !ga_is_complex(x->type);
    return ga_return(out, real ? ga_unary(ga_op_exp2, x) : ga_binary(ga_op_pow, ga_number(x->type, 2), x));
}

af_err af_bitnot(af_array *out, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    ga_in_takes(x, "in", !ga_is_floating(x->type), "integers or b8");
    return ga_return(out, ga_unary(ga_op_bit_not, x));
}

af_err af_cplx(af_array *out, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    ga_in_real(x, "in", AF_ERR_ARG);
    ga_in_takes(x, "in", x->type == f32 || x->type == f64, "f32 or f64");
    return ga_return(out, ga_cast(x, ga_promote(x->type, c32)));
}

af_err af_cast(af_array *out, af_array in, af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_sparse *matrix = ga_is_sparse(in) ? ga_in_sparse(in) : NULL;
    ga_array *x = matrix ? NULL : ga_in(in);
    af_dtype own = matrix ? matrix->type : x->type;
    type = ga_in_type(type);
    ga_check(!ga_is_complex(own) || ga_is_complex(type) || type == b8, AF_ERR_TYPE,
             "in is %s, which has no one value as %s; use af_real, af_imag or af_abs", ga_types[own].name,
             ga_types[type].name);
    if (matrix) return ga_return_sparse(out, ga_sparse_cast(matrix, type));
    return ga_return(out, own == type ? x : ga_cast(ga_truth(x), type));
}
