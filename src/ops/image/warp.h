// Resamples each matrix of an image. Results keep its type; integers round and saturate.
#pragma once

#include "graph/graph.h"

// Pixel i comes from i * old length / new length along each axis, and the edges repeat. x has elements.
ga_array *ga_resize(ga_array *x, dim_t rows, dim_t columns, af_interp_type method);

// Pixel (i, j) comes from (m0 i + m1 j + m2, m3 i + m4 j + m5), and is 0 if that is outside x.
ga_array *ga_affine(ga_array *x, const double m[6], dim_t rows, dim_t columns, af_interp_type method);
// The same with m0, m1, ... in a 3 x 2 matrix, or in a 3 x 3 one that then divides by m6 i + m7 j + m8.
// The batches of x and the matrix broadcast. With `forward`, the matrix takes x to the result instead.
ga_array *ga_transform(ga_array *x, ga_array *matrix, bool forward, dim_t rows, dim_t columns,
                       af_interp_type method);
// Where such a matrix takes the point (i, j), along each axis.
void ga_transform_points(ga_array *to[2], ga_array *matrix, ga_array *i, ga_array *j);

// Turns an image that has elements about its centre. Unless it is to `crop`, the result has the lengths of
// the bounding box.
ga_array *ga_rotate(ga_array *x, float angle, bool crop, af_interp_type method);

// Rounds down a length that was computed from an f32, unless only that number's rounding left it short: 10
// times 0.7F is 7.
dim_t ga_whole_length(double length);
