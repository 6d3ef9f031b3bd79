/** @file The afx_ form of each af_ function on arrays. Written by scripts/generate_expr.py; do not edit. */
#pragma once

#include <af/scope.h>
#include <arrayfire.h>

// clang-format off
/** @cond */
#define AFX_PASSES(call) (!afx_error() && (afx_check(call) || (afx_blame(__func__), false)))
#define AFX_ARRAY(call) \
    af_array afx_out = NULL; return afx_error() ? NULL : afx_blaming(__func__, afx_take(call, &afx_out))
#define AFX_PAIR(call)                                    \
    afx_pair afx_out = {NULL, NULL};                      \
    if (!AFX_PASSES(call)) return afx_out;                \
    afx_out.first = afx_take(AF_SUCCESS, &afx_out.first); \
    afx_out.second = afx_take(AF_SUCCESS, &afx_out.second); return afx_out
#define AFX_REAL(call) \
    double afx_out[2] = {0, 0}; return afx_take_real(AFX_PASSES(call) ? AF_SUCCESS : afx_error(), afx_out)
#define AFX_COMPLEX(call) \
    double afx_out[2] = {0, 0}; \
    if (!AFX_PASSES(call)) afx_out[0] = afx_out[1] = __builtin_nan(""); \
    return afx_from_parts(afx_out)
#define AFX_SCALAR(T, call) T afx_out = (T)0; (void)AFX_PASSES(call); return afx_out
#define AFX_SAME(array, call) return AFX_PASSES(call) ? (array) : NULL
#define AFX_VOID(call) (void)AFX_PASSES(call)
/** @endcond */

// algorithm.h
/** The array that af_sum() makes, which the scope owns. */
static inline af_array afx_sum(af_array in, int dim) { AFX_ARRAY(af_sum(&afx_out, in, dim)); }
/** The array that af_product() makes, which the scope owns. */
static inline af_array afx_product(af_array in, int dim) { AFX_ARRAY(af_product(&afx_out, in, dim)); }
/** The array that af_min() makes, which the scope owns. */
static inline af_array afx_min(af_array in, int dim) { AFX_ARRAY(af_min(&afx_out, in, dim)); }
/** The array that af_max() makes, which the scope owns. */
static inline af_array afx_max(af_array in, int dim) { AFX_ARRAY(af_max(&afx_out, in, dim)); }
/** The array that af_sum_nan() makes, which the scope owns. */
static inline af_array afx_sum_nan(af_array in, int dim, double nanval) { AFX_ARRAY(af_sum_nan(&afx_out, in, dim, nanval)); }
/** The array that af_product_nan() makes, which the scope owns. */
static inline af_array afx_product_nan(af_array in, int dim, double nanval) { AFX_ARRAY(af_product_nan(&afx_out, in, dim, nanval)); }
/** The array that af_all_true() makes, which the scope owns. */
static inline af_array afx_all_true(af_array in, int dim) { AFX_ARRAY(af_all_true(&afx_out, in, dim)); }
/** The array that af_any_true() makes, which the scope owns. */
static inline af_array afx_any_true(af_array in, int dim) { AFX_ARRAY(af_any_true(&afx_out, in, dim)); }
/** The array that af_count() makes, which the scope owns. */
static inline af_array afx_count(af_array in, int dim) { AFX_ARRAY(af_count(&afx_out, in, dim)); }
/** The two arrays that af_imin() makes, which the scope owns. */
static inline afx_pair afx_imin(af_array in, int dim) { AFX_PAIR(af_imin(&afx_out.first, &afx_out.second, in, dim)); }
/** The two arrays that af_imax() makes, which the scope owns. */
static inline afx_pair afx_imax(af_array in, int dim) { AFX_PAIR(af_imax(&afx_out.first, &afx_out.second, in, dim)); }
/** The two arrays that af_max_ragged() makes, which the scope owns. */
static inline afx_pair afx_max_ragged(af_array in, af_array ragged_len, int dim) { AFX_PAIR(af_max_ragged(&afx_out.first, &afx_out.second, in, ragged_len, dim)); }
/** The real number that af_all_true_all() gives. */
static inline double afx_all_true_all(af_array in) { AFX_REAL(af_all_true_all(afx_out, afx_out + 1, in)); }
/** The real number that af_any_true_all() gives. */
static inline double afx_any_true_all(af_array in) { AFX_REAL(af_any_true_all(afx_out, afx_out + 1, in)); }
/** The real number that af_count_all() gives. */
static inline double afx_count_all(af_array in) { AFX_REAL(af_count_all(afx_out, afx_out + 1, in)); }
/** The real number that af_imax_all() gives. */
static inline double afx_imax_all(unsigned *idx, af_array in) { AFX_REAL(af_imax_all(afx_out, afx_out + 1, idx, in)); }
/** The real number that af_imin_all() gives. */
static inline double afx_imin_all(unsigned *idx, af_array in) { AFX_REAL(af_imin_all(afx_out, afx_out + 1, idx, in)); }
/** The real number that af_max_all() gives. */
static inline double afx_max_all(af_array in) { AFX_REAL(af_max_all(afx_out, afx_out + 1, in)); }
/** The complex number that af_max_all() gives. */
static inline afx_complex afx_max_all_complex(af_array in) { AFX_COMPLEX(af_max_all(afx_out, afx_out + 1, in)); }
/** The real number that af_min_all() gives. */
static inline double afx_min_all(af_array in) { AFX_REAL(af_min_all(afx_out, afx_out + 1, in)); }
/** The complex number that af_min_all() gives. */
static inline afx_complex afx_min_all_complex(af_array in) { AFX_COMPLEX(af_min_all(afx_out, afx_out + 1, in)); }
/** The real number that af_product_all() gives. */
static inline double afx_product_all(af_array in) { AFX_REAL(af_product_all(afx_out, afx_out + 1, in)); }
/** The complex number that af_product_all() gives. */
static inline afx_complex afx_product_all_complex(af_array in) { AFX_COMPLEX(af_product_all(afx_out, afx_out + 1, in)); }
/** The real number that af_product_nan_all() gives. */
static inline double afx_product_nan_all(af_array in, double nanval) { AFX_REAL(af_product_nan_all(afx_out, afx_out + 1, in, nanval)); }
/** The complex number that af_product_nan_all() gives. */
static inline afx_complex afx_product_nan_all_complex(af_array in, double nanval) { AFX_COMPLEX(af_product_nan_all(afx_out, afx_out + 1, in, nanval)); }
/** The real number that af_sum_all() gives. */
static inline double afx_sum_all(af_array in) { AFX_REAL(af_sum_all(afx_out, afx_out + 1, in)); }
/** The complex number that af_sum_all() gives. */
static inline afx_complex afx_sum_all_complex(af_array in) { AFX_COMPLEX(af_sum_all(afx_out, afx_out + 1, in)); }
/** The real number that af_sum_nan_all() gives. */
static inline double afx_sum_nan_all(af_array in, double nanval) { AFX_REAL(af_sum_nan_all(afx_out, afx_out + 1, in, nanval)); }
/** The complex number that af_sum_nan_all() gives. */
static inline afx_complex afx_sum_nan_all_complex(af_array in, double nanval) { AFX_COMPLEX(af_sum_nan_all(afx_out, afx_out + 1, in, nanval)); }
/** The array that af_all_true_all_array() makes, which the scope owns. */
static inline af_array afx_all_true_all_array(af_array in) { AFX_ARRAY(af_all_true_all_array(&afx_out, in)); }
/** The array that af_any_true_all_array() makes, which the scope owns. */
static inline af_array afx_any_true_all_array(af_array in) { AFX_ARRAY(af_any_true_all_array(&afx_out, in)); }
/** The array that af_count_all_array() makes, which the scope owns. */
static inline af_array afx_count_all_array(af_array in) { AFX_ARRAY(af_count_all_array(&afx_out, in)); }
/** The array that af_max_all_array() makes, which the scope owns. */
static inline af_array afx_max_all_array(af_array in) { AFX_ARRAY(af_max_all_array(&afx_out, in)); }
/** The array that af_min_all_array() makes, which the scope owns. */
static inline af_array afx_min_all_array(af_array in) { AFX_ARRAY(af_min_all_array(&afx_out, in)); }
/** The array that af_product_all_array() makes, which the scope owns. */
static inline af_array afx_product_all_array(af_array in) { AFX_ARRAY(af_product_all_array(&afx_out, in)); }
/** The array that af_product_nan_all_array() makes, which the scope owns. */
static inline af_array afx_product_nan_all_array(af_array in, double nanval) { AFX_ARRAY(af_product_nan_all_array(&afx_out, in, nanval)); }
/** The array that af_sum_all_array() makes, which the scope owns. */
static inline af_array afx_sum_all_array(af_array in) { AFX_ARRAY(af_sum_all_array(&afx_out, in)); }
/** The array that af_sum_nan_all_array() makes, which the scope owns. */
static inline af_array afx_sum_nan_all_array(af_array in, double nanval) { AFX_ARRAY(af_sum_nan_all_array(&afx_out, in, nanval)); }
/** The two arrays that af_product_by_key_nan() makes, which the scope owns. */
static inline afx_pair afx_product_by_key_nan(af_array keys, af_array vals, int dim, double nanval) { AFX_PAIR(af_product_by_key_nan(&afx_out.first, &afx_out.second, keys, vals, dim, nanval)); }
/** The two arrays that af_sum_by_key_nan() makes, which the scope owns. */
static inline afx_pair afx_sum_by_key_nan(af_array keys, af_array vals, int dim, double nanval) { AFX_PAIR(af_sum_by_key_nan(&afx_out.first, &afx_out.second, keys, vals, dim, nanval)); }
/** The two arrays that af_sum_by_key() makes, which the scope owns. */
static inline afx_pair afx_sum_by_key(af_array keys, af_array vals, int dim) { AFX_PAIR(af_sum_by_key(&afx_out.first, &afx_out.second, keys, vals, dim)); }
/** The two arrays that af_product_by_key() makes, which the scope owns. */
static inline afx_pair afx_product_by_key(af_array keys, af_array vals, int dim) { AFX_PAIR(af_product_by_key(&afx_out.first, &afx_out.second, keys, vals, dim)); }
/** The two arrays that af_min_by_key() makes, which the scope owns. */
static inline afx_pair afx_min_by_key(af_array keys, af_array vals, int dim) { AFX_PAIR(af_min_by_key(&afx_out.first, &afx_out.second, keys, vals, dim)); }
/** The two arrays that af_max_by_key() makes, which the scope owns. */
static inline afx_pair afx_max_by_key(af_array keys, af_array vals, int dim) { AFX_PAIR(af_max_by_key(&afx_out.first, &afx_out.second, keys, vals, dim)); }
/** The two arrays that af_all_true_by_key() makes, which the scope owns. */
static inline afx_pair afx_all_true_by_key(af_array keys, af_array vals, int dim) { AFX_PAIR(af_all_true_by_key(&afx_out.first, &afx_out.second, keys, vals, dim)); }
/** The two arrays that af_any_true_by_key() makes, which the scope owns. */
static inline afx_pair afx_any_true_by_key(af_array keys, af_array vals, int dim) { AFX_PAIR(af_any_true_by_key(&afx_out.first, &afx_out.second, keys, vals, dim)); }
/** The two arrays that af_count_by_key() makes, which the scope owns. */
static inline afx_pair afx_count_by_key(af_array keys, af_array vals, int dim) { AFX_PAIR(af_count_by_key(&afx_out.first, &afx_out.second, keys, vals, dim)); }
/** The array that af_accum() makes, which the scope owns. */
static inline af_array afx_accum(af_array in, int dim) { AFX_ARRAY(af_accum(&afx_out, in, dim)); }
/** The array that af_scan() makes, which the scope owns. */
static inline af_array afx_scan(af_array in, int dim, af_binary_op op, bool inclusive_scan) { AFX_ARRAY(af_scan(&afx_out, in, dim, op, inclusive_scan)); }
/** The array that af_scan_by_key() makes, which the scope owns. */
static inline af_array afx_scan_by_key(af_array key, af_array in, int dim, af_binary_op op, bool inclusive_scan) { AFX_ARRAY(af_scan_by_key(&afx_out, key, in, dim, op, inclusive_scan)); }
/** The array that af_where() makes, which the scope owns. */
static inline af_array afx_where(af_array in) { AFX_ARRAY(af_where(&afx_out, in)); }
/** The array that af_diff1() makes, which the scope owns. */
static inline af_array afx_diff1(af_array in, int dim) { AFX_ARRAY(af_diff1(&afx_out, in, dim)); }
/** The array that af_diff2() makes, which the scope owns. */
static inline af_array afx_diff2(af_array in, int dim) { AFX_ARRAY(af_diff2(&afx_out, in, dim)); }
/** The array that af_sort() makes, which the scope owns. */
static inline af_array afx_sort(af_array in, unsigned dim, bool isAscending) { AFX_ARRAY(af_sort(&afx_out, in, dim, isAscending)); }
/** The two arrays that af_sort_index() makes, which the scope owns. */
static inline afx_pair afx_sort_index(af_array in, unsigned dim, bool isAscending) { AFX_PAIR(af_sort_index(&afx_out.first, &afx_out.second, in, dim, isAscending)); }
/** The two arrays that af_sort_by_key() makes, which the scope owns. */
static inline afx_pair afx_sort_by_key(af_array keys, af_array values, unsigned dim, bool isAscending) { AFX_PAIR(af_sort_by_key(&afx_out.first, &afx_out.second, keys, values, dim, isAscending)); }
/** The array that af_set_unique() makes, which the scope owns. */
static inline af_array afx_set_unique(af_array in, bool is_sorted) { AFX_ARRAY(af_set_unique(&afx_out, in, is_sorted)); }
/** The array that af_set_union() makes, which the scope owns. */
static inline af_array afx_set_union(af_array first, af_array second, bool is_unique) { AFX_ARRAY(af_set_union(&afx_out, first, second, is_unique)); }
/** The array that af_set_intersect() makes, which the scope owns. */
static inline af_array afx_set_intersect(af_array first, af_array second, bool is_unique) { AFX_ARRAY(af_set_intersect(&afx_out, first, second, is_unique)); }

