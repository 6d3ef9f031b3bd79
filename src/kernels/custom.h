// What users' kernels may call, besides the mathematics that all the backends have.
#ifndef GA_CUSTOM_H
#define GA_CUSTOM_H

#include "kernels/prelude.h"

// These stand for min, max and abs, whose own forms take different types on each backend.
#define ga_lesser(a, b) ((b) < (a) ? (b) : (a))
#define ga_greater(a, b) ((a) < (b) ? (b) : (a))
#define ga_magnitude(x) ((x) <= 0 ? 0 - (x) : (x))

#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC__)
// A user's short loops should be unrolled too. Before version 12, this would drop the command line's options.
#if __GNUC__ >= 12
#pragma GCC optimize("O3")
#endif
// As on a GPU, a function of floats computes in float.
#define GA_BY_TYPE(name, x) _Generic((x), float : name##f, default : name)
// clang-format off
#define acos(x) GA_BY_TYPE(acos, x)(x)
#define acosh(x) GA_BY_TYPE(acosh, x)(x)
#define asin(x) GA_BY_TYPE(asin, x)(x)
#define asinh(x) GA_BY_TYPE(asinh, x)(x)
#define atan(x) GA_BY_TYPE(atan, x)(x)
#define atanh(x) GA_BY_TYPE(atanh, x)(x)
#define cbrt(x) GA_BY_TYPE(cbrt, x)(x)
#define ceil(x) GA_BY_TYPE(ceil, x)(x)
#define cos(x) GA_BY_TYPE(cos, x)(x)
#define cosh(x) GA_BY_TYPE(cosh, x)(x)
#define erf(x) GA_BY_TYPE(erf, x)(x)
#define erfc(x) GA_BY_TYPE(erfc, x)(x)
#define exp(x) GA_BY_TYPE(exp, x)(x)
#define exp2(x) GA_BY_TYPE(exp2, x)(x)
#define expm1(x) GA_BY_TYPE(expm1, x)(x)
#define fabs(x) GA_BY_TYPE(fabs, x)(x)
#define floor(x) GA_BY_TYPE(floor, x)(x)
#define log(x) GA_BY_TYPE(log, x)(x)
#define log10(x) GA_BY_TYPE(log10, x)(x)
#define log1p(x) GA_BY_TYPE(log1p, x)(x)
#define log2(x) GA_BY_TYPE(log2, x)(x)
#define rint(x) GA_BY_TYPE(rint, x)(x)
#define round(x) GA_BY_TYPE(round, x)(x)
#define sin(x) GA_BY_TYPE(sin, x)(x)
#define sinh(x) GA_BY_TYPE(sinh, x)(x)
#define sqrt(x) GA_BY_TYPE(sqrt, x)(x)
#define tan(x) GA_BY_TYPE(tan, x)(x)
#define tanh(x) GA_BY_TYPE(tanh, x)(x)
#define trunc(x) GA_BY_TYPE(trunc, x)(x)
#define atan2(x, y) GA_BY_TYPE(atan2, (x) + (y))(x, y)
#define copysign(x, y) GA_BY_TYPE(copysign, (x) + (y))(x, y)
#define fmax(x, y) GA_BY_TYPE(fmax, (x) + (y))(x, y)
#define fmin(x, y) GA_BY_TYPE(fmin, (x) + (y))(x, y)
#define fmod(x, y) GA_BY_TYPE(fmod, (x) + (y))(x, y)
#define hypot(x, y) GA_BY_TYPE(hypot, (x) + (y))(x, y)
#define pow(x, y) GA_BY_TYPE(pow, (x) + (y))(x, y)
#define fma(x, y, z) GA_BY_TYPE(fma, (x) + (y) + (z))(x, y, z)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) (__builtin_isinf(x) != 0)
#define isfinite(x) __builtin_isfinite(x)
typedef _Bool bool;
enum { false, true };
// clang-format on
#endif

#endif
