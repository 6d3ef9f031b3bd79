// Recursive filters down the columns, which start at rest.
#pragma once

#include "graph/graph.h"

// The y for which ga_fir(y, back) is ga_fir(x, forward). The operands have one type: f32, f64, c32 or c64.
ga_array *ga_iir(ga_array *x, ga_array *forward, ga_array *back);
