// Template: integers, which wrap and never trap. Takes GA_TYPE, GA_UNSIGNED_TYPE and GA_IS_SIGNED.
#define U GA_UNSIGNED_TYPE

GA_FN T OP(add)(T a, T b) { return (T)((U)a + (U)b); }
GA_FN T OP(sub)(T a, T b) { return (T)((U)a - (U)b); }
GA_FN T OP(mul)(T a, T b) { return (T)((U)a * (U)b); }
GA_FN int OP(is_negative)(T x) { return GA_IS_SIGNED && (U)x >> (8 * sizeof(T) - 1); }

GA_FN T OP(div)(T a, T b) {
    if (GA_IS_SIGNED && b == (T)-1) return OP(sub)(0, a);
    return b ? a / b : 0;
}

GA_FN T OP(mod)(T a, T b) { return !b || (GA_IS_SIGNED && b == (T)-1) ? 0 : a % b; }
GA_FN T OP(rem)(T a, T b) { return OP(mod)(a, b); }

GA_FN T OP(pow)(T base, T exponent) {
    // A fraction truncates to 0.
    if (OP(is_negative)(exponent) && base != 1 && base != (T)-1) return 0;
    U power = 1, square = (U)base;
    for (U rest = (U)exponent; rest; rest >>= 1, square *= square) power *= rest & 1 ? square : 1;
    return (T)power;
}

// Truncated, and found bit by bit so that it is exact. 0 where there is no real root.
GA_FN T OP(root)(T n, T x) {
    int negative = OP(is_negative)(x);
    U magnitude = negative ? 0 - (U)x : (U)x, root = 0;
    if (!n || (negative && !(n & 1))) return 0;
    if (n == 1 || magnitude <= 1) return x;
    if (OP(is_negative)(n)) return 0;
    for (U bit = (U)1 << (4 * sizeof(T) - 1); bit; bit >>= 1) {
        U trial = root | bit, rest = magnitude;
        for (T i = 0; i < n && rest && trial > 1; i++) rest /= trial;
        if (rest) root = trial;
    }
    return (T)(negative ? 0 - root : root);
}

GA_FN int OP(is_nan)(T x) { return (int)(x & 0); }
GA_FN int OP(is_inf)(T x) { return OP(is_nan)(x); }

GA_FN T OP(bit_and)(T a, T b) { return a & b; }
GA_FN T OP(bit_or)(T a, T b) { return a | b; }
GA_FN T OP(bit_xor)(T a, T b) { return a ^ b; }
GA_FN T OP(bit_not)(T x) { return ~x; }
// A count outside the width shifts everything out.
GA_FN T OP(shift_left)(T x, T count) { return (U)count < 8 * sizeof(T) ? (T)((U)x << count) : 0; }
GA_FN T OP(shift_right)(T x, T count) {
    return (U)count < 8 * sizeof(T) ? x >> count : (T)-OP(is_negative)(x);
}

#if defined(GA_NO_VECTOR_CONVERSION)
// Each half goes into the fraction of a power of two, so only the last sum rounds.
GA_FN double OP(to_f64)(T x) {
    if (sizeof(T) < 8) return (double)x;
    ga_u64 bias = GA_IS_SIGNED ? (ga_u64)1 << 63 : 0, bits = (ga_u64)x + bias;
    double high = GA_BITS_DOUBLE(0x4530000000000000 | bits >> 32);
    double low = GA_BITS_DOUBLE(0x4330000000000000 | (bits & 0xffffffff));
    return high - (0x1p84 + 0x1p52 + (double)bias) + low;
}
#elif !defined(GA_NO_DOUBLES)
GA_FN double OP(to_f64)(T x) { return (double)x; }
#endif

GA_FN ga_s32 OP(to_s32)(T x) { return (ga_s32)x; }
GA_FN ga_u32 OP(to_u32)(T x) { return (ga_u32)x; }
GA_FN ga_s64 OP(to_s64)(T x) { return (ga_s64)x; }
GA_FN ga_u64 OP(to_u64)(T x) { return (ga_u64)x; }

#include "kernels/ordered.h"

#undef U
#undef GA_UNSIGNED_TYPE
#undef GA_IS_SIGNED
