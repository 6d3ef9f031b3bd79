#include "ops/signal/kernels/ranks.h"

// Counts the keys in each lane's window that are below its trial. The `first` pass also finds the greatest.
GA_FN void OP(count_lower)(T *below, T *greatest, int first, const T *trials, GA_GLOBAL const T *keys,
                           ga_s64 pitch, ga_s64 height, ga_s64 width) {
    GA_EACH_LANE below[lane] = 0;
    for (ga_s64 top = 0; top < width * pitch; top += pitch)
        for (ga_s64 k = top; k < top + height; k++) {
            GA_GLOBAL const T *tile = keys + k;
            GA_EACH_LANE {
                T key = tile[lane * GA_GAP];
                below[lane] += (T)(key < trials[lane]);
                if (first) greatest[lane] = greatest[lane] < key ? key : greatest[lane];
            }
        }
}

// The element with `rank` others before it in a sorted window, whose size T can count. Each pass over the
// window settles one bit of its key, so nothing is stored and no lane branches. A window with a NaN gives
// that.
GA_FN void OP(window_rank)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *keys, ga_s64 rows, ga_s64 columns,
                           ga_s64 band, ga_s64 height, ga_s64 width, ga_s64 offset, ga_s64 negative_flip,
                           ga_s64 rank) {
    ga_tiles t = ga_tiles_of(i, rows, columns, band);
    ga_s64 pitch = rows + height - 1;
    T last_number = OP(last_number)(offset, negative_flip);
    ga_u64 sign = (ga_u64)1 << (8 * sizeof(T) - 1);
    out += (t.plane * columns + t.column) * rows;
    keys = OP(padded_column)(keys, t, pitch, columns, width);
    for (ga_s64 row = t.row; row < t.end; row += GA_TILE) {
        T trials[GA_LANES], below[GA_LANES], greatest[GA_LANES];
        GA_EACH_LANE trials[lane] = 0;
        GA_EACH_LANE greatest[lane] = last_number;
        OP(count_lower)(below, greatest, 1, trials, keys + row, pitch, height, width);
        for (ga_u64 bit = sign; bit; bit >>= 1) {
            if (bit != sign) OP(count_lower)(below, greatest, 0, trials, keys + row, pitch, height, width);
            GA_EACH_LANE trials[lane] ^= (T)(bit >> 1) ^ (below[lane] > (T)rank ? (T)bit : (T)0);
        }
        GA_EACH_LANE trials[lane] =
            OP(from_key)(greatest[lane] > last_number ? greatest[lane] : trials[lane], offset, negative_flip);
        OP(store_tile)(out + row, trials, rows - row);
    }
}
