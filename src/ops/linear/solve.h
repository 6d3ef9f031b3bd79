// Linear systems and determinants, with types and shapes as in ops/linear/factor.h.
#pragma once

#include "ops/linear/lapack.h"

// These find x in a x = b, where both have the same batches. `info` gets the place, from 1, of the first
// pivot that is zero or not finite, or else 0; that matrix's x means nothing. In the first two, a matrix that
// ops/linear/singular.h finds singular has a zero pivot. If a is not square, x has the least residual or the
// least norm.
ga_array *ga_solve(ga_array *a, ga_array *b, ga_array **info);
ga_array *ga_inverse(ga_array *a, ga_array **info);
ga_array *ga_solve_lu(ga_array *factors, ga_array *swaps, ga_array *b, ga_array **info);
// Reads one triangle of a square a.
ga_array *ga_solve_triangle(ga_array *a, ga_array *b, bool upper, bool unit_diagonal, ga_array **info);

// In double precision if the device has it. That of a singular matrix is 0.
ga_array *ga_determinant(ga_array *x);

// Row i of each matrix is x's row order[i].
ga_array *ga_rows_in(ga_array *x, ga_array *order);
