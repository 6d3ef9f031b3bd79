// Rearranges elements. All but ga_join() only build graph nodes. The caller keeps positions inside x.
#pragma once

#include "jit/graph.h"

// x's lengths, with another along one axis.
void ga_dims_with(dim_t dims[GA_RANK], const ga_array *x, int axis, dim_t length);
// One element of an integer type, which broadcasts. Exact where ga_number() would round.
ga_array *ga_integer(af_dtype type, dim_t value);
ga_array *ga_zeros(af_dtype type, const dim_t dims[GA_RANK]);
// first, first + 1, ... along one axis, the others having length 1.
ga_array *ga_steps(int axis, dim_t first, dim_t length);

// The bits of x's elements as another type of the same size. It evaluates x.
ga_array *ga_bits_as(ga_array *x, af_dtype type);
ga_array *ga_flat(ga_array *x);
// The elements of x, read flat, as a vector along one axis.
ga_array *ga_along(ga_array *x, int axis);
// `length` positions from `begin` along one axis: a view if x is evaluated, else a map.
ga_array *ga_part(ga_array *x, int axis, dim_t begin, dim_t length);
// Exchanges two axes, so the same call undoes it.
ga_array *ga_swap_axes(ga_array *x, int a, int b);
ga_array *ga_flip(ga_array *x, int axis);
// Repeats x this many times along each axis.
ga_array *ga_tile(ga_array *x, const dim_t times[GA_RANK]);
// Moves each element forward, and those that fall off the end round to the start.
ga_array *ga_shift(ga_array *x, const dim_t by[GA_RANK]);
// Gives `dims`, with x starting at `before`. GA_STRAIGHT fills the rest with zeros; the others need elements.
ga_array *ga_pad(ga_array *x, const dim_t dims[GA_RANK], const dim_t before[GA_RANK], ga_fold fold);
// Parts of one type that differ only along `axis`, in a new buffer. Empty ones may have any shape.
ga_array *ga_join(int axis, size_t count, ga_array *const *parts);

// These work on each matrix of a batch. Diagonals above the main one have positive numbers.
ga_array *ga_eye(af_dtype type, const dim_t dims[GA_RANK]);
ga_array *ga_diagonal(ga_array *x, dim_t number);
// A square matrix from each column.
ga_array *ga_from_diagonal(ga_array *x, dim_t number);
ga_array *ga_triangle(ga_array *x, bool upper, bool unit_diagonal);
