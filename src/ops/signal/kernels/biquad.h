// The recurrence of feed_back, to the bit, for two or three taps.
typedef struct {
    T first, second; // the weights
    T last, before;  // the latest results
    int has_second;
} OP(biquad);

GA_FN OP(biquad) OP(biquad_at_rest)(GA_GLOBAL const T *a, ga_s64 taps) {
    OP(biquad) q = {a[1], taps > 2 ? a[2] : OP(zero)(), OP(zero)(), OP(zero)(), taps > 2};
    return q;
}

GA_FN T OP(biquad_step)(OP(biquad) * q, T x) {
    if (q->has_second) x = OP(sub)(x, OP(mul)(q->second, q->before));
    q->before = q->last;
    return q->last = OP(sub)(x, OP(mul)(q->first, q->last));
}
