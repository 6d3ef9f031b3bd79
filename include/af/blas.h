/** @file Matrix products and transposes. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The matrix product. Each option is AF_MAT_NONE, AF_MAT_TRANS or AF_MAT_CTRANS. Dimensions from 2 on are
 * batches, and broadcast. lhs may be sparse, and then rhs too. f16 and bf16 go with f32. An inner length of 0
 * gives zeros.
 */
AFAPI af_err af_matmul(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs);

/**
 * C = alpha opA(A) opB(B) + beta C. alpha and beta point to host values of the result's type. If *C is null a
 * new array is made; otherwise it is written in place.
 */
AFAPI af_err af_gemm(af_array *C, af_mat_prop opA, af_mat_prop opB, const void *alpha, af_array A, af_array B,
                     const void *beta);

/** The inner product of two columns; 0 if they are empty. Each option is AF_MAT_NONE or AF_MAT_CONJ. */
AFAPI af_err af_dot(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs);

/** As af_dot(), on the host, where the result may leave the range of the columns' type. imag may be null. */
AFAPI af_err af_dot_all(double *real, double *imag, af_array lhs, af_array rhs, af_mat_prop optLhs,
                        af_mat_prop optRhs);

/** Swaps dimensions 0 and 1. in may be sparse. */
AFAPI af_err af_transpose(af_array *out, af_array in, bool conjugate);

/** Transposes square matrices in place. */
AFAPI af_err af_transpose_inplace(af_array in, bool conjugate);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/blas.hpp>
}
#endif
