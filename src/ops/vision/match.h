// Compares points with points, and images with a template. include/af/vision.h gives the conventions.
#pragma once

#include "graph/graph.h"

// The k least distances from each column of `query` to the columns of `train`, of which there are at least k,
// and their u32 positions. Points have coordinates, and `metric` is AF_SAD, AF_SSD or AF_SHD.
ga_array *ga_nearest(ga_array *query, ga_array *train, dim_t k, af_match_type metric, ga_array **index);
// Both have one real type, and the pattern has elements. `metric` is not AF_SHD.
ga_array *ga_match_template(ga_array *images, ga_array *pattern, af_match_type metric);
