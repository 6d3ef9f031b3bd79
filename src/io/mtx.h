// Reads and writes Matrix Market files. docs/files.md says what it accepts.
#pragma once

#include "core/array.h"

// A CSR matrix from a coordinate file, or a dense one from an array file.
ga_array *ga_read_mtx(const char *path, af_dtype type);
// A coordinate file from a sparse matrix, or an array file from a dense one.
void ga_write_mtx(const char *path, ga_array *x);
