// Exact functions of doubles, in place of those of a driver that fails that part of trial.cl. Without
// AVX-512, llvmpipe leaves a double over 2^24 unrounded. It also splits fma(), which its remainders need
// whole.
#define GA_MENDED GA_FN __attribute__((overloadable))

// From 2^52 on doubles are whole, so the addition does the rounding.
GA_MENDED double ga_mended_rint(double x) {
    return fabs(x) < 0x1p52 ? copysign(fabs(x) + 0x1p52 - 0x1p52, x) : x;
}

GA_MENDED double ga_mended_floor(double x) {
    double nearest = ga_mended_rint(x);
    return nearest > x ? nearest - 1 : nearest;
}

GA_MENDED double ga_mended_ceil(double x) { return -ga_mended_floor(-x); }
GA_MENDED double ga_mended_trunc(double x) { return copysign(ga_mended_floor(fabs(x)), x); }

GA_MENDED double ga_mended_round(double x) {
    double whole = ga_mended_floor(fabs(x));
    return copysign(fabs(x) - whole >= 0.5 ? whole + 1 : whole, x);
}

enum { GA_FRACTION_BITS = 52, GA_SPARE_BITS = 63 - GA_FRACTION_BITS };

// A positive number is these digits times the least subnormal number times 2^shift.
GA_FN int ga_shift_of(double x) { return max((int)(as_ulong(x) >> GA_FRACTION_BITS) - 1, 0); }
GA_FN ga_u64 ga_digits_of(double x) { return as_ulong(x) - ((ga_u64)ga_shift_of(x) << GA_FRACTION_BITS); }

// Long division, by as many bits at a time as a word has to spare.
GA_MENDED double ga_mended_fmod(double x, double y) {
    double size = fabs(x), unit = fabs(y);
    if (!(size < INFINITY && unit > 0)) return NAN;
    if (size < unit) return x;
    ga_u64 divisor = ga_digits_of(unit), rest = ga_digits_of(size) % divisor;
    int shift = ga_shift_of(unit);
    for (int left = ga_shift_of(size) - shift; left > 0; left -= GA_SPARE_BITS)
        rest = (rest << min(left, (int)GA_SPARE_BITS)) % divisor;
    // The digits count in epsilons of the power of two that they start at.
    double power = as_double((ga_u64)(shift + 1) << GA_FRACTION_BITS);
    return copysign((double)rest * DBL_EPSILON * power, x);
}

// What is left of an even number of units tells which way a tie goes. The differences are exact.
GA_MENDED double ga_mended_remainder(double x, double y) {
    double unit = fabs(y), rest = ga_mended_fmod(fabs(x), unit + unit);
    if (rest + rest > unit) {
        rest -= unit;
        if (rest + rest >= unit) rest -= unit;
    }
    return rest * copysign(1.0, x);
}

GA_MENDED float ga_mended_rint(float x) { return rint(x); }
GA_MENDED float ga_mended_floor(float x) { return floor(x); }
GA_MENDED float ga_mended_ceil(float x) { return ceil(x); }
GA_MENDED float ga_mended_trunc(float x) { return trunc(x); }
GA_MENDED float ga_mended_round(float x) { return round(x); }
GA_MENDED float ga_mended_fmod(float x, float y) { return fmod(x, y); }
GA_MENDED float ga_mended_remainder(float x, float y) { return remainder(x, y); }

#define rint(x) ga_mended_rint(x)
#define floor(x) ga_mended_floor(x)
#define ceil(x) ga_mended_ceil(x)
#define trunc(x) ga_mended_trunc(x)
#define round(x) ga_mended_round(x)
#define fmod(x, y) ga_mended_fmod(x, y)
#define remainder(x, y) ga_mended_remainder(x, y)
