// Binary searches of `length` ascending elements, for `count` values: see ops/reduce/bins.h. An item's values
// lie `items` apart.
#include "ops/reduce/kernels/search_lanes.h"

GA_FN int OP(precedes)(T element, T value, ga_s64 right) {
    T a = right ? value : element, b = right ? element : value;
    return (OP(lt)(a, b) | (OP(ne)(b, b) & OP(eq)(a, a))) ^ (int)right;
}

GA_FN void OP(search)(ga_s64 i, GA_GLOBAL ga_s64 *out, GA_GLOBAL const T *sorted, GA_GLOBAL const T *values,
                      ga_s64 length, ga_s64 count, ga_s64 items, ga_s64 right) {
    T own[GA_SEARCH_LANES];
    ga_s64 below[GA_SEARCH_LANES];
    GA_UNROLL for (int k = 0; k < GA_SEARCH_LANES; k++) {
        own[k] = values[i + k * items < count ? i + k * items : i];
        below[k] = 0;
    }
    // Each answer is one of the `left` numbers from its `below`.
    for (ga_s64 left = length + 1; left > 1; left -= left >> 1) {
        ga_s64 step = left >> 1;
        GA_UNROLL for (int k = 0; k < GA_SEARCH_LANES; k++) below[k] +=
            step & -(ga_s64)OP(precedes)(sorted[below[k] + step - 1], own[k], right);
    }
    GA_UNROLL for (int k = 0; k < GA_SEARCH_LANES; k++) if (i + k * items < count) out[i + k * items] =
        below[k];
}