// arith.h
/** af_add() of arrays or numbers, with broadcasting. */
#define afx_add(a, b) afx_binary("afx_add", af_add, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_sub() of arrays or numbers, with broadcasting. */
#define afx_sub(a, b) afx_binary("afx_sub", af_sub, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_mul() of arrays or numbers, with broadcasting. */
#define afx_mul(a, b) afx_binary("afx_mul", af_mul, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_div() of arrays or numbers, with broadcasting. */
#define afx_div(a, b) afx_binary("afx_div", af_div, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_minof() of arrays or numbers, with broadcasting. */
#define afx_minof(a, b) afx_binary("afx_minof", af_minof, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_maxof() of arrays or numbers, with broadcasting. */
#define afx_maxof(a, b) afx_binary("afx_maxof", af_maxof, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_mod() of arrays or numbers, with broadcasting. */
#define afx_mod(a, b) afx_binary("afx_mod", af_mod, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_rem() of arrays or numbers, with broadcasting. */
#define afx_rem(a, b) afx_binary("afx_rem", af_rem, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_pow() of arrays or numbers, with broadcasting. */
#define afx_pow(a, b) afx_binary("afx_pow", af_pow, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_root() of arrays or numbers, with broadcasting. */
#define afx_root(a, b) afx_binary("afx_root", af_root, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_atan2() of arrays or numbers, with broadcasting. */
#define afx_atan2(a, b) afx_binary("afx_atan2", af_atan2, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_hypot() of arrays or numbers, with broadcasting. */
#define afx_hypot(a, b) afx_binary("afx_hypot", af_hypot, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_lt() of arrays or numbers, with broadcasting. */
#define afx_lt(a, b) afx_binary("afx_lt", af_lt, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_le() of arrays or numbers, with broadcasting. */
#define afx_le(a, b) afx_binary("afx_le", af_le, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_gt() of arrays or numbers, with broadcasting. */
#define afx_gt(a, b) afx_binary("afx_gt", af_gt, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_ge() of arrays or numbers, with broadcasting. */
#define afx_ge(a, b) afx_binary("afx_ge", af_ge, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_eq() of arrays or numbers, with broadcasting. */
#define afx_eq(a, b) afx_binary("afx_eq", af_eq, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_neq() of arrays or numbers, with broadcasting. */
#define afx_neq(a, b) afx_binary("afx_neq", af_neq, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_and() of arrays or numbers, with broadcasting. */
#define afx_and(a, b) afx_binary("afx_and", af_and, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_or() of arrays or numbers, with broadcasting. */
#define afx_or(a, b) afx_binary("afx_or", af_or, AFX_OPERAND(a), AFX_OPERAND(b))
/** The array that af_not() makes, which the scope owns. */
static inline af_array afx_not(af_array in) { AFX_ARRAY(af_not(&afx_out, in)); }
/** af_bitand() of arrays or numbers, with broadcasting. */
#define afx_bitand(a, b) afx_binary("afx_bitand", af_bitand, AFX_OPERAND(a), AFX_OPERAND(b))
/** The array that af_bitnot() makes, which the scope owns. */
static inline af_array afx_bitnot(af_array in) { AFX_ARRAY(af_bitnot(&afx_out, in)); }
/** af_bitor() of arrays or numbers, with broadcasting. */
#define afx_bitor(a, b) afx_binary("afx_bitor", af_bitor, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_bitshiftl() of arrays or numbers, with broadcasting. */
#define afx_bitshiftl(a, b) afx_binary("afx_bitshiftl", af_bitshiftl, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_bitshiftr() of arrays or numbers, with broadcasting. */
#define afx_bitshiftr(a, b) afx_binary("afx_bitshiftr", af_bitshiftr, AFX_OPERAND(a), AFX_OPERAND(b))
/** af_bitxor() of arrays or numbers, with broadcasting. */
#define afx_bitxor(a, b) afx_binary("afx_bitxor", af_bitxor, AFX_OPERAND(a), AFX_OPERAND(b))
/** The array that af_iszero() makes, which the scope owns. */
static inline af_array afx_iszero(af_array in) { AFX_ARRAY(af_iszero(&afx_out, in)); }
/** The array that af_isinf() makes, which the scope owns. */
static inline af_array afx_isinf(af_array in) { AFX_ARRAY(af_isinf(&afx_out, in)); }
/** The array that af_isnan() makes, which the scope owns. */
static inline af_array afx_isnan(af_array in) { AFX_ARRAY(af_isnan(&afx_out, in)); }
/** The array that af_cast() makes, which the scope owns. */
static inline af_array afx_cast(af_array in, af_dtype type) { AFX_ARRAY(af_cast(&afx_out, in, type)); }
/** The array that af_cplx() makes, which the scope owns. */
static inline af_array afx_cplx(af_array in) { AFX_ARRAY(af_cplx(&afx_out, in)); }
/** af_cplx2() of arrays or numbers, with broadcasting. */
#define afx_cplx2(a, b) afx_binary("afx_cplx2", af_cplx2, AFX_OPERAND(a), AFX_OPERAND(b))
/** The array that af_real() makes, which the scope owns. */
static inline af_array afx_real(af_array in) { AFX_ARRAY(af_real(&afx_out, in)); }
/** The array that af_imag() makes, which the scope owns. */
static inline af_array afx_imag(af_array in) { AFX_ARRAY(af_imag(&afx_out, in)); }
/** The array that af_conjg() makes, which the scope owns. */
static inline af_array afx_conjg(af_array in) { AFX_ARRAY(af_conjg(&afx_out, in)); }
/** The array that af_arg() makes, which the scope owns. */
static inline af_array afx_arg(af_array in) { AFX_ARRAY(af_arg(&afx_out, in)); }
/** The array that af_sign() makes, which the scope owns. */
static inline af_array afx_sign(af_array in) { AFX_ARRAY(af_sign(&afx_out, in)); }
/** The array that af_sin() makes, which the scope owns. */
static inline af_array afx_sin(af_array in) { AFX_ARRAY(af_sin(&afx_out, in)); }
/** The array that af_cos() makes, which the scope owns. */
static inline af_array afx_cos(af_array in) { AFX_ARRAY(af_cos(&afx_out, in)); }
/** The array that af_tan() makes, which the scope owns. */
static inline af_array afx_tan(af_array in) { AFX_ARRAY(af_tan(&afx_out, in)); }
/** The array that af_asin() makes, which the scope owns. */
static inline af_array afx_asin(af_array in) { AFX_ARRAY(af_asin(&afx_out, in)); }
/** The array that af_acos() makes, which the scope owns. */
static inline af_array afx_acos(af_array in) { AFX_ARRAY(af_acos(&afx_out, in)); }
/** The array that af_atan() makes, which the scope owns. */
static inline af_array afx_atan(af_array in) { AFX_ARRAY(af_atan(&afx_out, in)); }
/** The array that af_sinh() makes, which the scope owns. */
static inline af_array afx_sinh(af_array in) { AFX_ARRAY(af_sinh(&afx_out, in)); }
/** The array that af_cosh() makes, which the scope owns. */
static inline af_array afx_cosh(af_array in) { AFX_ARRAY(af_cosh(&afx_out, in)); }
/** The array that af_tanh() makes, which the scope owns. */
static inline af_array afx_tanh(af_array in) { AFX_ARRAY(af_tanh(&afx_out, in)); }
/** The array that af_asinh() makes, which the scope owns. */
static inline af_array afx_asinh(af_array in) { AFX_ARRAY(af_asinh(&afx_out, in)); }
/** The array that af_acosh() makes, which the scope owns. */
static inline af_array afx_acosh(af_array in) { AFX_ARRAY(af_acosh(&afx_out, in)); }
/** The array that af_atanh() makes, which the scope owns. */
static inline af_array afx_atanh(af_array in) { AFX_ARRAY(af_atanh(&afx_out, in)); }
/** The array that af_exp() makes, which the scope owns. */
static inline af_array afx_exp(af_array in) { AFX_ARRAY(af_exp(&afx_out, in)); }
/** The array that af_log() makes, which the scope owns. */
static inline af_array afx_log(af_array in) { AFX_ARRAY(af_log(&afx_out, in)); }
/** The array that af_sqrt() makes, which the scope owns. */
static inline af_array afx_sqrt(af_array in) { AFX_ARRAY(af_sqrt(&afx_out, in)); }
/** The array that af_expm1() makes, which the scope owns. */
static inline af_array afx_expm1(af_array in) { AFX_ARRAY(af_expm1(&afx_out, in)); }
/** The array that af_log1p() makes, which the scope owns. */
static inline af_array afx_log1p(af_array in) { AFX_ARRAY(af_log1p(&afx_out, in)); }
/** The array that af_log2() makes, which the scope owns. */
static inline af_array afx_log2(af_array in) { AFX_ARRAY(af_log2(&afx_out, in)); }
/** The array that af_log10() makes, which the scope owns. */
static inline af_array afx_log10(af_array in) { AFX_ARRAY(af_log10(&afx_out, in)); }
/** The array that af_cbrt() makes, which the scope owns. */
static inline af_array afx_cbrt(af_array in) { AFX_ARRAY(af_cbrt(&afx_out, in)); }
/** The array that af_erf() makes, which the scope owns. */
static inline af_array afx_erf(af_array in) { AFX_ARRAY(af_erf(&afx_out, in)); }
/** The array that af_erfc() makes, which the scope owns. */
static inline af_array afx_erfc(af_array in) { AFX_ARRAY(af_erfc(&afx_out, in)); }
/** The array that af_tgamma() makes, which the scope owns. */
static inline af_array afx_tgamma(af_array in) { AFX_ARRAY(af_tgamma(&afx_out, in)); }
/** The array that af_lgamma() makes, which the scope owns. */
static inline af_array afx_lgamma(af_array in) { AFX_ARRAY(af_lgamma(&afx_out, in)); }
/** The array that af_rsqrt() makes, which the scope owns. */
static inline af_array afx_rsqrt(af_array in) { AFX_ARRAY(af_rsqrt(&afx_out, in)); }
/** The array that af_sigmoid() makes, which the scope owns. */
static inline af_array afx_sigmoid(af_array in) { AFX_ARRAY(af_sigmoid(&afx_out, in)); }
/** The array that af_factorial() makes, which the scope owns. */
static inline af_array afx_factorial(af_array in) { AFX_ARRAY(af_factorial(&afx_out, in)); }
/** The array that af_pow2() makes, which the scope owns. */
static inline af_array afx_pow2(af_array in) { AFX_ARRAY(af_pow2(&afx_out, in)); }

