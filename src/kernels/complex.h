// Template: complex numbers. Takes GA_TYPE, its component's type GA_PART, and MATH, LITERAL and LEAST as
// real.h does. Of that type it also takes EPSILON, and EXP_LIMIT, up to which exp() fits.
#define R GA_JOIN(ga_, GA_PART)
#define PART(name) GA_JOIN(ga_##name##_, GA_PART)
#define Z PART(complex)
#define EULER LITERAL(2.71828182845904523536)
#define HALF_PI LITERAL(1.57079632679489661923)
#define LN_2 LITERAL(0.69314718055994530942)

// GCC 12 fuses the multiplies of a complex product in vector loops, even with contraction off.
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__CUDACC__)
#define GA_ROUNDED(x) __builtin_assoc_barrier(x)
#else
#define GA_ROUNDED(x) (x)
#endif

GA_FN T OP(zero)(void) { return Z(0, 0); }
GA_FN T OP(one)(void) { return Z(1, 0); }
GA_FN R OP(real)(T z) { return z.re; }
GA_FN R OP(imag)(T z) { return z.im; }
GA_FN R OP(abs)(T z) { return PART(hypot)(z.re, z.im); }
GA_FN R OP(arg)(T z) { return MATH(atan2)(z.im, z.re); }
GA_FN T OP(conj)(T z) { return Z(z.re, -z.im); }
GA_FN T OP(times_i)(T z) { return Z(-z.im, z.re); }
GA_FN T OP(over_i)(T z) { return Z(z.im, -z.re); }

GA_FN T OP(add)(T a, T b) { return Z(a.re + b.re, a.im + b.im); }
GA_FN T OP(sub)(T a, T b) { return Z(a.re - b.re, a.im - b.im); }
GA_FN T OP(mul)(T a, T b) {
    return Z(GA_ROUNDED(a.re * b.re) - GA_ROUNDED(a.im * b.im),
             GA_ROUNDED(a.re * b.im) + GA_ROUNDED(a.im * b.re));
}

GA_FN int OP(is_nan)(T z) { return PART(is_nan)(z.re) | PART(is_nan)(z.im); }
GA_FN int OP(is_inf)(T z) { return PART(is_inf)(z.re) | PART(is_inf)(z.im); }
GA_FN int OP(eq)(T a, T b) { return (a.re == b.re) & (a.im == b.im); }

GA_FN T OP(scaled)(T z, R factor) { return Z(z.re * factor, z.im * factor); }
GA_FN R OP(larger_part)(T z) { return PART(max)(MATH(fabs)(z.re), MATH(fabs)(z.im)); }

// Near the ends of the range, a sum of two parts of this size would overflow or lose digits. Times this power
// of 4 it does neither. It is 1 elsewhere.
GA_FN R OP(safe_scale)(R size) {
    return size > 1 / LEAST ? (R)0.25f : size < LEAST / EPSILON ? 4 / (EPSILON * EPSILON) : 1;
}

