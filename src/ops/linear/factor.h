// Triangular factorisations. Each works on every matrix of a batch, whose type is f32, f64, c32 or c64, and
// which is not empty. An info is an s32 for each matrix.
#pragma once

#include "ops/linear/lapack.h"

// Whether x's matrices go to our own kernels, a thread for each.
bool ga_is_small(const ga_array *x);

// LU or QR factors, as LAPACK packs them. They are all NaN if an element of the matrix is not finite.
typedef struct {
    ga_array *packed;
    ga_array *column; // the row swaps, counted from 1, or the scales of the reflectors
} ga_factors;

// These three take over x's memory if nothing else needs it.
// For a batch, this may wait for the device.
ga_factors ga_factor_lu(ga_array *x);
ga_factors ga_factor_qr(ga_array *x);
// `info` gets the order of the first leading minor that is not positive and finite, or 0. In a batch the
// other triangle means nothing.
ga_array *ga_factor_cholesky(ga_array *x, bool upper, ga_array **info);

// For each row of L U, the row of the matrix that it is, counted from 0.
ga_array *ga_row_order(ga_array *swaps, dim_t rows);
// Q's first columns, which are at least as many as the reflectors.
ga_array *ga_form_q(ga_factors qr, dim_t columns);
// The place, from 1, of each matrix's first diagonal element that is zero or not finite, or else 0.
ga_array *ga_first_bad_pivot(ga_array *factors);

// By LAPACK: LU factors of square matrices, or QR factors of tall ones. Past a zero pivot, they may mean
// nothing.
ga_factors ga_factors_of(ga_array *a);
// Makes such LU factors of `a` those of ga_factor_lu().
ga_factors ga_completed_lu(ga_factors lu, ga_array *a);
// Finds x in a x = b with the least residual or, with `adjoint`, in a^H x = b with the least norm. b has the
// factors' batches, or is one matrix. LAPACK changes QR factors and restores them, so they are replaced.
ga_array *ga_substitute(ga_factors *factors, ga_array *b, bool adjoint);
