// Sparse matrices. Entries may come in any order within a row, and those at one place add up.
#pragma once

#include "ops/sparse/entries.h"
#include "ops/sparse/matrix.h"

// It shares no memory with x.
ga_sparse *ga_sparse_copy(ga_sparse *x);
ga_sparse *ga_sparse_cast(ga_sparse *x, af_dtype type);
// Fails the call unless x's indices lie inside it and its starts rise from 0 to the number of entries.
void ga_sparse_check(ga_sparse *x);

// In the order in which x stores them.
ga_entries ga_entries_of(ga_sparse *x);

// CSR is made in order of rows, and CSC and COO in order of columns.
ga_sparse *ga_sparse_from_dense(ga_array *x, af_storage storage);
// From COO to CSR or CSC, it adds up the entries at each place.
ga_sparse *ga_sparse_convert(ga_sparse *x, af_storage storage);
ga_array *ga_sparse_to_dense(ga_sparse *x);

// op(a) b, for a dense b of a's type whose shape agrees.
ga_array *ga_sparse_product(ga_sparse *a, af_mat_prop op, ga_array *b);
// add or sub, for matrices of one shape. The result has a's storage, and one entry for each place.
ga_sparse *ga_sparse_sum(ga_op op, ga_sparse *a, ga_sparse *b);
// mul or div of each of a's entries by the element at its place in b, which has a's shape.
ga_sparse *ga_sparse_scale(ga_op op, ga_sparse *a, ga_array *b);
// a b, for matrices of one type whose inner lengths agree. The result has a's storage.
ga_sparse *ga_sparse_times_sparse(ga_sparse *a, ga_sparse *b);
// It moves no entry: that of CSR is CSC, and the other way round.
ga_sparse *ga_sparse_transpose(ga_sparse *x, bool conjugate);
// These give dense arrays, as they do for a dense x.
ga_array *ga_sparse_diagonal(ga_sparse *x, dim_t number);
ga_array *ga_sparse_sum_along(ga_sparse *x, int axis);
