/** @file Element-wise functions. A number takes the array's type if that holds it, and else a floating type.
 */
#pragma once

#include <af/array.h>

namespace af {

/** As af_minof(). */
AFAPI array min(const array &lhs, const array &rhs);
AFAPI array min(const array &lhs, double rhs);
AFAPI array min(double lhs, const array &rhs);

/** As af_maxof(). */
AFAPI array max(const array &lhs, const array &rhs);
AFAPI array max(const array &lhs, double rhs);
AFAPI array max(double lhs, const array &rhs);

/** As af_clamp(). */
AFAPI array clamp(const array &in, const array &lo, const array &hi);

/** Limits the elements to a range. */
AFAPI array clamp(const array &in, const array &lo, double hi);
AFAPI array clamp(const array &in, double lo, const array &hi);
AFAPI array clamp(const array &in, double lo, double hi);

/** As af_rem(). */
AFAPI array rem(const array &lhs, const array &rhs);
AFAPI array rem(const array &lhs, double rhs);
AFAPI array rem(double lhs, const array &rhs);

/** As af_mod(). */
AFAPI array mod(const array &lhs, const array &rhs);
AFAPI array mod(const array &lhs, double rhs);
AFAPI array mod(double lhs, const array &rhs);

/** As af_abs(). */
AFAPI array abs(const array &in);

/** As af_arg(). */
AFAPI array arg(const array &in);

/** As af_sign(). */
AFAPI array sign(const array &in);

/** As af_round(). */
AFAPI array round(const array &in);

/** As af_trunc(). */
AFAPI array trunc(const array &in);

/** As af_floor(). */
AFAPI array floor(const array &in);

/** As af_ceil(). */
AFAPI array ceil(const array &in);

/** As af_hypot(). */
AFAPI array hypot(const array &lhs, const array &rhs);
AFAPI array hypot(const array &lhs, double rhs);
AFAPI array hypot(double lhs, const array &rhs);

/** As af_sin(). */
AFAPI array sin(const array &in);

/** As af_cos(). */
AFAPI array cos(const array &in);

/** As af_tan(). */
AFAPI array tan(const array &in);

/** As af_asin(). */
AFAPI array asin(const array &in);

/** As af_acos(). */
AFAPI array acos(const array &in);

/** As af_atan(). */
AFAPI array atan(const array &in);

/** As af_atan2(). */
AFAPI array atan2(const array &lhs, const array &rhs);
AFAPI array atan2(const array &lhs, double rhs);
AFAPI array atan2(double lhs, const array &rhs);

/** As af_sinh(). */
AFAPI array sinh(const array &in);

/** As af_cosh(). */
AFAPI array cosh(const array &in);

/** As af_tanh(). */
AFAPI array tanh(const array &in);

/** As af_asinh(). */
AFAPI array asinh(const array &in);

/** As af_acosh(). */
AFAPI array acosh(const array &in);

/** As af_atanh(). */
AFAPI array atanh(const array &in);

/** As af_cplx(). */
AFAPI array complex(const array &in);

/** As af_cplx2(). */
AFAPI array complex(const array &real_, const array &imag_);
AFAPI array complex(const array &real_, double imag_);
AFAPI array complex(double real_, const array &imag_);

/** As af_real(). */
AFAPI array real(const array &in);

/** As af_imag(). */
AFAPI array imag(const array &in);

/** As af_conjg(). */
AFAPI array conjg(const array &in);

/** As af_root(). */
AFAPI array root(const array &nth_root, const array &value);
AFAPI array root(const array &nth_root, double value);
AFAPI array root(double nth_root, const array &value);

/** As af_pow(). */
AFAPI array pow(const array &base, const array &exponent);
AFAPI array pow(const array &base, double exponent);
AFAPI array pow(double base, const array &exponent);

/** As af_pow2(). */
AFAPI array pow2(const array &in);

/** As af_sigmoid(). */
AFAPI array sigmoid(const array &in);

/** As af_exp(). */
AFAPI array exp(const array &in);

/** As af_expm1(). */
AFAPI array expm1(const array &in);

/** As af_erf(). */
AFAPI array erf(const array &in);

/** As af_erfc(). */
AFAPI array erfc(const array &in);

/** As af_log(). */
AFAPI array log(const array &in);

/** As af_log1p(). */
AFAPI array log1p(const array &in);

/** As af_log10(). */
AFAPI array log10(const array &in);

/** As af_log2(). */
AFAPI array log2(const array &in);

/** As af_sqrt(). */
AFAPI array sqrt(const array &in);

/** As af_rsqrt(). */
AFAPI array rsqrt(const array &in);

/** As af_cbrt(). */
AFAPI array cbrt(const array &in);

/** As af_factorial(). */
AFAPI array factorial(const array &in);

/** As af_tgamma(). */
AFAPI array tgamma(const array &in);

/** As af_lgamma(). */
AFAPI array lgamma(const array &in);

/** As af_iszero(). */
AFAPI array iszero(const array &in);

/** As af_isinf(). */
AFAPI array isInf(const array &in);

/** As af_isnan(). */
AFAPI array isNaN(const array &in);

} // namespace af
