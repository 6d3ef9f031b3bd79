// The element-wise loops, and the table of all the loops.
#include "backend/cpu/isa/isa.h"
#include "backend/cpu/sort.h"

// glibc's libmvec has vector forms of these, which are within four units in the last place.
#if defined(__x86_64__) && !defined(__clang__)
#define VECTOR(name)                                                                                         \
    __attribute__((simd("notinbranch"))) float name##f(float);                                               \
    __attribute__((simd("notinbranch"))) double name(double);
// clang-format off
VECTOR(exp) VECTOR(expm1) VECTOR(log) VECTOR(log1p) VECTOR(erf) VECTOR(erfc) VECTOR(sin) VECTOR(cos) VECTOR(tan)
VECTOR(asin) VECTOR(acos) VECTOR(atan) VECTOR(sinh) VECTOR(cosh) VECTOR(tanh)
VECTOR(asinh) VECTOR(acosh) VECTOR(atanh) VECTOR(cbrt) VECTOR(exp2) VECTOR(log2)

// clang-format on

// The library's vector atan2() misses the multiples of pi / 4, which this one gets as constants.
#define OWN_ATAN2(T, M)                                                                                      \
    static inline T own_atan2##M(T y, T x) {                                                                 \
        T across = fabs##M(x), up = fabs##M(y), quarter = (T)M_PI_4;                                         \
        T slope = (up > across ? across : up) / (up > across ? up : across), angle = atan##M(slope);         \
        angle = up != across ? angle : up == 0 ? 0 : quarter;                                                \
        angle = up > across ? 2 * quarter - angle : angle;                                                   \
        return copysign##M(copysign##M(1, x) < 0 ? 4 * quarter - angle : angle, y);                          \
    }
            OWN_ATAN2(float, f) OWN_ATAN2(double, )
#define atan2(y, x) own_atan2(y, x)
#define atan2f(y, x) own_atan2f(y, x)
#endif

#if defined(__FMA__) || defined(__aarch64__)
#include "backend/cpu/isa/gamma.h"
#include "backend/cpu/isa/powers.h"
#endif

// The result is exact, and glibc finds it several times faster for doubles.
#define remainderf(a, b) ((float)remainder(a, b))

#include "kernels/scalars.h"

                static void round_to_halves(void *out, const void *a, const void *b, const void *c,
                                            int groups, unsigned uniform) {
    (void)b, (void)c, (void)uniform;
    for (long first = 0; first < (long)groups * GROUP; first += GROUP) {
        ga_f16 halves[GROUP];
        narrow_halves(halves, (const float *)a + first, GROUP);
        widen_halves((float *)out + first, halves, GROUP);
    }
}

#define FASTEST(name) (ga_op_##name == ga_op_as_f16 ? round_to_halves : OP(loop_##name))

#define KEEP(...) __VA_ARGS__
#define DROP(...)
#define IF_ANY KEEP
#define IF_FLOATING(...) IF_REAL(__VA_ARGS__) IF_COMPLEX(__VA_ARGS__)
#define IF_ORDERED(...) IF_INTEGER(__VA_ARGS__) IF_REAL(__VA_ARGS__)

// NOLINTBEGIN(readability-duplicate-include)
#define IF_INTEGER KEEP
#define IF_REAL(...) IF_f32(__VA_ARGS__) IF_f64(__VA_ARGS__)
#define IF_COMPLEX DROP
#define IF_s32 KEEP
#define IF_f32 DROP
#define IF_f64 DROP
#define GA_TYPE s32
#include "backend/cpu/isa/arithmetic.h"
#undef IF_s32
#define IF_s32 DROP
#define GA_TYPE u32
#include "backend/cpu/isa/arithmetic.h"
#define GA_TYPE s64
#include "backend/cpu/isa/arithmetic.h"
#define GA_TYPE u64
#include "backend/cpu/isa/arithmetic.h"

#undef IF_INTEGER
#define IF_INTEGER DROP
#undef IF_f32
#define IF_f32 KEEP
#define GA_TYPE f32
#include "backend/cpu/isa/arithmetic.h"
#undef IF_f32
#define IF_f32 DROP
#undef IF_f64
#define IF_f64 KEEP
#define GA_TYPE f64
#include "backend/cpu/isa/arithmetic.h"

#undef IF_f64
#define IF_f64 DROP
#undef IF_COMPLEX
#define IF_COMPLEX KEEP
#undef FASTEST
#define FASTEST(name) (ga_op_##name == ga_op_div ? OP(quotients) : OP(loop_##name))
#define GA_TYPE c32
#include "backend/cpu/isa/quotients.h"

#include "backend/cpu/isa/arithmetic.h"
#define GA_TYPE c64
#include "backend/cpu/isa/quotients.h"

#include "backend/cpu/isa/arithmetic.h"
// NOLINTEND(readability-duplicate-include)

#define QUOTE(name) #name
#define NAME_OF(name) QUOTE(name)

const ga_loops FOR_THIS_ISA(ga_loops) = {
    .name = NAME_OF(GA_ISA),
    .flags = GA_ISA_FLAGS,
    .vector_bytes = VECTOR_BYTES,
    .own_exp = GA_OWN_EXP,
    .ops = {[s32] = ga_loops_s32,
            [u32] = ga_loops_u32,
            [s64] = ga_loops_s64,
            [u64] = ga_loops_u64,
            [f32] = ga_loops_f32,
            [f64] = ga_loops_f64,
            [c32] = ga_loops_c32,
            [c64] = ga_loops_c64},
    .reductions = FOR_THIS_ISA(ga_reduction_loops),
    .memory = FOR_THIS_ISA(ga_memory_loops),
    .sources = &FOR_THIS_ISA(ga_source_loops),
    .stream = FOR_THIS_ISA(ga_stream),
    .sort = FOR_THIS_ISA(ga_key_loops),
    .attention = FOR_THIS_ISA(ga_attention_loops),
    .panels = FOR_THIS_ISA(ga_panel_loops),
};