// array.h
/** The array that af_create_array() makes, which the scope owns. */
static inline af_array afx_create_array(const void *data, unsigned ndims, const dim_t *dims, af_dtype type) { AFX_ARRAY(af_create_array(&afx_out, data, ndims, dims, type)); }
/** The array that af_create_handle() makes, which the scope owns. */
static inline af_array afx_create_handle(unsigned ndims, const dim_t *dims, af_dtype type) { AFX_ARRAY(af_create_handle(&afx_out, ndims, dims, type)); }
/** The array that af_copy_array() makes, which the scope owns. */
static inline af_array afx_copy_array(af_array in) { AFX_ARRAY(af_copy_array(&afx_out, in)); }
/** The array that af_retain_array() makes, which the scope owns. */
static inline af_array afx_retain_array(af_array in) { AFX_ARRAY(af_retain_array(&afx_out, in)); }
/** Calls af_write_array(), and returns the array that it was given first. */
static inline af_array afx_write_array(af_array arr, const void *data, size_t bytes, af_source src) { AFX_SAME(arr, af_write_array(arr, data, bytes, src)); }
/** Calls af_get_data_ptr(), and keeps its error. */
static inline void afx_get_data_ptr(void *data, af_array arr) { AFX_VOID(af_get_data_ptr(data, arr)); }
/** Calls af_get_scalar(), and keeps its error. */
static inline void afx_get_scalar(void *output_value, af_array arr) { AFX_VOID(af_get_scalar(output_value, arr)); }
/** The value that af_get_data_ref_count() gives. */
static inline int afx_get_data_ref_count(af_array in) { AFX_SCALAR(int, af_get_data_ref_count(&afx_out, in)); }
/** Calls af_eval(), and returns the array that it was given first. */
static inline af_array afx_eval(af_array in) { AFX_SAME(in, af_eval(in)); }
/** The value that af_get_elements() gives. */
static inline dim_t afx_get_elements(af_array arr) { AFX_SCALAR(dim_t, af_get_elements(&afx_out, arr)); }
/** The value that af_get_type() gives. */
static inline af_dtype afx_get_type(af_array arr) { AFX_SCALAR(af_dtype, af_get_type(&afx_out, arr)); }
/** Calls af_get_dims(), and keeps its error. */
static inline void afx_get_dims(dim_t *d0, dim_t *d1, dim_t *d2, dim_t *d3, af_array arr) { AFX_VOID(af_get_dims(d0, d1, d2, d3, arr)); }
/** The value that af_get_numdims() gives. */
static inline unsigned afx_get_numdims(af_array arr) { AFX_SCALAR(unsigned, af_get_numdims(&afx_out, arr)); }
/** The value that af_is_empty() gives. */
static inline bool afx_is_empty(af_array arr) { AFX_SCALAR(bool, af_is_empty(&afx_out, arr)); }
/** The value that af_is_scalar() gives. */
static inline bool afx_is_scalar(af_array arr) { AFX_SCALAR(bool, af_is_scalar(&afx_out, arr)); }
/** The value that af_is_row() gives. */
static inline bool afx_is_row(af_array arr) { AFX_SCALAR(bool, af_is_row(&afx_out, arr)); }
/** The value that af_is_column() gives. */
static inline bool afx_is_column(af_array arr) { AFX_SCALAR(bool, af_is_column(&afx_out, arr)); }
/** The value that af_is_vector() gives. */
static inline bool afx_is_vector(af_array arr) { AFX_SCALAR(bool, af_is_vector(&afx_out, arr)); }
/** The value that af_is_bool() gives. */
static inline bool afx_is_bool(af_array arr) { AFX_SCALAR(bool, af_is_bool(&afx_out, arr)); }
/** The value that af_is_complex() gives. */
static inline bool afx_is_complex(af_array arr) { AFX_SCALAR(bool, af_is_complex(&afx_out, arr)); }
/** The value that af_is_double() gives. */
static inline bool afx_is_double(af_array arr) { AFX_SCALAR(bool, af_is_double(&afx_out, arr)); }
/** The value that af_is_floating() gives. */
static inline bool afx_is_floating(af_array arr) { AFX_SCALAR(bool, af_is_floating(&afx_out, arr)); }
/** The value that af_is_half() gives. */
static inline bool afx_is_half(af_array arr) { AFX_SCALAR(bool, af_is_half(&afx_out, arr)); }
/** The value that af_is_integer() gives. */
static inline bool afx_is_integer(af_array arr) { AFX_SCALAR(bool, af_is_integer(&afx_out, arr)); }
/** The value that af_is_real() gives. */
static inline bool afx_is_real(af_array arr) { AFX_SCALAR(bool, af_is_real(&afx_out, arr)); }
/** The value that af_is_realfloating() gives. */
static inline bool afx_is_realfloating(af_array arr) { AFX_SCALAR(bool, af_is_realfloating(&afx_out, arr)); }
/** The value that af_is_single() gives. */
static inline bool afx_is_single(af_array arr) { AFX_SCALAR(bool, af_is_single(&afx_out, arr)); }
/** The value that af_is_sparse() gives. */
static inline bool afx_is_sparse(af_array arr) { AFX_SCALAR(bool, af_is_sparse(&afx_out, arr)); }

// backend.h
/** The value that af_get_backend_id() gives. */
static inline af_backend afx_get_backend_id(af_array in) { AFX_SCALAR(af_backend, af_get_backend_id(&afx_out, in)); }
/** The value that af_get_device_id() gives. */
static inline int afx_get_device_id(af_array in) { AFX_SCALAR(int, af_get_device_id(&afx_out, in)); }

