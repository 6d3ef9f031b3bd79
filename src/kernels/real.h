// Template: real numbers. Takes GA_TYPE, its complex type GA_PAIR, MATH(name) for the library's
// functions, LITERAL(x) for a constant of the type, and its LEAST normal number.
#define PI LITERAL(3.14159265358979323846)

GA_FN T OP(add)(T a, T b) { return a + b; }
GA_FN T OP(sub)(T a, T b) { return a - b; }
GA_FN T OP(mul)(T a, T b) { return a * b; }
GA_FN T OP(div)(T a, T b) { return a / b; }
GA_FN T OP(mod)(T a, T b) { return MATH(fmod)(a, b); }
GA_FN T OP(rem)(T a, T b) { return MATH(remainder)(a, b); }
GA_FN T OP(atan2)(T a, T b) { return MATH(atan2)(a, b); }

// A device's hypot() is not correctly rounded, and may take the largest number to infinity. A part whose
// square is lost beside the other's leaves that one as it is.
GA_FN T OP(hypot)(T a, T b) {
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
    T x = MATH(fabs)(a), y = MATH(fabs)(b), negligible = sizeof(T) == 4 ? 0x1p-13f : 0x1p-27f;
    T general = MATH(hypot)(a, b);
    return y <= x * negligible ? x : x <= y * negligible ? y : general;
#else
    // The library's is no vector function. A power of two brings the squares into a double's range.
    double x = MATH(fabs)(a), y = MATH(fabs)(b);
    double scale = sizeof(T) == 4 ? 1 : x + y > 0x1p500 ? 0x1p-600 : x + y < 0x1p-400 ? 0x1p600 : 1;
    T length = (T)(sqrt(x * scale * (x * scale) + y * scale * (y * scale)) / scale);
    return x == INFINITY || y == INFINITY ? (T)INFINITY : length;
#endif
}

// The square root, but for the signs that pow() ignores: those of infinity and zero.
GA_FN T OP(half_power)(T x) { return MATH(sqrt)(x == -(T)INFINITY ? -x : x + 0); }

// The graph puts cheaper operations in place of these four exponents, and must not change the result.
GA_FN T OP(pow)(T a, T b) {
#if defined(__OPENCL_VERSION__) && GA_GPU && !defined(GA_NO_DOUBLES)
    // OpenCL allows an error of 16 units, and NVIDIA's f32 gives 999.99994 for ten cubed.
    if (sizeof(T) == sizeof(float) && b > 2 && b == MATH(floor)(b)) return (T)pow((double)a, (double)b);
#endif
    T general = MATH(pow)(a, b), root = OP(half_power)(a), inverse = 1 / a;
    return b == 2 ? a * a : b == 1 ? a : b == 0.5f ? root : b == -1 ? inverse : general;
}

// 1 / n is rounded, and pow() magnifies that error by the result's logarithm. One step of Newton's method
// removes it, so perfect powers have exact roots. Past 1024 the logarithm is below 1, and there is no need.
GA_FN T OP(root)(T n, T x) {
    T degree = MATH(fabs)(n);
    int whole = (degree >= 3) & (degree == MATH(floor)(degree));
    int odd = whole & (degree / 2 != MATH(floor)(degree / 2)), mends = whole & (degree <= 1024);
    T base = odd ? MATH(fabs)(x) : x, root = OP(pow)(base, 1 / (whole ? degree : n));
    // The step divides the errors of these products by the degree.
    T power = 1, square = root;
    int exponent = (int)(mends ? degree - 1 : 0);
    for (int bit = 0; bit < 10; bit++, square *= square) power *= (exponent >> bit & 1) ? square : 1;
    root += (mends & (power >= LEAST) & (power < (T)INFINITY)) ? (base / power - root) / degree : -(T)0;
    root = odd ? MATH(copysign)(root, x) : root;
    return (whole & (n < 0)) ? 1 / root : root;
}

// The same step, because glibc's cube root of 27 is not 3.
GA_FN T OP(cbrt)(T x) {
    T root = MATH(cbrt)(x), square = root * root;
    return square > 0 && square < (T)INFINITY ? root + (x / square - root) / 3 : root;
}

GA_FN int OP(is_nan)(T x) { return x != x; }
GA_FN int OP(is_inf)(T x) { return MATH(fabs)(x) == (T)INFINITY; }
GA_FN T OP(abs)(T x) { return MATH(fabs)(x); }
GA_FN T OP(sign)(T x) { return MATH(copysign)((T)1, x) < 0 ? 1 : 0; }
GA_FN T OP(rsqrt)(T x) { return 1 / MATH(sqrt)(x); }
GA_FN T OP(arg)(T x) { return x != x ? x : OP(sign)(x) * PI; }

#if GA_OWN_EXP
GA_FN T OP(exp)(T x) { return sizeof(T) == 4 ? ga_own_exp((float)x) : MATH(exp)(x); }
#else
GA_FN T OP(exp)(T x) { return MATH(exp)(x); }
#endif

GA_FN T OP(sigmoid)(T x) {
    T small = OP(exp)(-MATH(fabs)(x));
    return (x < 0 ? small : 1) / (1 + small);
}

