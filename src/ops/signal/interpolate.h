// Values between an array's elements, as an expression that fuses with what makes the positions.
#pragma once

#include "graph/graph.h"

static inline bool ga_blends(af_interp_type method) {
    return method != AF_INTERP_NEAREST && method != AF_INTERP_LOWER;
}

// x at `positions`, counted in elements, along `count` different axes (1 or 2). Positions are f32 or f64 and
// broadcast with each other and with x's other axes; the result has that shape. x has elements. A position
// outside x counts as the nearest one inside, and NaN as 0.
//
// The 1-D and 2-D names of a method mean the same. AF_INTERP_NEAREST (halves go up) and AF_INTERP_LOWER keep
// x's type. The others give f32 for f16, and the positions' type for integers. Both cubics are the
// Catmull-Rom spline, which is exact for a parabola up to the ends. A whole position gives its element
// whatever the neighbours are, and equal elements give their value exactly.
ga_array *ga_interpolate(ga_array *x, int count, const int *axes, ga_array *const *positions,
                         af_interp_type method);
// The same, with `outside` for a position that is NaN or not between the first element and the last.
ga_array *ga_interpolate_or(ga_array *x, int count, const int *axes, ga_array *const *positions,
                            af_interp_type method, double outside);

// Coordinates as positions, on an axis of `length` elements whose element i lies at start + i * step. One
// that misses an element only by rounding gives that element's position.
ga_array *ga_grid_positions(ga_array *coordinates, double start, double step, dim_t length);
