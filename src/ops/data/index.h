// Reads and writes the elements that keys pick.
#pragma once

#include "jit/graph.h"

// `length` positions along one axis: an array's elements or, if it is null, a sequence inside the axis.
typedef struct {
    ga_array *array;
    dim_t begin, step, length;
    bool reflected; // positions outside the axis are mirrored into it, as af_lookup does
} ga_key;

// Fills in the keys that pick all of an array, to start from.
void ga_whole_keys(ga_key keys[GA_RANK], const dim_t dims[GA_RANK]);

// Keys combine as an outer product. An array's negative positions count from the end of the axis.
ga_array *ga_index(ga_array *x, const ga_key keys[GA_RANK]);
// Writes `value`, cast and broadcast, into an evaluated array of the caller's own. Positions out of range
// are skipped. If any key is an array, the target shares no buffer with an evaluated `value`.
void ga_assign(ga_array *target, const ga_key keys[GA_RANK], ga_array *value);

// The slices of x at `positions` along one axis. They are read flat, and must lie inside it.
ga_array *ga_lookup(ga_array *x, int axis, ga_array *positions);
// For each element of `positions`, the element of x with that coordinate along `axis` and the same others.
ga_array *ga_take_along(ga_array *x, int axis, ga_array *positions);
// Writes `values`, cast and broadcast to the shape of `places`, into a packed target read flat. Places
// outside it are skipped; of several values for one place, any may stay.
void ga_scatter(ga_array *target, ga_array *places, ga_array *values);
