// Norms of a floating matrix that is not empty. They wait for the device, and are NaN if an element is.
#pragma once

#include "graph/graph.h"

// The q-norm of the p-norms over the axes whose bits are set. p and q are not 0, and may be infinite.
double ga_norm(ga_array *x, unsigned axes, double p, double q);
// The largest singular value of one matrix, under the same terms.
double ga_spectral_norm(ga_array *x);
