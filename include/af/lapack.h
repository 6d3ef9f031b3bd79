/**
 * @file
 * Factorisations, linear systems, eigenvalues and norms.
 *
 * A matrix is m x n, of type f32, f64, c32 or c64, and k is min(m, n). Dimensions 2 and 3 are batches, except
 * where the result is one number on the host. An empty matrix has empty factors.
 *
 * A matrix is singular if changing each element by its rounding error could make it so. The scales of its
 * rows and columns do not matter.
 */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** in = u diag(s) vt, with unitary u (m x m) and vt (n x n), and k real values in s, descending. */
AFAPI af_err af_svd(af_array *u, af_array *s, af_array *vt, af_array in);

/** As af_svd(), for m >= n, using `in` as workspace: its values are lost. */
AFAPI af_err af_svd_inplace(af_array *u, af_array *s, af_array *vt, af_array in);

/**
 * As af_svd(), with only the first k columns of u and rows of vt, as NumPy's svd with full_matrices=False. It
 * takes memory in proportion to `in`.
 */
AFAPI af_err afx_svd_thin(af_array *u, af_array *s, af_array *vt, af_array in);

/** The s of af_svd() alone, which saves computing the vectors. */
AFAPI af_err afx_singular_values(af_array *s, af_array in);

/**
 * Row i of lower * upper is row pivot[i] of in. lower is m x k with a unit diagonal, upper is k x n, and
 * pivot has m of s32, counted from 0. A matrix that is not finite has NaN on upper's diagonal.
 */
AFAPI af_err af_lu(af_array *lower, af_array *upper, af_array *pivot, af_array in);

/**
 * Overwrites `in` with both factors of af_lu(), less the unit diagonal. With is_lapack_piv, pivot gets k row
 * swaps counted from 1, which af_solve_lu() takes, and a singular square matrix gets a zero on the diagonal
 * in place of what rounding left there. Else pivot is as from af_lu().
 */
AFAPI af_err af_lu_inplace(af_array *pivot, af_array in, bool is_lapack_piv);

/** in = q r, with unitary q (m x m) and upper triangular r (m x n). tau gets the k reflectors' scales. */
AFAPI af_err af_qr(af_array *q, af_array *r, af_array *tau, af_array in);

/**
 * in = q r, with orthonormal columns in q (m x k) and upper triangular r (k x n), as NumPy's qr. A null `q`
 * saves computing it.
 */
AFAPI af_err afx_qr_thin(af_array *q, af_array *r, af_array in);

/** Overwrites `in` with r and, below its diagonal, the Householder vectors, as LAPACK's geqrf does. */
AFAPI af_err af_qr_inplace(af_array *tau, af_array in);

/**
 * in = out^H out if is_upper, else out out^H. Only that triangle is read, and the other is 0 in out. info
 * gets 0, or the order of the first leading minor that is not positive and finite; the call still succeeds,
 * but out means nothing. For a batch it is that of the first matrix to fail.
 */
AFAPI af_err af_cholesky(af_array *out, int *info, af_array in, bool is_upper);

/** As af_cholesky(), overwriting that triangle of `in` and keeping the other. */
AFAPI af_err af_cholesky_inplace(int *info, af_array in, bool is_upper);

/** As af_cholesky(), with an s32 in info for each matrix. */
AFAPI af_err afx_cholesky_batched(af_array *out, af_array *info, af_array in, bool is_upper);

/**
 * Solves a x = b, where both have the same batches. If a is not square, x has the least residual or the least
 * norm. options is AF_MAT_NONE, or AF_MAT_UPPER or AF_MAT_LOWER to read only that triangle, to which
 * AF_MAT_DIAG_UNIT may be added. It is AF_ERR_ARG if a is singular, lacks full rank or is not finite; of a
 * triangle, only the diagonal is checked.
 */
AFAPI af_err af_solve(af_array *x, af_array a, af_array b, af_mat_prop options);

/**
 * As af_solve(), but such a matrix is no error. info has an s32 for each matrix: 0, or the place from 1 of a
 * pivot that is zero or not finite, in which case the matrix in x means nothing.
 */
AFAPI af_err afx_solve_batched(af_array *x, af_array *info, af_array a, af_array b, af_mat_prop options);

/** As af_solve(), with a square a and piv from af_lu_inplace() with is_lapack_piv. options is AF_MAT_NONE. */
AFAPI af_err af_solve_lu(af_array *x, af_array a, af_array piv, af_array b, af_mat_prop options);

/** The inverse. options is AF_MAT_NONE. A matrix that is singular or not finite is AF_ERR_ARG. */
AFAPI af_err af_inverse(af_array *out, af_array in, af_mat_prop options);

/** As af_inverse(), with an info as from afx_solve_batched(). */
AFAPI af_err afx_inverse_batched(af_array *out, af_array *info, af_array in);

/**
 * The Moore-Penrose inverse, n x m. Singular values up to tol * max(m, n) * the largest count as 0, as do
 * those that come from rounding alone. options is AF_MAT_NONE.
 */
AFAPI af_err af_pinverse(af_array *out, af_array in, double tol, af_mat_prop options);

/**
 * The number of singular values above tol or, if the largest is below 1, above tol times the largest. Those
 * that come from rounding alone never count.
 */
AFAPI af_err af_rank(unsigned *rank, af_array in, double tol);

/**
 * The determinant: 0 for a singular matrix, 1 for an empty one, and NaN if an element is not finite. det_imag
 * may be null.
 */
AFAPI af_err af_det(double *det_real, double *det_imag, af_array in);

/** The determinant of each matrix, in the type of `in`, with lengths of 1 in dimensions 0 and 1. */
AFAPI af_err afx_det_batched(af_array *out, af_array in);

/**
 * A norm of a matrix, which may be f16 too; 0 if it is empty. The vector norms take all its elements.
 * AF_NORM_VECTOR_P uses p, and AF_NORM_MATRIX_L_PQ is the q-norm of the columns' p-norms. AF_NORM_MATRIX_2 is
 * the largest singular value.
 */
AFAPI af_err af_norm(double *out, af_array in, af_norm_type type, double p, double q);

/**
 * The n real eigenvalues, ascending, and orthonormal eigenvectors, as columns, of a symmetric or Hermitian
 * matrix. Only the upper or the lower triangle is read. A null `vectors` saves computing them.
 */
AFAPI af_err afx_eigh(af_array *values, af_array *vectors, af_array in, bool is_upper);

/**
 * The n eigenvalues, in no order, and right eigenvectors, as columns of length 1, of any square matrix. Both
 * are complex. A null `vectors` saves computing them.
 */
AFAPI af_err afx_eig(af_array *values, af_array *vectors, af_array in);

/** Always true. */
AFAPI af_err af_is_lapack_available(bool *out);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/lapack.hpp>
}
#endif
