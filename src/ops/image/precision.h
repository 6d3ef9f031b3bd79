// Keeps a formula from losing the digits of wide integers, and from leaving the range of its floats.
#pragma once

#include "ops/data/mixed.h"

// f32 if that holds every value of a type, else ga_widest_real().
af_dtype ga_real_holding(af_dtype type);
// x as `type`, to the nearest whole number if x is floating and `type` is not.
ga_array *ga_rounded_to(ga_array *x, af_dtype type);
// Integers as a type of no more bits, or the end of its range that they pass.
ga_array *ga_saturated_to(ga_array *x, af_dtype type);

// |a - b| of integers of one type, exactly, as u32 or u64.
ga_array *ga_integer_gap(ga_array *a, ga_array *b);
// a - b as a floating `type`. They have one type, and are subtracted before they are rounded.
ga_array *ga_difference_as(ga_array *a, ga_array *b, af_dtype type);
// Integers plus whole floats, saturating.
ga_array *ga_moved_by(ga_array *x, ga_array *steps);
// For what depends only on differences: a real x less its value nearest to zero, if that is over half of
// every other, and else x. The subtraction is exact.
ga_array *ga_without_offset(ga_array *x);

// The rest take f32 or f64.

// True where x is neither infinite nor NaN.
ga_array *ga_finite_mask(ga_array *x);
// The largest finite magnitude in all of x.
ga_array *ga_largest_finite(ga_array *x);
// For each magnitude, a power of two that brings it to where its square is far from overflow and underflow.
// It is 1 for ordinary ones.
ga_array *ga_scale_for_squares(ga_array *magnitude);
