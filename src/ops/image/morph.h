// Image morphology.
#pragma once

#include "graph/graph.h"

// The max or min of x under the positive elements of a real mask of up to three dimensions, whose element at
// half of each length lies on the pixel. What falls outside x is left out. So is NaN, unless there is nothing
// else. It waits for the mask, unless that is a constant.
ga_array *ga_morph(ga_op op, ga_array *x, ga_array *mask);
// The same under a full box of two lengths, with what `border` puts outside x.
ga_array *ga_box_extreme(ga_op op, ga_array *x, const dim_t lengths[2], af_border_type border);
