/** @file Reductions, scans, sorts and sets. */
#pragma once

#include <af/array.h>
#include <af/cpp/numbers.hpp>

namespace af {

/** As af_sum(), by default along the first long dimension. */
AFAPI array sum(const array &in, int dim = -1);

/** As af_sum_nan(), by default along the first long dimension. */
AFAPI array sum(const array &in, int dim, double nanval);

/** As af_sum_by_key(), by default along the first long dimension. */
AFAPI void sumByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim = -1);

/** As af_sum_by_key_nan(), by default along the first long dimension. */
AFAPI void sumByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim,
                    double nanval);

/** As af_product(), by default along the first long dimension. */
AFAPI array product(const array &in, int dim = -1);

/** As af_product_nan(), by default along the first long dimension. */
AFAPI array product(const array &in, int dim, double nanval);

/** As af_product_by_key(), by default along the first long dimension. */
AFAPI void productByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim = -1);

/** As af_product_by_key_nan(), by default along the first long dimension. */
AFAPI void productByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim,
                        double nanval);

/** As af_min(), by default along the first long dimension. */
AFAPI array min(const array &in, int dim = -1);

/** As af_min_by_key(), by default along the first long dimension. */
AFAPI void minByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim = -1);

/** As af_max(), by default along the first long dimension. */
AFAPI array max(const array &in, int dim = -1);

/** As af_max_by_key(), by default along the first long dimension. */
AFAPI void maxByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim = -1);

/** As af_max_ragged(), by default along the first long dimension. */
AFAPI void max(array &val, array &idx, const array &in, const array &ragged_len, int dim);

/** As af_all_true(), by default along the first long dimension. */
AFAPI array allTrue(const array &in, int dim = -1);

/** As af_all_true_by_key(), by default along the first long dimension. */
AFAPI void allTrueByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim = -1);

/** As af_any_true(), by default along the first long dimension. */
AFAPI array anyTrue(const array &in, int dim = -1);

/** As af_any_true_by_key(), by default along the first long dimension. */
AFAPI void anyTrueByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim = -1);

/** As af_count(), by default along the first long dimension. */
AFAPI array count(const array &in, int dim = -1);

/** As af_count_by_key(), by default along the first long dimension. */
AFAPI void countByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim = -1);

/** As af_imin(), by default along the first long dimension. */
AFAPI void min(array &val, array &idx, const array &in, int dim = -1);

/** As af_imax(), by default along the first long dimension. */
AFAPI void max(array &val, array &idx, const array &in, int dim = -1);

/** As af_accum(). */
AFAPI array accum(const array &in, int dim = 0);

/** As af_scan(). */
AFAPI array scan(const array &in, int dim = 0, binaryOp op = AF_BINARY_ADD, bool inclusive_scan = true);

/** As af_scan_by_key(). */
AFAPI array scanByKey(const array &key, const array &in, int dim = 0, binaryOp op = AF_BINARY_ADD,
                      bool inclusive_scan = true);

/** The flat positions of the elements that are not 0. Inside gfor it throws. */
AFAPI array where(const array &in);

/** As af_diff1(). */
AFAPI array diff1(const array &in, int dim = 0);

/** As af_diff2(). */
AFAPI array diff2(const array &in, int dim = 0);

/** As af_sort(). */
AFAPI array sort(const array &in, unsigned dim = 0, bool isAscending = true);

/** As af_sort_index(). */
AFAPI void sort(array &out, array &indices, const array &in, unsigned dim = 0, bool isAscending = true);

/** As af_sort_by_key(). */
AFAPI void sort(array &out_keys, array &out_values, const array &keys, const array &values, unsigned dim = 0,
                bool isAscending = true);

/** As af_set_unique(). */
AFAPI array setUnique(const array &in, bool is_sorted = false);

/** As af_set_union(). */
AFAPI array setUnion(const array &first, const array &second, bool is_unique = false);

/** As af_set_intersect(). */
AFAPI array setIntersect(const array &first, const array &second, bool is_unique = false);

// Reductions of every element. T is a number's type, or array for a result that stays on the device.

/** As af_sum_all(). */
template <typename T> T sum(const array &in) {
    return detail::exactNumber<T>(af_sum_all, af_sum_all_array, in);
}
/** As af_sum_all_array(). */
template <> AFAPI array sum<array>(const array &in);

/** As af_sum_nan_all(). */
template <typename T> T sum(const array &in, double nanval) {
    return detail::exactNumber<T>(af_sum_nan_all, af_sum_nan_all_array, in, nanval);
}
/** As af_sum_nan_all_array(). */
template <> AFAPI array sum<array>(const array &in, double nanval);

/** As af_product_all(). */
template <typename T> T product(const array &in) {
    return detail::exactNumber<T>(af_product_all, af_product_all_array, in);
}
/** As af_product_all_array(). */
template <> AFAPI array product<array>(const array &in);

/** As af_product_nan_all(). */
template <typename T> T product(const array &in, double nanval) {
    return detail::exactNumber<T>(af_product_nan_all, af_product_nan_all_array, in, nanval);
}
/** As af_product_nan_all_array(). */
template <> AFAPI array product<array>(const array &in, double nanval);

/** As af_min_all(). */
template <typename T> T min(const array &in) {
    return detail::exactNumber<T>(af_min_all, af_min_all_array, in);
}
/** As af_min_all_array(). */
template <> AFAPI array min<array>(const array &in);

/** As af_max_all(). */
template <typename T> T max(const array &in) {
    return detail::exactNumber<T>(af_max_all, af_max_all_array, in);
}
/** As af_max_all_array(). */
template <> AFAPI array max<array>(const array &in);

/** As af_all_true_all(). */
template <typename T> T allTrue(const array &in) { return detail::number<T>(af_all_true_all, in.get()); }
/** As af_all_true_all_array(). */
template <> AFAPI array allTrue<array>(const array &in);

/** As af_any_true_all(). */
template <typename T> T anyTrue(const array &in) { return detail::number<T>(af_any_true_all, in.get()); }
/** As af_any_true_all_array(). */
template <> AFAPI array anyTrue<array>(const array &in);

/** As af_count_all(). */
template <typename T> T count(const array &in) { return detail::number<T>(af_count_all, in.get()); }
/** As af_count_all_array(). */
template <> AFAPI array count<array>(const array &in);

/** As af_imin_all(). */
template <typename T> void min(T *val, unsigned *idx, const array &in) {
    *val = detail::extreme<T>(af_imin_all, idx, in);
}

/** As af_imax_all(). */
template <typename T> void max(T *val, unsigned *idx, const array &in) {
    *val = detail::extreme<T>(af_imax_all, idx, in);
}

} // namespace af
