// Rearranges elements. The caller keeps positions inside x.
#pragma once

#include "graph/graph.h"
#include "graph/maps.h"

ga_array *ga_zeros(af_dtype type, ga_shape shape);
// first, first + 1, ... along one axis, the others having length 1.
ga_array *ga_steps(int axis, dim_t first, dim_t length);

// The bits of x's elements as another type of the same size. x is stored.
ga_array *ga_bits_as(ga_array *x, af_dtype type);
ga_array *ga_flat(ga_array *x);
// The elements of x, read flat, as a vector along one axis.
ga_array *ga_along(ga_array *x, int axis);
// `length` positions from `begin` along one axis.
ga_array *ga_part(ga_array *x, int axis, dim_t begin, dim_t length);
// The same for any positions, with zeros at those outside x.
ga_array *ga_stretch(ga_array *x, int axis, dim_t begin, dim_t length);
// x with `value`, cast and broadcast, at those positions.
ga_array *ga_with_part(ga_array *x, int axis, dim_t begin, dim_t length, ga_array *value);
// The last element of a column, or none if it is empty.
ga_array *ga_last_element(ga_array *x);
// Exchanges two axes, so the same call undoes it.
ga_array *ga_swap_axes(ga_array *x, int a, int b);
// Axis d of x becomes axis to[d], unless its length is 1. Axes that meet have one length, and give their
// diagonal.
ga_array *ga_move_axes(ga_array *x, const int to[GA_RANK]);
// The lines along an axis as the columns of a matrix, and back into a shape, but for their length.
ga_array *ga_as_columns(ga_array *x, int axis);
ga_array *ga_from_columns(ga_array *columns, ga_shape shape, int axis);
// Each slice along an axis so many times in a row.
ga_array *ga_repeat(ga_array *x, int axis, dim_t times);
ga_array *ga_flip(ga_array *x, int axis);
// Repeats x this many times along each axis.
ga_array *ga_tile(ga_array *x, ga_shape times);
// Moves each element forward, and those that fall off the end round to the start.
ga_array *ga_shift(ga_array *x, const dim_t by[GA_RANK]);
// Gives the shape, with x starting at `before`. GA_STRAIGHT fills the rest with zeros; the others need
// elements.
ga_array *ga_pad(ga_array *x, ga_shape shape, const dim_t before[GA_RANK], ga_boundary boundary);
// Parts of one type that differ only along `axis`. Empty ones may have any shape.
ga_array *ga_join(int axis, size_t count, ga_array *const *parts);

// These work on each matrix of a batch. Diagonals above the main one have positive numbers.
ga_array *ga_eye(af_dtype type, ga_shape shape);
ga_array *ga_diagonal(ga_array *x, dim_t number);
// A square matrix from each column.
ga_array *ga_from_diagonal(ga_array *x, dim_t number);
ga_array *ga_triangle(ga_array *x, bool upper, bool unit_diagonal);
