/**
 * @file
 * Means, variances, medians and ranks.
 *
 * Statistics of 64-bit integers are f64, and those of smaller ones f32. The _all forms wait for their result,
 * and give its real and imaginary parts, which are not rounded to that type. A statistic of no elements, or
 * of any NaN, is NaN.
 */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The mean along dim. It overflows only if the result does. */
AFAPI af_err af_mean(af_array *out, af_array in, dim_t dim);

/** The mean along dim, under real floating weights. */
AFAPI af_err af_mean_weighted(af_array *out, af_array in, af_array weights, dim_t dim);

/** The variance along dim. That of complex numbers is their mean squared distance from their mean. */
AFAPI af_err af_var_v2(af_array *out, af_array in, af_var_bias bias, dim_t dim);

/** The variance along dim under real floating weights, divided by their sum. */
AFAPI af_err af_var_weighted(af_array *out, af_array in, af_array weights, dim_t dim);

/** The standard deviation along dim, of a real type. */
AFAPI af_err af_stdev_v2(af_array *out, af_array in, af_var_bias bias, dim_t dim);

/** The mean and the variance along dim. weights may be null. */
AFAPI af_err af_meanvar(af_array *mean, af_array *var, af_array in, af_array weights, af_var_bias bias,
                        dim_t dim);

/** The older af_var_v2(): it divides by n - 1 if isbiased, else by n. */
AFAPI af_err af_var(af_array *out, af_array in, bool isbiased, dim_t dim);

/** The older af_stdev_v2(): it divides by n. */
AFAPI af_err af_stdev(af_array *out, af_array in, dim_t dim);

/** The median along dim, of a real type. If that length is 1, it is the input. */
AFAPI af_err af_median(af_array *out, af_array in, dim_t dim);

/** The mean of all elements. */
AFAPI af_err af_mean_all(double *real, double *imag, af_array in);

/** The mean of all elements, under real floating weights. */
AFAPI af_err af_mean_all_weighted(double *real, double *imag, af_array in, af_array weights);

/** The median of all elements. */
AFAPI af_err af_median_all(double *realVal, double *imagVal, af_array in);

/** The older af_stdev_all_v2(): it divides by n. */
AFAPI af_err af_stdev_all(double *real, double *imag, af_array in);

/** The standard deviation of all elements, of a real type. */
AFAPI af_err af_stdev_all_v2(double *real, double *imag, af_array in, af_var_bias bias);

/** The older af_var_all_v2(): it divides by n - 1 if isbiased, else by n. */
AFAPI af_err af_var_all(double *realVal, double *imagVal, af_array in, bool isbiased);

/** The variance of all elements. */
AFAPI af_err af_var_all_v2(double *realVal, double *imagVal, af_array in, af_var_bias bias);

/** The variance of all elements under real floating weights, divided by their sum. */
AFAPI af_err af_var_all_weighted(double *realVal, double *imagVal, af_array in, af_array weights);

/** The older af_cov_v2(): it divides by n - 1 if isbiased, else by n. */
AFAPI af_err af_cov(af_array *out, af_array X, af_array Y, bool isbiased);

/** The covariance of two real rows, or of each pair of columns. X and Y have one type and shape. */
AFAPI af_err af_cov_v2(af_array *out, af_array X, af_array Y, af_var_bias bias);

/** Pearson's correlation coefficient over all elements, from -1 to 1; NaN if X or Y is constant. */
AFAPI af_err af_corrcoef(double *realVal, double *imagVal, af_array X, af_array Y);

/**
 * The k largest or smallest values along dim, in order, and their u32 positions. NaN is the largest, as in a
 * sort. A dim of -1 means the first that is longer than 1.
 */
AFAPI af_err af_topk(af_array *values, af_array *indices, af_array in, int k, int dim,
                     af_topk_function order);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/statistics.hpp>
}
#endif