// blas.h
/** The array that af_matmul() makes, which the scope owns. */
static inline af_array afx_matmul(af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) { AFX_ARRAY(af_matmul(&afx_out, lhs, rhs, optLhs, optRhs)); }
/** The array that af_dot() makes, which the scope owns. */
static inline af_array afx_dot(af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) { AFX_ARRAY(af_dot(&afx_out, lhs, rhs, optLhs, optRhs)); }
/** The real number that af_dot_all() gives. */
static inline double afx_dot_all(af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) { AFX_REAL(af_dot_all(afx_out, afx_out + 1, lhs, rhs, optLhs, optRhs)); }
/** The complex number that af_dot_all() gives. */
static inline afx_complex afx_dot_all_complex(af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) { AFX_COMPLEX(af_dot_all(afx_out, afx_out + 1, lhs, rhs, optLhs, optRhs)); }
/** The array that af_transpose() makes, which the scope owns. */
static inline af_array afx_transpose(af_array in, bool conjugate) { AFX_ARRAY(af_transpose(&afx_out, in, conjugate)); }
/** Calls af_transpose_inplace(), and returns the array that it was given first. */
static inline af_array afx_transpose_inplace(af_array in, bool conjugate) { AFX_SAME(in, af_transpose_inplace(in, conjugate)); }

// data.h
/** The array that af_constant() makes, which the scope owns. */
static inline af_array afx_constant(double val, unsigned ndims, const dim_t *dims, af_dtype type) { AFX_ARRAY(af_constant(&afx_out, val, ndims, dims, type)); }
/** The array that af_constant_complex() makes, which the scope owns. */
static inline af_array afx_constant_complex(double real, double imag, unsigned ndims, const dim_t *dims, af_dtype type) { AFX_ARRAY(af_constant_complex(&afx_out, real, imag, ndims, dims, type)); }
/** The array that af_constant_long() makes, which the scope owns. */
static inline af_array afx_constant_long(long long val, unsigned ndims, const dim_t *dims) { AFX_ARRAY(af_constant_long(&afx_out, val, ndims, dims)); }
/** The array that af_constant_ulong() makes, which the scope owns. */
static inline af_array afx_constant_ulong(unsigned long long val, unsigned ndims, const dim_t *dims) { AFX_ARRAY(af_constant_ulong(&afx_out, val, ndims, dims)); }
/** The array that af_range() makes, which the scope owns. */
static inline af_array afx_range(unsigned ndims, const dim_t *dims, int seq_dim, af_dtype type) { AFX_ARRAY(af_range(&afx_out, ndims, dims, seq_dim, type)); }
/** The array that af_iota() makes, which the scope owns. */
static inline af_array afx_iota(unsigned ndims, const dim_t *dims, unsigned t_ndims, const dim_t *tdims, af_dtype type) { AFX_ARRAY(af_iota(&afx_out, ndims, dims, t_ndims, tdims, type)); }
/** The array that af_identity() makes, which the scope owns. */
static inline af_array afx_identity(unsigned ndims, const dim_t *dims, af_dtype type) { AFX_ARRAY(af_identity(&afx_out, ndims, dims, type)); }
/** The array that af_diag_create() makes, which the scope owns. */
static inline af_array afx_diag_create(af_array in, int num) { AFX_ARRAY(af_diag_create(&afx_out, in, num)); }
/** The array that af_diag_extract() makes, which the scope owns. */
static inline af_array afx_diag_extract(af_array in, int num) { AFX_ARRAY(af_diag_extract(&afx_out, in, num)); }
/** The array that af_lower() makes, which the scope owns. */
static inline af_array afx_lower(af_array in, bool is_unit_diag) { AFX_ARRAY(af_lower(&afx_out, in, is_unit_diag)); }
/** The array that af_upper() makes, which the scope owns. */
static inline af_array afx_upper(af_array in, bool is_unit_diag) { AFX_ARRAY(af_upper(&afx_out, in, is_unit_diag)); }
/** The array that af_join() makes, which the scope owns. */
static inline af_array afx_join(int dim, af_array first, af_array second) { AFX_ARRAY(af_join(&afx_out, dim, first, second)); }
/** The array that af_join_many() makes, which the scope owns. */
static inline af_array afx_join_many(int dim, unsigned n_arrays, const af_array *inputs) { AFX_ARRAY(af_join_many(&afx_out, dim, n_arrays, inputs)); }
/** The array that af_tile() makes, which the scope owns. */
static inline af_array afx_tile(af_array in, unsigned x, unsigned y, unsigned z, unsigned w) { AFX_ARRAY(af_tile(&afx_out, in, x, y, z, w)); }
/** The array that af_reorder() makes, which the scope owns. */
static inline af_array afx_reorder(af_array in, unsigned x, unsigned y, unsigned z, unsigned w) { AFX_ARRAY(af_reorder(&afx_out, in, x, y, z, w)); }
/** The array that af_shift() makes, which the scope owns. */
static inline af_array afx_shift(af_array in, int x, int y, int z, int w) { AFX_ARRAY(af_shift(&afx_out, in, x, y, z, w)); }
/** The array that af_flip() makes, which the scope owns. */
static inline af_array afx_flip(af_array in, unsigned dim) { AFX_ARRAY(af_flip(&afx_out, in, dim)); }
/** The array that af_moddims() makes, which the scope owns. */
static inline af_array afx_moddims(af_array in, unsigned ndims, const dim_t *dims) { AFX_ARRAY(af_moddims(&afx_out, in, ndims, dims)); }
/** The array that af_flat() makes, which the scope owns. */
static inline af_array afx_flat(af_array in) { AFX_ARRAY(af_flat(&afx_out, in)); }
/** The array that af_pad() makes, which the scope owns. */
static inline af_array afx_pad(af_array in, unsigned begin_ndims, const dim_t *begin_dims, unsigned end_ndims, const dim_t *end_dims, af_border_type pad_fill_type) { AFX_ARRAY(af_pad(&afx_out, in, begin_ndims, begin_dims, end_ndims, end_dims, pad_fill_type)); }
/** The array that af_select_scalar_l() makes, which the scope owns. */
static inline af_array afx_select_scalar_l(af_array cond, double a, af_array b) { AFX_ARRAY(af_select_scalar_l(&afx_out, cond, a, b)); }
/** The array that af_select_scalar_l_long() makes, which the scope owns. */
static inline af_array afx_select_scalar_l_long(af_array cond, long long a, af_array b) { AFX_ARRAY(af_select_scalar_l_long(&afx_out, cond, a, b)); }
/** The array that af_select_scalar_l_ulong() makes, which the scope owns. */
static inline af_array afx_select_scalar_l_ulong(af_array cond, unsigned long long a, af_array b) { AFX_ARRAY(af_select_scalar_l_ulong(&afx_out, cond, a, b)); }
/** The array that af_select_scalar_r() makes, which the scope owns. */
static inline af_array afx_select_scalar_r(af_array cond, af_array a, double b) { AFX_ARRAY(af_select_scalar_r(&afx_out, cond, a, b)); }
/** The array that af_select_scalar_r_long() makes, which the scope owns. */
static inline af_array afx_select_scalar_r_long(af_array cond, af_array a, long long b) { AFX_ARRAY(af_select_scalar_r_long(&afx_out, cond, a, b)); }
/** The array that af_select_scalar_r_ulong() makes, which the scope owns. */
static inline af_array afx_select_scalar_r_ulong(af_array cond, af_array a, unsigned long long b) { AFX_ARRAY(af_select_scalar_r_ulong(&afx_out, cond, a, b)); }
/** Calls af_replace(), and returns the array that it was given first. */
static inline af_array afx_replace(af_array a, af_array cond, af_array b) { AFX_SAME(a, af_replace(a, cond, b)); }
/** Calls af_replace_scalar(), and returns the array that it was given first. */
static inline af_array afx_replace_scalar(af_array a, af_array cond, double b) { AFX_SAME(a, af_replace_scalar(a, cond, b)); }
/** Calls af_replace_scalar_long(), and returns the array that it was given first. */
static inline af_array afx_replace_scalar_long(af_array a, af_array cond, long long b) { AFX_SAME(a, af_replace_scalar_long(a, cond, b)); }
/** Calls af_replace_scalar_ulong(), and returns the array that it was given first. */
static inline af_array afx_replace_scalar_ulong(af_array a, af_array cond, unsigned long long b) { AFX_SAME(a, af_replace_scalar_ulong(a, cond, b)); }

// device.h
/** The array that af_device_array() makes, which the scope owns. */
static inline af_array afx_device_array(void *data, unsigned ndims, const dim_t *dims, af_dtype type) { AFX_ARRAY(af_device_array(&afx_out, data, ndims, dims, type)); }
/** Calls af_get_device_ptr(), and keeps its error. */
static inline void afx_get_device_ptr(void **ptr, af_array arr) { AFX_VOID(af_get_device_ptr(ptr, arr)); }
/** Calls af_lock_array(), and returns the array that it was given first. */
static inline af_array afx_lock_array(af_array arr) { AFX_SAME(arr, af_lock_array(arr)); }
/** Calls af_unlock_array(), and returns the array that it was given first. */
static inline af_array afx_unlock_array(af_array arr) { AFX_SAME(arr, af_unlock_array(arr)); }
/** The value that af_is_locked_array() gives. */
static inline bool afx_is_locked_array(af_array arr) { AFX_SCALAR(bool, af_is_locked_array(&afx_out, arr)); }
/** Calls af_lock_device_ptr(), and returns the array that it was given first. */
static inline af_array afx_lock_device_ptr(af_array arr) { AFX_SAME(arr, af_lock_device_ptr(arr)); }
/** Calls af_unlock_device_ptr(), and returns the array that it was given first. */
static inline af_array afx_unlock_device_ptr(af_array arr) { AFX_SAME(arr, af_unlock_device_ptr(arr)); }

// features.h
/** The array that af_get_features_xpos() makes, which the scope owns. */
static inline af_array afx_get_features_xpos(af_features feat) { AFX_ARRAY(af_get_features_xpos(&afx_out, feat)); }
/** The array that af_get_features_ypos() makes, which the scope owns. */
static inline af_array afx_get_features_ypos(af_features feat) { AFX_ARRAY(af_get_features_ypos(&afx_out, feat)); }
/** The array that af_get_features_score() makes, which the scope owns. */
static inline af_array afx_get_features_score(af_features feat) { AFX_ARRAY(af_get_features_score(&afx_out, feat)); }
/** The array that af_get_features_orientation() makes, which the scope owns. */
static inline af_array afx_get_features_orientation(af_features feat) { AFX_ARRAY(af_get_features_orientation(&afx_out, feat)); }
/** The array that af_get_features_size() makes, which the scope owns. */
static inline af_array afx_get_features_size(af_features feat) { AFX_ARRAY(af_get_features_size(&afx_out, feat)); }

