#include "ops/image/kernels/regions.h"

// As regions_paint, but an item is one pixel, so that a GPU's neighbouring threads write side by side.
GA_FN void OP(regions_pixel)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const ga_u32 *words,
                             GA_GLOBAL const ga_u32 *forest, GA_GLOBAL const ga_u32 *earlier, ga_s64 rows,
                             ga_s64 height, ga_s64 slots) {
    ga_s64 column = i / rows, row = i - column * rows, own = column * height + (row >> 5);
    int bit = (int)row & 31;
    ga_u32 word = words[own];
    out[i] =
        word >> bit & 1 ? (T)ga_run_label(forest, earlier, slots, ga_run_node(own, slots, word, bit)) : 0;
}
