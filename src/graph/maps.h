// Nodes that rearrange elements. The caller keeps every position inside the array.
#pragma once

#include "graph/node.h"

// map[d] gives x's coordinate d.
ga_array *ga_map(ga_array *x, ga_shape shape, const ga_coordinate map[GA_RANK]);
// Fills in the map that changes nothing, to start from.
void ga_identity_map(ga_coordinate map[GA_RANK]);
// The `op` of a map that does more than broadcast.
enum { GA_MOVES = 1 };
// Repeats x until it fills the shape.
ga_array *ga_broadcast(ga_array *x, ga_shape shape);
// Output axis d is x's axis order[d], for the first `count` axes. The others stay.
ga_array *ga_permute(ga_array *x, int count, const int *order);

// Element i of the result is x's at begin[d] + steps[d] * i[d] along each axis d.
ga_array *ga_slice(ga_array *x, ga_shape shape, const dim_t begin[GA_RANK], const dim_t steps[GA_RANK]);
// The `op` of a slice that shares its input's buffer, as in ArrayFire: the first step is 1, none negative.
enum { GA_IS_VIEW = 1 };
// Whether x is, or may become, a view of some of another array's elements.
bool ga_may_be_part(ga_array *x);
// Another node over the memory of an evaluated array, so that a write can treat the two differently.
ga_array *ga_twin(ga_array *x);
// The same elements in another shape. It shares a packed buffer.
ga_array *ga_reshape(ga_array *x, ga_shape shape);
// The elements of x, read flat, at offset + the sum of strides[d] * i[d]. They may repeat, so no user is
// given this array. x is stored.
ga_array *ga_strided(ga_array *x, dim_t offset, ga_shape shape, const dim_t strides[GA_RANK]);
// The bytes of x as a column of another type. x is stored.
ga_array *ga_reinterpret(ga_array *x, af_dtype type);

// x itself if it will lie so once it is stored, and else a copy.
ga_array *ga_laid_out(ga_array *x, ga_demand demand);
static inline ga_array *ga_packed(ga_array *x) { return ga_laid_out(x, GA_PACKED); }

// An array that holds x's elements, read flat, at *first + the sum of strides[d] * i[d]. With it a gather
// reaches a few elements of a view without copying them all.
ga_array *ga_enclosing(ga_array *x, dim_t *first, dim_t strides[GA_RANK]);

// Where a selection of an array lies, given where the array does, as elements of `size` bytes.
ga_region ga_selected_region(const ga_region *whole, const ga_selection *selection, int size);
