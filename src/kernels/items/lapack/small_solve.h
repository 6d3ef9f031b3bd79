#include "kernels/items/lapack/small.h"

// LAPACK's getrs, for one column of right-hand sides, of which each matrix has `width`.
// The columns of `sides` repeat after `distinct_sides`.
GA_FN void OP(small_solve)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *factors,
                           GA_GLOBAL const ga_s32 *swaps, GA_GLOBAL const T *sides, ga_s64 order,
                           ga_s64 width, ga_s64 distinct_sides) {
    int n = (int)order;
    GA_GLOBAL const T *a = factors + i / width * n * n, *b = sides + i % distinct_sides * n;
    swaps += i / width * n;
    T x[GA_SMALL_ORDER];
    GA_UP_TO_N (r, 0) {
        int row = r;
        GA_UNROLL for (int k = GA_SMALL_ORDER - 1; k >= 0; k--) {
            if (k < n) row = row == k ? swaps[k] - 1 : row == swaps[k] - 1 ? k : row;
        }
        x[r] = b[row];
    }
    GA_UP_TO_N (k, 0)
        GA_UP_TO_N (r, k + 1) x[r] = OP(sub)(x[r], OP(mul)(a[k * n + r], x[k]));
    GA_UNROLL for (int k = GA_SMALL_ORDER - 1; k >= 0; k--) {
        if (k >= n) continue;
        x[k] = OP(div)(x[k], a[k * n + k]);
        GA_UP_TO_N (r, 0)
            if (r < k) x[r] = OP(sub)(x[r], OP(mul)(a[k * n + r], x[k]));
    }
    GA_UP_TO_N (r, 0) out[i * n + r] = x[r];
}
