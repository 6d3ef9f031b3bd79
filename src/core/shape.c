#include "core/shape.h"

#include <stdio.h>

dim_t ga_count(ga_shape shape) {
    // Empty arrays are bounded too, since their strides are products of the other lengths.
    dim_t count = 1;
    bool empty = false;
    for (int d = 0; d < GA_RANK; d++) {
        if (shape.dims[d] == 1) continue;
        empty |= !shape.dims[d];
        if (shape.dims[d] < 0 || __builtin_mul_overflow(count, ga_max(shape.dims[d], 1), &count)) return -1;
    }
    if (count > GA_MAX_ELEMENTS) return -1;
    return empty ? 0 : count;
}

int ga_rank(ga_shape shape) {
    int rank = GA_RANK;
    while (rank > 1 && shape.dims[rank - 1] == 1) rank--;
    return rank;
}

int ga_ndims(ga_shape shape) { return ga_count(shape) ? ga_rank(shape) : 0; }

void ga_packed_strides(dim_t strides[GA_RANK], ga_shape shape) {
    strides[0] = 1;
    for (int d = 1; d < GA_RANK; d++) strides[d] = strides[d - 1] * shape.dims[d - 1];
}

ga_shape_text ga_describe(ga_shape shape) {
    ga_shape_text described;
    char *end = described.text;
    for (int d = 0; d < ga_max(ga_rank(shape), AF_MAX_DIMS); d++)
        end += sprintf(end, "%c%lld", d ? ' ' : '[', shape.dims[d]);
    sprintf(end, "]");
    return described;
}
