// Picks elements by their place in sorted order. x is not complex.
#pragma once

#include "graph/graph.h"

// The middle element along an axis, or the mean of the two, as ga_statistic_type(). It is NaN if any element
// is, or if there is none.
ga_array *ga_median(ga_array *x, int axis);
// The same of all the elements, on the host, with every digit that a double holds.
double ga_total_median(ga_array *x);
// The quantiles, each from 0 to 1, along the axis, likewise. With `skip_nan` they are of the other elements.
ga_array *ga_quantiles(ga_array *x, int axis, int count, const double *q, bool skip_nan);
// The first k of a stable sort along an axis that has as many, and their u32 positions.
ga_array *ga_top(ga_array *x, int axis, dim_t k, bool ascending, ga_array **index);
