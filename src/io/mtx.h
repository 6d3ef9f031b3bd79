// Reads and writes Matrix Market files. docs/files.md says what it accepts.
#pragma once

#include "ops/sparse/matrix.h"

// An array file gives a dense matrix, and a coordinate file a CSR one. The other is null, or both on failure.
typedef struct {
    ga_array *dense;
    ga_sparse *sparse;
} ga_mtx;

ga_mtx ga_read_mtx(const char *path, af_dtype type);
void ga_write_dense_mtx(const char *path, ga_array *x);
void ga_write_sparse_mtx(const char *path, ga_sparse *x);