// image.h
/** The array that af_resize() makes, which the scope owns. */
static inline af_array afx_resize(af_array in, dim_t odim0, dim_t odim1, af_interp_type method) { AFX_ARRAY(af_resize(&afx_out, in, odim0, odim1, method)); }
/** The array that af_transform() makes, which the scope owns. */
static inline af_array afx_transform(af_array in, af_array transform, dim_t odim0, dim_t odim1, af_interp_type method, bool inverse) { AFX_ARRAY(af_transform(&afx_out, in, transform, odim0, odim1, method, inverse)); }
/** The array that af_transform_v2() makes, which the scope owns. */
static inline af_array afx_transform_v2(af_array in, af_array transform, dim_t odim0, dim_t odim1, af_interp_type method, bool inverse) { AFX_ARRAY(af_transform_v2(&afx_out, in, transform, odim0, odim1, method, inverse)); }
/** The array that af_transform_coordinates() makes, which the scope owns. */
static inline af_array afx_transform_coordinates(af_array tf, float d0, float d1) { AFX_ARRAY(af_transform_coordinates(&afx_out, tf, d0, d1)); }
/** The array that af_rotate() makes, which the scope owns. */
static inline af_array afx_rotate(af_array in, float theta, bool crop, af_interp_type method) { AFX_ARRAY(af_rotate(&afx_out, in, theta, crop, method)); }
/** The array that af_translate() makes, which the scope owns. */
static inline af_array afx_translate(af_array in, float trans0, float trans1, dim_t odim0, dim_t odim1, af_interp_type method) { AFX_ARRAY(af_translate(&afx_out, in, trans0, trans1, odim0, odim1, method)); }
/** The array that af_scale() makes, which the scope owns. */
static inline af_array afx_scale(af_array in, float scale0, float scale1, dim_t odim0, dim_t odim1, af_interp_type method) { AFX_ARRAY(af_scale(&afx_out, in, scale0, scale1, odim0, odim1, method)); }
/** The array that af_skew() makes, which the scope owns. */
static inline af_array afx_skew(af_array in, float skew0, float skew1, dim_t odim0, dim_t odim1, af_interp_type method, bool inverse) { AFX_ARRAY(af_skew(&afx_out, in, skew0, skew1, odim0, odim1, method, inverse)); }
/** The array that af_unwrap() makes, which the scope owns. */
static inline af_array afx_unwrap(af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py, bool is_column) { AFX_ARRAY(af_unwrap(&afx_out, in, wx, wy, sx, sy, px, py, is_column)); }
/** The array that af_wrap() makes, which the scope owns. */
static inline af_array afx_wrap(af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py, bool is_column) { AFX_ARRAY(af_wrap(&afx_out, in, ox, oy, wx, wy, sx, sy, px, py, is_column)); }
/** The array that af_wrap_v2() makes, which the scope owns. */
static inline af_array afx_wrap_v2(af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py, bool is_column) { AFX_ARRAY(af_wrap_v2(&afx_out, in, ox, oy, wx, wy, sx, sy, px, py, is_column)); }
/** The array that af_dilate() makes, which the scope owns. */
static inline af_array afx_dilate(af_array in, af_array mask) { AFX_ARRAY(af_dilate(&afx_out, in, mask)); }
/** The array that af_erode() makes, which the scope owns. */
static inline af_array afx_erode(af_array in, af_array mask) { AFX_ARRAY(af_erode(&afx_out, in, mask)); }
/** The array that af_dilate3() makes, which the scope owns. */
static inline af_array afx_dilate3(af_array in, af_array mask) { AFX_ARRAY(af_dilate3(&afx_out, in, mask)); }
/** The array that af_erode3() makes, which the scope owns. */
static inline af_array afx_erode3(af_array in, af_array mask) { AFX_ARRAY(af_erode3(&afx_out, in, mask)); }
/** The array that af_minfilt() makes, which the scope owns. */
static inline af_array afx_minfilt(af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) { AFX_ARRAY(af_minfilt(&afx_out, in, wind_length, wind_width, edge_pad)); }
/** The array that af_maxfilt() makes, which the scope owns. */
static inline af_array afx_maxfilt(af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) { AFX_ARRAY(af_maxfilt(&afx_out, in, wind_length, wind_width, edge_pad)); }
/** The array that af_gaussian_kernel() makes, which the scope owns. */
static inline af_array afx_gaussian_kernel(int rows, int cols, double sigma_r, double sigma_c) { AFX_ARRAY(af_gaussian_kernel(&afx_out, rows, cols, sigma_r, sigma_c)); }
/** The two arrays that af_gradient() makes, which the scope owns. */
static inline afx_pair afx_gradient(af_array in) { AFX_PAIR(af_gradient(&afx_out.first, &afx_out.second, in)); }
/** The two arrays that af_sobel_operator() makes, which the scope owns. */
static inline afx_pair afx_sobel_operator(af_array img, unsigned ker_size) { AFX_PAIR(af_sobel_operator(&afx_out.first, &afx_out.second, img, ker_size)); }
/** The array that af_bilateral() makes, which the scope owns. */
static inline af_array afx_bilateral(af_array in, float spatial_sigma, float chromatic_sigma, bool isColor) { AFX_ARRAY(af_bilateral(&afx_out, in, spatial_sigma, chromatic_sigma, isColor)); }
/** The array that af_mean_shift() makes, which the scope owns. */
static inline af_array afx_mean_shift(af_array in, float spatial_sigma, float chromatic_sigma, unsigned iter, bool is_color) { AFX_ARRAY(af_mean_shift(&afx_out, in, spatial_sigma, chromatic_sigma, iter, is_color)); }
/** The array that af_anisotropic_diffusion() makes, which the scope owns. */
static inline af_array afx_anisotropic_diffusion(af_array in, float timestep, float conductance, unsigned iterations, af_flux_function fftype, af_diffusion_eq diffusion_kind) { AFX_ARRAY(af_anisotropic_diffusion(&afx_out, in, timestep, conductance, iterations, fftype, diffusion_kind)); }
/** The array that af_canny() makes, which the scope owns. */
static inline af_array afx_canny(af_array in, af_canny_threshold threshold_type, float low_threshold_ratio, float high_threshold_ratio, unsigned sobel_window, bool is_fast) { AFX_ARRAY(af_canny(&afx_out, in, threshold_type, low_threshold_ratio, high_threshold_ratio, sobel_window, is_fast)); }
/** The array that af_iterative_deconv() makes, which the scope owns. */
static inline af_array afx_iterative_deconv(af_array in, af_array ker, unsigned iterations, float relax_factor, af_iterative_deconv_algo algo) { AFX_ARRAY(af_iterative_deconv(&afx_out, in, ker, iterations, relax_factor, algo)); }
/** The array that af_inverse_deconv() makes, which the scope owns. */
static inline af_array afx_inverse_deconv(af_array in, af_array psf, float gamma, af_inverse_deconv_algo algo) { AFX_ARRAY(af_inverse_deconv(&afx_out, in, psf, gamma, algo)); }
/** The array that af_histogram() makes, which the scope owns. */
static inline af_array afx_histogram(af_array in, unsigned nbins, double minval, double maxval) { AFX_ARRAY(af_histogram(&afx_out, in, nbins, minval, maxval)); }
/** The array that af_hist_equal() makes, which the scope owns. */
static inline af_array afx_hist_equal(af_array in, af_array hist) { AFX_ARRAY(af_hist_equal(&afx_out, in, hist)); }
/** The array that af_sat() makes, which the scope owns. */
static inline af_array afx_sat(af_array in) { AFX_ARRAY(af_sat(&afx_out, in)); }
/** The array that af_moments() makes, which the scope owns. */
static inline af_array afx_moments(af_array in, af_moment_type moment) { AFX_ARRAY(af_moments(&afx_out, in, moment)); }
/** Calls af_moments_all(), and keeps its error. */
static inline void afx_moments_all(double *out, af_array in, af_moment_type moment) { AFX_VOID(af_moments_all(out, in, moment)); }
/** The array that af_regions() makes, which the scope owns. */
static inline af_array afx_regions(af_array in, af_connectivity connectivity, af_dtype ty) { AFX_ARRAY(af_regions(&afx_out, in, connectivity, ty)); }
/** The array that af_confidence_cc() makes, which the scope owns. */
static inline af_array afx_confidence_cc(af_array in, af_array seedx, af_array seedy, unsigned radius, unsigned multiplier, int iter, double segmented_value) { AFX_ARRAY(af_confidence_cc(&afx_out, in, seedx, seedy, radius, multiplier, iter, segmented_value)); }
/** The array that af_rgb2gray() makes, which the scope owns. */
static inline af_array afx_rgb2gray(af_array in, float rPercent, float gPercent, float bPercent) { AFX_ARRAY(af_rgb2gray(&afx_out, in, rPercent, gPercent, bPercent)); }
/** The array that af_gray2rgb() makes, which the scope owns. */
static inline af_array afx_gray2rgb(af_array in, float rFactor, float gFactor, float bFactor) { AFX_ARRAY(af_gray2rgb(&afx_out, in, rFactor, gFactor, bFactor)); }
/** The array that af_rgb2hsv() makes, which the scope owns. */
static inline af_array afx_rgb2hsv(af_array in) { AFX_ARRAY(af_rgb2hsv(&afx_out, in)); }
/** The array that af_hsv2rgb() makes, which the scope owns. */
static inline af_array afx_hsv2rgb(af_array in) { AFX_ARRAY(af_hsv2rgb(&afx_out, in)); }
/** The array that af_rgb2ycbcr() makes, which the scope owns. */
static inline af_array afx_rgb2ycbcr(af_array in, af_ycc_std standard) { AFX_ARRAY(af_rgb2ycbcr(&afx_out, in, standard)); }
/** The array that af_ycbcr2rgb() makes, which the scope owns. */
static inline af_array afx_ycbcr2rgb(af_array in, af_ycc_std standard) { AFX_ARRAY(af_ycbcr2rgb(&afx_out, in, standard)); }
/** The array that af_color_space() makes, which the scope owns. */
static inline af_array afx_color_space(af_array image, af_cspace_t to, af_cspace_t from) { AFX_ARRAY(af_color_space(&afx_out, image, to, from)); }

