// Combines values into an array at positions that may repeat.
#pragma once

#include "ops/data/index.h"

// In place of an axis: positions count through the whole array.
enum { GA_FLAT = -1 };

typedef struct {
    int op;         // add, min or max, or GA_REPLACE, by which the last value for a place wins
    int axis;       // or GA_FLAT
    bool any_order; // a sum of floats need not repeat to the bit
} ga_scattering;

// The shape that positions and values are broadcast to: the positions' own if they are flat, and else the
// base's, with their length along the axis.
ga_shape ga_scattered_shape(const ga_array *base, const ga_array *positions, const ga_array *values,
                            int axis);
// `base`, with each value, of its type, combined into the element at its position. Positions are as in a key
// of ops/data/index.h.
ga_array *ga_scatter_at(ga_array *base, ga_array *positions, ga_array *values, ga_scattering how);
// As ga_scatter(), for any type. A sum repeats to the bit, and of the values for one place the last stays.
ga_array *ga_scatter_in_order(int op, ga_array *base, ga_array *places, ga_array *values);

// x with `value`, cast and broadcast, in the picked places. Positions out of range are skipped.
ga_array *ga_assign(ga_array *x, const ga_keys *keys, ga_array *value);
