/**
 * @file
 * Reductions, scans, sorts and sets.
 *
 * A reduction along dim leaves that length as 1. The _all forms wait for their result, and give its real and
 * imaginary parts; imag may be null.
 *
 * Over no elements a sum or count is 0, a product 1, a minimum the type's largest value and a maximum its
 * smallest. The extremes that give a position, or take a whole array, refuse that with AF_ERR_ARG. Minima and
 * maxima skip NaN, and are NaN if there is nothing else. Complex numbers are ordered by magnitude.
 */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The sum along dim. Integers under 32 bits add in 32 bits, and f16 in f32. It may overflow that type. */
AFAPI af_err af_sum(af_array *out, af_array in, int dim);

/** The product along dim, widened as in af_sum(); b8 stays b8. One of floats overflows or underflows only if
 * the result does. */
AFAPI af_err af_product(af_array *out, af_array in, int dim);

/** The smallest element along dim, skipping NaN. */
AFAPI af_err af_min(af_array *out, af_array in, int dim);

/** The largest element along dim, skipping NaN. */
AFAPI af_err af_max(af_array *out, af_array in, int dim);

/** af_sum(), reading each NaN as nanval. */
AFAPI af_err af_sum_nan(af_array *out, af_array in, int dim, double nanval);

/** af_product(), reading each NaN as nanval. */
AFAPI af_err af_product_nan(af_array *out, af_array in, int dim, double nanval);

/** Whether every element along dim is not zero, as b8. */
AFAPI af_err af_all_true(af_array *out, af_array in, int dim);

/** Whether some element along dim is not zero, as b8. */
AFAPI af_err af_any_true(af_array *out, af_array in, int dim);

/** How many elements along dim are not zero, as u32. */
AFAPI af_err af_count(af_array *out, af_array in, int dim);

/** The smallest element along dim and its u32 position; of equal ones, the last. */
AFAPI af_err af_imin(af_array *out, af_array *idx, af_array in, int dim);

/** The largest element along dim and its u32 position; of equal ones, the first. */
AFAPI af_err af_imax(af_array *out, af_array *idx, af_array in, int dim);

/** The largest of the first ragged_len (u32) elements of each line along dim, and its position. */
AFAPI af_err af_max_ragged(af_array *val, af_array *idx, af_array in, af_array ragged_len, int dim);

/** 1 if every element is not zero, else 0. */
AFAPI af_err af_all_true_all(double *real, double *imag, af_array in);

/** 1 if some element is not zero, else 0. */
AFAPI af_err af_any_true_all(double *real, double *imag, af_array in);

/** How many elements are not zero. */
AFAPI af_err af_count_all(double *real, double *imag, af_array in);

/** The largest element and its flat position; of equal ones, the first. */
AFAPI af_err af_imax_all(double *real, double *imag, unsigned *idx, af_array in);

/** The smallest element and its flat position; of equal ones, the last. */
AFAPI af_err af_imin_all(double *real, double *imag, unsigned *idx, af_array in);

/** The largest element, skipping NaN. */
AFAPI af_err af_max_all(double *real, double *imag, af_array in);

/** The smallest element, skipping NaN. */
AFAPI af_err af_min_all(double *real, double *imag, af_array in);

/** The product of all elements. It need not fit their type: integers do not wrap. */
AFAPI af_err af_product_all(double *real, double *imag, af_array in);

/** The product of all elements, reading each NaN as nanval. */
AFAPI af_err af_product_nan_all(double *real, double *imag, af_array in, double nanval);

/** The sum of all elements. It need not fit their type: integers do not wrap. */
AFAPI af_err af_sum_all(double *real, double *imag, af_array in);

/** The sum of all elements, reading each NaN as nanval. */
AFAPI af_err af_sum_nan_all(double *real, double *imag, af_array in, double nanval);

/** af_all_true_all() as an array of one element, which stays on the device. */
AFAPI af_err af_all_true_all_array(af_array *out, af_array in);

/** af_any_true_all() as an array of one element, which stays on the device. */
AFAPI af_err af_any_true_all_array(af_array *out, af_array in);

/** af_count_all() as an array of one element, which stays on the device. */
AFAPI af_err af_count_all_array(af_array *out, af_array in);

