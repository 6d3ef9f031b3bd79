#include "ops/linear/kernels/real_part.h"
#include "ops/linear/kernels/small.h"

// LAPACK's potrf. The upper factor is the transpose of the lower one of the transposed matrix.
GA_FN void OP(small_cholesky)(ga_s64 i, GA_GLOBAL T *matrices, GA_GLOBAL ga_s32 *info, ga_s64 order,
                              ga_s64 upper) {
    int n = (int)order, down = upper ? n : 1, across = upper ? 1 : n, stop = 0;
    GA_GLOBAL T *matrix = matrices + i * n * n;
    T a[GA_SMALL_ORDER][GA_SMALL_ORDER];
    GA_UP_TO_N (c, 0)
        GA_UP_TO_N (r, c) a[c][r] = matrix[c * across + r * down];
    GA_UP_TO_N (k, 0) {
        REAL square = OP(real_part)(a[k][k]);
        if (!stop && !(square > 0)) stop = k + 1;
        if (stop) continue;
        a[k][k] = OP(of_real)(REAL_OP(sqrt)(square));
        GA_UP_TO_N (r, k + 1) a[k][r] = OP(div)(a[k][r], a[k][k]);
        GA_UP_TO_N (c, k + 1)
            GA_UP_TO_N (r, c) a[c][r] = OP(sub)(a[c][r], OP(mul)(a[k][r], OP(conj)(a[k][c])));
    }
    GA_UP_TO_N (c, 0)
        GA_UP_TO_N (r, c) matrix[c * across + r * down] = a[c][r];
    info[i] = stop;
}
