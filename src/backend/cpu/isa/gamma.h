// tgamma() without branches, from the parts of powers.h. A float is within one unit in the last place, and a
// double within eight.
#pragma once

#include "backend/cpu/isa/powers.h"

// From here on Stirling's series has converged to a double's digits. A smaller argument is raised by as much.
enum { STIRLING_FROM = 8 };

// The logarithm of gamma(w), for w of at least STIRLING_FROM.
INLINE wide log_gamma(wide w, bool precise) {
    // B(2k) / (2k (2k - 1)), with Bernoulli's numbers. Four leave an error of 2^-37, and nine one of 2^-56.
    static const double series[] = {1.0 / 12,    -1.0 / 360,       1.0 / 1260,
                                    -1.0 / 1680, 1.0 / 1188,       -691.0 / 360360,
                                    1.0 / 156,   -3617.0 / 122400, 43867.0 / 244188};
    const double log_root_two_pi = 0x1.d67f1c864beb5p-1;
    double inverse = 1 / w.high, tail = inverse * polynomial(inverse * inverse, series, precise ? 9 : 4);
    wide logarithm = wide_log(w.high, precise), power = product_of(logarithm, (wide){w.high - 0.5, 0});
    wide most = sum_of(power.high, -w.high);
    return sum_of(most.high, most.low + power.low + w.low * logarithm.high + tail + log_root_two_pi);
}

// sin(pi z) / pi.
INLINE double sine_over_pi(double z, bool precise) {
    // Of sin(a) / a, by powers of a^2. Up to pi / 2, eight leave an error of 2^-37, and eleven one of 2^-60.
    static const double series[] = {1,
                                    -1 / 6.0,
                                    1 / 120.0,
                                    -1 / 5040.0,
                                    1 / 362880.0,
                                    -1 / 39916800.0,
                                    1 / 6227020800.0,
                                    -1 / 1307674368000.0,
                                    1 / 355687428096000.0,
                                    -1 / 121645100408832000.0,
                                    1 / 51090942171709440000.0};
    double whole = floor(z + 0.5), rest = z - whole;
    double sine = rest * polynomial(M_PI * M_PI * rest * rest, series, precise ? 11 : 8);
    return floor(whole / 2) == whole / 2 ? sine : -sine;
}

INLINE double own_tgamma(double x, bool precise) {
    const double bound = 200; // past which the result is 0 or infinite; a NaN passes
    double size = fabs(x), z = size > bound ? bound : size, shift = z < STIRLING_FROM ? STIRLING_FROM : 0;
    double rising = 1, w = z + shift;
#pragma GCC unroll 8
    for (int k = 1; k < STIRLING_FROM; k++) rising *= z + k;
    wide logarithm = log_gamma((wide){w, z - (w - shift)}, precise);

    // gamma(-z) is -pi / (z sin(pi z) gamma(z)). Near a pole that is normal though 1 / gamma(z) is not, so
    // that is found times 2^64.
    wide scaled = sum_of(-logarithm.high, x < -100 ? 64 * LN_TWO.high : 0);
    scaled.low += (x < -100 ? 64 * LN_TWO.low : 0) - logarithm.low;
    double power =
        wide_exp((wide){x < 0 ? scaled.high : logarithm.high, x < 0 ? scaled.low : logarithm.low}, precise);
    double above = x < 0 ? (shift ? -rising : -1) * power : power;
    double below = x < 0 ? (shift ? 1 : z) * sine_over_pi(size, precise) : shift ? x * rising : 1;
    double result = above / below * (x < -100 ? 0x1p-64 : 1);

    // Rounding makes a float's factorials exact. A table would keep the loop from becoming vectors.
    double factors[3] = {1, 1, 1};
#pragma GCC unroll 32
    for (int k = 2; k < GA_EXACT_GAMMAS; k++) factors[k % 3] *= k < x ? k : 1;
    bool whole = x == floor(x), exact = precise & whole & (x >= 1) & (x <= GA_EXACT_GAMMAS);
    return (whole & (x < 0)) ? NAN : exact ? factors[0] * factors[1] * factors[2] : result;
}

#define GA_GAMMA_IS_EXACT
#define tgamma(x) own_tgamma(x, true)
#define tgammaf(x) ((float)own_tgamma(x, false))
