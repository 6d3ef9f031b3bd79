// Sums of products in Einstein's notation, as afx_einsum() describes them.
#pragma once

#include "ops/linear/subscripts.h"

// The operands have one type, which the result keeps.
ga_array *ga_einsum(const char *subscripts, int count, ga_array *const *operands);
