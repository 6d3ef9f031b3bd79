// Template: combines a value into an element that other threads may be combining into too. Takes GA_TYPE, of
// 4 or 8 bytes, GA_BITS, its width, GA_OPERATION, which is _add, _min or _max (min and max may be macros),
// and GA_SUM: 1 for a sum of integers, 2 for one of floats, and else 0. Only a sum of floats depends on the
// order.
#ifndef GA_ATOMIC
#define GA_ATOMIC
#if defined(__CUDACC__)
#define GA_SWAP_IF(bits, place, expected, word) atomicCAS(place, expected, word)
#define GA_FETCH_ADD(bits, place, word) atomicAdd(place, word)
#define GA_FETCH_min atomicMin
#define GA_FETCH_max atomicMax
#else
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define GA_ATOMIC_64(name) atom_##name
#else
#define GA_ATOMIC_64(name) ga_halves_##name
// A sum needs no wide atomics, as nobody reads it meanwhile: whoever makes the low half wrap takes the carry.
GA_FN void ga_halves_add(GA_GLOBAL ga_u64 *place, ga_u64 term) {
    GA_GLOBAL ga_u32 *halves = (GA_GLOBAL ga_u32 *)place;
    ga_u32 low = (ga_u32)term, before = atomic_add(halves, low);
    ga_u32 high = (ga_u32)(term >> 32) + (before + low < low);
    if (high) atomic_add(halves + 1, high);
}
#endif
#define GA_ATOMIC_32(name) atomic_##name
#define GA_SWAP_IF(bits, place, expected, word) GA_JOIN(GA_ATOMIC_, bits)(cmpxchg)(place, expected, word)
#define GA_FETCH_ADD(bits, place, word) GA_JOIN(GA_ATOMIC_, bits)(add)(place, word)
#define GA_FETCH_min atomic_min
#define GA_FETCH_max atomic_max
#endif
// The types whose minima and maxima every device has instructions for.
#define GA_FETCHES_s32 1
#define GA_FETCHES_u32 1
// Of two equal values, so that the order does not matter: -0 is less than 0.
#define GA_TIE_min(a, b) ((a) | (b))
#define GA_TIE_max(a, b) ((a) & (b))
// Only NVIDIA's compilers, which both take PTX, promise that a plain load beside an atomic is whole.
#if GA_WARP == 32
#define GA_PEEK(bits, place) (*(volatile GA_GLOBAL GA_JOIN(ga_u, bits) *)(place))
#else
#define GA_PEEK(bits, place) GA_FETCH_ADD(bits, place, 0)
#endif
#endif

#define GA_WORD GA_JOIN(ga_u, GA_BITS)
#define GA_COMBINE GA_JOIN(GA_JOIN(ga, GA_OPERATION), GA_JOIN(_, GA_TYPE))
GA_FN void GA_JOIN(GA_JOIN(ga_atomic, GA_OPERATION), GA_JOIN(_, GA_TYPE))(GA_GLOBAL T *element, T x) {
    GA_GLOBAL GA_WORD *place = (GA_GLOBAL GA_WORD *)element;
    union {
        T value;
        GA_WORD word;
    } seen, wanted, given = {x};
#if GA_SUM == 1
    GA_FETCH_ADD(GA_BITS, place, given.word);
#elif !GA_SUM && GA_JOIN(GA_FETCHES_, GA_TYPE)
#if GA_WARP == 32
    // Most values do not change a minimum or a maximum, and so cost only a load. That may come from the
    // nearest cache, since a value which an old one beats is beaten by the present one too.
    asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(seen.word) : "l"(place));
    if (GA_COMBINE(seen.value, x) == seen.value) return;
#endif
    GA_JOIN(GA_FETCH, GA_OPERATION)(element, x);
#else
#if !GA_SUM
    if (x != x) return;
#elif GA_WARP == 32 && GA_BITS == 32
    // The instruction takes subnormal numbers for 0. Beside a term this large, none can matter or come out.
    if (!(x > -0x1p-100f && x < 0x1p-100f)) {
        asm volatile("red.global.add.f32 [%0], %1;" ::"l"(element), "f"(x) : "memory");
        return;
    }
#elif defined(__CUDACC__) && __CUDA_ARCH__ >= 600 // earlier GPUs cannot add f64
    atomicAdd(element, x);
    return;
#endif
    for (GA_WORD latest = GA_PEEK(GA_BITS, place);;) {
        seen.word = latest;
        wanted.value = GA_COMBINE(seen.value, x);
#if !GA_SUM
        if (seen.value == x) wanted.word = GA_JOIN(GA_TIE, GA_OPERATION)(seen.word, given.word);
#endif
        if (wanted.word == seen.word) return;
        latest = GA_SWAP_IF(GA_BITS, place, seen.word, wanted.word);
        if (latest == seen.word) return;
    }
#endif
}

#undef GA_WORD
#undef GA_COMBINE
#undef GA_TYPE
#undef GA_BITS
#undef GA_OPERATION
#undef GA_SUM
