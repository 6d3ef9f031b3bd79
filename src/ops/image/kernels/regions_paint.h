#include "ops/image/kernels/regions.h"

// Writes a word's pixels, with no branch that depends on a run's length.
GA_FN void OP(regions_paint)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const ga_u32 *words,
                             GA_GLOBAL const ga_u32 *forest, GA_GLOBAL const ga_u32 *earlier, ga_s64 rows,
                             ga_s64 height, ga_s64 slots) {
    ga_s64 top = i % height * 32;
    int count = rows - top < 32 ? (int)(rows - top) : 32;
    // The word is gaps and runs in turn, starting with a gap that may be empty.
    ga_u32 word = words[i], changes = word ^ word << 1, part = 0;
    T labels[33];
    labels[0] = 0;
    for (ga_u32 starts = ga_run_starts(word); starts; starts &= starts - 1) {
        labels[++part] =
            (T)ga_run_label(forest, earlier, slots, (ga_u32)(i * slots + ga_lowest_bit(starts) / 2));
        labels[++part] = 0;
    }
    out += i / height * rows + top;
    part = 0;
    for (int bit = 0; bit < count; bit++, changes >>= 1) {
        part += changes & 1;
        out[bit] = labels[part];
    }
}
