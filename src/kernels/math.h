// The part of <math.h> that kernels use. Those that the CPU compiles at run time have no headers.
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define GA_OF_ONE(name)                                                                                      \
    double name(double);                                                                                     \
    float name##f(float);
#define GA_OF_TWO(name)                                                                                      \
    double name(double, double);                                                                             \
    float name##f(float, float);
// clang-format off
GA_OF_ONE(acos) GA_OF_ONE(acosh) GA_OF_ONE(asin) GA_OF_ONE(asinh) GA_OF_ONE(atan) GA_OF_ONE(atanh)
GA_OF_ONE(cbrt) GA_OF_ONE(ceil) GA_OF_ONE(cos) GA_OF_ONE(cosh) GA_OF_ONE(erf) GA_OF_ONE(erfc) GA_OF_ONE(exp)
GA_OF_ONE(exp2) GA_OF_ONE(expm1) GA_OF_ONE(fabs) GA_OF_ONE(floor) GA_OF_ONE(log) GA_OF_ONE(log10)
GA_OF_ONE(log1p) GA_OF_ONE(log2) GA_OF_ONE(rint) GA_OF_ONE(round) GA_OF_ONE(sin) GA_OF_ONE(sinh)
GA_OF_ONE(sqrt) GA_OF_ONE(tan) GA_OF_ONE(tanh) GA_OF_ONE(tgamma) GA_OF_ONE(trunc)
GA_OF_TWO(atan2) GA_OF_TWO(copysign) GA_OF_TWO(fmax) GA_OF_TWO(fmin) GA_OF_TWO(fmod) GA_OF_TWO(hypot)
GA_OF_TWO(pow) GA_OF_TWO(remainder)
double fma(double, double, double);
// clang-format on
float fmaf(float, float, float);
double lgamma_r(double, int *);
