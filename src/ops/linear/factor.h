// Triangular factorisations. Each works on every matrix of a batch, whose type is f32, f64, c32 or c64, and
// which is not empty. An info is an s32 for each matrix.
#pragma once

#include "ops/linear/lapack.h"

// Whether x's matrices go to our own kernels, a thread for each.
bool ga_is_small(const ga_array *x);

// These three overwrite x, a packed array of the caller's own, with its factors as LAPACK packs them. The
// first two may wait for the device, and fill a matrix with NaN if an element of it is not finite.
// This gives the row swaps, counted from 1.
ga_array *ga_factor_lu(ga_array *x);
// This gives the scales of the reflectors.
ga_array *ga_factor_qr(ga_array *x);
// This gives the info: the order of the first leading minor that is not positive and finite, or 0. In a batch
// it may overwrite the other triangle.
ga_array *ga_factor_cholesky(ga_array *x, bool upper);

// For each row of L U, the row of the matrix that it is, counted from 0.
ga_array *ga_row_order(ga_array *swaps, dim_t rows);
// The square Q of packed factors.
ga_array *ga_form_q(ga_array *factors, ga_array *scales);
// The place, from 1, of each matrix's first diagonal element that is zero or not finite, or else 0.
ga_array *ga_first_bad_pivot(ga_array *factors);

// LU factors of square matrices, or QR factors of tall ones. Past a zero pivot, they may mean nothing.
typedef struct {
    ga_array *packed;
    ga_array *column; // the row swaps, or the scales of the reflectors
} ga_factors;

// By LAPACK. `a` is not wide.
ga_factors ga_factors_of(ga_array *a);
// Finds x in a x = b with the least residual or, with `adjoint`, in a^H x = b with the least norm. b has the
// factors' batches, or is one matrix.
ga_array *ga_substitute(ga_factors factors, ga_array *b, bool adjoint);
