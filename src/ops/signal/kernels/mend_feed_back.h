#include "ops/signal/kernels/biquad.h"

// Goes down one column of guess_feed_back's results with the true recurrence. Once two results in a row equal
// their guesses, the rest of that stretch follows from the same numbers, and so is right already.
GA_FN void OP(mend_feed_back)(ga_s64 i, GA_GLOBAL T *y, GA_GLOBAL const T *x, GA_GLOBAL const T *a,
                              ga_s64 length, ga_s64 taps, ga_s64 stretch, ga_s64 stretches) {
    y += i * length, x += i * length;
    OP(biquad) q = OP(biquad_at_rest)(a + i * taps, taps);
    for (ga_s64 k = 1; k <= stretches; k++) {
        // What is left after the last stretch has no guesses.
        ga_s64 n = k * stretch, end = k < stretches ? n + stretch : length;
        q.last = y[n - 1], q.before = y[n - 2];
        for (int agreed = 0; n < end && agreed < 2; n++) {
            T result = OP(biquad_step)(&q, x[n]);
            agreed = k < stretches ? (agreed + 1) * OP(eq)(result, y[n]) : 0;
            y[n] = result;
        }
    }
}
