// What threads do together: warps, atomic counters and waiting.
//
// NVIDIA's compilers for CUDA and OpenCL both take PTX. Elsewhere a warp is imitated with the group's memory
// and barriers, so every thread of the group must make the same calls.
#ifndef GA_WARP_H
#define GA_WARP_H

#if GA_GROUP_SIZE >= 32 && (defined(__CUDACC__) || defined(cl_nv_pragma_unroll))
#define GA_PTX 1
#else
#define GA_PTX 0
#endif

#define GA_LANES (GA_GROUP_SIZE < 32 ? GA_GROUP_SIZE : 32)
#define GA_WARPS (GA_GROUP_SIZE / GA_LANES)
#define GA_LANE ((int)((ga_u32)GA_THREAD % GA_LANES))
#define GA_WARP_NUMBER ((int)((ga_u32)GA_THREAD / GA_LANES))

// Unrolling keeps a GPU thread's elements in registers. On a CPU it only slows the compiler.
#if !GA_GPU
#undef GA_UNROLL
#define GA_UNROLL _Pragma("unroll 1")
#endif

#define GA_FOR(i, count) GA_UNROLL for (int i = 0; i < (count); i++)

#ifdef __CUDACC__
#define GA_INCREMENT(counter) atomicAdd(counter, 1u)
#define GA_POPCOUNT(bits) ((ga_u32)__popc(bits))
#else
#define GA_INCREMENT(counter) atomic_inc(counter)
#define GA_POPCOUNT(bits) popcount(bits)
#endif

// Keeps a thread that polls from crowding out the write that it waits for.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define GA_PAUSE() __nanosleep(100)
#else
#define GA_PAUSE()
#endif

#if GA_PTX
// For loops over a thread's registers. With a barrier in each round, unrolling only slows the compiler.
#define GA_WARP_UNROLL GA_UNROLL
#define GA_WARP_BARRIER() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

// The word of the lane `distance` below, or the thread's own if there is none.
GA_FN ga_u32 ga_shuffle_up(ga_u32 word, int distance) {
    ga_u32 below;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(below) : "r"(word), "r"(distance));
    return below;
}

// A bit for each lane whose label, of `bits` bits, is this thread's. Votes are faster than match.any.
GA_FN ga_u32 ga_warp_match(ga_u32 label, int bits, GA_LOCAL ga_u32 *scratch) {
    ga_u32 peers = ~0u;
    GA_UNROLL
    for (int bit = 0; bit < bits; bit++) {
        ga_u32 alike;
        asm volatile("{ .reg .pred is_set;"
                     "  setp.ne.u32 is_set, %1, 0;"
                     "  vote.sync.ballot.b32 %0, is_set, 0xffffffff;"
                     "  @!is_set not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(label & 1u << bit));
        peers &= alike;
    }
    return peers;
}

#else
#define GA_WARP_UNROLL _Pragma("unroll 1")
#define GA_WARP_BARRIER() GA_BARRIER()

// `scratch` has a word for each thread, and is in use until the next barrier.
GA_FN ga_u32 ga_warp_match(ga_u32 label, int bits, GA_LOCAL ga_u32 *scratch) {
    scratch[GA_THREAD] = label;
    GA_BARRIER();
    GA_LOCAL const ga_u32 *labels = scratch + GA_WARP_NUMBER * GA_LANES;
    ga_u32 peers = 0;
    for (int lane = 0; lane < GA_LANES; lane++) peers |= (ga_u32)(labels[lane] == label) << lane;
    return peers;
}
#endif

#endif
