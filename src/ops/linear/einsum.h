// Sums of products in Einstein's notation, as afx_einsum() describes them.
#pragma once

#include "graph/graph.h"

enum { GA_MOST_FACTORS = 32 };

// The operands have one type, which the result keeps.
ga_array *ga_einsum(const char *subscripts, int count, ga_array *const *operands);
