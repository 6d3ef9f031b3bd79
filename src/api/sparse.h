// For the entry points that take dense arrays and sparse matrices alike.
#pragma once

#include "api/entry.h"

// add, sub, mul or div, where either handle is sparse, or both. It ends the call.
af_err ga_return_sparse_arithmetic(af_array *out, ga_op op, af_array lhs, af_array rhs);
