#include "ops/signal/kernels/biquad.h"
#include "ops/signal/kernels/tile_sizes.h"

// Runs the recurrence over some stretches of a column side by side, each as if only zeros came before it.
GA_FN void OP(guess_feed_back)(ga_s64 i, GA_GLOBAL T *y, GA_GLOBAL const T *x, GA_GLOBAL const T *a,
                               ga_s64 length, ga_s64 taps, ga_s64 stretch, ga_s64 stretches) {
    ga_s64 column = i * GA_GUESSES / stretches,
           first = column * length + i * GA_GUESSES % stretches * stretch;
    OP(biquad) lanes[GA_GUESSES];
    GA_UNROLL for (int lane = 0; lane < GA_GUESSES; lane++) lanes[lane] =
        OP(biquad_at_rest)(a + column * taps, taps);
    for (ga_s64 n = first; n < first + stretch; n++) {
        GA_UNROLL for (int lane = 0; lane < GA_GUESSES; lane++) {
            y[n + lane * stretch] = OP(biquad_step)(&lanes[lane], x[n + lane * stretch]);
        }
    }
}
