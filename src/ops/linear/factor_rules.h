// The gradients of the factorisations in ops/linear/factor.h.
#pragma once

#include "ops/linear/factor.h"

// ga_factor_cholesky(), with a gradient.
ga_array *ga_cholesky(ga_array *x, bool upper, ga_array **info);
// x's packed LU factors, which have a gradient if x is square.
ga_array *ga_tracked_lu(ga_factors lu, ga_array *x);
// Gives a gradient to x's factors Q and R, unless Q has more columns than x.
void ga_track_qr(ga_array **q, ga_array **r, ga_array *x);
