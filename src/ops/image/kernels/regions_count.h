#include "ops/image/kernels/regions.h"

// Points a word's runs at their roots, and numbers its own roots from 1.
GA_FN void OP(regions_count)(ga_s64 i, GA_GLOBAL ga_u32 *counts, GA_GLOBAL ga_u32 *forest,
                             GA_GLOBAL const ga_u32 *words, ga_s64 slots) {
    ga_u32 count = 0;
    for (ga_u32 starts = ga_run_starts(words[i]); starts; starts &= starts - 1) {
        ga_u32 node = (ga_u32)(i * slots + ga_lowest_bit(starts) / 2), root = ga_find_root(forest, node);
        count += root == node;
        GA_ATOMIC_STORE(forest + node, root == node ? GA_ROOT + count : root);
    }
    counts[i] = count;
}
