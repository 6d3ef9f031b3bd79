// Template: exact scaling of the real type GA_TYPE by powers of two, which keeps a long computation inside
// the type's range. Exponents are whole numbers of that type. Unlike frexp() and ldexp(), these have vector
// forms.
#define SINGLE (sizeof(T) == 4)
#define FRACTION_BITS (SINGLE ? 23 : 52)
#define BIAS (SINGLE ? 127 : 1023)
#define WORD GA_JOIN(ga_word_of_, GA_TYPE)
#ifndef GA_SCALING_WORDS
#define GA_SCALING_WORDS
typedef ga_u32 ga_word_of_f32;
typedef ga_u64 ga_word_of_f64;
#endif

typedef union {
    T real;
    WORD word;
} OP(layout);

// The exponent of the power of two whose ratio to x's magnitude is nearest 1; 0 for zero, infinity and NaN.
GA_FN T OP(nearest_exponent)(T x) {
    T size = MATH(fabs)(x);
    // The lift makes a subnormal number normal, and the square root of 2 turns rounding down into rounding.
    int lift = size < 1 ? 64 : -64;
    OP(layout) lifted;
    lifted.real = size * (size < 1 ? (T)0x1.6a09e6p64f : (T)0x1.6a09e6p-64f);
    T exponent = (T)((int)(lifted.word >> FRACTION_BITS) - BIAS - lift);
    return ((size > 0) & (size < (T)INFINITY)) ? exponent : 0;
}

GA_FN T OP(power_of_two)(int exponent) {
    OP(layout) power;
    power.word = (WORD)(ga_u32)(exponent + BIAS) << FRACTION_BITS;
    return power.real;
}

// x times 2 to the exponent. Three factors reach from either end of the range past the other.
GA_FN T OP(scale)(T x, T exponent) {
    T most = 3 * (BIAS - 3), raised = exponent > -most ? exponent : -most;
    T limited = raised < most ? raised : most;
    int third = (int)(limited * 0x1.555556p-2f);
    T factor = OP(power_of_two)(third);
    return x * factor * factor * OP(power_of_two)((int)limited - 2 * third);
}

// As for complex numbers.
GA_FN T OP(one)(void) { return 1; }
GA_FN T OP(scaled)(T x, T factor) { return x * factor; }
GA_FN T OP(larger_part)(T x) { return MATH(fabs)(x); }

#undef SINGLE
#undef FRACTION_BITS
#undef BIAS
#undef WORD
