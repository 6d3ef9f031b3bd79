// Finds the interval that each value lies in, and counts what lies in each.
#pragma once

#include "graph/graph.h"

// For each real value, as s64, how many of an ascending column are less or, with `right`, not greater. NaN is
// greater than every number.
ga_array *ga_search(ga_array *sorted, ga_array *values, bool right);
// NumPy's interp. The knots are an ascending column, which is not empty, with a value for each.
ga_array *ga_interpolate_between(ga_array *x, ga_array *knots, ga_array *values);

// These give s64 counts or, unless `weights` is null, floating sums of those.

// `bins` holds integers from 0, below the length.
ga_array *ga_count_in_bins(ga_array *bins, ga_array *weights, dim_t length);
// As afx_histogram2d(). Each column of edges has two or more.
ga_array *ga_count_in_cells(ga_array *const points[2], ga_array *const edges[2], ga_array *weights);
