// What the files here share. Each is compiled once for each instruction set, which GA_ISA names.
#pragma once

#include "backend/cpu/loops.h"
#include "kernels/prelude.h"

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__SSE2__)
#include <xmmintrin.h>
#endif

enum { GROUP = GA_GROUP_LANES };

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

#define FOR_THIS_ISA(name) GA_JOIN(name##_, GA_ISA)
extern const ga_reduction_loops *const FOR_THIS_ISA(ga_reduction_loops)[GA_TYPES];
extern const ga_memory_loops *const FOR_THIS_ISA(ga_memory_loops)[GA_TYPES];
extern const struct ga_attention_loops *const FOR_THIS_ISA(ga_attention_loops)[GA_TYPES];
extern const struct ga_panel_loops *const FOR_THIS_ISA(ga_panel_loops)[GA_TYPES];
extern const ga_source_loops FOR_THIS_ISA(ga_source_loops);
void FOR_THIS_ISA(ga_stream)(void *to, const void *from, size_t bytes);

// Without the pragma, GCC unrolls so short a loop before it looks for vectors.
#ifdef __clang__
#define EACH_OF(count) for (int i = 0; i < (count); i++)
#else
#define EACH_OF(count) _Pragma("omp simd") for (int i = 0; i < (count); i++)
#endif
#define EACH_LANE EACH_OF(GROUP)
#define ROLLED _Pragma("GCC unroll 1")

// The processor's conversions of halves differ from the prelude's only in the payload of a NaN.
#ifdef __F16C__
GA_FN float widen_half(ga_f16 x) { return _cvtsh_ss(x); }
GA_FN ga_f16 narrow_half(float x) { return _cvtss_sh(x, _MM_FROUND_TO_NEAREST_INT); }
#else
GA_FN float widen_half(ga_f16 x) { return ga_half_to_float(x); }
GA_FN ga_f16 narrow_half(float x) { return ga_float_to_half(x); }
#endif

GA_FN void widen_halves(float *restrict out, const ga_f16 *restrict in, long count) {
    long i = 0;
#ifdef __AVX512F__
    for (; i + 16 <= count; i += 16)
        _mm512_storeu_ps(out + i, _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)(in + i))));
#endif
#ifdef __F16C__
    for (; i + 8 <= count; i += 8)
        _mm256_storeu_ps(out + i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(in + i))));
#endif
    for (; i < count; i++) out[i] = widen_half(in[i]);
}

GA_FN void narrow_halves(ga_f16 *restrict out, const float *restrict in, long count) {
    long i = 0;
#ifdef __AVX512F__
    for (; i + 16 <= count; i += 16)
        _mm256_storeu_si256((__m256i *)(out + i),
                            _mm512_cvtps_ph(_mm512_loadu_ps(in + i), _MM_FROUND_TO_NEAREST_INT));
#endif
#ifdef __F16C__
    for (; i + 8 <= count; i += 8)
        _mm_storeu_si128((__m128i *)(out + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(in + i), _MM_FROUND_TO_NEAREST_INT));
#endif
    for (; i < count; i++) out[i] = narrow_half(in[i]);
}
