// The loops that move elements between arrays and registers.
#include <string.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/isa/isa.h"

// The side of a square that is transposed in vectors, and the least row that is worth a loop of its own.
enum { QUAD = 4, SHORT = 8 };

typedef int quad __attribute__((vector_size(QUAD * sizeof(int))));

GA_FN void transpose_quads(quad rows[QUAD]) {
    GA_UNROLL
    for (int round = 0; round < 2; round++) {
        quad a = rows[0], b = rows[1], c = rows[2], d = rows[3];
        rows[0] = (quad){a[0], c[0], a[1], c[1]}, rows[1] = (quad){a[2], c[2], a[3], c[3]};
        rows[2] = (quad){b[0], d[0], b[1], d[1]}, rows[3] = (quad){b[2], d[2], b[3], d[3]};
    }
}

// Along each side: the strides of the destination and the source, and the count.
typedef struct {
    dim_t to[2], from[2];
    int count[2];
} rectangle;

GA_FN rectangle turned(rectangle r) {
    return (rectangle){{r.to[1], r.to[0]}, {r.from[1], r.from[0]}, {r.count[1], r.count[0]}};
}

// NOLINTBEGIN(readability-duplicate-include)
#define WIDEN
#define NARROW
#define WIDEN_ALL(out, in, count) EACH_OF(count)(out)[i] = (in)[i]
#define NARROW_ALL WIDEN_ALL
#define GA_TYPE s8
#define WIDE ga_s32
#include "backend/cpu/isa/memory.h"
#define GA_TYPE u8
#define WIDE ga_s32
#include "backend/cpu/isa/memory.h"
#define GA_TYPE s16
#define WIDE ga_s32
#include "backend/cpu/isa/memory.h"
#define GA_TYPE u16
#define WIDE ga_s32
#include "backend/cpu/isa/memory.h"
#define GA_TYPE u32
#define WIDE ga_u32
#include "backend/cpu/isa/memory.h"
#define GA_TYPE u64
#define WIDE ga_u64
#include "backend/cpu/isa/memory.h"
#define GA_TYPE u128
#define WIDE ga_u128
#include "backend/cpu/isa/memory.h"
#undef WIDEN
#undef NARROW
#undef WIDEN_ALL
#undef NARROW_ALL
#define WIDEN(byte) ((byte) != 0)
#define NARROW
#define WIDEN_ALL(out, in, count) EACH_OF(count)(out)[i] = WIDEN((in)[i])
#define NARROW_ALL(out, in, count) EACH_OF(count)(out)[i] = (in)[i]
#define GA_TYPE b8
#define WIDE ga_s32
#include "backend/cpu/isa/memory.h"
#undef WIDEN
#undef NARROW
#undef WIDEN_ALL
#undef NARROW_ALL
#define WIDEN widen_half
#define NARROW narrow_half
#define WIDEN_ALL widen_halves
#define NARROW_ALL narrow_halves
#define GA_TYPE f16
#define WIDE ga_f32
#include "backend/cpu/isa/memory.h"
#undef WIDEN
#undef NARROW
#undef WIDEN_ALL
#undef NARROW_ALL
#define WIDEN ga_bfloat_to_float
#define NARROW ga_float_to_bfloat
#define WIDEN_ALL(out, in, count) EACH_OF(count)(out)[i] = WIDEN((in)[i])
#define NARROW_ALL(out, in, count) EACH_OF(count)(out)[i] = NARROW((in)[i])
#define GA_TYPE bf16
#define WIDE ga_f32
#include "backend/cpu/isa/memory.h"
// NOLINTEND(readability-duplicate-include)

// Types of one size move alike, unless they compute in another.
const ga_memory_loops *const FOR_THIS_ISA(ga_memory_loops)[GA_TYPES] = {
    [b8] = &ga_memory_b8,   [s8] = &ga_memory_s8,    [u8] = &ga_memory_u8,        [s16] = &ga_memory_s16,
    [u16] = &ga_memory_u16, [f16] = &ga_memory_f16,  [s32] = &ga_memory_u32,      [u32] = &ga_memory_u32,
    [f32] = &ga_memory_u32, [s64] = &ga_memory_u64,  [u64] = &ga_memory_u64,      [f64] = &ga_memory_u64,
    [c32] = &ga_memory_u64, [c64] = &ga_memory_u128, [afx_bf16] = &ga_memory_bf16};

GA_FN void stream_vector(float *to, const float *from) {
#if defined(__AVX512F__)
    _mm512_stream_ps(to, _mm512_loadu_ps(from));
#elif defined(__AVX2__)
    _mm256_stream_ps(to, _mm256_loadu_ps(from));
#elif defined(__SSE2__)
    _mm_stream_ps(to, _mm_loadu_ps(from));
#else
    memcpy(to, from, VECTOR_BYTES);
#endif
}

void FOR_THIS_ISA(ga_stream)(void *to, const void *from, size_t bytes) {
    char *out = to;
    const char *in = from;
    size_t done = (size_t)ga_min((dim_t)bytes, (dim_t)(-(uintptr_t)to % GA_LINE));
    if (done) memcpy(out, in, done);
    for (size_t end = bytes - (bytes - done) % GA_LINE; done < end; done += VECTOR_BYTES)
        stream_vector((float *)(out + done), (const float *)(in + done));
    if (done < bytes) memcpy(out + done, in + done, bytes - done);
}
