// Connected regions of each matrix. Pixels touch by their sides and, with `diagonals`, by their corners.
#pragma once

#include "graph/graph.h"

// 0 where x is zero, else a number from 1 for each region, in the order of their first pixels. Too many
// regions for the real `type` to tell apart are AF_ERR_TYPE.
ga_array *ga_regions(ga_array *x, bool diagonals, af_dtype type);
// True where the s32 result of ga_regions() is one of the `chosen` labels, and not 0.
ga_array *ga_regions_among(ga_array *labels, ga_array *chosen);

// Grows the seeds of one image over the values that are within `multiplier` standard deviations of the mean:
// first of the pixels within `radius` of a seed, and then `rounds` times of the region. The seeds' rows and
// columns are columns of integers inside x.
ga_array *ga_grow_regions(ga_array *x, ga_array *rows, ga_array *columns, dim_t radius, double multiplier,
                          int rounds);
