#include "ops/linear/kernels/real_part.h"
#include "ops/linear/kernels/small_substitute.h"

// LAPACK's getrs, for one column of right-hand sides, of which each matrix has `width`.
// The columns of `sides` repeat after `distinct_sides`. `suspects` and `powers` are null or small_review.h's.
GA_FN void OP(small_solve)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *factors,
                           GA_GLOBAL const ga_s32 *swaps, GA_GLOBAL const T *sides,
                           GA_GLOBAL const ga_s32 *suspects, GA_GLOBAL const ga_s32 *powers, ga_s64 order,
                           ga_s64 width, ga_s64 distinct_sides) {
    int n = (int)order;
    ga_s64 matrix = i / width;
    GA_GLOBAL const T *b = sides + i % distinct_sides * n;
    swaps += matrix * n, out += i * n;
    int scaled = suspects && suspects[matrix];
    // The rare scaling works in `out`, in plain loops, which keeps it from costing registers.
    for (int r = 0; scaled && r < n; r++) out[r] = OP(over_power)(b[r], powers[2 * matrix * n + r]);
    if (scaled) b = out;
    T x[GA_SMALL_ORDER];
    GA_UP_TO_N (r, 0) x[r] = b[OP(small_row)(r, swaps, n)];
    OP(small_substitute)(x, factors + matrix * n * n, n);
    GA_UP_TO_N (r, 0) out[r] = x[r];
    for (int r = 0; scaled && r < n; r++) out[r] = OP(over_power)(out[r], powers[(2 * matrix + 1) * n + r]);
}
