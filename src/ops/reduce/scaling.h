// Exact scaling by powers of two, of floating arrays, real or complex.
#pragma once

#include <math.h>

#include "ops/data/formula.h"
#include "ops/image/precision.h"

// 2 to this power, and its inverse, are normal numbers of f32 or f64, with room for some rounding.
static inline int ga_exponent_limit(af_dtype type) { return ga_types[type].part == f64 ? 1000 : 120; }

// The exponent of the power of two nearest each element, or its larger part; 0 for zero, infinity and NaN.
static inline ga_array *ga_exponent(ga_array *x) {
    if (ga_is_complex(x->type))
        x = ga_binary(ga_op_max, ga_unary(ga_op_abs, ga_unary(ga_op_real, x)),
                      ga_unary(ga_op_abs, ga_unary(ga_op_imag, x)));
    return ga_unary(ga_op_nearest_exponent, x);
}

// x times 2 to the `exponent`, which is real and whole.
static inline ga_array *ga_scaled(ga_array *x, ga_array *exponent) {
    if (!ga_is_complex(x->type)) return ga_binary(ga_op_scale, x, exponent);
    return ga_binary(ga_op_complex, ga_scaled(ga_unary(ga_op_real, x), exponent),
                     ga_scaled(ga_unary(ga_op_imag, x), exponent));
}
