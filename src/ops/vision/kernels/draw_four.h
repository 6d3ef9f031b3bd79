#include "kernels/counter.h"

// Sample first + i of four different numbers below `count`, which is at least 4, by Floyd's method.
GA_FN void OP(draw_four)(ga_s64 i, GA_GLOBAL ga_u32 *out, ga_s64 count, ga_s64 first) {
    ga_words random = ga_philox(0, first, i);
    GA_GLOBAL ga_u32 *sample = out + 4 * i;
    for (int k = 0; k < 4; k++) {
        ga_u32 last = (ga_u32)count - 4 + k, drawn = (ga_u32)ga_piece(random, 4, k) % (last + 1);
        int taken = 0;
        for (int j = 0; j < k; j++) taken |= sample[j] == drawn;
        sample[k] = taken ? last : drawn;
    }
}
