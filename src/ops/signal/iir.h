// Recursive filters down the columns.
#pragma once

#include "graph/graph.h"

// From rest: the y for which ga_fir(y, back) is ga_fir(x, forward). The operands have one type: f32, f64, c32
// or c64.
ga_array *ga_iir(ga_array *x, ga_array *forward, ga_array *back);

// The same for a matrix x and two columns of coefficients, from a state as transposed direct form II keeps
// it: for each column, one element fewer than the longer has. `*state` is null for rest, and is replaced.
ga_array *ga_iir_with_state(ga_array *x, ga_array *forward, ga_array *back, ga_array **state);
