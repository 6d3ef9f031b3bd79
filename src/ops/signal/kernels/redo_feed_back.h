#include "ops/signal/kernels/recurrence.h"

// One column from rest, unless it is right already.
GA_FN void OP(redo_feed_back)(ga_s64 i, GA_GLOBAL T *y, GA_GLOBAL const T *x, GA_GLOBAL const T *a,
                              GA_GLOBAL const ga_u8 *right, ga_s64 length, ga_s64 taps) {
    if (!right[i]) OP(recurrence)(y + i * length, x + i * length, a + i * taps, length, taps, a, 0);
}
