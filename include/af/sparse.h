/** @file Sparse matrices: two-dimensional, floating-point, with 0-based s32 indices. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Makes a sparse matrix from its three arrays, whose structure is checked. rowIdx of CSR, and colIdx of CSC,
 * hold where each row or column starts and then the number of entries. Entries at one place add up.
 */
AFAPI af_err af_create_sparse_array(af_array *out, dim_t nRows, dim_t nCols, af_array values, af_array rowIdx,
                                    af_array colIdx, af_storage stype);

/** Makes a sparse matrix as af_create_sparse_array() does, from a copy of host or device memory. */
AFAPI af_err af_create_sparse_array_from_ptr(af_array *out, dim_t nRows, dim_t nCols, dim_t nNZ,
                                             const void *values, const int *rowIdx, const int *colIdx,
                                             af_dtype type, af_storage stype, af_source src);

/** Keeps a dense matrix's non-zero elements: as CSR in order of rows, or as CSC or COO in order of columns.
 */
AFAPI af_err af_create_sparse_array_from_dense(af_array *out, af_array dense, af_storage stype);

/**
 * Converts between any two of CSR, CSC, COO and dense storage. Stored zeros stay in sparse ones. From COO to
 * CSR or CSC, the entries at one place become their sum; from CSR or CSC they stay apart.
 */
AFAPI af_err af_sparse_convert_to(af_array *out, af_array in, af_storage destStorage);

/** The dense matrix with the same elements. */
AFAPI af_err af_sparse_to_dense(af_array *out, af_array sparse);

/** New handles to the parts, and their layout. Any output may be null. */
AFAPI af_err af_sparse_get_info(af_array *values, af_array *rowIdx, af_array *colIdx, af_storage *stype,
                                af_array in);

/** A column of the stored values. */
AFAPI af_err af_sparse_get_values(af_array *out, af_array in);

/** Each entry's row or, for CSR, each row's start and then the number of entries. */
AFAPI af_err af_sparse_get_row_idx(af_array *out, af_array in);

/** Each entry's column or, for CSC, each column's start and then the number of entries. */
AFAPI af_err af_sparse_get_col_idx(af_array *out, af_array in);

/** The number of stored entries. */
AFAPI af_err af_sparse_get_nnz(dim_t *out, af_array in);

/** The layout of the parts. */
AFAPI af_err af_sparse_get_storage(af_storage *out, af_array in);

/**
 * Writes a Matrix Market file: a coordinate file for a sparse matrix, or an array file for a dense one.
 * Numbers have enough digits for afx_read_mtx() to give them back exactly. A failure leaves an existing file
 * as it was.
 */
AFAPI af_err afx_write_mtx(const char *path, af_array in);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/sparse.hpp>
}
#endif
