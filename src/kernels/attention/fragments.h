// Products on NVIDIA's tensor cores, of a warp's matrix in registers and a tile in the group's memory.
//
// A warp has 16 rows. Of each block of 8 columns, a thread has four elements: columns COLUMN and COLUMN + 1,
// of row ROW and then of row ROW + 8. Sums are f32. A left factor has two blocks in four words of two halves.
//
// A tile has TILE tokens, in panels of GA_PANEL features. A token's row of a panel is eight pieces of 16
// bytes, whose numbers are exchanged by that of the row, so that a column of pieces meets every bank.
//
// Hopper multiplies for four warps at once, in the background. So products start between begin_products() and
// end_products(), by all of a TEAM, and their results may be used after settle().
#define ROW (GA_LANE / 4)
#define COLUMN (GA_LANE % 4 * 2)

enum { BLOCK = 8, PIECE_BYTES = 16, ROW_BYTES = 128, PANEL_BYTES = TILE * ROW_BYTES, TILE_ALIGNMENT = 1024 };

#define QUOTE(name) #name
#define NAME_OF(name) QUOTE(name)
#define HALF NAME_OF(STORED)

GA_FN ga_u32 piece_at(ga_u32 tile, int token, int piece) {
    return tile + piece / BLOCK * PANEL_BYTES + token * ROW_BYTES +
           ((piece ^ token) & (BLOCK - 1)) * PIECE_BYTES;
}

GA_FN ga_u32 pair_of(float low, float high) {
    ga_u32 pair;
    asm("cvt.rn." HALF "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
enum { TEAM = 4 };

// Rows of 128 bytes with exchanged pieces, in groups of eight that lie 1,024 bytes apart.
GA_FN ga_u64 described(ga_u32 address) {
    const ga_u64 distance = BLOCK * ROW_BYTES / PIECE_BYTES;
    return 1ull << 62 | distance << 32 | distance << 16 | address / PIECE_BYTES;
}

#define SUMS_1(b) "+f"(sums[b][0]), "+f"(sums[b][1]), "+f"(sums[b][2]), "+f"(sums[b][3])
#define SUMS_2(b) SUMS_1(b), SUMS_1(b + 1)
#define SUMS_4(b) SUMS_2(b), SUMS_2(b + 2)
#define FIRST_8 "%0, %1, %2, %3, %4, %5, %6, %7"
#define FIRST_16 FIRST_8 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define FIRST_32 FIRST_16 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define MULTIPLY(columns, results, factors, adds_at, turned_at, ...)                                         \
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, " adds_at ", 0;"                                      \
                 "  wgmma.mma_async.sync.aligned.m64n" columns "k16.f32." HALF "." HALF " {" results         \
                 "}, " factors ", adds, 1, 1, " turned_at "; }"                                              \
                 : __VA_ARGS__                                                                               \
                 : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "l"(described(right)), "r"(adds), \
                   "n"(TURNED))

template <int BLOCKS, int TURNED>
GA_FN void multiply(float (*sums)[4], const ga_u32 left[4], ga_u32 right, int adds) {
    if constexpr (BLOCKS == 8)
        MULTIPLY("64", FIRST_32, "{%32, %33, %34, %35}, %36", "%37", "%38", SUMS_4(0), SUMS_4(4));
    else if constexpr (BLOCKS == 4)
        MULTIPLY("32", FIRST_16, "{%16, %17, %18, %19}, %20", "%21", "%22", SUMS_4(0));
    else
        MULTIPLY("16", FIRST_8, "{%8, %9, %10, %11}, %12", "%13", "%14", SUMS_2(0));
}

// Sets or adds to each row's dot products with the tile's tokens, over 16 features.
GA_FN void add_dots(float (*dots)[4], const ga_u32 left[4], ga_u32 tile, int step) {
    multiply<TILE / BLOCK, 0>(dots, left, piece_at(tile, 0, 2 * step), step);
}

// Adds 16 of the tile's tokens, each with its weight in the row.
template <int BLOCKS>
GA_FN void add_weighted(float (*sums)[4], const ga_u32 weights[4], ga_u32 tile, int step) {
    GA_FOR (panel, BLOCKS / BLOCK)
        multiply<BLOCK, 1>(sums + panel * BLOCK, weights, piece_at(tile, step * GA_FRAGMENT, panel * BLOCK),
                           1);
}

GA_FN void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
GA_FN void end_products() {
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
}
// Keeps the compiler from moving the sums' uses across a neighbouring one of those two.
template <int BLOCKS> GA_FN void settle(float (&sums)[BLOCKS][4]) {
    GA_FOR (b, BLOCKS) asm volatile("" : SUMS_1(b));
}
// Comes between a thread's writes to a tile and the barrier before its products.
GA_FN void publish_tile() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

#else
enum { TEAM = 1 };

// Two blocks of sums, with a right factor of four matrices of 8 x 8. Each lane names one row of those.
#define MULTIPLY(sums, left, turned, row)                                                                    \
    do {                                                                                                     \
        ga_u32 right[4];                                                                                     \
        asm volatile("ldmatrix.sync.aligned.m8n8.x4" turned ".shared.b16 {%0, %1, %2, %3}, [%4];"            \
                     : "=r"(right[0]), "=r"(right[1]), "=r"(right[2]), "=r"(right[3])                        \
                     : "r"(row)                                                                              \
                     : "memory");                                                                            \
        GA_FOR (half, 2) multiply((sums)[half], left, right + 2 * half);                                     \
    } while (0)

GA_FN void multiply(float sums[4], const ga_u32 left[4], const ga_u32 right[2]) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32." HALF "." HALF
        ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}

GA_FN void add_dots(float (*dots)[4], const ga_u32 left[4], ga_u32 tile, int step) {
    int token = GA_LANE % BLOCK + GA_LANE / GA_FRAGMENT * BLOCK, piece = 2 * step + GA_LANE / BLOCK % 2;
    if (!step)
        GA_FOR (b, TILE / BLOCK)
            GA_FOR (e, 4) dots[b][e] = 0;
    GA_FOR (pair, TILE / GA_FRAGMENT)
        MULTIPLY(dots + 2 * pair, left, "", piece_at(tile + pair * GA_FRAGMENT * ROW_BYTES, token, piece));
}

template <int BLOCKS>
GA_FN void add_weighted(float (*sums)[4], const ga_u32 weights[4], ga_u32 tile, int step) {
    ga_u32 tokens = tile + step * GA_FRAGMENT * ROW_BYTES;
    GA_FOR (pair, BLOCKS / 2)
        MULTIPLY(sums + 2 * pair, weights, ".trans",
                 piece_at(tokens, GA_LANE % GA_FRAGMENT, 2 * pair + GA_LANE / GA_FRAGMENT));
}

GA_FN void begin_products() {}
GA_FN void end_products() {}
template <int BLOCKS> GA_FN void settle(float (&)[BLOCKS][4]) {}
GA_FN void publish_tile() {}
#endif
