// pow() and log10() without branches or tables, so that loops over them become vectors. They need a
// fused multiply-add.
//
// Users count on exact cases such as log10(1000) and pow(10, 2), which libraries' vector forms miss. Here the
// error before the last rounding is under half a unit in the last place, so a result that the type holds is
// exact, and any other is within one unit. Floats are worked out in doubles, and doubles in pairs of doubles.
#pragma once

#include "kernels/prelude.h"

// A number that is the sum of these. `low` is 0 where only a float's digits are wanted.
typedef struct {
    double high, low;
} wide;

static const wide LN_TWO = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56},
                  LOG10_E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57},
                  TWO_THIRDS = {0x1.5555555555555p-1, 0x1.5555555555555p-55};

#define INLINE static inline __attribute__((always_inline))

INLINE ga_u64 bits_of(double x) { return ((ga_double_bits){.real = x}).bits; }

// Exact if |a| is at least |b|, or a is 0.
INLINE wide sum_of(double a, double b) { return (wide){a + b, a - (a + b) + b}; }

INLINE wide product_of(wide a, wide b) {
    double high = a.high * b.high;
    return (wide){high, fma(a.low, b.high, fma(a.high, b.low, fma(a.high, b.high, -high)))};
}

INLINE double polynomial(double x, const double *coefficients, int count) {
    double sum = coefficients[count - 1];
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--) sum = fma(sum, x, coefficients[i]);
    return sum;
}

// The logarithm of x, which must be positive and finite to give one. With x = 2^k m and m within sqrt(2) of
// 1, it is k ln 2 + 2 atanh(s), where s = (m - 1) / (m + 1).
INLINE wide wide_log(double x, bool precise) {
    // Of 2 atanh(s) / s, by powers of s^2. Six leave an error of 2^-34, and twelve one of 2^-65.
    static const double series[] = {2.0,      2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                                    2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23};
    const ga_u64 least = bits_of(0x1.6a09e667f3bcdp-1), fraction = ((ga_u64)1 << 52) - 1;
    bool subnormal = precise && x < 0x1p-1022;
    ga_u64 bits = bits_of(subnormal ? x * 0x1p54 : x) + (bits_of(1) - least);
    double k = GA_BITS_DOUBLE(bits_of(0x1p52) | bits >> 52) - (0x1p52 + (subnormal ? 1023 + 54 : 1023));
    double f = GA_BITS_DOUBLE((bits & fraction) + least) - 1, s = f / (2 + f), square = s * s;
    if (!precise) return (wide){fma(k, LN_TWO.high, s * polynomial(square, series, 6)), 0};

    wide cube = product_of((wide){square, fma(s, s, -square)}, (wide){s, 0});
    wide third = product_of(cube, TWO_THIRDS), whole = product_of(LN_TWO, (wide){k, 0});
    wide part = sum_of(2 * s, third.high), total = sum_of(whole.high, part.high);
    // What the division lost, times the series' slope.
    double lost = fma(-s, f, f - 2 * s) * (1 - s) * (1 + square);
    double rest = fma(cube.high * square, polynomial(square, series + 2, 10), third.low + lost);
    return sum_of(total.high, total.low + whole.low + part.low + rest);
}

// e^x is 2^n e^r, with r within half of ln 2.
INLINE double wide_exp(wide x, bool precise) {
    // Of (e^r - 1 - r) / r^2. Seven leave an error of 2^-32, and twelve one of 2^-57.
    static const double series[] = {1.0 / 2,       1.0 / 6,        1.0 / 24,        1.0 / 120,
                                    1.0 / 720,     1.0 / 5040,     1.0 / 40320,     1.0 / 362880,
                                    1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
    // Adding this rounds to an integer, which then lies in the low bits, with twice an exponent's bias.
    const double shift = 0x1.8p52 + 2 * 1023;
    const double bound = 750; // past which the result is 0 or infinite; a NaN passes
    double raised = x.high < -bound ? -bound : x.high, limited = raised > bound ? bound : raised;
    double shifted = fma(limited, M_LOG2E, shift), n = shifted - shift, r = fma(n, -LN_TWO.high, limited);
    double curve = r * r * polynomial(r, series, precise ? 12 : 7), power = 1 + r + curve;
    if (precise) {
        wide line = sum_of(1, r);
        double low = fma(n, -LN_TWO.low, limited == x.high ? x.low : 0);
        power = line.high + (curve + fma(low, power, line.low));
    }
    // 2^n may be out of range, and its two halves are not.
    ga_u64 half = bits_of(shifted) << 51 & bits_of(INFINITY);
    return power * GA_BITS_DOUBLE(half) * GA_BITS_DOUBLE((bits_of(shifted) << 52) - half);
}

// `value`, unless x has no finite logarithm.
INLINE double logarithm_or_limit(double x, double value) {
    return x == 0 ? -INFINITY : x < 0 ? NAN : x < INFINITY ? value : x;
}

INLINE double own_log10(double x, bool precise) {
    wide scaled = product_of(wide_log(x, precise), LOG10_E);
    return logarithm_or_limit(x, precise ? scaled.high + scaled.low : scaled.high);
}

INLINE double own_pow(double x, double y, bool precise) {
    double size = fabs(x);
    wide logarithm = wide_log(size, precise);
    logarithm.high = logarithm_or_limit(size, logarithm.high);
    double power = wide_exp(product_of(logarithm, (wide){y, 0}), precise);
    double whole = floor(y), sign = ((whole == y) & (floor(y / 2) != y / 2)) ? x : 1;
    power = ((x < 0) & (size < INFINITY) & (whole != y)) ? NAN : copysign(power, sign);
    return ((y == 0) | (x == 1) | ((x == -1) & (fabs(y) == INFINITY))) ? 1 : power;
}

#define pow(x, y) own_pow(x, y, true)
#define powf(x, y) ((float)own_pow(x, y, false))
#define log10(x) own_log10(x, true)
#define log10f(x) ((float)own_log10(x, false))
