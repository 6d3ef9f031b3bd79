// Gamma variates of scale 1, by Marsaglia and Tsang's method (2000). Shapes lie `step` apart.
#include "ops/data/kernels/variates.h"

// By Marsaglia's polar method.
GA_FN T OP(normal_variate)(ga_stream *stream) {
    for (;;) {
        T u = 2 * OP(uniform)(stream) - 1, v = 2 * OP(uniform)(stream) - 1, square = u * u + v * v;
        if (square < 1) return u * OP(sqrt)(-2 * OP(log)(square) / square);
    }
}

GA_FN T OP(gamma_variate)(ga_stream *stream, T shape) {
    T d = shape - (T)1 / 3, c = 1 / (3 * OP(sqrt)(d));
    for (;;) {
        T x = OP(normal_variate)(stream), e = c * x, u = OP(uniform)(stream);
        if (e <= -1) continue;
        T v = (1 + e) * (1 + e) * (1 + e);
        if (u < 1 - 0.0331f * (x * x) * (x * x) ||
            OP(log)(u) < x * x / 2 + d * (3 * OP(log1p)(e) - e * (3 + e * (3 + e))))
            return d * v;
    }
}

GA_FN void OP(random_gamma)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const ga_u64 *seed,
                            GA_GLOBAL const T *shapes, ga_s64 step) {
    ga_stream stream = ga_stream_of(seed[0], i);
    T shape = shapes[i * step];
    if (!(shape > 0) || OP(is_inf)(shape)) {
        out[i] = shape >= 0 ? shape : (T)NAN;
        return;
    }
    T x = OP(gamma_variate)(&stream, shape < 1 ? shape + 1 : shape);
    out[i] = shape < 1 ? x * OP(pow)(OP(uniform)(&stream), 1 / shape) : x;
}
