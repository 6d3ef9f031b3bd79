// Element-wise operations on operands of different types, where promoting them first would change a value.
#pragma once

#include "graph/graph.h"

// What mathematical functions give for a type: a floating type itself, f64 for integers of 64 bits where the
// device has it, and else f32.
af_dtype ga_floating_type(af_dtype type);
// As ga_binary(), but a b8 counts as 0 or 1, comparisons are exact, a minimum or maximum is the nearest that
// the promoted type holds, and an integer need not fit f16 for the result to.
ga_array *ga_mixed(ga_op op, ga_array *a, ga_array *b);
// x limited to the range from low to high, in the type that all three promote to. NaN in any gives NaN.
ga_array *ga_limited(ga_array *x, ga_array *low, ga_array *high);
// f64 where the device has it, and else f32.
af_dtype ga_widest_real(void);
// A type that kernels compute in, and that holds the values of two real ones if any does.
af_dtype ga_holding_type(af_dtype a, af_dtype b);
// The remainder with the sign of b, and the quotient rounded down. Both are real.
ga_array *ga_floor_mod(ga_array *a, ga_array *b);
ga_array *ga_floor_div(ga_array *a, ga_array *b);
