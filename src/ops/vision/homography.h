// Fits a homography in spite of wrong pairs: Fischler and Bolles's RANSAC (1981), or Rousseeuw's least median
// of squares (1984).
#pragma once

#include "graph/graph.h"

// `pairs` is f32 or f64, with under 2^31 rows of x, y, u and v. The result is 3 x 3 of that type.
ga_array *ga_homography(ga_array *pairs, af_homography_type method, double threshold, dim_t samples,
                        dim_t *inliers);
