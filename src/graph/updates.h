// Nodes that put values in places. They change no array: the planner writes in place where nobody can tell.
#pragma once

#include "graph/node.h"

// `base`, with `value`, cast and broadcast, in the selected places, which do not repeat.
ga_array *ga_update(ga_array *base, const ga_selection *selection, ga_array *value);
// `base`, read flat, with each value, cast and broadcast, at its place. A place outside it is skipped. `op`
// is GA_REPLACE, or else add, min or max, which combine in any order and need ga_can_combine().
ga_array *ga_scatter(int op, ga_array *base, ga_array *places, ga_array *values);
bool ga_can_combine(ga_op op, af_dtype type);
// All of an array's elements, to start from.
ga_selection ga_select_all(ga_shape shape);
// Parts of one type, none of them empty, that differ only along `axis`.
ga_array *ga_concatenate(int axis, int count, ga_array *const *parts);
