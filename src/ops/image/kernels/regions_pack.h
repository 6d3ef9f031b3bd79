#include "ops/image/kernels/regions.h"

// A bit for each of eight pixels that is not 0. A CPU loads them as one number.
GA_FN ga_u32 OP(regions_eight)(GA_GLOBAL const ga_b8 *in) {
    const ga_u64 low = 0x7f7f7f7f7f7f7f7fUL;
    ga_u64 bytes = 0;
    GA_UNROLL
    for (int k = 0; k < 8; k++) bytes |= (ga_u64)(ga_u8)in[k] << 8 * k;
    // The sum carries into the top bit of each such byte, and the product brings those bits together.
    return (ga_u32)(((((bytes & low) + low) | bytes) & ~low) * 0x0002040810204081UL >> 56);
}

// Packs pixels into a word, and makes each of its runs a root.
GA_FN void OP(regions_pack)(ga_s64 i, GA_GLOBAL ga_u32 *words, GA_GLOBAL ga_u32 *forest,
                            GA_GLOBAL const ga_b8 *in, ga_s64 rows, ga_s64 height, ga_s64 slots) {
    ga_s64 top = i % height * 32;
    int count = rows - top < 32 ? (int)(rows - top) : 32;
    ga_u32 word = 0;
    in += i / height * rows + top;
    int bit = 0;
    for (; bit + 8 <= count; bit += 8) word |= OP(regions_eight)(in + bit) << bit;
    for (; bit < count; bit++) word |= (ga_u32)(in[bit] != 0) << bit;
    words[i] = word;
    for (ga_u32 starts = ga_run_starts(word); starts; starts &= starts - 1)
        forest[i * slots + ga_lowest_bit(starts) / 2] = GA_ROOT;
}
