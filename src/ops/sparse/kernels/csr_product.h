// One share of a CSR matrix times `lanes` columns of a dense one. ops/sparse/sparse_product.c cuts the
// shares. The dense factor and the partial sums have their lanes side by side.
// A CPU guesses wrongly where rows end, and so would not start the next rows' loads by itself.
#include "ops/sparse/kernels/fetch.h"

#ifndef GA_MOST_LANES
#define GA_MOST_LANES 8
#endif

// Sums entries begin, begin + step, ... into `kept` elements of `to`.
GA_FN void OP(csr_sum)(GA_GLOBAL T *to, ga_s64 stride, ga_s64 kept, GA_GLOBAL const T *values,
                       GA_GLOBAL const ga_s32 *columns, GA_GLOBAL const T *dense, ga_s64 begin, ga_s64 end,
                       ga_s64 step, int fetch, int lanes) {
    T sums[GA_MOST_LANES];
    GA_UNROLL for (int j = 0; j < lanes; j++) sums[j] = OP(zero)();
    for (ga_s64 k = begin; k < end; k += step) {
        if (fetch) GA_FETCH(dense + (ga_s64)columns[k + GA_AHEAD] * lanes);
        T value = values[k];
        GA_GLOBAL const T *x = dense + (ga_s64)columns[k] * lanes;
        GA_UNROLL for (int j = 0; j < lanes; j++) sums[j] = OP(add)(sums[j], OP(mul)(value, x[j]));
    }
    GA_UNROLL for (int j = 0; j < lanes; j++) {
        if (j == 0 || j < kept) to[j * stride] = sums[j];
    }
}

// The same for the partial sums of the stage before, one lane at a time.
GA_FN void OP(csr_total)(GA_GLOBAL T *to, ga_s64 stride, ga_s64 kept, GA_GLOBAL const T *partials,
                         ga_s64 begin, ga_s64 end, ga_s64 step, int lanes) {
    for (int j = 0; j < lanes && j < kept; j++) {
        T sum = OP(zero)();
        for (ga_s64 k = begin; k < end; k += step) sum = OP(add)(sum, partials[k * lanes + j]);
        to[j * stride] = sum;
    }
}

// Those of the rows from `row` to `stop` that have at most `longest` entries.
GA_FN void OP(csr_rows)(GA_GLOBAL T *out, ga_s64 rows, ga_s64 kept, GA_GLOBAL const T *values,
                        GA_GLOBAL const ga_s32 *starts, GA_GLOBAL const ga_s32 *columns,
                        GA_GLOBAL const T *dense, ga_s64 row, ga_s64 stop, ga_s64 longest, int fetch,
                        int lanes) {
    for (ga_s64 begin = starts[row], end; row < stop; row++, begin = end) {
        end = starts[row + 1];
        GA_FETCH(values + begin + 4 * GA_AHEAD);
        GA_FETCH(columns + begin + 4 * GA_AHEAD);
        if (end - begin <= longest)
            OP(csr_sum)(out + row, rows, kept, values, columns, dense, begin, end, 1, fetch, lanes);
    }
}

GA_FN void OP(csr_share)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL T *partials, GA_GLOBAL const T *values,
                         GA_GLOBAL const ga_s32 *starts, GA_GLOBAL const ga_s32 *columns,
                         GA_GLOBAL const T *dense, GA_GLOBAL const ga_s32 *bounds,
                         GA_GLOBAL const ga_s32 *pieces, ga_s64 rows, ga_s64 inner, ga_s64 width, ga_s64 runs,
                         ga_s64 piece_count, ga_s64 longest, ga_s64 scattered, int lanes) {
    ga_s64 shares = runs + piece_count, block = i < shares ? 0 : i / shares, share = i - block * shares;
    ga_s64 kept = width - block * lanes;
    out += block * lanes * rows;
    dense += block * lanes * inner;
    if (share < runs) {
        ga_s64 row = bounds ? bounds[share] : share, stop = bounds ? bounds[share + 1] : share + 1;
        if (GA_AHEAD > 0 && scattered && starts[stop] < starts[rows] - GA_AHEAD)
            OP(csr_rows)(out, rows, kept, values, starts, columns, dense, row, stop, longest, 1, lanes);
        else
            OP(csr_rows)(out, rows, kept, values, starts, columns, dense, row, stop, longest, 0, lanes);
        return;
    }
    // Its first entry, its end, its step, and the row that it completes or -1.
    GA_GLOBAL const ga_s32 *piece = pieces + 4 * (share - runs);
    int last = piece[3] >= 0;
    GA_GLOBAL T *to = last ? out + piece[3] : partials + (block * piece_count + share - runs) * lanes;
    if (values) OP(csr_sum)
    (to, last ? rows : 1, kept, values, columns, dense, piece[0], piece[1], piece[2], 0, lanes);
    else OP(csr_total)(to, last ? rows : 1, kept, dense, piece[0], piece[1], piece[2], lanes);
}

// With a constant number of lanes, the sums stay in registers. With no values, `dense` holds partial sums.
GA_FN void OP(csr_product)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL T *partials, GA_GLOBAL const T *values,
                           GA_GLOBAL const ga_s32 *starts, GA_GLOBAL const ga_s32 *columns,
                           GA_GLOBAL const T *dense, GA_GLOBAL const ga_s32 *bounds,
                           GA_GLOBAL const ga_s32 *pieces, ga_s64 rows, ga_s64 inner, ga_s64 width,
                           ga_s64 runs, ga_s64 piece_count, ga_s64 longest, ga_s64 scattered, ga_s64 lanes) {
#define GA_SHARE(lanes)                                                                                      \
    OP(csr_share)                                                                                            \
    (i, out, partials, values, starts, columns, dense, bounds, pieces, rows, inner, width, runs,             \
     piece_count, longest, scattered, lanes)
    if (lanes == 1)
        GA_SHARE(1);
    else if (lanes == 4)
        GA_SHARE(4);
    else
        GA_SHARE(GA_MOST_LANES);
#undef GA_SHARE
}
