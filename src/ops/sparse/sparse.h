// Sparse matrices. Entries may come in any order within a row, and those at one place add up.
#pragma once

#include "jit/graph.h"

// The places of a sparse array's parts among its inputs, which stay as they are for its whole life.
enum { GA_VALUES, GA_ROWS, GA_COLUMNS };

// A matrix of parts whose structure the caller vouches for: floating values and s32 indices, read flat.
// The rows of CSR, and the columns of CSC, hold where each starts and then the number of entries.
ga_array *ga_sparse(af_storage storage, dim_t rows, dim_t columns, ga_array *values, ga_array *row_part,
                    ga_array *column_part);
// ga_none() if x is not sparse.
ga_array *ga_sparse_part(ga_array *x, int which);
// x's structure with other values.
ga_array *ga_sparse_with_values(ga_array *x, ga_array *values);
// Fails the call unless x's indices lie inside it and its starts rise from 0 to the number of entries.
void ga_sparse_check(ga_array *x);

// Every conversion goes through this: three columns, with an element for each entry.
typedef struct {
    ga_array *values, *rows, *columns;
} ga_entries;

// In the order in which x stores them.
ga_entries ga_entries_of(ga_array *x);
// Where each of the numbers below `length` starts among ascending ones, and then their count.
ga_array *ga_starts_of(ga_array *sorted, dim_t length);
// It shares x's parts, so CSR becomes CSC and the other way round.
ga_array *ga_sparse_transpose(ga_array *x);

// Between any two storages. CSR is made in order of rows, and CSC and COO in order of columns.
ga_array *ga_to_storage(ga_array *x, af_storage storage);
// op(a) b, for a sparse matrix and a dense one of its type whose shapes agree.
ga_array *ga_sparse_product(ga_array *a, af_mat_prop op, ga_array *b);
// add, sub, mul or div where either operand, or both, is sparse. It checks the combination, shapes and types.
ga_array *ga_sparse_arithmetic(ga_op op, ga_array *a, ga_array *b);
