// What native CPU kernels are written with; backend/cpu/native/form.h explains the terms. Takes GA_USED.

// The first two passes carry conditions across branches, in ways that GCC then makes no vectors of, and the
// third turns short loops into copies that are slow to start. Before version 12, this pragma would drop the
// command line's options.
#if __GNUC__ >= 12
#pragma GCC optimize("no-tree-pre", "no-thread-jumps", "no-tree-loop-distribute-patterns")
#endif

#include "kernels/native.h"
#include "kernels/scalars.h"

#define GA_INDEX ga_s64
#include "kernels/boundaries.h"

// No lane reads what another writes, so the compiler need not prove it.
#ifdef __clang__
#define GA_IN_LANES _Pragma("clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)")
#define GA_IN_REGISTERS _Pragma("clang loop vectorize(assume_safety) interleave_count(4)")
#define GA_WRITTEN_OUT _Pragma("unroll")
#define GA_INTERLEAVE(lane) (void)0
#else
#define GA_IN_LANES _Pragma("GCC ivdep")
#define GA_IN_REGISTERS _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#define GA_WRITTEN_OUT _Pragma("GCC unroll 32")
// Each step should take four vectors in turn, so that none waits for the step before. GCC has no way to ask
// for that, but does it in a loop that also writes a type a quarter as wide.
#define GA_INTERLEAVE(lane) ga_quarters[lane] = 0
#endif

#define GA_BEGIN_KERNEL(quarter) quarter ga_quarters[64]
#define GA_END_KERNEL __asm__ volatile("" : : "m"(ga_quarters))

#define GA_ALIGNED __attribute__((aligned(64)))
#define GA_FIELD(type, table, offset) (*(type const *)(call->table + (offset)))

GA_FN ga_s64 ga_least(ga_s64 a, ga_s64 b) { return a < b ? a : b; }

// How many coordinates from i on a boundary takes to consecutive ones.
GA_FN ga_s64 ga_straight_wrap(ga_s64 i, ga_s64 period) { return period - ga_wrap(i, period); }
GA_FN ga_s64 ga_straight_clamp(ga_s64 i, ga_s64 period) { return i >= 0 && i < period ? period - i : 1; }
GA_FN ga_s64 ga_straight_mirror(ga_s64 i, ga_s64 period) {
    return ga_straight_clamp(ga_wrap(i, 2 * period), period);
}

// The elements of `size` bytes by which an address lies past the start of a cache line.
GA_FN int ga_past_line(const void *address, int size) { return (int)((ga_u64)address % 64) / size; }

// Bytes ahead that hide the memory's latency.
#define GA_AHEAD 4096

// Asks the second-level cache for the lines of `count` lanes, from lane `first` on.
GA_FN void ga_prefetch(const void *lanes, int first, int count, int bytes_each) {
    GA_WRITTEN_OUT
    for (int at = 0; at < count * bytes_each; at += 64)
        __builtin_prefetch((const char *)lanes + first * bytes_each + at, 0, 2);
}