// image_io.h
/** The array that af_load_image() makes, which the scope owns. */
static inline af_array afx_load_image(const char *filename, bool isColor) { AFX_ARRAY(af_load_image(&afx_out, filename, isColor)); }
/** Calls af_save_image(), and keeps its error. */
static inline void afx_save_image(const char *filename, af_array in) { AFX_VOID(af_save_image(filename, in)); }
/** The array that af_load_image_native() makes, which the scope owns. */
static inline af_array afx_load_image_native(const char *filename) { AFX_ARRAY(af_load_image_native(&afx_out, filename)); }
/** Calls af_save_image_native(), and keeps its error. */
static inline void afx_save_image_native(const char *filename, af_array in) { AFX_VOID(af_save_image_native(filename, in)); }
/** The array that af_load_image_memory() makes, which the scope owns. */
static inline af_array afx_load_image_memory(const void *ptr) { AFX_ARRAY(af_load_image_memory(&afx_out, ptr)); }
/** Calls af_save_image_memory(), and keeps its error. */
static inline void afx_save_image_memory(void **ptr, af_array in, af_image_format format) { AFX_VOID(af_save_image_memory(ptr, in, format)); }

// index.h
/** The array that af_index() makes, which the scope owns. */
static inline af_array afx_index(af_array in, unsigned ndims, const af_seq *index) { AFX_ARRAY(af_index(&afx_out, in, ndims, index)); }
/** The array that af_index_gen() makes, which the scope owns. */
static inline af_array afx_index_gen(af_array in, dim_t ndims, const af_index_t *indices) { AFX_ARRAY(af_index_gen(&afx_out, in, ndims, indices)); }
/** The array that af_lookup() makes, which the scope owns. */
static inline af_array afx_lookup(af_array in, af_array indices, unsigned dim) { AFX_ARRAY(af_lookup(&afx_out, in, indices, dim)); }
/** Calls af_assign_seq(), and returns the array that it was given first. */
static inline af_array afx_assign_seq(af_array lhs, unsigned ndims, const af_seq *indices, af_array rhs) { AFX_SAME(lhs, af_assign_seq(&lhs, lhs, ndims, indices, rhs)); }
/** Calls af_assign_gen(), and returns the array that it was given first. */
static inline af_array afx_assign_gen(af_array lhs, dim_t ndims, const af_index_t *indices, af_array rhs) { AFX_SAME(lhs, af_assign_gen(&lhs, lhs, ndims, indices, rhs)); }
/** Calls af_set_array_indexer(), and keeps its error. */
static inline void afx_set_array_indexer(af_index_t *indexer, af_array idx, dim_t dim) { AFX_VOID(af_set_array_indexer(indexer, idx, dim)); }

// internal.h
/** The array that af_create_strided_array() makes, which the scope owns. */
static inline af_array afx_create_strided_array(const void *data, dim_t offset, unsigned ndims, const dim_t *dims, const dim_t *strides, af_dtype ty, af_source location) { AFX_ARRAY(af_create_strided_array(&afx_out, data, offset, ndims, dims, strides, ty, location)); }
/** Calls af_get_strides(), and keeps its error. */
static inline void afx_get_strides(dim_t *s0, dim_t *s1, dim_t *s2, dim_t *s3, af_array arr) { AFX_VOID(af_get_strides(s0, s1, s2, s3, arr)); }
/** The value that af_get_offset() gives. */
static inline dim_t afx_get_offset(af_array arr) { AFX_SCALAR(dim_t, af_get_offset(&afx_out, arr)); }
/** Calls af_get_raw_ptr(), and keeps its error. */
static inline void afx_get_raw_ptr(void **ptr, af_array arr) { AFX_VOID(af_get_raw_ptr(ptr, arr)); }
/** The value that af_is_linear() gives. */
static inline bool afx_is_linear(af_array arr) { AFX_SCALAR(bool, af_is_linear(&afx_out, arr)); }
/** The value that af_is_owner() gives. */
static inline bool afx_is_owner(af_array arr) { AFX_SCALAR(bool, af_is_owner(&afx_out, arr)); }
/** The value that af_get_allocated_bytes() gives. */
static inline size_t afx_get_allocated_bytes(af_array arr) { AFX_SCALAR(size_t, af_get_allocated_bytes(&afx_out, arr)); }

// lapack.h
/** The array that af_lu_inplace() makes, which the scope owns. */
static inline af_array afx_lu_inplace(af_array in, bool is_lapack_piv) { AFX_ARRAY(af_lu_inplace(&afx_out, in, is_lapack_piv)); }
/** The array that af_qr_inplace() makes, which the scope owns. */
static inline af_array afx_qr_inplace(af_array in) { AFX_ARRAY(af_qr_inplace(&afx_out, in)); }
/** The array that af_cholesky() makes, which the scope owns. */
static inline af_array afx_cholesky(int *info, af_array in, bool is_upper) { AFX_ARRAY(af_cholesky(&afx_out, info, in, is_upper)); }
/** The value that af_cholesky_inplace() gives. */
static inline int afx_cholesky_inplace(af_array in, bool is_upper) { AFX_SCALAR(int, af_cholesky_inplace(&afx_out, in, is_upper)); }
/** The array that af_solve() makes, which the scope owns. */
static inline af_array afx_solve(af_array a, af_array b, af_mat_prop options) { AFX_ARRAY(af_solve(&afx_out, a, b, options)); }
/** The array that af_solve_lu() makes, which the scope owns. */
static inline af_array afx_solve_lu(af_array a, af_array piv, af_array b, af_mat_prop options) { AFX_ARRAY(af_solve_lu(&afx_out, a, piv, b, options)); }
/** The array that af_inverse() makes, which the scope owns. */
static inline af_array afx_inverse(af_array in, af_mat_prop options) { AFX_ARRAY(af_inverse(&afx_out, in, options)); }
/** The array that af_pinverse() makes, which the scope owns. */
static inline af_array afx_pinverse(af_array in, double tol, af_mat_prop options) { AFX_ARRAY(af_pinverse(&afx_out, in, tol, options)); }
/** The value that af_rank() gives. */
static inline unsigned afx_rank(af_array in, double tol) { AFX_SCALAR(unsigned, af_rank(&afx_out, in, tol)); }
/** The real number that af_det() gives. */
static inline double afx_det(af_array in) { AFX_REAL(af_det(afx_out, afx_out + 1, in)); }
/** The complex number that af_det() gives. */
static inline afx_complex afx_det_complex(af_array in) { AFX_COMPLEX(af_det(afx_out, afx_out + 1, in)); }
/** The value that af_norm() gives. */
static inline double afx_norm(af_array in, af_norm_type type, double p, double q) { AFX_SCALAR(double, af_norm(&afx_out, in, type, p, q)); }

// ml.h
/** The array that af_convolve2_gradient_nn() makes, which the scope owns. */
static inline af_array afx_convolve2_gradient_nn(af_array incoming_gradient, af_array original_signal, af_array original_filter, af_array convolved_output, unsigned stride_dims, const dim_t *strides, unsigned padding_dims, const dim_t *paddings, unsigned dilation_dims, const dim_t *dilations, af_conv_gradient_type grad_type) { AFX_ARRAY(af_convolve2_gradient_nn(&afx_out, incoming_gradient, original_signal, original_filter, convolved_output, stride_dims, strides, padding_dims, paddings, dilation_dims, dilations, grad_type)); }

// random.h
/** The array that af_randu() makes, which the scope owns. */
static inline af_array afx_randu(unsigned ndims, const dim_t *dims, af_dtype type) { AFX_ARRAY(af_randu(&afx_out, ndims, dims, type)); }
/** The array that af_randn() makes, which the scope owns. */
static inline af_array afx_randn(unsigned ndims, const dim_t *dims, af_dtype type) { AFX_ARRAY(af_randn(&afx_out, ndims, dims, type)); }
/** The array that af_random_uniform() makes, which the scope owns. */
static inline af_array afx_random_uniform(unsigned ndims, const dim_t *dims, af_dtype type, af_random_engine engine) { AFX_ARRAY(af_random_uniform(&afx_out, ndims, dims, type, engine)); }
/** The array that af_random_normal() makes, which the scope owns. */
static inline af_array afx_random_normal(unsigned ndims, const dim_t *dims, af_dtype type, af_random_engine engine) { AFX_ARRAY(af_random_normal(&afx_out, ndims, dims, type, engine)); }

