#include "ops/signal/kernels/blocks.h"

// A lane is trusted once it lacks less than nothing, so NaN never is.
GA_FN int OP(any_lacks)(const OP(size) * lacking) {
    int any = 0;
    for (int lane = 0; lane < GA_LANES; lane++) any |= !(lacking[lane] < 0);
    return any;
}

// One signal and its filter, and the coordinates of the filter's largest tap.
typedef struct {
    GA_GLOBAL const T *x, *filter;
    ga_s64 peak[3];
} OP(operands);

GA_FN OP(operands)
    OP(operands_of)(GA_GLOBAL const T *x, GA_GLOBAL const T *filter, GA_GLOBAL const ga_u32 *peaks,
                    GA_GLOBAL const ga_block_layout *l, ga_s64 signal) {
    ga_s64 which = 0;
    for (int d = 0; signal; signal /= l->batch[d++]) {
        x += signal % l->batch[d] * l->signal_step[d] * l->signal[0] * l->signal[1] * l->signal[2];
        which += signal % l->batch[d] * l->filter_step[d];
    }
    ga_s64 peak = peaks[which], line = peak / l->taps[0];
    OP(operands)
    found = {x,
             filter + which * l->taps[0] * l->taps[1] * l->taps[2],
             {peak - line * l->taps[0], line % l->taps[1], line / l->taps[1] % l->taps[2]}};
    return found;
}

// Takes the magnitudes of up to `probes` of each result's products from what it lacks, and says whether that
// was enough. The tile starts at (row, column, plane) of the whole convolution.
GA_FN int OP(probe)(OP(size) * lacking, const OP(operands) * of, GA_GLOBAL const ga_block_layout *l,
                    ga_s64 probes, ga_s64 row, ga_s64 column, ga_s64 plane) {
    ga_s64 tap[3] = {of->peak[0], of->peak[1], of->peak[2]};
    for (; probes > 0; probes--) {
        ga_s64 at1 = column - tap[1], at2 = plane - tap[2];
        if (at1 >= 0 && at1 < l->signal[1] && at2 >= 0 && at2 < l->signal[2]) {
            T values[GA_LANES];
            GA_GLOBAL const T *line = of->x + (at2 * l->signal[1] + at1) * l->signal[0];
            OP(size) weight = OP(size_of)(of->filter[(tap[2] * l->taps[1] + tap[1]) * l->taps[0] + tap[0]]);
            OP(size) sizes[GA_LANES];
            OP(load_tile)(values, sizes, line, row - tap[0], l->signal[0]);
            GA_EACH_LANE lacking[lane] -= weight * sizes[lane];
            if (!OP(any_lacks)(lacking)) return 1;
        }
        int carry = 0;
        GA_UNROLL for (int d = 0; d < 3; d++) {
            tap[d] += l->probe_step[d] + carry;
            carry = tap[d] >= l->taps[d];
            tap[d] -= carry ? l->taps[d] : 0;
        }
    }
    return !OP(any_lacks)(lacking);
}

// Copies the wanted results out of convolved blocks. One whose products cannot be shown to reach its block's
// floor is doubtful: it becomes NaN, and *doubts is set. The items cover the fresh part of each block.
GA_FN void OP(join_blocks)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL ga_u32 *doubts, GA_GLOBAL const T *y,
                           GA_GLOBAL const OP(size) * floors, GA_GLOBAL const T *x, GA_GLOBAL const T *filter,
                           GA_GLOBAL const ga_u32 *peaks, GA_GLOBAL const ga_block_layout *l, ga_s64 rows,
                           ga_s64 columns, ga_s64 band) {
    ga_tiles t = ga_tiles_of(i, rows, columns, band);
    ga_s64 volume = t.plane / l->fresh[2], signal = volume / l->blocks, block = volume - signal * l->blocks;
    ga_s64 depth = t.plane - volume * l->fresh[2], top = ga_block_shift(l, 0, block),
           column = ga_block_shift(l, 1, block) + t.column, plane = ga_block_shift(l, 2, block) + depth;
    if (column >= l->wanted[1] || plane >= l->wanted[2]) return;
    out += ((signal * l->wanted[2] + plane) * l->wanted[1] + column) * l->wanted[0] + top;
    ga_s64 line = (volume * l->block[2] + l->first[2] - l->start[2] + depth) * l->block[1] + l->first[1] -
                  l->start[1] + t.column;
    y += line * l->block[0] + l->first[0] - l->start[0];
    rows = ga_lesser(rows, l->wanted[0] - top);

    // The host probes every tile, since reading x in order costs it less than a cache miss now and then.
    // Doubts come in stretches, so after a tile that ends in one it soon gives up.
    enum { ALWAYS_PROBE = GA_GAP == 1, PROBES_AFTER_A_DOUBT = 2 };
    OP(size) least = floors[volume];
    OP(operands) of = {0, 0, {0, 0, 0}};
    int hopeless = 0;
    for (ga_s64 row = t.row; row < ga_lesser(t.end, rows); row += GA_TILE) {
        T values[GA_LANES];
        OP(size) lacking[GA_LANES];
        OP(load_tile)(values, lacking, y, row, rows);
        GA_EACH_LANE lacking[lane] = least - lacking[lane];
        if (rows - row < GA_TILE) {
            GA_EACH_LANE lacking[lane] = lane * GA_GAP < (int)(rows - row) ? lacking[lane] : -1;
        }
        int trusted = 1;
        if (ALWAYS_PROBE || OP(any_lacks)(lacking)) {
            if (row == t.row || !ALWAYS_PROBE) of = OP(operands_of)(x, filter, peaks, l, signal);
            ga_s64 probes = hopeless ? ga_lesser(l->probes, PROBES_AFTER_A_DOUBT) : l->probes;
            trusted = OP(probe)(lacking, &of, l, probes, l->first[0] + top + row, l->first[1] + column,
                                l->first[2] + plane);
        }
        hopeless = !trusted && !(lacking[GA_LANES - 1] < 0);
        if (!trusted) {
            T unknown = OP(div)(OP(zero)(), OP(zero)());
            GA_EACH_LANE values[lane] = OP(select)(lacking[lane] < 0, values[lane], unknown);
            if (!GA_ATOMIC_LOAD(doubts)) GA_ATOMIC_STORE(doubts, 1);
        }
        OP(store_tile)(out + row, values, rows - row);
    }
}
