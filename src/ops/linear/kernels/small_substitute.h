#include "ops/linear/kernels/small.h"

// Overwrites x with U \ (L \ x), where `a` holds both factors.
GA_FN void OP(small_substitute)(T *x, GA_GLOBAL const T *a, int n) {
    GA_UP_TO_N (k, 0)
        GA_UP_TO_N (r, k + 1) x[r] = OP(sub)(x[r], OP(mul)(a[k * n + r], x[k]));
    GA_UNROLL for (int k = GA_SMALL_ORDER - 1; k >= 0; k--) {
        if (k >= n) continue;
        x[k] = OP(div)(x[k], a[k * n + k]);
        GA_UP_TO_N (r, 0)
            if (r < k) x[r] = OP(sub)(x[r], OP(mul)(a[k * n + r], x[k]));
    }
}

// The row that the swaps bring to a place.
GA_FN int OP(small_row)(int place, GA_GLOBAL const ga_s32 *swaps, int n) {
    int row = place;
    GA_UNROLL for (int k = GA_SMALL_ORDER - 1; k >= 0; k--) {
        if (k < n) row = row == k ? swaps[k] - 1 : row == swaps[k] - 1 ? k : row;
    }
    return row;
}