// signal.h
/** The array that af_fft() makes, which the scope owns. */
static inline af_array afx_fft(af_array in, double norm_factor, dim_t odim0) { AFX_ARRAY(af_fft(&afx_out, in, norm_factor, odim0)); }
/** The array that af_fft2() makes, which the scope owns. */
static inline af_array afx_fft2(af_array in, double norm_factor, dim_t odim0, dim_t odim1) { AFX_ARRAY(af_fft2(&afx_out, in, norm_factor, odim0, odim1)); }
/** The array that af_fft3() makes, which the scope owns. */
static inline af_array afx_fft3(af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) { AFX_ARRAY(af_fft3(&afx_out, in, norm_factor, odim0, odim1, odim2)); }
/** The array that af_ifft() makes, which the scope owns. */
static inline af_array afx_ifft(af_array in, double norm_factor, dim_t odim0) { AFX_ARRAY(af_ifft(&afx_out, in, norm_factor, odim0)); }
/** The array that af_ifft2() makes, which the scope owns. */
static inline af_array afx_ifft2(af_array in, double norm_factor, dim_t odim0, dim_t odim1) { AFX_ARRAY(af_ifft2(&afx_out, in, norm_factor, odim0, odim1)); }
/** The array that af_ifft3() makes, which the scope owns. */
static inline af_array afx_ifft3(af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) { AFX_ARRAY(af_ifft3(&afx_out, in, norm_factor, odim0, odim1, odim2)); }
/** Calls af_fft_inplace(), and returns the array that it was given first. */
static inline af_array afx_fft_inplace(af_array in, double norm_factor) { AFX_SAME(in, af_fft_inplace(in, norm_factor)); }
/** Calls af_fft2_inplace(), and returns the array that it was given first. */
static inline af_array afx_fft2_inplace(af_array in, double norm_factor) { AFX_SAME(in, af_fft2_inplace(in, norm_factor)); }
/** Calls af_fft3_inplace(), and returns the array that it was given first. */
static inline af_array afx_fft3_inplace(af_array in, double norm_factor) { AFX_SAME(in, af_fft3_inplace(in, norm_factor)); }
/** Calls af_ifft_inplace(), and returns the array that it was given first. */
static inline af_array afx_ifft_inplace(af_array in, double norm_factor) { AFX_SAME(in, af_ifft_inplace(in, norm_factor)); }
/** Calls af_ifft2_inplace(), and returns the array that it was given first. */
static inline af_array afx_ifft2_inplace(af_array in, double norm_factor) { AFX_SAME(in, af_ifft2_inplace(in, norm_factor)); }
/** Calls af_ifft3_inplace(), and returns the array that it was given first. */
static inline af_array afx_ifft3_inplace(af_array in, double norm_factor) { AFX_SAME(in, af_ifft3_inplace(in, norm_factor)); }
/** The array that af_fft_r2c() makes, which the scope owns. */
static inline af_array afx_fft_r2c(af_array in, double norm_factor, dim_t pad0) { AFX_ARRAY(af_fft_r2c(&afx_out, in, norm_factor, pad0)); }
/** The array that af_fft2_r2c() makes, which the scope owns. */
static inline af_array afx_fft2_r2c(af_array in, double norm_factor, dim_t pad0, dim_t pad1) { AFX_ARRAY(af_fft2_r2c(&afx_out, in, norm_factor, pad0, pad1)); }
/** The array that af_fft3_r2c() makes, which the scope owns. */
static inline af_array afx_fft3_r2c(af_array in, double norm_factor, dim_t pad0, dim_t pad1, dim_t pad2) { AFX_ARRAY(af_fft3_r2c(&afx_out, in, norm_factor, pad0, pad1, pad2)); }
/** The array that af_fft_c2r() makes, which the scope owns. */
static inline af_array afx_fft_c2r(af_array in, double norm_factor, bool is_odd) { AFX_ARRAY(af_fft_c2r(&afx_out, in, norm_factor, is_odd)); }
/** The array that af_fft2_c2r() makes, which the scope owns. */
static inline af_array afx_fft2_c2r(af_array in, double norm_factor, bool is_odd) { AFX_ARRAY(af_fft2_c2r(&afx_out, in, norm_factor, is_odd)); }
/** The array that af_fft3_c2r() makes, which the scope owns. */
static inline af_array afx_fft3_c2r(af_array in, double norm_factor, bool is_odd) { AFX_ARRAY(af_fft3_c2r(&afx_out, in, norm_factor, is_odd)); }
/** The array that af_convolve1() makes, which the scope owns. */
static inline af_array afx_convolve1(af_array signal, af_array filter, af_conv_mode mode, af_conv_domain domain) { AFX_ARRAY(af_convolve1(&afx_out, signal, filter, mode, domain)); }
/** The array that af_convolve2() makes, which the scope owns. */
static inline af_array afx_convolve2(af_array signal, af_array filter, af_conv_mode mode, af_conv_domain domain) { AFX_ARRAY(af_convolve2(&afx_out, signal, filter, mode, domain)); }
/** The array that af_convolve3() makes, which the scope owns. */
static inline af_array afx_convolve3(af_array signal, af_array filter, af_conv_mode mode, af_conv_domain domain) { AFX_ARRAY(af_convolve3(&afx_out, signal, filter, mode, domain)); }
/** The array that af_fft_convolve1() makes, which the scope owns. */
static inline af_array afx_fft_convolve1(af_array signal, af_array filter, af_conv_mode mode) { AFX_ARRAY(af_fft_convolve1(&afx_out, signal, filter, mode)); }
/** The array that af_fft_convolve2() makes, which the scope owns. */
static inline af_array afx_fft_convolve2(af_array signal, af_array filter, af_conv_mode mode) { AFX_ARRAY(af_fft_convolve2(&afx_out, signal, filter, mode)); }
/** The array that af_fft_convolve3() makes, which the scope owns. */
static inline af_array afx_fft_convolve3(af_array signal, af_array filter, af_conv_mode mode) { AFX_ARRAY(af_fft_convolve3(&afx_out, signal, filter, mode)); }
/** The array that af_convolve2_sep() makes, which the scope owns. */
static inline af_array afx_convolve2_sep(af_array col_filter, af_array row_filter, af_array signal, af_conv_mode mode) { AFX_ARRAY(af_convolve2_sep(&afx_out, col_filter, row_filter, signal, mode)); }
/** The array that af_convolve2_nn() makes, which the scope owns. */
static inline af_array afx_convolve2_nn(af_array signal, af_array filter, unsigned stride_dims, const dim_t *strides, unsigned padding_dims, const dim_t *paddings, unsigned dilation_dims, const dim_t *dilations) { AFX_ARRAY(af_convolve2_nn(&afx_out, signal, filter, stride_dims, strides, padding_dims, paddings, dilation_dims, dilations)); }
/** The array that af_fir() makes, which the scope owns. */
static inline af_array afx_fir(af_array b, af_array x) { AFX_ARRAY(af_fir(&afx_out, b, x)); }
/** The array that af_iir() makes, which the scope owns. */
static inline af_array afx_iir(af_array b, af_array a, af_array x) { AFX_ARRAY(af_iir(&afx_out, b, a, x)); }
/** The array that af_medfilt1() makes, which the scope owns. */
static inline af_array afx_medfilt1(af_array in, dim_t wind_width, af_border_type edge_pad) { AFX_ARRAY(af_medfilt1(&afx_out, in, wind_width, edge_pad)); }
/** The array that af_medfilt2() makes, which the scope owns. */
static inline af_array afx_medfilt2(af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) { AFX_ARRAY(af_medfilt2(&afx_out, in, wind_length, wind_width, edge_pad)); }
/** The array that af_medfilt() makes, which the scope owns. */
static inline af_array afx_medfilt(af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) { AFX_ARRAY(af_medfilt(&afx_out, in, wind_length, wind_width, edge_pad)); }
/** The array that af_approx1() makes, which the scope owns. */
static inline af_array afx_approx1(af_array in, af_array pos, af_interp_type method, float off_grid) { AFX_ARRAY(af_approx1(&afx_out, in, pos, method, off_grid)); }
/** The array that af_approx1_uniform() makes, which the scope owns. */
static inline af_array afx_approx1_uniform(af_array in, af_array pos, int interp_dim, double idx_start, double idx_step, af_interp_type method, float off_grid) { AFX_ARRAY(af_approx1_uniform(&afx_out, in, pos, interp_dim, idx_start, idx_step, method, off_grid)); }
/** The array that af_approx2() makes, which the scope owns. */
static inline af_array afx_approx2(af_array in, af_array pos0, af_array pos1, af_interp_type method, float off_grid) { AFX_ARRAY(af_approx2(&afx_out, in, pos0, pos1, method, off_grid)); }
/** The array that af_approx2_uniform() makes, which the scope owns. */
static inline af_array afx_approx2_uniform(af_array in, af_array pos0, int interp_dim0, double idx_start_dim0, double idx_step_dim0, af_array pos1, int interp_dim1, double idx_start_dim1, double idx_step_dim1, af_interp_type method, float off_grid) { AFX_ARRAY(af_approx2_uniform(&afx_out, in, pos0, interp_dim0, idx_start_dim0, idx_step_dim0, pos1, interp_dim1, idx_start_dim1, idx_step_dim1, method, off_grid)); }
/** The array that af_approx1_v2() makes, which the scope owns. */
static inline af_array afx_approx1_v2(af_array in, af_array pos, af_interp_type method, float off_grid) { AFX_ARRAY(af_approx1_v2(&afx_out, in, pos, method, off_grid)); }
/** The array that af_approx1_uniform_v2() makes, which the scope owns. */
static inline af_array afx_approx1_uniform_v2(af_array in, af_array pos, int interp_dim, double idx_start, double idx_step, af_interp_type method, float off_grid) { AFX_ARRAY(af_approx1_uniform_v2(&afx_out, in, pos, interp_dim, idx_start, idx_step, method, off_grid)); }
/** The array that af_approx2_v2() makes, which the scope owns. */
static inline af_array afx_approx2_v2(af_array in, af_array pos0, af_array pos1, af_interp_type method, float off_grid) { AFX_ARRAY(af_approx2_v2(&afx_out, in, pos0, pos1, method, off_grid)); }
/** The array that af_approx2_uniform_v2() makes, which the scope owns. */
static inline af_array afx_approx2_uniform_v2(af_array in, af_array pos0, int interp_dim0, double idx_start_dim0, double idx_step_dim0, af_array pos1, int interp_dim1, double idx_start_dim1, double idx_step_dim1, af_interp_type method, float off_grid) { AFX_ARRAY(af_approx2_uniform_v2(&afx_out, in, pos0, interp_dim0, idx_start_dim0, idx_step_dim0, pos1, interp_dim1, idx_start_dim1, idx_step_dim1, method, off_grid)); }

