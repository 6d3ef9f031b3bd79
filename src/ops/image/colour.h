// Colour spaces. Channels lie along the third axis, and results have the type of ga_floats().
#pragma once

#include "graph/graph.h"

ga_array *ga_rgb_to_grey(ga_array *x, const double weights[3]);
// Factors of 1 keep the type.
ga_array *ga_grey_to_rgb(ga_array *x, const double factors[3]);
// Hue is a fraction of a turn.
ga_array *ga_rgb_to_hsv(ga_array *x);
ga_array *ga_hsv_to_rgb(ga_array *x);
// RGB runs from 0 to 1, and YCbCr has the range of 8-bit video.
ga_array *ga_rgb_to_ycbcr(ga_array *x, af_ycc_std standard);
ga_array *ga_ycbcr_to_rgb(ga_array *x, af_ycc_std standard);
