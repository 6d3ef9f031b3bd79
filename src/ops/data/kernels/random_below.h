// Integers from 0 to `most`, all equally likely: a draw that would favour some is made again. Those of 32
// bits are found by Lemire's multiplication (2019), and the others under a mask that covers `most`.
#include "ops/data/kernels/stream.h"

GA_FN void OP(random_below)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const ga_u64 *seed, ga_s64 most,
                            ga_s64 mask) {
    ga_stream stream = ga_stream_of(seed[0], i);
    ga_u64 range = (ga_u64)most + 1, x;
    if (sizeof(T) == 8) {
        do x = ga_next_bits(&stream) & (ga_u64)mask;
        while (x > (ga_u64)most);
    } else {
        do x = (ga_next_bits(&stream) >> 32) * range;
        while ((ga_u32)x < range && (ga_u32)x < ((ga_u64)1 << 32) % range);
        x >>= 32;
    }
    out[i] = (T)x;
}
