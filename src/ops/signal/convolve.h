// Convolution over the first `rank` axes, with the filter flipped. The other axes are batches, and broadcast.
//
// Neither operand is empty, and the filter is real unless x is complex. Without `expand` the result has x's
// lengths, and the filter's element f / 2 lies on each element; with it, n + f - 1 of them. What falls
// outside x is left out.
#pragma once

#include "graph/graph.h"

// Sums of products, in the type of ga_floats(x). New sizes and values compile nothing, and on the CPU they
// are vector loops.
ga_array *ga_convolve(ga_array *x, ga_array *filter, int rank, bool expand);
// The same with one vector down the columns of each matrix, and another along its rows.
ga_array *ga_convolve_separable(ga_array *x, ga_array *down, ga_array *across, bool expand);

// The rest give x's own type: for integers, as ops/signal/exact.h describes.
ga_array *ga_convolve_in_type(ga_array *x, ga_array *filter, int rank, bool expand, af_conv_domain domain);
ga_array *ga_convolve_separable_in_type(ga_array *x, ga_array *down, ga_array *across, bool expand);
// A causal filter down the columns, which starts at rest.
ga_array *ga_fir(ga_array *x, ga_array *filter);
// The gradient of such a filter, of this shape, from the cotangent g. Its batches may be yet to be summed.
ga_array *ga_fir_filter_gradient(ga_array *g, ga_array *x, ga_shape filter);
