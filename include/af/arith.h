/**
 * @file
 * Element-wise arithmetic, logic and mathematics.
 *
 * Two operands are promoted to the later of their types in b8, s8, u8, s16, u16, s32, u32, s64, u64, f16,
 * f32, f64, c32, c64; c32 with f64 gives c64. With batch, a length of 1 is repeated to match the other
 * operand; af_add(), af_sub(), af_mul(), af_div(), af_minof() and af_maxof() always do that.
 *
 * Integer arithmetic wraps in that type. Comparisons are exact for any two real types. A b8 counts as 1
 * unless it is 0, and a b8 result is 1 wherever the number would not be 0.
 *
 * Rounding, af_abs(), af_arg(), af_sign() and the mathematical functions give f32 for b8 and integers of up
 * to 32 bits, and f64 for s64 and u64 if the device has it. afx_abs() and the afx_ rounding functions keep an
 * integer's type. They take complex input only where that is said.
 */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** lhs + rhs. */
AFAPI af_err af_add(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs - rhs. */
AFAPI af_err af_sub(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs * rhs, element by element. */
AFAPI af_err af_mul(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs / rhs. Integers round towards zero, and give 0 for a divisor of 0. */
AFAPI af_err af_div(af_array *out, af_array lhs, af_array rhs, bool batch);

/** The smaller of each pair, skipping NaN. In an unsigned type, a negative result becomes 0. */
AFAPI af_err af_minof(af_array *out, af_array lhs, af_array rhs, bool batch);

/** The larger of each pair, skipping NaN. */
AFAPI af_err af_maxof(af_array *out, af_array lhs, af_array rhs, bool batch);

/** Limits each element to the range from lo to hi. NaN in any of the three gives NaN. */
AFAPI af_err af_clamp(af_array *out, af_array in, af_array lo, af_array hi, bool batch);

/** C's fmod() for floats, and % for integers: the sign is that of lhs. */
AFAPI af_err af_mod(af_array *out, af_array lhs, af_array rhs, bool batch);

/** C's remainder() for floats, and % for integers. */
AFAPI af_err af_rem(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs to the power rhs; exact for integers. */
AFAPI af_err af_pow(af_array *out, af_array lhs, af_array rhs, bool batch);

/** The lhs-th root of rhs. An odd root of a negative real is negative; integers round towards zero. */
AFAPI af_err af_root(af_array *out, af_array lhs, af_array rhs, bool batch);

/** The angle of the point (rhs, lhs), in radians. Real floating types only. */
AFAPI af_err af_atan2(af_array *out, af_array lhs, af_array rhs, bool batch);

/** sqrt(lhs^2 + rhs^2). Real floating types only. */
AFAPI af_err af_hypot(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs < rhs, as b8. Complex values are ordered by magnitude. */
AFAPI af_err af_lt(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs <= rhs, as b8. */
AFAPI af_err af_le(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs > rhs, as b8. */
AFAPI af_err af_gt(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs >= rhs, as b8. */
AFAPI af_err af_ge(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs == rhs, as b8. */
AFAPI af_err af_eq(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs != rhs, as b8. */
AFAPI af_err af_neq(af_array *out, af_array lhs, af_array rhs, bool batch);

/** Whether both are not zero, as b8. */
AFAPI af_err af_and(af_array *out, af_array lhs, af_array rhs, bool batch);

/** Whether either is not zero, as b8. */
AFAPI af_err af_or(af_array *out, af_array lhs, af_array rhs, bool batch);

/** Logical negation: whether each element is zero, as b8. */
AFAPI af_err af_not(af_array *out, af_array in);

/** lhs & rhs, for integers and b8. */
AFAPI af_err af_bitand(af_array *out, af_array lhs, af_array rhs, bool batch);

/** ~x for integers, and !x for b8. */
AFAPI af_err af_bitnot(af_array *out, af_array in);

/** lhs | rhs, for integers and b8. */
AFAPI af_err af_bitor(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs shifted left by rhs bits, for integers and b8. */
AFAPI af_err af_bitshiftl(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs shifted right by rhs bits, for integers and b8. */
AFAPI af_err af_bitshiftr(af_array *out, af_array lhs, af_array rhs, bool batch);

/** lhs ^ rhs, for integers and b8. */
AFAPI af_err af_bitxor(af_array *out, af_array lhs, af_array rhs, bool batch);

/** Whether each element is zero, as b8. */
AFAPI af_err af_iszero(af_array *out, af_array in);

/** Whether each element is infinite, as b8. */
AFAPI af_err af_isinf(af_array *out, af_array in);

/** Whether each element is NaN, as b8. */
AFAPI af_err af_isnan(af_array *out, af_array in);

/**
 * Converts to another type. To b8 it tests for non-zero. To an integer type, floats round towards zero and
 * saturate, NaN gives 0, and integers wrap. Complex values go only to a complex type or b8.
 */
AFAPI af_err af_cast(af_array *out, af_array in, af_dtype type);

/** Complex numbers from f32 or f64 real parts. */
AFAPI af_err af_cplx(af_array *out, af_array in);

/** Complex numbers from both parts: c64 if their promoted type has 64 bits, else c32. */
AFAPI af_err af_cplx2(af_array *out, af_array real, af_array imag, bool batch);

/** The real part; real input is unchanged. */
AFAPI af_err af_real(af_array *out, af_array in);

/** The imaginary part; zeros for real input. */
AFAPI af_err af_imag(af_array *out, af_array in);

/** The complex conjugate; real input is unchanged. */
AFAPI af_err af_conjg(af_array *out, af_array in);

/** The absolute value, or the magnitude of complex input. */
AFAPI af_err af_abs(af_array *out, af_array in);

/** The phase in radians; for real input, pi where the sign bit is set and else 0. */
AFAPI af_err af_arg(af_array *out, af_array in);

/** 1 where the sign bit is set, else 0. */
AFAPI af_err af_sign(af_array *out, af_array in);

/** The nearest whole number, with halves away from zero. */
AFAPI af_err af_round(af_array *out, af_array in);

/** Rounds towards zero. */
AFAPI af_err af_trunc(af_array *out, af_array in);

/** Rounds down. */
AFAPI af_err af_floor(af_array *out, af_array in);

/** Rounds up. */
AFAPI af_err af_ceil(af_array *out, af_array in);

/** The sine of radians, real or complex. */
AFAPI af_err af_sin(af_array *out, af_array in);

/** The cosine of radians, real or complex. */
AFAPI af_err af_cos(af_array *out, af_array in);

/** The tangent of radians, real or complex. */
AFAPI af_err af_tan(af_array *out, af_array in);

/** The inverse sine, real or complex. */
AFAPI af_err af_asin(af_array *out, af_array in);

/** The inverse cosine, real or complex. */
AFAPI af_err af_acos(af_array *out, af_array in);

/** The inverse tangent, real or complex. */
AFAPI af_err af_atan(af_array *out, af_array in);

/** The hyperbolic sine, real or complex. */
AFAPI af_err af_sinh(af_array *out, af_array in);

/** The hyperbolic cosine, real or complex. */
AFAPI af_err af_cosh(af_array *out, af_array in);

/** The hyperbolic tangent, real or complex. */
AFAPI af_err af_tanh(af_array *out, af_array in);

/** The inverse hyperbolic sine, real or complex. */
AFAPI af_err af_asinh(af_array *out, af_array in);

/** The inverse hyperbolic cosine, real or complex. */
AFAPI af_err af_acosh(af_array *out, af_array in);

/** The inverse hyperbolic tangent, real or complex. */
AFAPI af_err af_atanh(af_array *out, af_array in);

/** e to the power x, real or complex. */
AFAPI af_err af_exp(af_array *out, af_array in);

/** The natural logarithm, real or complex. */
AFAPI af_err af_log(af_array *out, af_array in);

/** The square root, real or complex. A negative real number gives NaN. */
AFAPI af_err af_sqrt(af_array *out, af_array in);

/** exp(x) - 1, accurate near 0. */
AFAPI af_err af_expm1(af_array *out, af_array in);

/** log(1 + x), accurate near 0. */
AFAPI af_err af_log1p(af_array *out, af_array in);

/** The logarithm to base 2. */
AFAPI af_err af_log2(af_array *out, af_array in);

/** The logarithm to base 10. */
AFAPI af_err af_log10(af_array *out, af_array in);

/** The cube root. */
AFAPI af_err af_cbrt(af_array *out, af_array in);

/** The error function. */
AFAPI af_err af_erf(af_array *out, af_array in);

/** 1 - erf(x), accurate for large x. */
AFAPI af_err af_erfc(af_array *out, af_array in);

/** The gamma function; exact for whole numbers, where the type holds the result. */
AFAPI af_err af_tgamma(af_array *out, af_array in);

/** The logarithm of the gamma function's absolute value. */
AFAPI af_err af_lgamma(af_array *out, af_array in);

/** 1 / sqrt(x). */
AFAPI af_err af_rsqrt(af_array *out, af_array in);

/** 1 / (1 + exp(-x)). */
AFAPI af_err af_sigmoid(af_array *out, af_array in);

/** tgamma(x + 1). */
AFAPI af_err af_factorial(af_array *out, af_array in);

/** 2 to the power x, in the input's type. */
AFAPI af_err af_pow2(af_array *out, af_array in);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/arith.hpp>
}
#endif
