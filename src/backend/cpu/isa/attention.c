#include "backend/cpu/attention.h"

#include <string.h>

#include "backend/cpu/isa/isa.h"
#include "backend/cpu/primitives.h"
#include "kernels/attention/pass.h"
#include "kernels/scalars.h"

// A product keeps so many vectors of sums in registers, which is half of those, in rows of one or of WIDE.
enum { HELD = VECTOR_BYTES == 64 ? 16 : 8, WIDE = HELD / 4, MOST_ROWS = 8 };

// Of a number and two vectors. Subtracting 0 puts the number in every lane.
#ifdef __AVX512F__
#define FUSED(suffix) _mm512_fmadd_##suffix
#elif defined(__FMA__)
#define FUSED(suffix) _mm256_fmadd_##suffix
#endif
#ifdef FUSED
#define MULTIPLY_ADD(x, b, c)                                                                                \
    _Generic((x), float : FUSED(ps), double : FUSED(pd))((x) - (OP(vector)){0}, b, c)
#else
#define MULTIPLY_ADD(x, b, c) ((x) * (b) + (c))
#endif

// NOLINTBEGIN(readability-duplicate-include)
#define GA_TYPE f32
#include "backend/cpu/isa/attention_loops.h"
#define GA_TYPE f64
#include "backend/cpu/isa/attention_loops.h"
// NOLINTEND(readability-duplicate-include)

const ga_attention_loops *const FOR_THIS_ISA(ga_attention_loops)[GA_TYPES] = {
    [f32] = &ga_attention_f32, [f64] = &ga_attention_f64};
