#include "ops/signal/kernels/ranks.h"

// A kernel of its own, because it needs more of a GPU's registers than median_of_few.
GA_FN void OP(median_of_25)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *keys, ga_s64 rows, ga_s64 columns,
                            ga_s64 band, ga_s64 height, ga_s64 width, ga_s64 offset, ga_s64 negative_flip) {
    OP(medians)
    (ga_tiles_of(i, rows, columns, band), out, keys, rows, columns, height, width, offset, negative_flip, 25);
}
