#include "ops/linear/kernels/real_part.h"

// Moves x's power of two into `power`, unless x is so near 1 that a product of two such stays in range.
GA_FN T OP(near_one)(T x, int *power) {
    REAL size = OP(size)(x);
    if (!(size < 0x1p-32f || size > 0x1p32f) || REAL_OP(is_inf)(size)) return x;
    int exponent = OP(exponent)(x);
    *power += exponent;
    return OP(over_power)(x, exponent);
}

// The product of a matrix's pivots, which lie `step` apart among its `length` elements, with the sign of its
// swaps. `suspects` and `powers` are null, or as in small_review.h.
GA_FN void OP(determinant)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *pivots,
                           GA_GLOBAL const ga_s32 *swaps, GA_GLOBAL const ga_s32 *suspects,
                           GA_GLOBAL const ga_s32 *powers, ga_s64 order, ga_s64 step, ga_s64 length) {
    T product = OP(of_real)(1);
    int power = 0, odd = 0;
    for (ga_s64 k = 0; k < order; k++) {
        T pivot = pivots[i * length + k * step];
        // Later pivots may mean nothing.
        if (OP(is_zero)(pivot)) {
            out[i] = OP(zero)();
            return;
        }
        product = OP(near_one)(OP(mul)(product, OP(near_one)(pivot, &power)), &power);
        odd ^= swaps[i * order + k] != k + 1;
    }
    for (ga_s64 k = 0; suspects && suspects[i] && k < 2 * order; k++) power += powers[2 * i * order + k];
    if (odd) product = OP(sub)(OP(zero)(), product);
    out[i] = power ? OP(over_power)(product, -power) : product;
}
