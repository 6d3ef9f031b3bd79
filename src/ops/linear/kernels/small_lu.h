#include "ops/linear/kernels/real_part.h"
#include "ops/linear/kernels/small.h"

// LAPACK's getrf, in place if `matrices` is null. If an element is not finite they are all NaN.
// Unless `suspects` is null, it gets 1 for a matrix that is left to small_review.h, with no factors written.
GA_FN void OP(small_lu)(ga_s64 i, GA_GLOBAL T *factors, GA_GLOBAL ga_s32 *swaps, GA_GLOBAL ga_s32 *suspects,
                        GA_GLOBAL const T *matrices, ga_s64 order) {
    int n = (int)order;
    GA_GLOBAL const T *matrix = (matrices ? matrices : factors) + i * n * n;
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
    if (suspects) {
        // The determinant, with each column of U scaled to 1. The floor makes a suspect of a subnormal pivot.
        REAL volume = 1;
        GA_UP_TO_N (c, 0) {
            REAL largest = LEAST_NORMAL / EPSILON;
            GA_UP_TO_N (r, 0)
                if (r <= c) largest = OP(size)(a[c][r]) > largest ? OP(size)(a[c][r]) : largest;
            volume *= OP(size)(a[c][c]) / largest;
        }
        int suspect = !(volume > GA_SUSPECT_MARGIN * EPSILON);
        suspects[i] = suspect;
        if (suspect) return;
    }
    GA_UP_TO_N (c, 0)
        GA_UP_TO_N (r, 0) factors[(i * n + c) * n + r] = OP(add)(a[c][r], zero_or_nan);
}
