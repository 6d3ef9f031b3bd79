// Tells singular matrices from regular ones, however their rows and columns are scaled.
//
// A matrix is singular if changing each element by its rounding error could make it exactly so. Rounding
// hides that from a factorisation, which leaves a small pivot where a badly scaled matrix has one too. So
// there are two steps. A cheap look at the factors picks out the *suspects*. Only those are *reviewed*:
// equilibrated, factored again, and searched for vectors x and y with |y^H a x| <= epsilon |y|^T |a| |x|.
// Both sides come from the matrix itself, so the verdict hardly depends on the library that factored it.
//
// Types and shapes are as in ops/linear/factor.h, and no matrix is wide.
#pragma once

#include "ops/linear/factor.h"

// The powers of two, as an s32 column and row, that bring each row and then each column to a size near 1.
typedef struct {
    ga_array *rows, *columns;
} ga_powers;

// x with its lines divided by such powers, which it finds.
ga_array *ga_equilibrate(ga_array *x, ga_powers *powers);
// x / 2^powers, where the two broadcast.
ga_array *ga_scale_down(ga_array *x, ga_array *powers);

// A b8 for each matrix. x and b are null, or else a solution with these factors and its right-hand sides.
ga_array *ga_is_suspect(ga_array *factors, ga_array *x, ga_array *b);

// The factors of the equilibrated matrices, in which a singular one has a zero pivot.
ga_factors ga_review(ga_array *a, ga_powers *powers);

// Both steps for small matrices, with no wait. A suspect's factors are of the equilibrated matrix.
typedef struct {
    ga_array *factors, *swaps;
    ga_array *suspects,
        *powers; // for each matrix: 1 or 0; and if 1, those of its rows and then of its columns
} ga_small_lu;
ga_small_lu ga_reviewed_small_lu(ga_array *a);

// As ga_factor_lu(), but a square matrix that is singular gets a zero pivot. Unless x is small, it waits for
// the device.
ga_factors ga_factor_lu_to_solve(ga_array *x);
