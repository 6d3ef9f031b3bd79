// A hash for making seeds.
#ifndef GA_SPLIT_MIX
#define GA_SPLIT_MIX

#include "kernels/prelude.h"

// SplitMix64's n-th output.
GA_FN ga_u64 ga_split_mix(ga_u64 key, ga_u64 n) {
    ga_u64 z = key + (n + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

#endif
