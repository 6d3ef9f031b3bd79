/** @file Making and rearranging arrays. */
#pragma once

#include <af/array.h>
#include <af/cpp/numbers.hpp>

namespace af {

/** An array of one value. By default float, double, int, unsigned and the chars all give f32. */
template <typename T>
array constant(T val, const dim4 &dims, dtype ty = static_cast<dtype>(dtype_traits<T>::ctype)) {
    return detail::constant(detail::Scalar(val), dims, ty);
}
template <typename T> array constant(T val, dim_t d0, dtype ty = static_cast<dtype>(dtype_traits<T>::ctype)) {
    return constant(val, dim4(d0), ty);
}
template <typename T>
array constant(T val, dim_t d0, dim_t d1, dtype ty = static_cast<dtype>(dtype_traits<T>::ctype)) {
    return constant(val, dim4(d0, d1), ty);
}
template <typename T>
array constant(T val, dim_t d0, dim_t d1, dim_t d2, dtype ty = static_cast<dtype>(dtype_traits<T>::ctype)) {
    return constant(val, dim4(d0, d1, d2), ty);
}
template <typename T>
array constant(T val, dim_t d0, dim_t d1, dim_t d2, dim_t d3,
               dtype ty = static_cast<dtype>(dtype_traits<T>::ctype)) {
    return constant(val, dim4(d0, d1, d2, d3), ty);
}

/** As af_identity(). */
AFAPI array identity(const dim4 &dims, dtype ty = f32);
AFAPI array identity(dim_t d0, dtype ty = f32);
AFAPI array identity(dim_t d0, dim_t d1, dtype ty = f32);
AFAPI array identity(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
AFAPI array identity(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

/** As af_range(). */
AFAPI array range(const dim4 &dims, int seq_dim = -1, dtype ty = f32);
AFAPI array range(dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1, int seq_dim = -1, dtype ty = f32);

/** As af_iota(). */
AFAPI array iota(const dim4 &dims, const dim4 &tile_dims = dim4(1), dtype ty = f32);

/** Extracts diagonal num, or makes a matrix that has `in` there. */
AFAPI array diag(const array &in, int num = 0, bool extract = true);

/** As af_join(). */
AFAPI array join(int dim, const array &first, const array &second);

/** Joins several arrays along dim. */
AFAPI array join(int dim, const array &first, const array &second, const array &third);
AFAPI array join(int dim, const array &first, const array &second, const array &third, const array &fourth);

/** As af_tile(). */
AFAPI array tile(const array &in, unsigned x, unsigned y = 1, unsigned z = 1, unsigned w = 1);

/** Repeats the array dims[d] times along each dimension d. */
AFAPI array tile(const array &in, const dim4 &dims);

/** As af_reorder(). */
AFAPI array reorder(const array &in, unsigned x, unsigned y = 1, unsigned z = 2, unsigned w = 3);

/** As af_shift(). */
AFAPI array shift(const array &in, int x, int y = 0, int z = 0, int w = 0);

/** The same elements in another shape. dim4(), which is no shape, leaves the array as it is. */
AFAPI array moddims(const array &in, const dim4 &dims);

/** As af_moddims(). */
AFAPI array moddims(const array &in, dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1);
AFAPI array moddims(const array &in, unsigned ndims, const dim_t *dims);

/** As af_flat(). */
AFAPI array flat(const array &in);

/** As af_flip(). */
AFAPI array flip(const array &in, unsigned dim);

/** As af_lower(). */
AFAPI array lower(const array &in, bool is_unit_diag = false);

/** As af_upper(). */
AFAPI array upper(const array &in, bool is_unit_diag = false);

/** As af_select(). */
AFAPI array select(const array &cond, const array &a, const array &b);

/** As af_select_scalar_r(). */
AFAPI array select(const array &cond, const array &a, const double &b);

/** As af_select_scalar_l(). */
AFAPI array select(const array &cond, const double &a, const array &b);

/** As af_replace(). */
AFAPI void replace(array &a, const array &cond, const array &b);

/** As af_replace_scalar(). */
AFAPI void replace(array &a, const array &cond, const double &b);

/** As af_pad(). */
AFAPI array pad(const array &in, const dim4 &beginPadding, const dim4 &endPadding, borderType padFillType);

/** As af_replace_scalar_long(). */
AFAPI void replace(array &a, const array &cond, long long b);

/** As af_replace_scalar_ulong(). */
AFAPI void replace(array &a, const array &cond, unsigned long long b);

/** As af_select_scalar_r_long(). */
AFAPI array select(const array &cond, const array &a, long long b);

/** As af_select_scalar_r_ulong(). */
AFAPI array select(const array &cond, const array &a, unsigned long long b);

/** As af_select_scalar_l_long(). */
AFAPI array select(const array &cond, long long a, const array &b);

/** As af_select_scalar_l_ulong(). */
AFAPI array select(const array &cond, unsigned long long a, const array &b);

} // namespace af
