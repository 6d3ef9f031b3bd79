// Template: combines a value into an element that other threads may be combining into too. Takes GA_TYPE, of
// 4 or 8 bytes, GA_BITS, its width, GA_OPERATION, which is add, min or max, and GA_SUM: 1 for a sum of
// integers, 2 for one of floats, and else 0.
#ifndef GA_ATOMIC
#define GA_ATOMIC
#if defined(__CUDACC__)
#define GA_SWAP_IF(bits, place, expected, word) atomicCAS(place, expected, word)
#define GA_FETCH_ADD(bits, place, word) atomicAdd(place, word)
#else
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#define GA_ATOMIC_32(name) atomic_##name
#define GA_ATOMIC_64(name) atom_##name
#define GA_SWAP_IF(bits, place, expected, word) GA_JOIN(GA_ATOMIC_, bits)(cmpxchg)(place, expected, word)
#define GA_FETCH_ADD(bits, place, word) GA_JOIN(GA_ATOMIC_, bits)(add)(place, word)
#endif
// Only NVIDIA's compilers, which both take PTX, promise that a plain load beside an atomic is whole.
#if GA_WARP == 32
#define GA_PEEK(bits, place) (*(volatile GA_GLOBAL GA_JOIN(ga_u, bits) *)(place))
#else
#define GA_PEEK(bits, place) GA_FETCH_ADD(bits, place, 0)
#endif
#endif

#define GA_WORD GA_JOIN(ga_u, GA_BITS)
GA_FN void GA_JOIN(GA_JOIN(ga_atomic_, GA_OPERATION), GA_JOIN(_, GA_TYPE))(GA_GLOBAL T *element, T x) {
    GA_GLOBAL GA_WORD *place = (GA_GLOBAL GA_WORD *)element;
    union {
        T value;
        GA_WORD word;
    } seen, wanted = {x};
#if GA_SUM == 1
    GA_FETCH_ADD(GA_BITS, place, wanted.word);
#elif GA_SUM == 2 && defined(__CUDACC__)
    atomicAdd(element, x);
#else
    // Most values do not change a minimum or a maximum, and so cost only a load.
    for (GA_WORD latest = GA_PEEK(GA_BITS, place);;) {
        seen.word = latest;
        wanted.value = GA_JOIN(GA_JOIN(ga_, GA_OPERATION), GA_JOIN(_, GA_TYPE))(seen.value, x);
        if (wanted.word == seen.word) return;
        latest = GA_SWAP_IF(GA_BITS, place, seen.word, wanted.word);
        if (latest == seen.word) return;
    }
#endif
}

#undef GA_WORD
#undef GA_TYPE
#undef GA_BITS
#undef GA_OPERATION
#undef GA_SUM
