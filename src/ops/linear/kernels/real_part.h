// Template: the type of T's real part, and the ways between the two.
#ifndef REAL
#define GA_PART_OF_f32 f32
#define GA_PART_OF_f64 f64
#define GA_PART_OF_c32 f32
#define GA_PART_OF_c64 f64
#define REAL GA_JOIN(ga_, GA_JOIN(GA_PART_OF_, GA_TYPE))
#define REAL_OP(name) GA_JOIN(ga_##name##_, GA_JOIN(GA_PART_OF_, GA_TYPE))
#define GA_MATH_OF_f32(name) GA_FLOAT_MATH(name)
#define GA_MATH_OF_f64(name) name
#define REAL_MATH GA_JOIN(GA_MATH_OF_, GA_JOIN(GA_PART_OF_, GA_TYPE))
#define PARTS (sizeof(T) > sizeof(REAL) ? 2 : 1)
#define EPSILON ((REAL)(sizeof(REAL) == 4 ? 0x1p-23f : 0x1p-52f))
#define LEAST_NORMAL REAL_MATH(ldexp)((REAL)1, sizeof(REAL) == 4 ? -126 : -1022)
#endif
typedef union {
    T whole;
    REAL parts[PARTS];
} OP(split);

GA_FN REAL OP(real_part)(T x) {
    OP(split) both = {x};
    return both.parts[0];
}

GA_FN T OP(of_real)(REAL x) {
    OP(split) both = {OP(zero)()};
    both.parts[0] = x;
    return both.whole;
}

GA_FN T OP(times)(T x, REAL factor) { return OP(mul)(x, OP(of_real)(factor)); }

// The magnitude of the larger part, which is cheap and cannot overflow.
GA_FN REAL OP(size)(T x) {
    OP(split) both = {x};
    REAL first = REAL_OP(abs)(both.parts[0]), last = REAL_OP(abs)(both.parts[PARTS - 1]);
    return first > last ? first : last;
}

// Of a finite x that is not 0: the power of two at or below its size.
GA_FN int OP(exponent)(T x) { return REAL_MATH(ilogb)(OP(size)(x)); }

// x / 2^power. OpenCL lets ldexp() take subnormal numbers for 0, and Mesa's does even where products do not.
GA_FN T OP(over_power)(T x, int power) {
    OP(split) both = {x};
    for (int i = 0; i < PARTS; i++) both.parts[i] = REAL_OP(scale)(both.parts[i], (REAL)-power);
    return both.whole;
}