// A real divisor divides each part, even if it is 0 or a part is infinite. Otherwise this is Smith's method,
// which squares nothing.
GA_FN T OP(plain_div)(T a, T b) {
    if (b.im == 0) return Z(a.re / b.re, a.im / b.re);
    if (MATH(fabs)(b.re) < MATH(fabs)(b.im)) a = OP(over_i)(a), b = OP(over_i)(b);
    R ratio = b.im / b.re, scale = b.re + b.im * ratio;
    return Z((a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale);
}

// Whether z lies where it may need scaling.
GA_FN int OP(is_extreme)(T z) {
    R size = MATH(fabs)(z.re) + MATH(fabs)(z.im);
    return (size > 1 / LEAST) | ((size < LEAST / EPSILON) & (size > 0));
}

GA_FN T OP(div)(T a, T b) {
    R factor = 1;
    if ((OP(is_extreme)(a) | OP(is_extreme)(b)) && b.im != 0) {
        // Two infinite parts have no ratio.
        if (PART(is_inf)(b.re) & PART(is_inf)(b.im)) b.im = 0;
        R above = OP(safe_scale)(OP(larger_part)(a)), below = OP(safe_scale)(OP(larger_part)(b));
        a = OP(scaled)(a, above), b = OP(scaled)(b, below), factor = below / above;
    }
    return OP(scaled)(OP(plain_div)(a, b), factor);
}

// The order is by magnitude. hypot() alone would let an infinite part hide a NaN.
GA_FN R OP(rank)(T z) { return OP(is_nan)(z) ? z.re + z.im : OP(abs)(z); }

// Two reals in the order of a and b, as the parts of the result. Magnitudes that overflow or underflow tie.
GA_FN T OP(ranks)(T a, T b) {
    T ranks = Z(OP(rank)(a), OP(rank)(b));
    if (ranks.re != ranks.im || !OP(is_extreme)(a)) return ranks;
    R scale = OP(safe_scale)(ranks.re);
    return Z(OP(abs)(OP(scaled)(a, scale)), OP(abs)(OP(scaled)(b, scale)));
}
GA_FN int OP(lt)(T a, T b) {
    T ranks = OP(ranks)(a, b);
    return ranks.re < ranks.im;
}
GA_FN int OP(le)(T a, T b) {
    T ranks = OP(ranks)(a, b);
    return ranks.re <= ranks.im;
}

GA_FN T OP(sqrt)(T z) {
    if (z.re == 0 && z.im == 0) return Z(0, z.im);
    if (PART(is_inf)(z.im)) return Z((R)INFINITY, z.im);
    R size = OP(abs)(z), large = MATH(sqrt)(MATH(fabs)(z.re) / 2 + size / 2);
    if (OP(is_extreme)(z)) {
        R scale = OP(safe_scale)(size);
        T safe = OP(scaled)(z, scale);
        large = MATH(sqrt)(MATH(fabs)(safe.re) / 2 + OP(abs)(safe) / 2) / MATH(sqrt)(scale);
    }
    R small = z.im / (2 * large);
    return z.re >= 0 ? Z(large, small) : Z(MATH(fabs)(small), MATH(copysign)(large, z.im));
}

// a * b, where an exact 0 beats infinity and NaN.
GA_FN R OP(product)(R a, R b) {
    R product = a * b;
    return product == product ? product : a == 0 ? a : b == 0 ? b : product;
}

// Past EXP_LIMIT a part may fit where exp() does not, even beside a subnormal sine, so it takes four factors.
// For GCC to make one vector call of each function, the share is found without a branch, and adding 0 keeps
// it from merging the sine and the cosine into a scalar call.
GA_FN T OP(exp)(T z) {
    R share = 0.625f + MATH(copysign)((R)0.375f, EXP_LIMIT - z.re); // 1, or a quarter past the limit
    R size = MATH(exp)(z.re * share), rest = share < 1 ? size : 1;
    R re = size * MATH(cos)(z.im + 0) * rest * rest * rest, im = size * MATH(sin)(z.im) * rest * rest * rest;
    if ((z.re == -(R)INFINITY) & (re != re)) return Z(0, 0);
    return Z(re, z.im == 0 ? z.im : im);
}

// The logarithm of the magnitude. Near 1, rounding the magnitude would lose most of its digits.
GA_FN R OP(log_abs)(T z) {
    R large = OP(larger_part)(z), small = PART(min)(MATH(fabs)(z.re), MATH(fabs)(z.im));
    if (large > 0.75f && large < 1.25f && !OP(is_nan)(z))
        return MATH(log1p)((large - 1) * (large + 1) + small * small) / 2;
    if (!OP(is_extreme)(z)) return MATH(log)(OP(abs)(z));
    R scale = OP(safe_scale)(large);
    return MATH(log)(OP(abs)(OP(scaled)(z, scale))) - MATH(log)(scale);
}

GA_FN T OP(log)(T z) { return Z(OP(log_abs)(z), OP(arg)(z)); }

// By repeated squaring, so that powers of whole numbers are exact.
GA_FN T OP(whole_power)(T z, int n) {
    T power = Z(1, 0), square = n < 0 ? OP(div)(power, z) : z;
    for (int rest = n < 0 ? -n : n; rest; rest >>= 1, square = OP(mul)(square, square))
        if (rest & 1) power = OP(mul)(power, square);
    return power;
}

GA_FN T OP(pow)(T a, T b) {
    if (b.im == 0) {
        if (b.re == 2) return OP(mul)(a, a);
        if (b.re == 1) return a;
        if (b.re == 0.5f) return OP(sqrt)(a);
        if (b.re == -1) return OP(div)(Z(1, 0), a);
        // Beyond 64, squaring builds up more error than the polar form has.
        if (MATH(fabs)(b.re) <= 64 && b.re == MATH(floor)(b.re)) {
            T power = OP(whole_power)(a, (int)b.re);
            if (!OP(is_nan)(power) && !OP(is_inf)(power)) return power;
        }
        R size = MATH(pow)(OP(abs)(a), b.re), angle = OP(product)(b.re, OP(arg)(a));
        if (OP(is_extreme)(a) || PART(is_inf)(size)) return OP(exp)(Z(b.re * OP(log_abs)(a), angle));
        return Z(size * MATH(cos)(angle), angle == 0 ? angle : size * MATH(sin)(angle));
    }
    return a.re == 0 && a.im == 0 && b.re > 0 ? a : OP(exp)(OP(mul)(b, OP(log)(a)));
}

GA_FN T OP(root)(T n, T z) { return OP(pow)(z, OP(div)(Z(1, 0), n)); }

// Past EXP_LIMIT, cosh() is exp() / 2, and sinh() is that with a sign.
GA_FN T OP(half_exp)(T z) { return OP(scaled)(OP(exp)(Z(MATH(fabs)(z.re) - 1, z.im)), EULER / 2); }

GA_FN T OP(sinh)(T z) {
    if (MATH(fabs)(z.re) > EXP_LIMIT) {
        T large = OP(half_exp)(z);
        return Z(z.re < 0 ? -large.re : large.re, large.im);
    }
    return Z(OP(product)(MATH(sinh)(z.re), MATH(cos)(z.im)), OP(product)(MATH(cosh)(z.re), MATH(sin)(z.im)));
}

GA_FN T OP(cosh)(T z) {
    if (MATH(fabs)(z.re) > EXP_LIMIT) return OP(half_exp)(z.re < 0 ? OP(conj)(z) : z);
    return Z(MATH(cosh)(z.re) * MATH(cos)(z.im), OP(product)(MATH(sinh)(z.re), MATH(sin)(z.im)));
}

// This and the inverses follow Kahan's "Branch Cuts for Complex Elementary Functions". Past 20, the real
// tanh() rounds to 1 even in a double.
GA_FN T OP(tanh)(T z) {
    if (PART(is_inf)(z.re)) return Z(MATH(copysign)((R)1, z.re), 0);
    R t = MATH(tan)(z.im), beta = 1 + t * t;
    if (MATH(fabs)(z.re) > 20)
        return Z(t != t ? t : MATH(copysign)((R)1, z.re), 4 * t / beta * MATH(exp)(-2 * MATH(fabs)(z.re)));
    R s = MATH(sinh)(z.re), scale = 1 + beta * s * s;
    return Z(beta * MATH(sqrt)(1 + s * s) * s / scale, t / scale);
}

GA_FN T OP(sin)(T z) { return OP(over_i)(OP(sinh)(OP(times_i)(z))); }
GA_FN T OP(cos)(T z) { return OP(cosh)(OP(times_i)(z)); }
GA_FN T OP(tan)(T z) { return OP(over_i)(OP(tanh)(OP(times_i)(z))); }

// Whether 1 is lost beside z. The inverses then have simple forms, where the general ones could overflow.
GA_FN int OP(is_far)(T z) { return OP(larger_part)(z) > 1 / EPSILON; }

GA_FN T OP(asin)(T z) {
    if (OP(is_far)(z))
        return Z(MATH(atan2)(z.re, MATH(fabs)(z.im)), MATH(copysign)(OP(log_abs)(z) + LN_2, z.im));
    T a = OP(sqrt)(Z(1 - z.re, -z.im)), b = OP(sqrt)(Z(1 + z.re, z.im));
    return Z(MATH(atan2)(z.re, a.re * b.re - a.im * b.im), MATH(asinh)(a.re * b.im - a.im * b.re));
}

GA_FN T OP(acos)(T z) {
    if (OP(is_far)(z)) return Z(MATH(fabs)(OP(arg)(z)), MATH(copysign)(OP(log_abs)(z) + LN_2, -z.im));
    T a = OP(sqrt)(Z(1 - z.re, -z.im)), b = OP(sqrt)(Z(1 + z.re, z.im));
    return Z(2 * MATH(atan2)(a.re, b.re), MATH(asinh)(b.re * a.im - b.im * a.re));
}

GA_FN T OP(acosh)(T z) {
    T angle = OP(acos)(z);
    return Z(MATH(fabs)(angle.im), MATH(copysign)(angle.re, z.im));
}

GA_FN T OP(atanh)(T z) {
    if (OP(is_far)(z))
        return Z(OP(is_inf)(z) ? MATH(copysign)((R)0, z.re) : OP(div)(Z(1, 0), z).re,
                 z.im != z.im ? z.im : MATH(copysign)(HALF_PI, z.im));
    R x = MATH(fabs)(z.re), y = z.im;
    // Beside the poles, y * y could underflow.
    R re = x == 1 && MATH(fabs)(y) < EPSILON ? (LN_2 - MATH(log)(MATH(fabs)(y))) / 2
                                             : MATH(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    return Z(MATH(copysign)(re, z.re), MATH(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

GA_FN T OP(asinh)(T z) { return OP(over_i)(OP(asin)(OP(times_i)(z))); }
GA_FN T OP(atan)(T z) { return OP(over_i)(OP(atanh)(OP(times_i)(z))); }

#include "kernels/common.h"

#undef R
#undef PART
#undef Z
#undef EULER
#undef HALF_PI
#undef LN_2
#undef EPSILON
#undef EXP_LIMIT
#undef GA_PART
