/** @file Generating arrays and rearranging their elements. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * An array of one value, which takes no memory until it is needed. val converts as in af_cast(), except that
 * in an unsigned type a negative integer wraps, if the signed type of that size holds it. The same goes for
 * the double of af_select_scalar_l() and its like.
 */
AFAPI af_err af_constant(af_array *arr, double val, unsigned ndims, const dim_t *dims, af_dtype type);

/** af_constant() for c32 and c64. */
AFAPI af_err af_constant_complex(af_array *arr, double real, double imag, unsigned ndims, const dim_t *dims,
                                 af_dtype type);

/** af_constant() for s64, whose values a double may not hold. */
AFAPI af_err af_constant_long(af_array *arr, long long val, unsigned ndims, const dim_t *dims);

/** af_constant() for u64, whose values a double may not hold. */
AFAPI af_err af_constant_ulong(af_array *arr, unsigned long long val, unsigned ndims, const dim_t *dims);

/** Each element is its own position along seq_dim. */
AFAPI af_err af_range(af_array *out, unsigned ndims, const dim_t *dims, int seq_dim, af_dtype type);

/** The numbers from 0 in column-major order over dims, tiled tdims times. */
AFAPI af_err af_iota(af_array *out, unsigned ndims, const dim_t *dims, unsigned t_ndims, const dim_t *tdims,
                     af_dtype type);

/** Ones on the diagonal of each matrix, zeros elsewhere. */
AFAPI af_err af_identity(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type);

/** A matrix with a vector on diagonal num, and zeros elsewhere. num over 0 is above the main diagonal. */
AFAPI af_err af_diag_create(af_array *out, af_array in, int num);

/** Diagonal num of a matrix, as a column. num over 0 is above the main diagonal. */
AFAPI af_err af_diag_extract(af_array *out, af_array in, int num);

/** The lower triangle, with zeros above it, and ones on the diagonal if is_unit_diag. */
AFAPI af_err af_lower(af_array *out, af_array in, bool is_unit_diag);

/** The upper triangle, with zeros below it, and ones on the diagonal if is_unit_diag. */
AFAPI af_err af_upper(af_array *out, af_array in, bool is_unit_diag);

/** Lays two arrays of one type end to end along dim. */
AFAPI af_err af_join(af_array *out, int dim, af_array first, af_array second);

/** Lays n_arrays arrays of one type end to end along dim. */
AFAPI af_err af_join_many(af_array *out, int dim, unsigned n_arrays, const af_array *inputs);

/** Repeats the array this many times along each dimension. */
AFAPI af_err af_tile(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w);

/** Permutes dimensions: x is the input dimension that becomes dimension 0, and so on. */
AFAPI af_err af_reorder(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w);

/** Moves elements this far along each dimension, wrapping round. */
AFAPI af_err af_shift(af_array *out, af_array in, int x, int y, int z, int w);

/** Reverses along dim. */
AFAPI af_err af_flip(af_array *out, af_array in, unsigned dim);

/** The same elements, in column-major order, under another shape. */
AFAPI af_err af_moddims(af_array *out, af_array in, unsigned ndims, const dim_t *dims);

/** The same elements as one column. */
AFAPI af_err af_flat(af_array *out, af_array in);

/** Adds elements before and after each dimension. AF_PAD_SYM mirrors and repeats the edge: b a | a b c. */
AFAPI af_err af_pad(af_array *out, af_array in, unsigned begin_ndims, const dim_t *begin_dims,
                    unsigned end_ndims, const dim_t *end_dims, af_border_type pad_fill_type);

/** a where cond (b8) is true, else b. */
AFAPI af_err af_select(af_array *out, af_array cond, af_array a, af_array b);

/** af_select() with a number for a. */
AFAPI af_err af_select_scalar_l(af_array *out, af_array cond, double a, af_array b);

/** af_select() with a signed 64-bit number for a. */
AFAPI af_err af_select_scalar_l_long(af_array *out, af_array cond, long long a, af_array b);

/** af_select() with an unsigned 64-bit number for a. */
AFAPI af_err af_select_scalar_l_ulong(af_array *out, af_array cond, unsigned long long a, af_array b);

/** af_select() with a number for b. */
AFAPI af_err af_select_scalar_r(af_array *out, af_array cond, af_array a, double b);

/** af_select() with a signed 64-bit number for b. */
AFAPI af_err af_select_scalar_r_long(af_array *out, af_array cond, af_array a, long long b);

/** af_select() with an unsigned 64-bit number for b. */
AFAPI af_err af_select_scalar_r_ulong(af_array *out, af_array cond, af_array a, unsigned long long b);

/** In place, keeps a where cond (b8) is true, and takes b elsewhere. */
AFAPI af_err af_replace(af_array a, af_array cond, af_array b);

/** af_replace() with a number for b. */
AFAPI af_err af_replace_scalar(af_array a, af_array cond, double b);

/** af_replace() with a signed 64-bit number for b. */
AFAPI af_err af_replace_scalar_long(af_array a, af_array cond, long long b);

/** af_replace() with an unsigned 64-bit number for b. */
AFAPI af_err af_replace_scalar_ulong(af_array a, af_array cond, unsigned long long b);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/data.hpp>
}
#endif
