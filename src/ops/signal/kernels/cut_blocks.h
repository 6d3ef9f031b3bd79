#include "ops/signal/kernels/blocks.h"

// Copies signals into blocks, with zeros outside them. Each item also gives the sum of its squares.
GA_FN void OP(cut_blocks)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL OP(size) * energies, GA_GLOBAL const T *x,
                          GA_GLOBAL const ga_block_layout *l, ga_s64 rows, ga_s64 columns, ga_s64 band) {
    ga_tiles t = ga_tiles_of(i, rows, columns, band);
    ga_s64 volume = t.plane / l->block[2], signal = volume / l->blocks, block = volume - signal * l->blocks;
    ga_s64 top = l->start[0] + ga_block_shift(l, 0, block),
           column = l->start[1] + ga_block_shift(l, 1, block) + t.column,
           plane = l->start[2] + ga_block_shift(l, 2, block) + t.plane - volume * l->block[2];
    int inside = column >= 0 && column < l->signal[1] && plane >= 0 && plane < l->signal[2];
    ga_s64 end = inside ? ga_lesser(l->signal[0], top + rows) : 0;
    if (inside) x += ((signal * l->signal[2] + plane) * l->signal[1] + column) * l->signal[0];
    out += (t.plane * columns + t.column) * rows;

    OP(size) squares[GA_LANES], energy = 0;
    GA_EACH_LANE squares[lane] = 0;
    for (ga_s64 row = t.row; row < t.end; row += GA_TILE) {
        T values[GA_LANES];
        OP(size) sizes[GA_LANES];
        OP(load_tile)(values, sizes, x, top + row, end);
        GA_EACH_LANE squares[lane] += sizes[lane] * sizes[lane];
        OP(store_tile)(out + row, values, rows - row);
    }
    for (int lane = 0; lane < GA_LANES; lane++) energy += squares[lane];
    energies[i] = energy;
}
