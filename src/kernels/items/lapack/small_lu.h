#include "kernels/items/lapack/small.h"

// LAPACK's getrf. A matrix with an element that is not finite becomes all NaN.
GA_FN void OP(small_lu)(ga_s64 i, GA_GLOBAL T *matrices, GA_GLOBAL ga_s32 *swaps, ga_s64 order) {
    int n = (int)order;
    GA_GLOBAL T *matrix = matrices + i * n * n;
    T a[GA_SMALL_ORDER][GA_SMALL_ORDER], zero_or_nan = OP(zero)();
    GA_UP_TO_N (c, 0)
        GA_UP_TO_N (r, 0) a[c][r] = matrix[c * n + r];
    GA_UP_TO_N (c, 0)
        GA_UP_TO_N (r, 0) zero_or_nan = OP(add)(zero_or_nan, OP(sub)(a[c][r], a[c][r]));
    GA_UP_TO_N (k, 0) {
        int row = k;
        T pivot = a[k][k];
        GA_UP_TO_N (r, k + 1)
            if (OP(abs)(a[k][r]) > OP(abs)(pivot)) pivot = a[k][r], row = r;
        swaps[i * n + k] = row + 1;
        if (OP(is_zero)(pivot)) continue;
        GA_UP_TO_N (r, k + 1)
            if (r == row)
                GA_UP_TO_N (c, 0) {
                    T held = a[c][k];
                    a[c][k] = a[c][r], a[c][r] = held;
                }
        GA_UP_TO_N (r, k + 1) a[k][r] = OP(div)(a[k][r], pivot);
        GA_UP_TO_N (c, k + 1)
            GA_UP_TO_N (r, k + 1) a[c][r] = OP(sub)(a[c][r], OP(mul)(a[k][r], a[c][k]));
    }
    GA_UP_TO_N (c, 0)
        GA_UP_TO_N (r, 0) matrix[c * n + r] = OP(add)(a[c][r], zero_or_nan);
}