#ifdef GA_GAMMA_IS_EXACT
GA_FN T OP(tgamma)(T x) { return MATH(tgamma)(x); }
#else
// The libraries miss factorials that the type holds. With a 2 taken out of each even factor, those fit 64
// bits.
GA_FN T OP(tgamma)(T x) {
    if (x == 0) return 1 / x; // libclc's misses the sign
    if (!(x >= 1 && x <= GA_EXACT_GAMMAS && x == MATH(floor)(x))) return MATH(tgamma)(x);
    int last = (int)x - 1;
    ga_u64 product = 1;
    for (int k = 3; k <= last; k++) product *= (ga_u64)(k & 1 ? k : k / 2);
    return (T)product * (T)(1 << last / 2);
}
#endif

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
GA_FN T OP(lgamma)(T x) { return MATH(lgamma)(x); }
#else
// The plain one writes a global variable.
GA_FN T OP(lgamma)(T x) { return (T)lgamma_r(x, &(int){0}); }
#endif

#ifndef GA_NO_DOUBLES
GA_FN double OP(to_f64)(T x) { return (double)x; }
#endif
GA_FN T OP(round)(T x) { return MATH(round)(x); }
GA_FN T OP(trunc)(T x) { return MATH(trunc)(x); }
GA_FN T OP(floor)(T x) { return MATH(floor)(x); }
GA_FN T OP(ceil)(T x) { return MATH(ceil)(x); }
GA_FN T OP(sqrt)(T x) { return MATH(sqrt)(x); }
GA_FN T OP(exp2)(T x) { return MATH(exp2)(x); }
GA_FN T OP(expm1)(T x) { return MATH(expm1)(x); }
GA_FN T OP(log)(T x) { return MATH(log)(x); }
GA_FN T OP(log1p)(T x) { return MATH(log1p)(x); }
#if GA_WARP == 32
// NVIDIA's gives 2.9999999999999996 for 8.
GA_FN T OP(log2)(T x) {
    T power = MATH(log2)(x), whole = MATH(rint)(power);
    return MATH(fabs)(power - whole) < (T)0x1p-10 && MATH(ldexp)((T)1, (int)whole) == x ? whole : power;
}
#else
GA_FN T OP(log2)(T x) { return MATH(log2)(x); }
#endif
GA_FN T OP(log10)(T x) { return MATH(log10)(x); }
GA_FN T OP(erf)(T x) { return MATH(erf)(x); }
GA_FN T OP(erfc)(T x) { return MATH(erfc)(x); }
GA_FN T OP(sin)(T x) { return MATH(sin)(x); }
GA_FN T OP(cos)(T x) { return MATH(cos)(x); }
GA_FN T OP(tan)(T x) { return MATH(tan)(x); }
GA_FN T OP(asin)(T x) { return MATH(asin)(x); }
GA_FN T OP(acos)(T x) { return MATH(acos)(x); }
GA_FN T OP(atan)(T x) { return MATH(atan)(x); }
GA_FN T OP(sinh)(T x) { return MATH(sinh)(x); }
GA_FN T OP(cosh)(T x) { return MATH(cosh)(x); }
GA_FN T OP(tanh)(T x) { return MATH(tanh)(x); }
GA_FN T OP(asinh)(T x) { return MATH(asinh)(x); }
GA_FN T OP(acosh)(T x) { return MATH(acosh)(x); }
GA_FN T OP(atanh)(T x) { return MATH(atanh)(x); }

// An angle in turns is brought within a quarter exactly. There Taylor's series up to the 13th power is right
// to a float's last digit, and far shorter than a library's sine, which must allow for any angle.
GA_FN T OP(sin_turns)(T x) {
    T angle = 2 * PI * (x > 0.75f ? x - 1 : x > 0.25f ? 0.5f - x : x);
    if (sizeof(T) > 4) return MATH(sin)(angle);
    T square = angle * angle;
    T high =
        LITERAL(1.0) / 362880 - square * (LITERAL(1.0) / 39916800 - square * (1 / LITERAL(6227020800.0)));
    T rest =
        LITERAL(1.0) / 6 - square * (LITERAL(1.0) / 120 - square * (LITERAL(1.0) / 5040 - square * high));
    return angle - angle * square * rest;
}

GA_FN GA_PAIR OP(complex)(T re, T im) {
    GA_PAIR pair = {re, im};
    return pair;
}
GA_FN GA_PAIR OP(to_pair)(T x) { return OP(complex)(x, 0); }

// These saturate, and give 0 for NaN.
GA_FN ga_s32 OP(to_range)(T x, T least, T most) {
    T number = x == x ? x : 0, raised = number > least ? number : least;
    return (ga_s32)(raised < most ? raised : most);
}
GA_FN ga_s32 OP(to_s8)(T x) { return OP(to_range)(x, -128, 127); }
GA_FN ga_s32 OP(to_u8)(T x) { return OP(to_range)(x, 0, 255); }
GA_FN ga_s32 OP(to_s16)(T x) { return OP(to_range)(x, -32768, 32767); }
GA_FN ga_s32 OP(to_u16)(T x) { return OP(to_range)(x, 0, 65535); }
GA_FN ga_s32 OP(to_s32)(T x) {
    return x >= 0x1p31f ? 0x7fffffff : x > -0x1p31f ? (ga_s32)x : x < 0 ? -0x7fffffff - 1 : 0;
}
GA_FN ga_s64 OP(to_s64)(T x) {
    ga_s64 most = (ga_s64)(~(ga_u64)0 >> 1);
    return x >= 0x1p63f ? most : x > -0x1p63f ? (ga_s64)x : x < 0 ? -most - 1 : 0;
}
GA_FN ga_u32 OP(to_u32)(T x) { return x >= 0x1p32f ? ~(ga_u32)0 : x > 0 ? (ga_u32)x : 0; }
GA_FN ga_u64 OP(to_u64)(T x) { return x >= 0x1p64f ? ~(ga_u64)0 : x > 0 ? (ga_u64)x : 0; }

#include "kernels/scaling.h"

#include "kernels/ordered.h"

#undef PI
#undef GA_PAIR
