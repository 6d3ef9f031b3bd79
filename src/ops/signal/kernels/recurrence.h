// y[n] = x[n] - a[1] y[n - 1] - a[2] y[n - 2] - ... for `length` samples. The `known` results before them,
// which are taps - 1 or none, lie in `before`, the latest last.
GA_FN void OP(recurrence)(GA_GLOBAL T *y, GA_GLOBAL const T *x, GA_GLOBAL const T *a, ga_s64 length,
                          ga_s64 taps, GA_GLOBAL const T *before, ga_s64 known) {
    // Each result waits for the latest ones, so those stay in registers and are taken last. Those past the
    // last tap stay zero, since an infinity times a weight of zero is NaN.
    enum { HELD = 4 };
    T weights[HELD], latest[HELD];
    GA_UNROLL for (int k = 0; k < HELD; k++) {
        weights[k] = k + 1 < taps ? a[k + 1] : OP(zero)();
        latest[k] = k < known ? before[known - 1 - k] : OP(zero)();
    }
    for (ga_s64 n = 0; n < length; n++) {
        T sum = x[n];
        for (ga_s64 k = known; k > n && k > HELD; k--)
            sum = OP(sub)(sum, OP(mul)(a[k], before[known + n - k]));
        for (ga_s64 k = n < taps ? n : taps - 1; k > HELD; k--) sum = OP(sub)(sum, OP(mul)(a[k], y[n - k]));
        GA_UNROLL for (int k = HELD - 1; k >= 0; k--) sum = OP(sub)(sum, OP(mul)(weights[k], latest[k]));
        GA_UNROLL for (int k = HELD - 1; k > 0; k--) latest[k] =
            OP(select)(k + 1 < taps, latest[k - 1], OP(zero)());
        y[n] = latest[0] = sum;
    }
}
