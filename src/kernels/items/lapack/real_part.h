// Template: the type of T's real part, and the ways between the two.
#ifndef REAL
#define GA_PART_OF_f32 f32
#define GA_PART_OF_f64 f64
#define GA_PART_OF_c32 f32
#define GA_PART_OF_c64 f64
#define REAL GA_JOIN(ga_, GA_JOIN(GA_PART_OF_, GA_TYPE))
#define REAL_OP(name) GA_JOIN(ga_##name##_, GA_JOIN(GA_PART_OF_, GA_TYPE))
#endif
typedef union {
    T whole;
    REAL parts[sizeof(T) / sizeof(REAL)];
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
