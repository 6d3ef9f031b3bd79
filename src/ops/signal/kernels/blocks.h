// What the kernels for convolutions through FFTs share.
#include "ops/signal/kernels/block_layout.h"
#include "ops/signal/kernels/tiles.h"

#ifndef GA_BLOCKS
#define GA_BLOCKS

// OP(size) is the real type of T's precision, and OP(size_of) an element's magnitude, or up to 1.42 times it.
typedef float ga_size_f32, ga_size_c32;
GA_FN float ga_size_of_f32(float x) { return ga_abs_f32(x); }
GA_FN float ga_size_of_c32(ga_c32 z) { return ga_abs_f32(z.re) + ga_abs_f32(z.im); }
#ifndef GA_NO_DOUBLES
typedef double ga_size_f64, ga_size_c64;
GA_FN double ga_size_of_f64(double x) { return ga_abs_f64(x); }
GA_FN double ga_size_of_c64(ga_c64 z) { return ga_abs_f64(z.re) + ga_abs_f64(z.im); }
#endif

#endif

// The tile of a column that starts at `row`, with zeros outside rows 0 to `end`, and its magnitudes.
GA_FN void OP(load_tile)(T *values, OP(size) * sizes, GA_GLOBAL const T *column, ga_s64 row, ga_s64 end) {
    if (row >= 0 && row + GA_TILE - GA_GAP < end) {
        GA_EACH_LANE sizes[lane] = OP(size_of)(column[row + lane * GA_GAP]);
        GA_EACH_LANE values[lane] = column[row + lane * GA_GAP];
        return;
    }
    int from = (int)ga_lesser(ga_greater(-row, 0), GA_TILE),
        to = (int)ga_lesser(ga_greater(end - row, from), GA_TILE);
    GA_EACH_LANE {
        T value = OP(zero)();
        if ((unsigned)(lane * GA_GAP - from) < (unsigned)(to - from)) value = column[row + lane * GA_GAP];
        values[lane] = value;
        sizes[lane] = OP(size_of)(value);
    }
}
