// The gradients of the decompositions in ops/linear/spectrum.h. Each enters results that were found from x,
// and may replace them.
#pragma once

#include "graph/graph.h"

// U, the singular values, and V^H, in their thin form.
void ga_enter_svd(ga_array *results[3], ga_array *x);
// The values and the vectors of the Hermitian matrix whose lower triangle x has.
void ga_enter_hermitian(ga_array *results[2], ga_array *x);
// From a matrix, its thin decomposition, and a b8 for each value that is inverted.
enum { GA_MATRIX, GA_LEFT_VECTORS, GA_VALUES, GA_RIGHT_VECTORS, GA_KEPT_VALUES, GA_PSEUDOINVERSE_PARTS };
void ga_enter_pseudoinverse(ga_array **result, ga_array *const from[GA_PSEUDOINVERSE_PARTS]);
