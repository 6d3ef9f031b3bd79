// Binomial variates, or -1 for parameters that are out of range. Each list of those has its own step.
#include "ops/data/kernels/variates.h"

// By inversion. Rounding may leave some of the uniform number over, and then it starts again.
GA_FN T OP(few_successes)(ga_stream *stream, T n, T p) {
    T of_none = OP(exp)(n * OP(log1p)(-p)), odds = p / (1 - p);
    for (;;) {
        T u = OP(uniform)(stream), k = 0;
        for (T chance = of_none; chance > 0; k++) {
            if (u <= chance) return k;
            u -= chance;
            chance *= odds * (n - k) / (k + 1);
        }
    }
}

// But for a constant: the successes and the failures are two Poisson counts that add up to n.
GA_FN T OP(log_binomial)(T k, T n, T p) {
    return OP(log_poisson)(k, n * p) + OP(log_poisson)(n - k, n - n * p);
}

// Hörmann's transformed rejection with squeeze (1993), whose constants hold for a mean of 10 or more.
GA_FN T OP(many_successes)(ga_stream *stream, T n, T p) {
    T deviation = OP(sqrt)(n * p * (1 - p)), b = 1.15f + 2.53f * deviation,
      a = -0.0873f + 0.0248f * b + 0.01f * p;
    T scale = (2.83f + 5.1f / b) * deviation, squeeze = 0.92f - 4.2f / b, mode = OP(floor)((n + 1) * p);
    for (;;) {
        T u = OP(uniform)(stream) - 0.5f, v = OP(uniform)(stream), margin = 0.5f - OP(abs)(u);
        T k = OP(floor)((2 * a / margin + b) * u + n * p + 0.5f);
        if (k < 0 || k > n) continue;
        if (margin >= 0.07f && v <= squeeze) return k;
        T height = OP(log)(v * scale / (a / (margin * margin) + b));
        if (height <= OP(log_binomial)(k, n, p) - OP(log_binomial)(mode, n, p)) return k;
    }
}

GA_FN void OP(random_binomial)(ga_s64 i, GA_GLOBAL ga_s64 *out, GA_GLOBAL const ga_u64 *seed,
                               GA_GLOBAL const T *trials, GA_GLOBAL const T *chances, ga_s64 trials_step,
                               ga_s64 chances_step) {
    ga_stream stream = ga_stream_of(seed[0], i);
    T n = trials[i * trials_step], p = chances[i * chances_step], rarer = p < 0.5f ? p : 1 - p;
    if (!(n >= 0 && n <= 0x1p52f && n == OP(floor)(n) && rarer >= 0)) {
        out[i] = -1;
        return;
    }
    ga_s64 k = (ga_s64)(n * rarer < 10 ? OP(few_successes)(&stream, n, rarer)
                                       : OP(many_successes)(&stream, n, rarer));
    out[i] = p < 0.5f ? k : (ga_s64)n - k;
}
