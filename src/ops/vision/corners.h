// Corner detectors, on one f32 image of under 2^31 pixels. include/af/vision.h gives their conventions.
#pragma once

#include "graph/graph.h"

// A table of features is f32, with a row for each and these columns.
enum { GA_X, GA_Y, GA_SCORE, GA_ORIENTATION, GA_SIZE, GA_ATTRIBUTES };

// Columns of one length. The coordinates are s32.
typedef struct {
    ga_array *row, *column, *score;
} ga_corners;

// These give the first `most`, going down each column in turn.
ga_corners ga_fast(ga_array *image, double threshold, int arc, bool peaks_only, dim_t edge, dim_t most);
ga_corners ga_susan(ga_array *image, int radius, double difference, double area, dim_t edge, dim_t most);
// All above `least`. The window is the product of a vector of weights with itself.
ga_corners ga_harris(ga_array *image, ga_array *weights, double k, double least);

// Harris's measure, from the sums of products of gradients.
ga_array *ga_cornerness(ga_array *xx, ga_array *xy, ga_array *yy, double k);
// The `most` of greatest score, in that order.
ga_corners ga_strongest(ga_corners corners, dim_t most);
// The corners of an image that is `scale` times smaller than the user's. The orientation broadcasts.
ga_array *ga_feature_table(ga_corners corners, double scale, ga_array *orientation, double size);
