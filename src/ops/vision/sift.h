// Lowe, "Distinctive image features from scale-invariant keypoints" (2004), and GLOH of Mikolajczyk and
// Schmid, "A performance evaluation of local descriptors" (2005).
#pragma once

#include "graph/graph.h"

enum { GA_SIFT_LENGTH = 128, GA_GLOH_LENGTH = 272, GA_MAX_SIFT_LAYERS = 32 };

typedef struct {
    int length; // of a descriptor, which says its kind
    int layers;
    double contrast, edge, sigma;
    bool doubled;
    dim_t most;
} ga_sift_options;

// Takes an image whose range is about 1 and gives a table, as in ops/vision/corners.h.
ga_array *ga_sift(ga_array *image, ga_sift_options options, ga_array **descriptors);
