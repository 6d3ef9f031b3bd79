// Template: what the distributions of real parameters share.
#include "ops/data/kernels/stream.h"

// Strictly between 0 and 1.
GA_FN T OP(uniform)(ga_stream *stream) {
    ga_s64 bits = (ga_s64)(ga_next_bits(stream) >> (sizeof(T) == 4 ? 41 : 12));
    return ((T)bits + 0.5f) * (sizeof(T) == 4 ? 0x1p-23f : 0x1p-52f);
}

// The logarithm of the probability of k under a Poisson distribution. Stirling's series is written about the
// mean, so that large terms need not cancel.
GA_FN T OP(log_poisson)(T k, T mean) {
    if (k < 12) {
        T factorial = 1;
        for (int i = 2; i <= (int)k; i++) factorial *= (T)i;
        return k * OP(log)(mean) - mean - OP(log)(factorial);
    }
    T excess = k - mean, square = k * k;
    T series = ((T)1 / 12 - ((T)1 / 360 - 1 / (1260 * square)) / square) / k;
    return excess - k * OP(log1p)(excess / mean) - OP(log)(6.2831853f * k) / 2 - series;
}
