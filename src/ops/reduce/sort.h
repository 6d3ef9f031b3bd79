// Stable sorts along an axis, of any type but complex. NaN is greater than every number; -0 equals 0.
#pragma once

#include "codegen/handwritten.h"
#include "graph/graph.h"

ga_array *ga_sort(ga_array *x, int axis, bool ascending);
// `index` gets each element's u32 position along the axis in x. An axis too long for that is AF_ERR_SIZE.
ga_array *ga_sort_index(ga_array *x, int axis, bool ascending, ga_array **index);
// Replaces `*values`, of any type and the keys' shape, with those values in the keys' new order. The limit is
// that of ga_sort_index().
ga_array *ga_sort_by_key(ga_array *keys, ga_array **values, int axis, bool ascending);

// The kernels that sort runs of `length` elements.
typedef struct {
    ga_primitive count, move, short_runs;
    int bits, tile; // of a digit; the elements that a group takes
    af_dtype offset;
} ga_sort_kernels;

ga_sort_kernels ga_sort_kernels_for(const ga_device *device, af_dtype type, dim_t length, bool positions);
