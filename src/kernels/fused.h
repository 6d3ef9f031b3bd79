// What generated kernels are written with; codegen/grid.h explains the terms. Takes GA_USED, GA_INDEX,
// GA_UINDEX, GA_ROW, GA_LANES and GA_GAP_BITS, the logarithm of the gap between lanes.
#include "kernels/scalars.h"

#include "kernels/boundaries.h"

#define GA_ROLLED _Pragma("unroll 1")

// A CPU device gets its vectors from neighbouring threads, and would only compile for longer.
#if GA_GPU
#define GA_EACH GA_UNROLL for (int l = 0; l < GA_LANES; l++)
#else
#define GA_EACH GA_ROLLED for (int l = 0; l < GA_LANES; l++)
#endif

// A round's first lane. Lanes past the end repeat it, so that they may load, and load nothing that another
// thread overwrites.
#define GA_LOW_BITS(x, count) ((x) & ((1 << (count)) - 1))
#define GA_FIRST_LANE(round)                                                                                 \
    (((round) >> GA_GAP_BITS << GA_GAP_BITS) * GA_LANES + GA_LOW_BITS(round, GA_GAP_BITS))
#ifdef GA_HELD
#define GA_WHOLE(axis) GA_HELD_WHOLE
#else
#define GA_HELD_WHOLE 0
#define GA_WHOLE(axis) (vectors && i##axis + GA_LANES <= extent##axis)
#endif
#define GA_INSIDE(axis) (GA_HELD_WHOLE || i##axis + (l << GA_GAP_BITS) < extent##axis)
#define GA_LANE(axis) (GA_INSIDE(axis) ? i##axis + (l << GA_GAP_BITS) : min(i##axis, extent##axis - 1))

#define GA_AT(type, memory) ((GA_GLOBAL type *)(memory))

// Lanes in memory, which move as one aligned word of so many bytes.
typedef ga_u16 ga_word2;
typedef ga_u32 ga_word4;
typedef uint2 ga_word8;
typedef uint4 ga_word16;
#define GA_VECTOR(type, whole)                                                                               \
    union {                                                                                                  \
        type lanes[GA_LANES];                                                                                \
        whole word;                                                                                          \
    }

#if GA_WARP == 32
// The word of the thread whose number differs in these bits. NVIDIA's OpenCL takes PTX too.
GA_FN ga_u32 ga_exchange(ga_u32 word, int bits) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(bits));
    return word;
}

// Whether a claim may be true of any thread that combines in step with this one: its warp for a small team,
// else its group. All of them must ask.
GA_FN int ga_anyone(int claim, int team) {
    if (team <= 32)
        asm volatile("{ .reg .pred own, some; setp.ne.s32 own, %0, 0;"
                     "  vote.sync.any.pred some, own, 0xffffffff; selp.s32 %0, 1, 0, some; }"
                     : "+r"(claim));
    else
        asm volatile("{ .reg .pred own, some; setp.ne.s32 own, %0, 0;"
                     "  bar.red.or.pred some, 0, own; selp.s32 %0, 1, 0, some; }"
                     : "+r"(claim)
                     :
                     : "memory");
    return claim;
}
#else
GA_FN int ga_anyone(int claim, int team) { return GA_GPU || claim; }
#endif

// In a graph, a kernel may be launched while the last one runs. Before it touches memory it waits for that to
// end, and lets the next one be launched in the same way.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define GA_AWAIT() asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory")
#else
#define GA_AWAIT()
#endif

// How a kernel starts: each thread finds its round of loop 0.
#define GA_ALONE(group)                                                                                      \
    GA_INDEX round0 = (GA_INDEX)(group)*GA_GROUP_SIZE + GA_THREAD;                                           \
    if (round0 >= rounds0) return;
#define GA_UNLESS_IDLE(axis)                                                                                 \
    if (i##axis >= extent##axis) return;

// A row's team is neighbouring threads; in a column nest, neighbours are in different teams. Threads past the
// end stay, because they must reach the barriers. Each has `words` of room for combining.
#define GA_IN_TEAMS(words)                                                                                   \
    GA_SHARED ga_u64 room[GA_GROUP_SIZE * words];                                                            \
    int team = 1 << team_bits, teams = GA_GROUP_SIZE >> team_bits, spacing = GA_ROW ? 1 : teams;             \
    int member = GA_ROW ? GA_THREAD & (team - 1) : (int)((ga_u32)(GA_THREAD << team_bits) / GA_GROUP_SIZE);  \
    GA_INDEX part = parts > 1 ? (GA_UINDEX)GA_GROUP / (GA_UINDEX)part_groups : 0;                            \
    GA_INDEX round0 = ((GA_INDEX)GA_GROUP - part * part_groups) * teams +                                    \
                      (GA_ROW ? GA_THREAD >> team_bits : GA_THREAD & (teams - 1));                           \
    int live = round0 < rounds0, held_from = member;                                                         \
    if (!live) round0 = rounds0 - 1;

// A GPU's threads take the rounds in turn. On a CPU a team is one thread, and a part's rounds follow each
// other.
#if GA_GPU
#define GA_SHARED_LOOP(n)                                                                                    \
    GA_ROLLED for (GA_INDEX round##n = live && !phase ? part * team + member : rounds##n;                    \
                   round##n < rounds##n; round##n += parts * team)
#else
#define GA_SHARED_LOOP(n)                                                                                    \
    for (GA_INDEX each = (rounds##n + parts - 1) / parts, round##n = part * each;                            \
         live && !phase && round##n < min(rounds##n, (part + 1) * each); round##n++)
#endif

// Unrolled, so that what is held for each round lies in registers.
#define GA_HELD_LOOP(n)                                                                                      \
    GA_UNROLL for (int r = 0, round##n = held_from; r < GA_HELD;                                             \
                   r++, round##n += team) if (live && round##n < rounds##n)

// Around such loops, where a thread has more rounds than it holds.
#define GA_BATCHES(n) GA_ROLLED for (; held_from < rounds##n; held_from += GA_HELD * team)
// A batch's loads. Those past the end repeat the last, as a compiler would not start them early under a test.
#define GA_BATCH_LOOP(n)                                                                                     \
    GA_UNROLL for (int r = 0, round##n = held_from; r < GA_HELD;                                             \
                   r++, round##n = min(round##n + team, (int)rounds##n - 1))

// A warp takes a sector's worth of a tile along and the rest across, so that both its loads and its stores
// fill whole sectors.
#define GA_NEXT_COORDINATE(axis) (spent = rest0, rest0 /= (GA_UINDEX)cycle##axis, spent - rest0 * cycle##axis)
#define GA_IN_TILES(along, across)                                                                           \
    GA_UINDEX rest0 = (GA_UINDEX)round0 >> (along_bits + across_bits), spent;                                \
    int within = GA_LOW_BITS(round0, along_bits + across_bits);                                              \
    int first = min((int)along_bits, max(max(2, (int)gap_bits), 5 - (int)across_bits));                      \
    GA_INDEX i##along = (GA_NEXT_COORDINATE(along) << along_bits) +                                          \
                        (within >> (first + across_bits) << first) + GA_LOW_BITS(within, first);             \
    GA_INDEX i##across =                                                                                     \
        (GA_NEXT_COORDINATE(across) << across_bits) + GA_LOW_BITS(within >> first, across_bits);             \
    i##along = GA_FIRST_LANE(i##along);                                                                      \
    if (i##along >= extent##along || i##across >= extent##across) return;
