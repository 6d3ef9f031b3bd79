// Nodes that put values in places. They change no array: the planner writes in place where nobody can tell.
#pragma once

#include "graph/node.h"

// `base`, with `value`, cast and broadcast, in the selected places, which do not repeat.
ga_array *ga_update(ga_array *base, const ga_selection *selection, ga_array *value);
// All of an array's elements, to start from.
ga_selection ga_select_all(ga_shape shape);
// Parts of one type, none of them empty, that differ only along `axis`.
ga_array *ga_concatenate(int axis, int count, ga_array *const *parts);
