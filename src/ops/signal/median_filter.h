// The median of a window around each element.
#pragma once

#include "graph/graph.h"

// The kernels count a window's elements in s32.
enum { GA_LARGEST_MEDIAN_WINDOW = INT32_MAX };

// x is real, not b8, and has elements; the window has at least two. Element (height / 2, width / 2) of the
// window lies on the pixel, and a window with a NaN gives NaN. An even window gives the mean of the middle
// two, rounded down if they are integers. AF_PAD_SYM mirrors x about its edge elements, and AF_PAD_PERIODIC
// is not taken.
ga_array *ga_median_filter(ga_array *x, dim_t height, dim_t width, af_border_type border);
