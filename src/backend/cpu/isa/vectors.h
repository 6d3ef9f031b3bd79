// What compilers do not make well from plain C: moving part of a vector, changing the size of its lanes, and
// exp.
#pragma once

#include <string.h>

#include "backend/cpu/isa/isa.h"

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64 };
#define INTRINSIC(name) GA_JOIN(_mm512_, name)
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };
#define INTRINSIC(name) GA_JOIN(_mm256_, name)
#else
enum { VECTOR_BYTES = 16 };
#endif
enum { WORDS = VECTOR_BYTES / 4 };

#define VECTOR_OF(type, count) type __attribute__((vector_size((count) * sizeof(type))))
typedef VECTOR_OF(int, WORDS) ints;
typedef VECTOR_OF(long long, WORDS / 2) longs;
typedef VECTOR_OF(float, WORDS) floats;
typedef VECTOR_OF(double, WORDS / 2) doubles;

// A part is a vector's first few lanes, which may be none or all. Loading one clears the rest.
#ifdef __AVX512F__
typedef __mmask16 part;

GA_FN part part_of(int lanes, int count) { return (part)((1U << ga_max(0, ga_min(count, lanes))) - 1); }

GA_FN void load_part(void *to, const void *from, size_t size, int lanes, part mask) {
    if (size == 1) _mm_storeu_si128(to, _mm_maskz_loadu_epi8(mask, from));
    if (size == 2) _mm256_storeu_si256(to, _mm256_maskz_loadu_epi16(mask, from));
    if (size == 4 && lanes < WORDS) _mm256_storeu_ps(to, _mm256_maskz_loadu_ps(mask, from));
    if (size == 4 && lanes == WORDS) _mm512_storeu_ps(to, _mm512_maskz_loadu_ps(mask, from));
    if (size == 8) _mm512_storeu_pd(to, _mm512_maskz_loadu_pd(mask, from));
}

GA_FN void store_part(void *to, const void *from, size_t size, __attribute__((unused)) int lanes, part mask) {
    if (size == 1) _mm_mask_storeu_epi8(to, mask, _mm_loadu_si128(from));
    if (size == 2) _mm256_mask_storeu_epi16(to, mask, _mm256_loadu_si256(from));
    if (size == 4) _mm512_mask_storeu_ps(to, mask, _mm512_loadu_ps(from));
    if (size == 8) _mm512_mask_storeu_pd(to, mask, _mm512_loadu_pd(from));
}
#else
typedef int part;

GA_FN part part_of(int lanes, int count) { return (part)ga_max(0, ga_min(count, lanes)); }

__attribute__((noinline, unused)) static void copy_part(void *to, const void *from, size_t bytes) {
    if (bytes) memcpy(to, from, bytes);
}

#ifdef __AVX2__
GA_FN __m256i first_words(size_t count) { return (__m256i)((ints){0, 1, 2, 3, 4, 5, 6, 7} < (int)count); }
#endif

GA_FN void load_part(void *to, const void *from, size_t size, int lanes, part count) {
#ifdef __AVX2__
    if (size >= 4) return _mm256_storeu_ps(to, _mm256_maskload_ps(from, first_words(count * size / 4)));
#endif
    memset(to, 0, lanes * size);
    copy_part(to, from, count * size);
}

GA_FN void store_part(void *to, const void *from, size_t size, __attribute__((unused)) int lanes,
                      part count) {
#ifdef __AVX2__
    if (size >= 4) return _mm256_maskstore_ps(to, first_words(count * size / 4), _mm256_loadu_ps(from));
#endif
    copy_part(to, from, count * size);
}
#endif

// To an aligned vector, past the caches.
GA_FN void stream(void *to, ints v) {
#if defined(__AVX2__)
    INTRINSIC(stream_ps)(to, (floats)v);
#elif defined(__SSE2__)
    _mm_stream_ps(to, (floats)v);
#else
    memcpy(to, &v, sizeof v);
#endif
}

GA_FN ints widen_integers(af_dtype type, const void *from) {
#ifdef __AVX512F__
    if (type == s8) return (ints)_mm512_cvtepi8_epi32(_mm_loadu_si128(from));
    if (type == u8) return (ints)_mm512_cvtepu8_epi32(_mm_loadu_si128(from));
    if (type == s16) return (ints)_mm512_cvtepi16_epi32(_mm256_loadu_si256(from));
    return (ints)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
#else
    ints wide;
    GA_UNROLL
    for (int i = 0; i < WORDS; i++)
        wide[i] = type == s8    ? ((const ga_s8 *)from)[i]
                  : type == u8  ? ((const ga_u8 *)from)[i]
                  : type == s16 ? ((const ga_s16 *)from)[i]
                                : ((const ga_u16 *)from)[i];
    return wide;
#endif
}

// Of numbers that are not negative.
GA_FN ints at_most_one(ints words) {
#ifdef __AVX2__
    return (ints)INTRINSIC(min_epi32)((longs)words, INTRINSIC(set1_epi32)(1));
#else
    return (words != 0) & 1;
#endif
}

GA_FN void narrow_integers(size_t size, void *to, ints wide) {
    VECTOR_OF(short, WORDS) shorts = __builtin_convertvector(wide, VECTOR_OF(short, WORDS));
#ifdef __AVX512F__
    VECTOR_OF(char, WORDS) bytes = __builtin_convertvector(wide, VECTOR_OF(char, WORDS));
#else
    VECTOR_OF(char, WORDS) bytes = __builtin_convertvector(shorts, VECTOR_OF(char, WORDS));
#endif
    memcpy(to, size == 1 ? (void *)&bytes : (void *)&shorts, WORDS * size);
}

GA_FN doubles widen_floats(const void *from) {
#if defined(__AVX512F__)
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
    return (doubles){((const float *)from)[0], ((const float *)from)[1]};
#endif
}

#ifdef __AVX2__
// Within 1 unit in the last place. libmvec's takes twice as long, and leaves its vectors for results near 0.
GA_FN floats exp_floats(floats x) {
#define FMA(a, b, c) INTRINSIC(fmadd_ps)(a, b, c)
#define ALL INTRINSIC(set1_ps)
    // A NaN passes as the second operand. Adding `shift` rounds to an integer.
    const float shift = 0x1.8p23f;
    x = INTRINSIC(min_ps)(ALL(89), INTRINSIC(max_ps)(ALL(-104), x));
    floats n = FMA(x, ALL(1.44269504f), ALL(shift)) - shift;
    floats r = FMA(n, ALL(1.90465432e-9f), FMA(n, ALL(-0.693147182f), x));
    // A minimax fit of e^r, for r within half of ln 2.
    floats p = FMA(ALL(0.00138144672f), r, ALL(0.00836878084f));
    p = FMA(FMA(FMA(p, r, ALL(0.0416683927f)), r, ALL(0.166665196f)), r, ALL(0.49999994f));
    p = FMA(FMA(p, r, ALL(1)), r, ALL(1));
#undef FMA
#undef ALL
#ifdef __AVX512F__
    return _mm512_scalef_ps(p, n);
#else
    __m256i power = _mm256_cvtps_epi32(n), half = _mm256_srai_epi32(power, 1), bias = _mm256_set1_epi32(127);
    return p * (floats)_mm256_slli_epi32(_mm256_add_epi32(half, bias), 23) *
           (floats)_mm256_slli_epi32(_mm256_add_epi32(_mm256_sub_epi32(power, half), bias), 23);
#endif
}
#endif
