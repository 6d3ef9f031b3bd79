// One column of y[n] = x[n] - a[1] y[n - 1] - a[2] y[n - 2] - ...
GA_FN void OP(feed_back)(ga_s64 i, GA_GLOBAL T *y, GA_GLOBAL const T *x, GA_GLOBAL const T *a, ga_s64 length,
                         ga_s64 taps) {
    y += i * length, x += i * length, a += i * taps;
    // Each result waits for the latest ones, so those stay in registers and are taken last. Those past the
    // last tap stay zero, since an infinity times a weight of zero is NaN.
    enum { HELD = 4 };
    T weights[HELD], latest[HELD];
    GA_UNROLL for (int k = 0; k < HELD; k++) {
        weights[k] = k + 1 < taps ? a[k + 1] : OP(zero)();
        latest[k] = OP(zero)();
    }
    for (ga_s64 n = 0; n < length; n++) {
        T sum = x[n];
        for (ga_s64 k = n < taps ? n : taps - 1; k > HELD; k--) sum = OP(sub)(sum, OP(mul)(a[k], y[n - k]));
        GA_UNROLL for (int k = HELD - 1; k >= 0; k--) sum = OP(sub)(sum, OP(mul)(weights[k], latest[k]));
        GA_UNROLL for (int k = HELD - 1; k > 0; k--) latest[k] =
            OP(select)(k + 1 < taps, latest[k - 1], OP(zero)());
        y[n] = latest[0] = sum;
    }
}
