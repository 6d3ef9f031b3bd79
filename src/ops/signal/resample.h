// Changes the sample rate of columns.
#pragma once

#include "graph/graph.h"

// A filter then has 20 million taps. Audio's usual ratios stay below 1000.
enum { GA_MOST_RATE = 1 << 20 };

// As afx_resample_poly(), for a matrix of f32, f64, c32 or c64. `up` and `down` are 1 to GA_MOST_RATE.
ga_array *ga_resample(ga_array *x, dim_t up, dim_t down);
