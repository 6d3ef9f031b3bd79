/** @file Factorisations, solvers and norms. */
#pragma once

#include <af/array.h>
#include <af/cpp/numbers.hpp>

namespace af {

/** As af_svd(). */
AFAPI void svd(array &u, array &s, array &vt, const array &in);

/** As af_svd_inplace(). */
AFAPI void svdInPlace(array &u, array &s, array &vt, array &in);

/** L and U packed in one matrix, as luInPlace() leaves them. */
AFAPI void lu(array &out, array &pivot, const array &in, bool is_lapack_piv = true);

/** As af_lu(). */
AFAPI void lu(array &lower, array &upper, array &pivot, const array &in);

/** As af_lu_inplace(). */
AFAPI void luInPlace(array &pivot, array &in, bool is_lapack_piv = true);

/** Q and R packed in one matrix, as qrInPlace() leaves them. */
AFAPI void qr(array &out, array &tau, const array &in);

/** As af_qr(). */
AFAPI void qr(array &q, array &r, array &tau, const array &in);

/** As af_qr_inplace(). */
AFAPI void qrInPlace(array &tau, array &in);

/** As af_cholesky(). */
AFAPI int cholesky(array &out, const array &in, bool is_upper = true);

/** As af_cholesky_inplace(). */
AFAPI int choleskyInPlace(array &in, bool is_upper = true);

/** As af_solve(). */
AFAPI array solve(const array &a, const array &b, matProp options = AF_MAT_NONE);

/** As af_solve_lu(). */
AFAPI array solveLU(const array &a, const array &piv, const array &b, matProp options = AF_MAT_NONE);

/** As af_inverse(). */
AFAPI array inverse(const array &in, matProp options = AF_MAT_NONE);

/** As af_pinverse(). */
AFAPI array pinverse(const array &in, double tol = 1E-6, matProp options = AF_MAT_NONE);

/** As af_rank(). */
AFAPI unsigned rank(const array &in, double tol = 1E-5);

/** As af_norm(). */
AFAPI double norm(const array &in, normType type = AF_NORM_EUCLID, double p = 1, double q = 1);

/** As af_is_lapack_available(). */
AFAPI bool isLAPACKAvailable();

/** As af_det(). */
template <typename T> T det(const array &in) { return detail::number<T>(af_det, in.get()); }

} // namespace af
