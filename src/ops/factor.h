// Triangular factorisations, and what is solved with them. Each works on every matrix of a batch, whose type
// is f32, f64, c32 or c64, and which is not empty. An info is an s32 for each matrix.
#pragma once

#include "ops/lapack.h"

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

// These find x in a x = b, where both have the same batches; if a is square, b may be one matrix. `info` gets
// the place, from 1, of the first pivot that is zero or not finite, or else 0; that matrix's x means nothing.
// If a is not square, x has the least residual or the least norm.
ga_array *ga_solve(ga_array *a, ga_array *b, ga_array **info);
ga_array *ga_solve_lu(ga_array *factors, ga_array *swaps, ga_array *b, ga_array **info);
// Reads one triangle of a square a.
ga_array *ga_solve_triangle(ga_array *a, ga_array *b, bool upper, bool unit_diagonal, ga_array **info);

// In double precision if the device has it.
ga_array *ga_determinant(ga_array *x);
