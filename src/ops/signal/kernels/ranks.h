// What the kernels for medians share. They read signed integer keys from a padded image, which is followed by
// a tile of spare elements, and write the elements that those stand for. See ops/signal/median_filter.c.
#include "ops/signal/kernels/tiles.h"

GA_FN GA_GLOBAL const T *OP(padded_column)(GA_GLOBAL const T *keys, ga_tiles t, ga_s64 pitch, ga_s64 columns,
                                           ga_s64 width) {
    return keys + (t.plane * (columns + width - 1) + t.column) * pitch;
}

GA_FN T OP(from_key)(T key, ga_s64 offset, ga_s64 negative_flip) {
    T bits = (T)((ga_u64)key + (ga_u64)offset);
    return bits ^ (bits < 0 ? (T)negative_flip : (T)0);
}

// The greatest key that is no NaN's. Integers have no flip.
GA_FN T OP(last_number)(ga_s64 offset, ga_s64 negative_flip) {
    return (T)(negative_flip ? negative_flip - 2 * offset : (ga_s64)(~(ga_u64)0 >> (65 - 8 * sizeof(T))));
}

enum { OP(most_held) = 14 };

GA_FN void OP(order)(T *low, T *high) {
    T a = *low, b = *high;
    *low = a < b ? a : b;
    *high = a < b ? b : a;
}

// The median of an odd and constant `count`, with no branch. Neither the least nor the greatest of just over
// half of the elements can be it, so both make way for the next element (Perrot, Domas and Couturier, 2014).
// If the greatest of all is a NaN, it is the result.
GA_FN T OP(median_at)(GA_GLOBAL const T *first, const ga_s64 *offsets, int count, T last_number) {
    T held[OP(most_held)], greatest = last_number;
    GA_UNROLL for (int k = 0; k < OP(most_held); k++) held[k] = k < count / 2 + 2 ? first[offsets[k]] : (T)0;
    GA_UNROLL for (int last = OP(most_held) - 1; last >= 2; last--) {
        if (last > count / 2 + 1) continue;
        GA_UNROLL for (int k = 0; k < OP(most_held) / 2; k++) if (k < last - k)
            OP(order)(&held[k], &held[last - k]);
        GA_UNROLL for (int k = 1; k < OP(most_held) / 2; k++) if (k <= last / 2)
            OP(order)(&held[0], &held[k]),
            OP(order)(&held[last - k], &held[last]);
        greatest = greatest < held[last] ? held[last] : greatest;
        if (last > 2) held[0] = first[offsets[count + 2 - last]];
    }
    return greatest > last_number ? greatest : held[1];
}

GA_FN void OP(medians)(ga_tiles t, GA_GLOBAL T *out, GA_GLOBAL const T *keys, ga_s64 rows, ga_s64 columns,
                       ga_s64 height, ga_s64 width, ga_s64 offset, ga_s64 negative_flip, int count) {
    ga_s64 pitch = rows + height - 1, offsets[2 * OP(most_held)], down = 0, right = 0;
    GA_UNROLL for (int k = 0; k < count; k++) {
        offsets[k] = down + right;
        if (++down == height) down = 0, right += pitch;
    }
    T last_number = OP(last_number)(offset, negative_flip);
    out += (t.plane * columns + t.column) * rows;
    keys = OP(padded_column)(keys, t, pitch, columns, width);
    for (ga_s64 row = t.row; row < t.end; row += GA_TILE) {
        T values[GA_LANES];
        for (int lane = 0; lane < GA_LANES; lane++)
            values[lane] =
                OP(from_key)(OP(median_at)(keys + row + lane * GA_GAP, offsets, count, last_number), offset,
                             negative_flip);
        OP(store_tile)(out + row, values, rows - row);
    }
}
