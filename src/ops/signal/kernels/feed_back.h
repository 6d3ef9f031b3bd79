#include "ops/signal/kernels/recurrence.h"

// One column, from rest.
GA_FN void OP(feed_back)(ga_s64 i, GA_GLOBAL T *y, GA_GLOBAL const T *x, GA_GLOBAL const T *a, ga_s64 length,
                         ga_s64 taps) {
    OP(recurrence)(y + i * length, x + i * length, a + i * taps, length, taps, a, 0);
}
