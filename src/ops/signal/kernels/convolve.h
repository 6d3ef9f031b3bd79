#include "ops/signal/kernels/tiles.h"

// Adds the products with some columns of a filter to a tile. `x` is the column that the first of them meets,
// and its first tap meets row `at` in the first lane. Unless the tile is at an `edge`, all its rows are
// inside x.
GA_FN void OP(add_columns)(T *sums, int edge, GA_GLOBAL const T *x, ga_s64 length, ga_s64 at, ga_s64 step,
                           GA_GLOBAL const T *filter, ga_s64 taps, ga_s64 columns) {
    ga_s64 begin = edge ? ga_greater(at - length + 1, 0) : 0,
           end = edge ? ga_lesser(taps, at + GA_TILE) : taps;
    if (begin >= end) return;
    for (ga_s64 left = columns * (end - begin), k = begin; left > 0; left--) {
        T weight = filter[k];
        GA_GLOBAL const T *first = x + (at - k);
        int from = (int)ga_greater(k - at, 0), to = (int)ga_lesser(length + k - at, GA_TILE);
        GA_EACH_LANE {
            T sum = sums[lane];
            if (!edge || (unsigned)(lane * GA_GAP - from) < (unsigned)(to - from))
                sum = OP(add)(sum, OP(mul)(weight, first[lane * GA_GAP]));
            sums[lane] = sum;
        }
        if (++k == end) k = begin, x -= step, filter += taps;
    }
}

// Whether a lane of a tile is NaN, among those in the first `rows`.
GA_FN int OP(has_nan)(GA_GLOBAL const T *tile, ga_s64 rows) {
    int any = 0, end = (int)ga_lesser(rows, GA_TILE);
    if (end == GA_TILE) {
        for (int lane = 0; lane < GA_LANES; lane++) any |= OP(is_nan)(tile[lane * GA_GAP]);
    } else {
        for (int row = 0; row < end; row += GA_GAP) any |= OP(is_nan)(tile[row]);
    }
    return any;
}

// The part of a convolution over three axes that starts at `first`, with zeros outside x. Along an axis of
// batches there is one tap, and the filter moves by its step. With `repairs`, only the tiles of
// `out` that hold a NaN are computed, and none if *doubts is 0.
GA_FN void OP(convolve)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *x, GA_GLOBAL const T *filter,
                        GA_GLOBAL const ga_u32 *doubts, ga_s64 rows, ga_s64 columns, ga_s64 band,
                        ga_s64 planes, ga_s64 length0, ga_s64 taps0, ga_s64 first0, ga_s64 length1,
                        ga_s64 taps1, ga_s64 first1, ga_s64 length2, ga_s64 taps2, ga_s64 first2,
                        ga_s64 x_step1, ga_s64 filter_step1, ga_s64 x_step2, ga_s64 filter_step2,
                        ga_s64 x_step3, ga_s64 filter_step3, ga_s64 repairs) {
    if (repairs && !*doubts) return;
    ga_tiles t = ga_tiles_of(i, rows, columns, band);
    ga_s64 volume = t.plane / planes, plane = t.plane - volume * planes;
    ga_s64 at1 = t.column + first1, b = ga_greater(at1 - length1 + 1, 0),
           across = ga_lesser(taps1, at1 + 1) - b;
    ga_s64 at2 = plane + first2, nearest = ga_greater(at2 - length2 + 1, 0),
           farthest = ga_lesser(taps2 - 1, at2);
    out += (t.plane * columns + t.column) * rows;
    x += (at1 - b) * x_step1 + volume * x_step3;
    filter += b * taps0 + t.column * filter_step1 + plane * filter_step2 + volume * filter_step3;
    for (ga_s64 row = t.row; row < t.end; row += GA_TILE) {
        if (repairs && !OP(has_nan)(out + row, rows - row)) continue;
        T sums[GA_LANES];
        GA_EACH_LANE sums[lane] = OP(zero)();
        for (ga_s64 c = nearest, at = row + first0; c <= farthest; c++) {
            GA_GLOBAL const T *source = x + (at2 - c) * x_step2, *weights = filter + c * taps1 * taps0;
            if (at + 1 >= taps0 && at + GA_TILE - GA_GAP < length0)
                OP(add_columns)(sums, 0, source, length0, at, x_step1, weights, taps0, across);
            else
                OP(add_columns)(sums, 1, source, length0, at, x_step1, weights, taps0, across);
        }
        OP(store_tile)(out + row, sums, rows - row);
    }
}
