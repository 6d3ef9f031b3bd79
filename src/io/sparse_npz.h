// The .npz files of SciPy's save_npz() and load_npz(), which hold one sparse matrix.
#pragma once

#include "ops/sparse/matrix.h"

ga_sparse *ga_read_sparse_npz(const char *path);
void ga_write_sparse_npz(const char *path, ga_sparse *x, bool deflated);
