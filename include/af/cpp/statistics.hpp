/** @file Statistics. */
#pragma once

#include <af/array.h>
#include <af/cpp/numbers.hpp>

namespace af {

/** As af_mean(), by default along the first long dimension. */
AFAPI array mean(const array &in, dim_t dim = -1);

/** As af_mean_weighted(), by default along the first long dimension. */
AFAPI array mean(const array &in, const array &weights, dim_t dim = -1);

/** As af_var(), by default along the first long dimension. */
AF_DEPRECATED("Use an af_var_bias")
AFAPI array var(const array &in, bool isbiased = false, dim_t dim = -1);

/** As af_var_v2(), by default along the first long dimension. */
AFAPI array var(const array &in, af_var_bias bias, dim_t dim = -1);

/** As af_var_weighted(), by default along the first long dimension. */
AFAPI array var(const array &in, const array &weights, dim_t dim = -1);

/** As af_meanvar(). */
AFAPI void meanvar(array &mean, array &var, const array &in, const array &weights,
                   af_var_bias bias = AF_VARIANCE_POPULATION, dim_t dim = -1);

/** As af_stdev(), by default along the first long dimension. */
AF_DEPRECATED("Use an af_var_bias")
AFAPI array stdev(const array &in, dim_t dim = -1);

/** As af_stdev_v2(), by default along the first long dimension. */
AFAPI array stdev(const array &in, af_var_bias bias, dim_t dim = -1);

/** As af_cov(). */
AF_DEPRECATED("Use an af_var_bias")
AFAPI array cov(const array &X, const array &Y, bool isbiased = false);

/** As af_cov_v2(). */
AFAPI array cov(const array &X, const array &Y, af_var_bias bias);

/** As af_median(), by default along the first long dimension. */
AFAPI array median(const array &in, dim_t dim = -1);

/** As af_topk(). */
AFAPI void topk(array &values, array &indices, const array &in, int k, int dim = -1,
                topkFunction order = AF_TOPK_MAX);

// Statistics of every element, as a number of type T.

/** As af_mean_all(). */
template <typename T> T mean(const array &in) { return detail::number<T>(af_mean_all, in.get()); }

/** As af_mean_all_weighted(). */
template <typename T> T mean(const array &in, const array &weights) {
    return detail::number<T>(af_mean_all_weighted, in.get(), weights.get());
}

/** As af_var_all(). */
template <typename T> AF_DEPRECATED("Use an af_var_bias") T var(const array &in, bool isbiased = false) {
    return detail::number<T>(af_var_all, in.get(), isbiased);
}

/** As af_var_all_v2(). */
template <typename T> T var(const array &in, af_var_bias bias) {
    return detail::number<T>(af_var_all_v2, in.get(), bias);
}

/** As af_var_all_weighted(). */
template <typename T> T var(const array &in, const array &weights) {
    return detail::number<T>(af_var_all_weighted, in.get(), weights.get());
}

/** As af_stdev_all(). */
template <typename T> AF_DEPRECATED("Use an af_var_bias") T stdev(const array &in) {
    return detail::number<T>(af_stdev_all, in.get());
}

/** As af_stdev_all_v2(). */
template <typename T> T stdev(const array &in, af_var_bias bias) {
    return detail::number<T>(af_stdev_all_v2, in.get(), bias);
}

/** As af_median_all(). */
template <typename T> T median(const array &in) { return detail::number<T>(af_median_all, in.get()); }

/** As af_corrcoef(). */
template <typename T> T corrcoef(const array &X, const array &Y) {
    return detail::number<T>(af_corrcoef, X.get(), Y.get());
}

} // namespace af
