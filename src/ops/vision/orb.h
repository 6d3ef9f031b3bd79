// Rublee, Rabaud, Konolige and Bradski, "ORB: an efficient alternative to SIFT or SURF" (2011).
#pragma once

#include "graph/graph.h"

enum { GA_MAX_ORB_LEVELS = 256 };

typedef struct {
    double threshold, factor;
    dim_t most;
    int levels;
    bool blur;
} ga_orb_options;

// Takes an image and gives a table, as in ops/vision/corners.h.
ga_array *ga_orb(ga_array *image, ga_orb_options options, ga_array **descriptors);