/** af_max_all() as an array of one element, which stays on the device. */
AFAPI af_err af_max_all_array(af_array *out, af_array in);

/** af_min_all() as an array of one element, which stays on the device. */
AFAPI af_err af_min_all_array(af_array *out, af_array in);

/** The product of all elements, typed as by af_product(), as an array that stays on the device. */
AFAPI af_err af_product_all_array(af_array *out, af_array in);

/** af_product_all_array(), reading each NaN as nanval. */
AFAPI af_err af_product_nan_all_array(af_array *out, af_array in, double nanval);

/** The sum of all elements, typed as by af_sum(), as an array that stays on the device. */
AFAPI af_err af_sum_all_array(af_array *out, af_array in);

/** af_sum_all_array(), reading each NaN as nanval. */
AFAPI af_err af_sum_nan_all_array(af_array *out, af_array in, double nanval);

/** af_product_by_key(), reading each NaN as nanval. */
AFAPI af_err af_product_by_key_nan(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                                   int dim, double nanval);

/** af_sum_by_key(), reading each NaN as nanval. */
AFAPI af_err af_sum_by_key_nan(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim,
                               double nanval);

/** One key, and the sum of the values along dim, for each run of equal keys. keys is a vector of integers. */
AFAPI af_err af_sum_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim);

/** As af_sum_by_key(), with each run's product. */
AFAPI af_err af_product_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim);

/** As af_sum_by_key(), with each run's smallest value. */
AFAPI af_err af_min_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim);

/** As af_sum_by_key(), with each run's largest value. */
AFAPI af_err af_max_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim);

/** As af_sum_by_key(), with whether all of a run's values are not zero. */
AFAPI af_err af_all_true_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                                int dim);

/** As af_sum_by_key(), with whether any of a run's values is not zero. */
AFAPI af_err af_any_true_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                                int dim);

/** As af_sum_by_key(), with how many of a run's values are not zero. */
AFAPI af_err af_count_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim);

/** The running sum along dim, widened as in af_sum(). */
AFAPI af_err af_accum(af_array *out, af_array in, int dim);

/** The running result of op along dim, widened as in af_sum(); an exclusive scan leaves out the element
 * itself. */
AFAPI af_err af_scan(af_array *out, af_array in, int dim, af_binary_op op, bool inclusive_scan);

/** A scan that starts again wherever the key changes. */
AFAPI af_err af_scan_by_key(af_array *out, af_array key, af_array in, int dim, af_binary_op op,
                            bool inclusive_scan);

/** The flat u32 positions of the elements that are not zero. */
AFAPI af_err af_where(af_array *idx, af_array in);

/** x[i + 1] - x[i] along dim, which gets shorter by one. */
AFAPI af_err af_diff1(af_array *out, af_array in, int dim);

/** x[i + 2] - 2 x[i + 1] + x[i] along dim, which gets shorter by two. */
AFAPI af_err af_diff2(af_array *out, af_array in, int dim);

/** Sorts along dim. Sorts are stable, with NaN last when ascending. */
AFAPI af_err af_sort(af_array *out, af_array in, unsigned dim, bool isAscending);

/** Sorts along dim, and gives each element's u32 position in the input. */
AFAPI af_err af_sort_index(af_array *out, af_array *indices, af_array in, unsigned dim, bool isAscending);

/** Sorts the keys along dim, and moves the values with them. */
AFAPI af_err af_sort_by_key(af_array *out_keys, af_array *out_values, af_array keys, af_array values,
                            unsigned dim, bool isAscending);

/** A vector's distinct values, ascending, with one NaN for many. is_sorted promises that it is sorted
 * already. */
AFAPI af_err af_set_unique(af_array *out, af_array in, bool is_sorted);

/** The values in either vector, ascending. is_unique promises that each is sorted and distinct. */
AFAPI af_err af_set_union(af_array *out, af_array first, af_array second, bool is_unique);

/** The values in both vectors, ascending. is_unique promises that each is sorted and distinct. */
AFAPI af_err af_set_intersect(af_array *out, af_array first, af_array second, bool is_unique);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/algorithm.hpp>
}
#endif
