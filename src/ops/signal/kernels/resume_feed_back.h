#include "ops/signal/kernels/recurrence.h"

// One stretch of a column, from a state of its own.
GA_FN void OP(resume_feed_back)(ga_s64 i, GA_GLOBAL T *y, GA_GLOBAL const T *x, GA_GLOBAL const T *a,
                                GA_GLOBAL const T *states, ga_s64 length, ga_s64 taps, ga_s64 stretch,
                                ga_s64 stretches) {
    ga_s64 column = i / stretches, first = i % stretches * stretch, at = column * length + first;
    OP(recurrence)
    (y + at, x + at, a + column * taps, length - first < stretch ? length - first : stretch, taps,
     states + i * (taps - 1), taps - 1);
}
