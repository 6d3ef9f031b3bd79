// Derivatives and smoothing of each matrix of an image.
#pragma once

#include "graph/graph.h"

// Beyond this, the sums of a window would overflow.
enum { GA_MAX_SPATIAL_SIGMA = 256 };

// An f32 bell that sums to 1. A sigma that is not positive is a quarter of that length.
ga_array *ga_gaussian_kernel(dim_t rows, dim_t columns, double row_sigma, double column_sigma);
// A column of f32 or f64 that sums to 1, for blurring along each axis in turn.
ga_array *ga_gaussian_weights(af_dtype type, dim_t length, double sigma);

// Central differences along axis 0 or 1 of x, and one-sided ones at the ends. Integers give f32.
ga_array *ga_gradient(ga_array *x, int axis);
// Sobel's 3 x 3 operator, unscaled, with the image mirrored about its edge pixels. Integers give s32 or s64,
// and saturate.
void ga_sobel(ga_array *along[2], ga_array *x);
// The same along one axis, for less work, of values that are far from overflow.
ga_array *ga_sobel_in_range(ga_array *x, int axis);

// These two look 1.5 spatial sigmas each way, and at least one pixel.
ga_array *ga_bilateral(ga_array *x, double spatial_sigma, double chromatic_sigma);
// With `colour`, the three channels move together.
ga_array *ga_mean_shift(ga_array *x, double spatial_sigma, double chromatic_sigma, dim_t rounds, bool colour);

typedef enum { GA_EXPONENTIAL_FLUX, GA_QUADRATIC_FLUX, GA_CURVATURE_FLOW } ga_diffusion;
ga_array *ga_diffuse(ga_array *x, ga_diffusion kind, double timestep, double conductance, dim_t rounds);
