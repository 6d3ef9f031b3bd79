// Reads and replaces the elements that keys pick.
#pragma once

#include "graph/checks.h"
#include "graph/graph.h"

// `length` positions along one axis: an array's elements or, if it is null, a sequence inside the axis.
typedef struct {
    ga_array *array;
    dim_t begin, step, length;
    bool reflected; // positions outside the axis are mirrored into it, as af_lookup does
} ga_key;

// Keys that are read together. Each array broadcasts to the shape, and sequence d runs along its axes[d].
typedef struct {
    ga_shape shape;
    int axes[GA_RANK];
} ga_pairing;

// Keys combine as an outer product, unless they are paired. An array's negative positions count from the end
// of the axis, and one out of range is a late error: see graph/checks.h.
typedef struct {
    bool flat;                 // the first key is along the array read flat, and the others pick position 0
    const ga_pairing *pairing; // or null; with one, some key is an array
    ga_key of[GA_RANK];
} ga_keys;

// The keys that pick all of an array, to start from.
ga_keys ga_whole_keys(ga_shape shape);
ga_shape ga_picked_shape(const ga_keys *keys);
// False if a key is an array.
bool ga_as_selection(ga_selection *selection, const ga_keys *keys);
// An array key's positions along an axis of this length, as s32 or s64 from 0, with -1 for those out of
// range.
ga_array *ga_checked_positions(ga_array *positions, dim_t length, ga_checker checker);

ga_array *ga_index(ga_array *x, const ga_keys *keys);
// For ga_assign(): where the picked elements lie in x, read flat, with -1 for those out of range.
ga_array *ga_assigned_places(const ga_array *x, const ga_keys *keys);

// These read and replace consecutive slices along one axis, from the position that `start` holds.
ga_array *ga_slice_at(ga_array *x, int axis, ga_array *start, dim_t length);
ga_array *ga_assign_at(ga_array *x, int axis, ga_array *start, ga_array *values);

// The slices of x at `positions` along one axis. They are read flat, and must lie inside it.
ga_array *ga_lookup(ga_array *x, int axis, ga_array *positions);
// For each element of `positions`, the element of x with that coordinate along `axis` and the same others.
ga_array *ga_take_along(ga_array *x, int axis, ga_array *positions);
