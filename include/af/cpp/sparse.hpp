/** @file Sparse matrices. */
#pragma once

#include <af/array.h>

namespace af {

/** As af_create_sparse_array(). */
AFAPI array sparse(dim_t nRows, dim_t nCols, array values, array rowIdx, array colIdx,
                   storage stype = AF_STORAGE_CSR);

/** As af_create_sparse_array_from_ptr(). */
AFAPI array sparse(dim_t nRows, dim_t nCols, dim_t nNZ, const void *values, const int *rowIdx,
                   const int *colIdx, dtype type = f32, storage stype = AF_STORAGE_CSR, source src = afHost);

/** As af_create_sparse_array_from_dense(). */
AFAPI array sparse(array dense, storage stype = AF_STORAGE_CSR);

/** As af_sparse_convert_to(). */
AFAPI array sparseConvertTo(array in, storage destStorage);

/** As af_sparse_to_dense(). */
AFAPI array dense(array sparse);

/** As af_sparse_get_info(). */
AFAPI void sparseGetInfo(array &values, array &rowIdx, array &colIdx, storage &stype, array in);

/** As af_sparse_get_values(). */
AFAPI array sparseGetValues(array in);

/** As af_sparse_get_row_idx(). */
AFAPI array sparseGetRowIdx(array in);

/** As af_sparse_get_col_idx(). */
AFAPI array sparseGetColIdx(array in);

/** As af_sparse_get_nnz(). */
AFAPI dim_t sparseGetNNZ(array in);

/** As af_sparse_get_storage(). */
AFAPI storage sparseGetStorage(array in);

} // namespace af
