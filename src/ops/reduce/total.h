// Sums and products of all elements, on the host, where they need not fit x's type. These wait for the
// device.
#pragma once

#include "graph/graph.h"

// Of integers or b8. It does not wrap, and is rounded at most to long double.
long double ga_integer_total(ga_array *x);
// These give the real and the imaginary part.
void ga_total_sum(ga_array *x, double parts[2]);
void ga_total_product(ga_array *x, double parts[2]);
