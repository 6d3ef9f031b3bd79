// Runs the backend's LAPACK routines, for ops/linear/factor.h and ops/linear/spectrum.h.
#pragma once

#include <float.h>

#include "core/libraries.h"
#include "graph/graph.h"

enum { GA_MATRIX_AXES = 1 | 2 };

// The arrays of a call, all with the same batches. Those that it lacks are null.
typedef struct {
    ga_array *out, *more[GA_INFO], *in[2];
    bool singly; // gives the library one matrix at a time
} ga_lapack_arrays;

// Replaces `out` and `more` as ga_invoke() does, and gives each matrix's info.
ga_array *ga_call_lapack(ga_lapack_shape shape, ga_lapack_arrays *arrays);

// The shape of a matrix for each of x's.
#define GA_EACH_OF(x, rows, columns) GA_SHAPE(rows, columns, (x)->dims[2], (x)->dims[3])
// False, with AF_ERR_SIZE, if LAPACK could not count the elements of such a matrix.
bool ga_suits_lapack(dim_t rows, dim_t columns);

ga_array *ga_adjoint(ga_array *x);
// The lower triangle, with half the diagonal.
ga_array *ga_lower_half(ga_array *x);
// True where no element is infinite or NaN, over the axes whose bits are set.
ga_array *ga_is_finite(ga_array *x, unsigned axes);
// The magnitude of each element's larger part, which is cheap and cannot overflow.
ga_array *ga_sizes(ga_array *x);
static inline double ga_epsilon_of(const ga_array *x) {
    return ga_types[x->type].part == f64 ? DBL_EPSILON : FLT_EPSILON;
}
// Waits for `info`, and gives its first element that is not 0, or else 0. `place` may be null.
int ga_first_info(ga_array *info, dim_t *place);
