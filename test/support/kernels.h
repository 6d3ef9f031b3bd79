// A user's kernel that calls every function that docs/kernels.md offers, for 0 < x < 1.
#pragma once

#define EVERY_FUNCTION_PARAMETERS "in T x, out T y"
#define EVERY_FUNCTION                                                                                       \
    "T one = 1; bool plain = isfinite(x) && !isnan(x) && !isinf(x);"                                         \
    "y = sqrt(x) + cbrt(x) + exp(x) + exp2(x) + expm1(x) + log(x) + log2(x) + log10(x) + log1p(x) + pow(x, " \
    "x)"                                                                                                     \
    " + hypot(x, one) + sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + atan2(x, one) + sinh(x)"    \
    " + cosh(x) + tanh(x) + asinh(x) + acosh(x + 1) + atanh(x) + erf(x) + erfc(x) + fabs(x) + floor(x)"      \
    " + ceil(x) + round(x) + rint(x) + trunc(x) + fmod(one, x) + fmin(x, one) + fmax(x, one) + fma(x, x, x)" \
    " + copysign(x, -one) + min(x, 2) + max(x, 2) + abs(-x) + plain;"
