// Means and second moments over the axes whose bits are set. They stay accurate on data with a large offset,
// and overflow or underflow only if the result does. Those of no elements are NaN.
//
// Weights may be null; otherwise they are real, and broadcast to x.
#pragma once

#include "graph/graph.h"

typedef enum { GA_MEAN, GA_VARIANCE, GA_DEVIATION } ga_statistic;

// f64 for 64-bit integers, f32 for the other integers, b8 and f16, else the type itself.
af_dtype ga_statistic_type(af_dtype type);

// These two have ga_statistic_type().
ga_array *ga_mean(ga_array *x, ga_array *weights, unsigned axes);
ga_array *ga_variance(ga_array *x, ga_array *weights, unsigned axes, bool sample);

// The rest are not yet rounded to that, and have double precision if the device does.

// A variance divides by the count or total weight, less one for a sample. That of complex numbers is the mean
// squared distance, as a complex number. A deviation takes real numbers.
ga_array *ga_statistic_of(ga_statistic kind, ga_array *x, ga_array *weights, unsigned axes, bool sample);
// x and y are real, and have one type and shape.
ga_array *ga_covariance(ga_array *x, ga_array *y, unsigned axes, bool sample);
// Pearson's coefficient, over all the elements.
ga_array *ga_correlation(ga_array *x, ga_array *y);
