// Singular values and eigenvalues, of every matrix of a batch, with types and shapes as in
// ops/linear/factor.h. These iterate, so they wait for the device, and an element that is not finite is
// AF_ERR_ARG. A null pointer for the vectors saves computing them.
#pragma once

#include "ops/linear/lapack.h"

// The singular values, descending. Unless `full`, u has only min(m, n) columns and vh as many rows.
ga_array *ga_svd(ga_array *x, bool full, ga_array **u, ga_array **vh);
// These two leave out the singular values that come from rounding alone.
// Of one matrix: how many are above `tolerance`, or that share of the largest if it is below 1.
dim_t ga_rank_of(ga_array *x, double tolerance);
// It also leaves out those up to `tolerance` times max(m, n) times the largest.
ga_array *ga_pseudoinverse(ga_array *x, double tolerance);

// The real eigenvalues, ascending, of the Hermitian matrix that one triangle gives.
ga_array *ga_hermitian_eigenvalues(ga_array *x, bool upper, ga_array **vectors);
// Complex eigenvalues and right eigenvectors, in no order.
ga_array *ga_eigenvalues(ga_array *x, ga_array **vectors);
