// Poisson variates, or -1 for a mean that is out of range. Means lie `step` apart.
#include "ops/data/kernels/variates.h"

// Counts the uniform factors that keep a product above exp(-mean).
GA_FN T OP(few_events)(ga_stream *stream, T mean) {
    T limit = OP(exp)(-mean), k = 0;
    for (T product = OP(uniform)(stream); product > limit; product *= OP(uniform)(stream)) k++;
    return k;
}

// Hörmann's transformed rejection with squeeze (1993), whose constants hold for a mean of 10 or more.
GA_FN T OP(many_events)(ga_stream *stream, T mean) {
    T b = 0.931f + 2.53f * OP(sqrt)(mean), a = -0.059f + 0.02483f * b;
    T scale = 1.1239f + 1.1328f / (b - 3.4f), squeeze = 0.9277f - 3.6224f / (b - 2);
    for (;;) {
        T u = OP(uniform)(stream) - 0.5f, v = OP(uniform)(stream), margin = 0.5f - OP(abs)(u);
        T k = OP(floor)((2 * a / margin + b) * u + mean + 0.43f);
        if (margin >= 0.07f && v <= squeeze) return k;
        if (k >= 0 && OP(log)(v * scale / (a / (margin * margin) + b)) <= OP(log_poisson)(k, mean)) return k;
    }
}

GA_FN void OP(random_poisson)(ga_s64 i, GA_GLOBAL ga_s64 *out, GA_GLOBAL const ga_u64 *seed,
                              GA_GLOBAL const T *means, ga_s64 step) {
    ga_stream stream = ga_stream_of(seed[0], i);
    T mean = means[i * step];
    if (mean >= 0 && mean <= 0x1p52f)
        out[i] = (ga_s64)(mean < 10 ? OP(few_events)(&stream, mean) : OP(many_events)(&stream, mean));
    else
        out[i] = -1;
}
