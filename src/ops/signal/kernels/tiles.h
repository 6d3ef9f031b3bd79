// Items that work on a tile of lanes down a column, in loops of a fixed length.
//
// On the host the lanes lie side by side, so the loops become vector instructions, and an item takes a run of
// tiles. On a device they lie a warp apart, so neighbouring threads read neighbouring elements, and the warps
// of a group take a band of neighbouring columns, so what their windows share comes from the first-level
// cache.
#ifndef GA_TILES
#define GA_TILES

#include "ops/signal/kernels/tile_sizes.h"

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#define GA_LANES GA_DEVICE_LANES
#define GA_GAP GA_DEVICE_GAP
#define GA_RUN (GA_LANES * GA_GAP)
#else
#define GA_LANES (GA_HOST_TILE_BYTES / (int)sizeof(T))
#define GA_GAP 1
#define GA_RUN GA_HOST_RUN
#endif
#define GA_TILE (GA_LANES * GA_GAP)

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#define GA_LANES_HINT GA_UNROLL
#elif defined(__clang__)
#define GA_LANES_HINT
#else
// As many as there are vectors in a tile. Unrolling every lane would come first, and prevent them.
#define GA_LANES_HINT _Pragma("GCC ivdep") _Pragma("GCC unroll 8")
#endif
// Lanes must not depend on each other.
#define GA_EACH_LANE GA_LANES_HINT for (int lane = 0; lane < GA_LANES; lane++)

// An item's tiles start at row, row + GA_TILE, ... before `end`.
typedef struct {
    ga_s64 row, end, column, plane;
} ga_tiles;

// `band` is 1 or GA_BAND.
GA_FN ga_tiles ga_tiles_of(ga_s64 i, ga_s64 rows, ga_s64 columns, ga_s64 band) {
    ga_s64 runs = (rows + GA_RUN - 1) / GA_RUN, warp = i / GA_GAP;
    ga_s64 group = band > 1 ? warp / GA_BAND : warp, line = group / runs,
           top = (group - line * runs) * GA_RUN;
    ga_s64 bands = band > 1 ? (columns + GA_BAND - 1) / GA_BAND : columns, plane = line / bands;
    ga_s64 column = (line - plane * bands) * band + (warp - group * band);
    ga_s64 end = column >= columns ? 0 : top + GA_RUN < rows ? top + GA_RUN : rows;
    ga_tiles tiles = {top + (i - warp * GA_GAP), end, column, plane};
    return tiles;
}

GA_FN ga_s64 ga_lesser(ga_s64 a, ga_s64 b) { return a < b ? a : b; }
GA_FN ga_s64 ga_greater(ga_s64 a, ga_s64 b) { return a > b ? a : b; }

#endif

// Stores the lanes that lie in the first `rows`.
GA_FN void OP(store_tile)(GA_GLOBAL T *out, const T *values, ga_s64 rows) {
    if (rows > GA_TILE - GA_GAP) {
        GA_EACH_LANE out[lane * GA_GAP] = values[lane];
    } else {
        GA_EACH_LANE if (lane * GA_GAP < (int)rows) out[lane * GA_GAP] = values[lane];
    }
}
