// The scalar functions of ops.def, for each compute type. Generated kernels define GA_USED, with a bit for
// each af_dtype that they need, to spare the compiler the rest.
#ifndef GA_SCALARS
#define GA_SCALARS

#include "kernels/prelude.h"

#include "kernels/exp.h"

#ifndef GA_USED
#define GA_USED 0xffff
#endif

// The templates undefine their parameters.
// NOLINTBEGIN(readability-duplicate-include)
#if GA_USED >> 5 & 1
#define GA_TYPE s32
#define GA_UNSIGNED_TYPE ga_u32
#define GA_IS_SIGNED 1
#include "kernels/integer.h"
#endif

#if GA_USED >> 6 & 1
#define GA_TYPE u32
#define GA_UNSIGNED_TYPE ga_u32
#define GA_IS_SIGNED 0
#include "kernels/integer.h"
#endif

#if GA_USED >> 8 & 1
#define GA_TYPE s64
#define GA_UNSIGNED_TYPE ga_u64
#define GA_IS_SIGNED 1
#include "kernels/integer.h"
#endif

#if GA_USED >> 9 & 1
#define GA_TYPE u64
#define GA_UNSIGNED_TYPE ga_u64
#define GA_IS_SIGNED 0
#include "kernels/integer.h"
#endif

#if GA_USED & 3
#define GA_TYPE f32
#define GA_PAIR ga_c32
#define MATH(name) GA_FLOAT_MATH(name)
#define LITERAL(x) x##f
#define LEAST 0x1p-126f
#include "kernels/real.h"

#include "kernels/fixed_point.h"
#define GA_TYPE f32
#define GA_PART f32
#include "kernels/product.h"
#if GA_USED >> 1 & 1
#define GA_TYPE c32
#define GA_PART f32
#define EPSILON 0x1p-23f
#define EXP_LIMIT 88
#include "kernels/complex.h"
#define GA_TYPE c32
#define GA_PART f32
#include "kernels/product.h"
#endif
#undef MATH
#undef LITERAL
#undef LEAST
#endif

#if GA_USED & 12 && !defined(GA_NO_DOUBLES)
#define GA_TYPE f64
#define GA_PAIR ga_c64
#define MATH(name) name
#define LITERAL(x) x
#define LEAST 0x1p-1022
#include "kernels/real.h"
#define GA_TYPE f64
#define GA_PART f64
#include "kernels/product.h"
#if GA_USED >> 3 & 1
#define GA_TYPE c64
#define GA_PART f64
#define EPSILON 0x1p-52
#define EXP_LIMIT 709
#include "kernels/complex.h"
#define GA_TYPE c64
#define GA_PART f64
#include "kernels/product.h"
#endif
#undef MATH
#undef LITERAL
#undef LEAST

// Rounds an inexact result to the odd neighbour, so that rounding it on to a half is like rounding once.
GA_FN float ga_to_odd_f32_f64(double x) {
    float nearest = (float)x;
    ga_u32 toward_zero = GA_FLOAT_BITS(nearest) - (fabs((double)nearest) > fabs(x));
    return (double)nearest == x ? nearest : GA_BITS_FLOAT(toward_zero | 1);
}
#endif
// NOLINTEND(readability-duplicate-include)

// Reads what ga_real_number() made.
GA_FN float ga_from_number_f32(ga_s64 number) { return GA_BITS_FLOAT((ga_u32)number); }
#ifndef GA_NO_DOUBLES
GA_FN double ga_from_number_f64(ga_s64 number) { return GA_BITS_DOUBLE(number); }
#endif

GA_FN int ga_count_bits_s32(int x) {
#if defined(__OPENCL_VERSION__)
    return popcount(x);
#elif defined(__CUDACC__)
    return __popc((ga_u32)x);
#else
    // The processor's own instruction has no vector form.
    ga_u32 pairs = (ga_u32)x - ((ga_u32)x >> 1 & 0x55555555);
    ga_u32 fours = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
    ga_u32 bytes = (fours + (fours >> 4)) & 0x0f0f0f0f, shorts = bytes + (bytes >> 8);
    return (int)((shorts + (shorts >> 16)) & 63);
#endif
}

// Narrow types compute in wide ones, and these round or wrap the result.
GA_FN float ga_as_f16_f32(float x) { return ga_half_to_float(ga_float_to_half(x)); }
GA_FN float ga_as_bf16_f32(float x) { return ga_bfloat_to_float(ga_float_to_bfloat(x)); }
GA_FN int ga_as_s8_s32(int x) { return ((x & 0xff) ^ 0x80) - 0x80; }
GA_FN int ga_as_u8_s32(int x) { return x & 0xff; }
GA_FN int ga_as_s16_s32(int x) { return (ga_s16)x; }
GA_FN int ga_as_u16_s32(int x) { return x & 0xffff; }

#endif
