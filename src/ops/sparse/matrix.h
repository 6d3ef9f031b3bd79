// A sparse matrix: three dense arrays. Users hold one by an af_array, but it is no node of the graph.
//
// It shares the memory of the arrays that it was made from, through evaluated nodes of its own. So a write to
// that memory first moves the matrix to a copy, like any other reader. The exception is a write by the family
// of its values, which it is meant to see: see api/writes.h.
#pragma once

#include "graph/node.h"

enum { GA_VALUES, GA_ROWS, GA_COLUMNS, GA_SPARSE_PARTS };

// Where the entries are. Matrices that differ only in their values share one.
typedef struct {
    ga_object object;
    af_storage storage;
    ga_array *indices[2];           // along each axis
    ga_object *_Atomic prepared[2]; // for products, and for those with the transpose
    atomic_bool multiplied[2];      // whether there has been such a product
    atomic_bool tidy;               // of CSR or CSC, once that is known: see ops/sparse/rows.h
} ga_sparsity;

// The values in the order that a product reads them, and how often they had been rewritten by then.
typedef struct {
    ga_array *values;
    unsigned rewrites;
} ga_sorted_values;

typedef struct {
    ga_object object; // its lock guards `sorted`
    ga_context *context;
    af_dtype type;
    GA_SHAPED;
    dim_t entries;
    ga_sparsity *sparsity;
    ga_array *values; // never a node's input, which would keep it from seeing writes: use ga_sparse_part()
    ga_sorted_values sorted[2];
} ga_sparse;

void ga_sparse_destroy(ga_object *object);
// The empty f32 matrix that stands for a failure.
ga_sparse *ga_no_sparse(void);

// A matrix of parts whose structure the caller vouches for: floating values and s32 indices, read flat. The
// rows of CSR, and the columns of CSC, hold where each starts and then the number of entries. The parts are
// evaluated. `family` is that of the user's handle to the values, or 0 if they are to be the matrix's own.
ga_sparse *ga_sparse_new(af_storage storage, ga_shape shape, ga_array *const parts[GA_SPARSE_PARTS],
                         uint64_t family);
// x's sparsity with other values, which become its own.
ga_sparse *ga_sparse_with_values(const ga_sparse *x, ga_array *values);

static inline af_storage ga_storage_of(const ga_sparse *x) { return x->sparsity->storage; }
// Whether x's parts are those of CSR: for x itself, or for its transpose.
static inline bool ga_has_rows(const ga_sparse *x, bool transpose) {
    return ga_storage_of(x) == (transpose ? AF_STORAGE_CSC : AF_STORAGE_CSR);
}
// A column over the part's memory. What is built on it keeps the values that the part has now.
ga_array *ga_sparse_part(const ga_sparse *x, int which);
