// Fills `count` words from Mersenne Twisters with the MT11213B parameters. Item i is one twister: it is
// seeded by hashing, and makes `run` words, interleaved with those of the other `lanes` items of its block.
#ifndef GA_MERSENNE
#define GA_MERSENNE

#include "kernels/split_mix.h"

enum { GA_TWISTER_WORDS = 351, GA_TWISTER_MIDDLE = 175 };

// Word k of a twister's recurrence. The first words are its seed and the others are its output before
// tempering, so a thread needs no memory of its own.
GA_FN ga_u32 ga_twister_word(GA_GLOBAL const ga_u32 *made, ga_s64 lanes, ga_u64 key, int k) {
    if (k < GA_TWISTER_WORDS) return (ga_u32)(ga_split_mix(key, (ga_u64)k) >> 32);
    return made[(k - GA_TWISTER_WORDS) * lanes];
}
#endif

GA_FN void OP(mersenne)(ga_s64 i, GA_GLOBAL ga_u32 *out, ga_s64 count, ga_s64 lanes, ga_s64 run, ga_s64 seed,
                        ga_s64 counter) {
    ga_s64 first = i / lanes * lanes * run + i % lanes;
    if (first >= count) return;
    ga_s64 room = (count - first + lanes - 1) / lanes;
    int length = (int)(room < run ? room : run);
    ga_u64 key = ga_split_mix(ga_split_mix(ga_split_mix((ga_u64)seed, 0), (ga_u64)counter), (ga_u64)i);
    GA_GLOBAL ga_u32 *made = out + first;

    ga_u32 word = ga_twister_word(made, lanes, key, 0);
    for (int k = 0; k < length; k++) {
        ga_u32 next = ga_twister_word(made, lanes, key, k + 1), y = (word & 0xfff80000) | (next & 0x7ffff);
        ga_u32 middle = ga_twister_word(made, lanes, key, k + GA_TWISTER_MIDDLE);
        made[k * lanes] = middle ^ y >> 1 ^ (y & 1) * 0xccab8ee7;
        word = next;
    }
    for (int k = 0; k < length; k++) {
        ga_u32 y = made[k * lanes];
        y ^= y >> 11;
        y ^= y << 7 & 0x31b6ab00;
        y ^= y << 15 & 0xffe50000;
        made[k * lanes] = y ^ y >> 17;
    }
}
