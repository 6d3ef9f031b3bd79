#include "ops/signal/kernels/ranks.h"

// For windows of 3, 5, 7 or 9 elements.
GA_FN void OP(median_of_few)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *keys, ga_s64 rows, ga_s64 columns,
                             ga_s64 band, ga_s64 height, ga_s64 width, ga_s64 offset, ga_s64 negative_flip) {
    ga_tiles t = ga_tiles_of(i, rows, columns, band);
    ga_s64 count = height * width;
    if (count == 3) OP(medians)(t, out, keys, rows, columns, height, width, offset, negative_flip, 3);
    if (count == 5) OP(medians)(t, out, keys, rows, columns, height, width, offset, negative_flip, 5);
    if (count == 7) OP(medians)(t, out, keys, rows, columns, height, width, offset, negative_flip, 7);
    if (count == 9) OP(medians)(t, out, keys, rows, columns, height, width, offset, negative_flip, 9);
}
