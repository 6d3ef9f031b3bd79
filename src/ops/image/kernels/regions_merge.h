#include "ops/image/kernels/regions.h"

// Unites the run at each of `bits` of word i with the run of word j that lies `down` from that bit.
GA_FN void OP(regions_touch)(GA_GLOBAL ga_u32 *forest, GA_GLOBAL const ga_u32 *words, ga_s64 slots, ga_s64 i,
                             ga_s64 j, ga_u32 bits, int down) {
    for (; bits; bits &= bits - 1) {
        int bit = ga_lowest_bit(bits);
        ga_unite(forest, ga_run_node(i, slots, words[i], bit), ga_run_node(j, slots, words[j], bit + down));
    }
}

// Unites a word's runs with those that they touch above and to the left.
GA_FN void OP(regions_merge)(ga_s64 i, GA_GLOBAL ga_u32 *forest, GA_GLOBAL const ga_u32 *words, ga_s64 height,
                             ga_s64 columns, ga_s64 slots, ga_s64 diagonals) {
    ga_u32 own = words[i];
    ga_s64 level = i % height, j = i - height;
    if (level) OP(regions_touch)(forest, words, slots, i, i - 1, own & words[i - 1] >> 31, 31);
    if (i / height % columns == 0) return;
    ga_u32 left = words[j];
    OP(regions_touch)(forest, words, slots, i, j, ga_run_starts(own & left), 0);
    if (!diagonals) return;
    // A corner matters only where no side touches.
    ga_u32 tops = ga_run_starts(own) & ~left, bottoms = own & ~(own >> 1) & ~left;
    OP(regions_touch)(forest, words, slots, i, j, tops & left << 1, -1);
    OP(regions_touch)(forest, words, slots, i, j, bottoms & left >> 1, 1);
    if (level) OP(regions_touch)(forest, words, slots, i, j - 1, tops & words[j - 1] >> 31, 31);
    if (level + 1 < height)
        OP(regions_touch)(forest, words, slots, i, j + 1, bottoms & words[j + 1] << 31, -31);
}