// sparse.h
/** The array that af_create_sparse_array() makes, which the scope owns. */
static inline af_array afx_create_sparse_array(dim_t nRows, dim_t nCols, af_array values, af_array rowIdx, af_array colIdx, af_storage stype) { AFX_ARRAY(af_create_sparse_array(&afx_out, nRows, nCols, values, rowIdx, colIdx, stype)); }
/** The array that af_create_sparse_array_from_ptr() makes, which the scope owns. */
static inline af_array afx_create_sparse_array_from_ptr(dim_t nRows, dim_t nCols, dim_t nNZ, const void *values, const int *rowIdx, const int *colIdx, af_dtype type, af_storage stype, af_source src) { AFX_ARRAY(af_create_sparse_array_from_ptr(&afx_out, nRows, nCols, nNZ, values, rowIdx, colIdx, type, stype, src)); }
/** The array that af_create_sparse_array_from_dense() makes, which the scope owns. */
static inline af_array afx_create_sparse_array_from_dense(af_array dense, af_storage stype) { AFX_ARRAY(af_create_sparse_array_from_dense(&afx_out, dense, stype)); }
/** The array that af_sparse_convert_to() makes, which the scope owns. */
static inline af_array afx_sparse_convert_to(af_array in, af_storage destStorage) { AFX_ARRAY(af_sparse_convert_to(&afx_out, in, destStorage)); }
/** The array that af_sparse_to_dense() makes, which the scope owns. */
static inline af_array afx_sparse_to_dense(af_array sparse) { AFX_ARRAY(af_sparse_to_dense(&afx_out, sparse)); }
/** The array that af_sparse_get_values() makes, which the scope owns. */
static inline af_array afx_sparse_get_values(af_array in) { AFX_ARRAY(af_sparse_get_values(&afx_out, in)); }
/** The array that af_sparse_get_row_idx() makes, which the scope owns. */
static inline af_array afx_sparse_get_row_idx(af_array in) { AFX_ARRAY(af_sparse_get_row_idx(&afx_out, in)); }
/** The array that af_sparse_get_col_idx() makes, which the scope owns. */
static inline af_array afx_sparse_get_col_idx(af_array in) { AFX_ARRAY(af_sparse_get_col_idx(&afx_out, in)); }
/** The value that af_sparse_get_nnz() gives. */
static inline dim_t afx_sparse_get_nnz(af_array in) { AFX_SCALAR(dim_t, af_sparse_get_nnz(&afx_out, in)); }
/** The value that af_sparse_get_storage() gives. */
static inline af_storage afx_sparse_get_storage(af_array in) { AFX_SCALAR(af_storage, af_sparse_get_storage(&afx_out, in)); }

// statistics.h
/** The array that af_mean() makes, which the scope owns. */
static inline af_array afx_mean(af_array in, dim_t dim) { AFX_ARRAY(af_mean(&afx_out, in, dim)); }
/** The array that af_mean_weighted() makes, which the scope owns. */
static inline af_array afx_mean_weighted(af_array in, af_array weights, dim_t dim) { AFX_ARRAY(af_mean_weighted(&afx_out, in, weights, dim)); }
/** The array that af_var_v2() makes, which the scope owns. */
static inline af_array afx_var_v2(af_array in, af_var_bias bias, dim_t dim) { AFX_ARRAY(af_var_v2(&afx_out, in, bias, dim)); }
/** The array that af_var_weighted() makes, which the scope owns. */
static inline af_array afx_var_weighted(af_array in, af_array weights, dim_t dim) { AFX_ARRAY(af_var_weighted(&afx_out, in, weights, dim)); }
/** The array that af_stdev_v2() makes, which the scope owns. */
static inline af_array afx_stdev_v2(af_array in, af_var_bias bias, dim_t dim) { AFX_ARRAY(af_stdev_v2(&afx_out, in, bias, dim)); }
/** The two arrays that af_meanvar() makes, which the scope owns. */
static inline afx_pair afx_meanvar(af_array in, af_array weights, af_var_bias bias, dim_t dim) { AFX_PAIR(af_meanvar(&afx_out.first, &afx_out.second, in, weights, bias, dim)); }
/** The array that af_var() makes, which the scope owns. */
static inline af_array afx_var(af_array in, bool isbiased, dim_t dim) { AFX_ARRAY(af_var(&afx_out, in, isbiased, dim)); }
/** The array that af_stdev() makes, which the scope owns. */
static inline af_array afx_stdev(af_array in, dim_t dim) { AFX_ARRAY(af_stdev(&afx_out, in, dim)); }
/** The array that af_median() makes, which the scope owns. */
static inline af_array afx_median(af_array in, dim_t dim) { AFX_ARRAY(af_median(&afx_out, in, dim)); }
/** The real number that af_mean_all() gives. */
static inline double afx_mean_all(af_array in) { AFX_REAL(af_mean_all(afx_out, afx_out + 1, in)); }
/** The complex number that af_mean_all() gives. */
static inline afx_complex afx_mean_all_complex(af_array in) { AFX_COMPLEX(af_mean_all(afx_out, afx_out + 1, in)); }
/** The real number that af_mean_all_weighted() gives. */
static inline double afx_mean_all_weighted(af_array in, af_array weights) { AFX_REAL(af_mean_all_weighted(afx_out, afx_out + 1, in, weights)); }
/** The complex number that af_mean_all_weighted() gives. */
static inline afx_complex afx_mean_all_weighted_complex(af_array in, af_array weights) { AFX_COMPLEX(af_mean_all_weighted(afx_out, afx_out + 1, in, weights)); }
/** The real number that af_median_all() gives. */
static inline double afx_median_all(af_array in) { AFX_REAL(af_median_all(afx_out, afx_out + 1, in)); }
/** The real number that af_stdev_all() gives. */
static inline double afx_stdev_all(af_array in) { AFX_REAL(af_stdev_all(afx_out, afx_out + 1, in)); }
/** The real number that af_stdev_all_v2() gives. */
static inline double afx_stdev_all_v2(af_array in, af_var_bias bias) { AFX_REAL(af_stdev_all_v2(afx_out, afx_out + 1, in, bias)); }
/** The real number that af_var_all() gives. */
static inline double afx_var_all(af_array in, bool isbiased) { AFX_REAL(af_var_all(afx_out, afx_out + 1, in, isbiased)); }
/** The real number that af_var_all_v2() gives. */
static inline double afx_var_all_v2(af_array in, af_var_bias bias) { AFX_REAL(af_var_all_v2(afx_out, afx_out + 1, in, bias)); }
/** The real number that af_var_all_weighted() gives. */
static inline double afx_var_all_weighted(af_array in, af_array weights) { AFX_REAL(af_var_all_weighted(afx_out, afx_out + 1, in, weights)); }
/** The array that af_cov() makes, which the scope owns. */
static inline af_array afx_cov(af_array X, af_array Y, bool isbiased) { AFX_ARRAY(af_cov(&afx_out, X, Y, isbiased)); }
/** The array that af_cov_v2() makes, which the scope owns. */
static inline af_array afx_cov_v2(af_array X, af_array Y, af_var_bias bias) { AFX_ARRAY(af_cov_v2(&afx_out, X, Y, bias)); }
/** The real number that af_corrcoef() gives. */
static inline double afx_corrcoef(af_array X, af_array Y) { AFX_REAL(af_corrcoef(afx_out, afx_out + 1, X, Y)); }
/** The two arrays that af_topk() makes, which the scope owns. */
static inline afx_pair afx_topk(af_array in, int k, int dim, af_topk_function order) { AFX_PAIR(af_topk(&afx_out.first, &afx_out.second, in, k, dim, order)); }

// util.h
/** Calls af_print_array(), and returns the array that it was given first. */
static inline af_array afx_print_array(af_array arr) { AFX_SAME(arr, af_print_array(arr)); }
/** Calls af_print_array_gen(), and keeps its error. */
static inline void afx_print_array_gen(const char *exp, af_array arr, int precision) { AFX_VOID(af_print_array_gen(exp, arr, precision)); }
/** Calls af_array_to_string(), and keeps its error. */
static inline void afx_array_to_string(char **output, const char *exp, af_array arr, int precision, bool transpose) { AFX_VOID(af_array_to_string(output, exp, arr, precision, transpose)); }
/** The value that af_save_array() gives. */
static inline int afx_save_array(const char *key, af_array arr, const char *filename, bool append) { AFX_SCALAR(int, af_save_array(&afx_out, key, arr, filename, append)); }
/** The array that af_read_array_index() makes, which the scope owns. */
static inline af_array afx_read_array_index(const char *filename, unsigned index) { AFX_ARRAY(af_read_array_index(&afx_out, filename, index)); }
/** The array that af_read_array_key() makes, which the scope owns. */
static inline af_array afx_read_array_key(const char *filename, const char *key) { AFX_ARRAY(af_read_array_key(&afx_out, filename, key)); }

// vision.h
/** Calls af_fast(), and keeps its error. */
static inline void afx_fast(af_features *out, af_array in, float thr, unsigned arc_length, bool non_max, float feature_ratio, unsigned edge) { AFX_VOID(af_fast(out, in, thr, arc_length, non_max, feature_ratio, edge)); }
/** Calls af_harris(), and keeps its error. */
static inline void afx_harris(af_features *out, af_array in, unsigned max_corners, float min_response, float sigma, unsigned block_size, float k_thr) { AFX_VOID(af_harris(out, in, max_corners, min_response, sigma, block_size, k_thr)); }
/** Calls af_susan(), and keeps its error. */
static inline void afx_susan(af_features *out, af_array in, unsigned radius, float diff_thr, float geom_thr, float feature_ratio, unsigned edge) { AFX_VOID(af_susan(out, in, radius, diff_thr, geom_thr, feature_ratio, edge)); }
/** The array that af_dog() makes, which the scope owns. */
static inline af_array afx_dog(af_array in, int radius1, int radius2) { AFX_ARRAY(af_dog(&afx_out, in, radius1, radius2)); }
/** The two arrays that af_nearest_neighbour() makes, which the scope owns. */
static inline afx_pair afx_nearest_neighbour(af_array query, af_array train, dim_t dist_dim, unsigned n_dist, af_match_type dist_type) { AFX_PAIR(af_nearest_neighbour(&afx_out.first, &afx_out.second, query, train, dist_dim, n_dist, dist_type)); }
/** The two arrays that af_hamming_matcher() makes, which the scope owns. */
static inline afx_pair afx_hamming_matcher(af_array query, af_array train, dim_t dist_dim, unsigned n_dist) { AFX_PAIR(af_hamming_matcher(&afx_out.first, &afx_out.second, query, train, dist_dim, n_dist)); }
/** The array that af_match_template() makes, which the scope owns. */
static inline af_array afx_match_template(af_array search_img, af_array template_img, af_match_type m_type) { AFX_ARRAY(af_match_template(&afx_out, search_img, template_img, m_type)); }
/** The array that af_homography() makes, which the scope owns. */
static inline af_array afx_homography(int *inliers, af_array x_src, af_array y_src, af_array x_dst, af_array y_dst, af_homography_type htype, float inlier_thr, unsigned iterations, af_dtype otype) { AFX_ARRAY(af_homography(&afx_out, inliers, x_src, y_src, x_dst, y_dst, htype, inlier_thr, iterations, otype)); }

#undef AFX_PASSES
#undef AFX_ARRAY
#undef AFX_PAIR
#undef AFX_REAL
#undef AFX_COMPLEX
#undef AFX_SCALAR
#undef AFX_SAME
#undef AFX_VOID
// clang-format on
