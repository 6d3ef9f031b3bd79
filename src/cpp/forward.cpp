// The functions that are one call of the C API. Written by scripts/generate_cpp.py; do not edit.
#include "cpp/support.hpp"

// clang-format off
namespace af {
using namespace detail;

array sum(const array &in, int dim) { af_array result{}; check(af_sum(&result, in.get(), chooseDim(in, dim))); return array(result); }
array sum(const array &in, int dim, double nanval) { af_array result{}; check(af_sum_nan(&result, in.get(), chooseDim(in, dim), nanval)); return array(result); }
void sumByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_sum_by_key(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim))); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
void sumByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim, double nanval) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_sum_by_key_nan(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim), nanval)); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
array product(const array &in, int dim) { af_array result{}; check(af_product(&result, in.get(), chooseDim(in, dim))); return array(result); }
array product(const array &in, int dim, double nanval) { af_array result{}; check(af_product_nan(&result, in.get(), chooseDim(in, dim), nanval)); return array(result); }
void productByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_product_by_key(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim))); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
void productByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim, double nanval) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_product_by_key_nan(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim), nanval)); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
array min(const array &in, int dim) { af_array result{}; check(af_min(&result, in.get(), chooseDim(in, dim))); return array(result); }
void minByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_min_by_key(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim))); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
array max(const array &in, int dim) { af_array result{}; check(af_max(&result, in.get(), chooseDim(in, dim))); return array(result); }
void maxByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_max_by_key(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim))); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
void max(array &val, array &idx, const array &in, const array &ragged_len, int dim) { af_array new_val{}; af_array new_idx{}; check(af_max_ragged(&new_val, &new_idx, in.get(), ragged_len.get(), chooseDim(in, dim))); val = array(new_val); idx = array(new_idx); }
array allTrue(const array &in, int dim) { af_array result{}; check(af_all_true(&result, in.get(), chooseDim(in, dim))); return array(result); }
void allTrueByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_all_true_by_key(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim))); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
array anyTrue(const array &in, int dim) { af_array result{}; check(af_any_true(&result, in.get(), chooseDim(in, dim))); return array(result); }
void anyTrueByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_any_true_by_key(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim))); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
array count(const array &in, int dim) { af_array result{}; check(af_count(&result, in.get(), chooseDim(in, dim))); return array(result); }
void countByKey(array &keys_out, array &vals_out, const array &keys, const array &vals, int dim) { af_array new_keys_out{}; af_array new_vals_out{}; check(af_count_by_key(&new_keys_out, &new_vals_out, keys.get(), vals.get(), chooseDim(vals, dim))); keys_out = array(new_keys_out); vals_out = array(new_vals_out); }
void min(array &val, array &idx, const array &in, int dim) { af_array new_val{}; af_array new_idx{}; check(af_imin(&new_val, &new_idx, in.get(), chooseDim(in, dim))); val = array(new_val); idx = array(new_idx); }
void max(array &val, array &idx, const array &in, int dim) { af_array new_val{}; af_array new_idx{}; check(af_imax(&new_val, &new_idx, in.get(), chooseDim(in, dim))); val = array(new_val); idx = array(new_idx); }
array accum(const array &in, int dim) { af_array result{}; check(af_accum(&result, in.get(), dim)); return array(result); }
array scan(const array &in, int dim, binaryOp op, bool inclusive_scan) { af_array result{}; check(af_scan(&result, in.get(), dim, op, inclusive_scan)); return array(result); }
array scanByKey(const array &key, const array &in, int dim, binaryOp op, bool inclusive_scan) { af_array result{}; check(af_scan_by_key(&result, key.get(), in.get(), dim, op, inclusive_scan)); return array(result); }
array diff1(const array &in, int dim) { af_array result{}; check(af_diff1(&result, in.get(), dim)); return array(result); }
array diff2(const array &in, int dim) { af_array result{}; check(af_diff2(&result, in.get(), dim)); return array(result); }
array sort(const array &in, unsigned dim, bool isAscending) { af_array result{}; check(af_sort(&result, in.get(), dim, isAscending)); return array(result); }
void sort(array &out, array &indices, const array &in, unsigned dim, bool isAscending) { af_array new_out{}; af_array new_indices{}; check(af_sort_index(&new_out, &new_indices, in.get(), dim, isAscending)); out = array(new_out); indices = array(new_indices); }
void sort(array &out_keys, array &out_values, const array &keys, const array &values, unsigned dim, bool isAscending) { af_array new_out_keys{}; af_array new_out_values{}; check(af_sort_by_key(&new_out_keys, &new_out_values, keys.get(), values.get(), dim, isAscending)); out_keys = array(new_out_keys); out_values = array(new_out_values); }
array setUnique(const array &in, bool is_sorted) { af_array result{}; check(af_set_unique(&result, in.get(), is_sorted)); return array(result); }
array setUnion(const array &first, const array &second, bool is_unique) { af_array result{}; check(af_set_union(&result, first.get(), second.get(), is_unique)); return array(result); }
array setIntersect(const array &first, const array &second, bool is_unique) { af_array result{}; check(af_set_intersect(&result, first.get(), second.get(), is_unique)); return array(result); }
template <> array sum<array>(const array &in) { af_array result{}; check(af_sum_all_array(&result, in.get())); return array(result); }
template <> array sum<array>(const array &in, double nanval) { af_array result{}; check(af_sum_nan_all_array(&result, in.get(), nanval)); return array(result); }
template <> array product<array>(const array &in) { af_array result{}; check(af_product_all_array(&result, in.get())); return array(result); }
template <> array product<array>(const array &in, double nanval) { af_array result{}; check(af_product_nan_all_array(&result, in.get(), nanval)); return array(result); }
template <> array min<array>(const array &in) { af_array result{}; check(af_min_all_array(&result, in.get())); return array(result); }
template <> array max<array>(const array &in) { af_array result{}; check(af_max_all_array(&result, in.get())); return array(result); }
template <> array allTrue<array>(const array &in) { af_array result{}; check(af_all_true_all_array(&result, in.get())); return array(result); }
template <> array anyTrue<array>(const array &in) { af_array result{}; check(af_any_true_all_array(&result, in.get())); return array(result); }
template <> array count<array>(const array &in) { af_array result{}; check(af_count_all_array(&result, in.get())); return array(result); }
array min(const array &lhs, const array &rhs) { af_array result{}; check(af_minof(&result, lhs.get(), rhs.get(), gforGet())); return array(result); }
array min(const array &lhs, double rhs) { af_array result{}; check(af_minof(&result, lhs.get(), argumentFor(lhs, rhs).get(), gforGet())); return array(result); }
array min(double lhs, const array &rhs) { af_array result{}; check(af_minof(&result, argumentFor(rhs, lhs).get(), rhs.get(), gforGet())); return array(result); }
array max(const array &lhs, const array &rhs) { af_array result{}; check(af_maxof(&result, lhs.get(), rhs.get(), gforGet())); return array(result); }
array max(const array &lhs, double rhs) { af_array result{}; check(af_maxof(&result, lhs.get(), argumentFor(lhs, rhs).get(), gforGet())); return array(result); }
array max(double lhs, const array &rhs) { af_array result{}; check(af_maxof(&result, argumentFor(rhs, lhs).get(), rhs.get(), gforGet())); return array(result); }
array clamp(const array &in, const array &lo, const array &hi) { af_array result{}; check(af_clamp(&result, in.get(), lo.get(), hi.get(), gforGet())); return array(result); }
array rem(const array &lhs, const array &rhs) { af_array result{}; check(af_rem(&result, lhs.get(), rhs.get(), gforGet())); return array(result); }
array rem(const array &lhs, double rhs) { af_array result{}; check(af_rem(&result, lhs.get(), argumentFor(lhs, rhs).get(), gforGet())); return array(result); }
array rem(double lhs, const array &rhs) { af_array result{}; check(af_rem(&result, argumentFor(rhs, lhs).get(), rhs.get(), gforGet())); return array(result); }
array mod(const array &lhs, const array &rhs) { af_array result{}; check(af_mod(&result, lhs.get(), rhs.get(), gforGet())); return array(result); }
array mod(const array &lhs, double rhs) { af_array result{}; check(af_mod(&result, lhs.get(), argumentFor(lhs, rhs).get(), gforGet())); return array(result); }
array mod(double lhs, const array &rhs) { af_array result{}; check(af_mod(&result, argumentFor(rhs, lhs).get(), rhs.get(), gforGet())); return array(result); }
array abs(const array &in) { af_array result{}; check(af_abs(&result, in.get())); return array(result); }
array arg(const array &in) { af_array result{}; check(af_arg(&result, in.get())); return array(result); }
array sign(const array &in) { af_array result{}; check(af_sign(&result, in.get())); return array(result); }
array round(const array &in) { af_array result{}; check(af_round(&result, in.get())); return array(result); }
array trunc(const array &in) { af_array result{}; check(af_trunc(&result, in.get())); return array(result); }
array floor(const array &in) { af_array result{}; check(af_floor(&result, in.get())); return array(result); }
array ceil(const array &in) { af_array result{}; check(af_ceil(&result, in.get())); return array(result); }
array hypot(const array &lhs, const array &rhs) { af_array result{}; check(af_hypot(&result, lhs.get(), rhs.get(), gforGet())); return array(result); }
array hypot(const array &lhs, double rhs) { af_array result{}; check(af_hypot(&result, lhs.get(), argumentFor(lhs, rhs).get(), gforGet())); return array(result); }
array hypot(double lhs, const array &rhs) { af_array result{}; check(af_hypot(&result, argumentFor(rhs, lhs).get(), rhs.get(), gforGet())); return array(result); }
array sin(const array &in) { af_array result{}; check(af_sin(&result, in.get())); return array(result); }
array cos(const array &in) { af_array result{}; check(af_cos(&result, in.get())); return array(result); }
array tan(const array &in) { af_array result{}; check(af_tan(&result, in.get())); return array(result); }
array asin(const array &in) { af_array result{}; check(af_asin(&result, in.get())); return array(result); }
array acos(const array &in) { af_array result{}; check(af_acos(&result, in.get())); return array(result); }
array atan(const array &in) { af_array result{}; check(af_atan(&result, in.get())); return array(result); }
array atan2(const array &lhs, const array &rhs) { af_array result{}; check(af_atan2(&result, lhs.get(), rhs.get(), gforGet())); return array(result); }
array atan2(const array &lhs, double rhs) { af_array result{}; check(af_atan2(&result, lhs.get(), argumentFor(lhs, rhs).get(), gforGet())); return array(result); }
array atan2(double lhs, const array &rhs) { af_array result{}; check(af_atan2(&result, argumentFor(rhs, lhs).get(), rhs.get(), gforGet())); return array(result); }
array sinh(const array &in) { af_array result{}; check(af_sinh(&result, in.get())); return array(result); }
array cosh(const array &in) { af_array result{}; check(af_cosh(&result, in.get())); return array(result); }
array tanh(const array &in) { af_array result{}; check(af_tanh(&result, in.get())); return array(result); }
array asinh(const array &in) { af_array result{}; check(af_asinh(&result, in.get())); return array(result); }
array acosh(const array &in) { af_array result{}; check(af_acosh(&result, in.get())); return array(result); }
array atanh(const array &in) { af_array result{}; check(af_atanh(&result, in.get())); return array(result); }
array complex(const array &in) { af_array result{}; check(af_cplx(&result, in.get())); return array(result); }
array complex(const array &real_, const array &imag_) { af_array result{}; check(af_cplx2(&result, real_.get(), imag_.get(), gforGet())); return array(result); }
array complex(const array &real_, double imag_) { af_array result{}; check(af_cplx2(&result, real_.get(), argumentFor(real_, imag_).get(), gforGet())); return array(result); }
array complex(double real_, const array &imag_) { af_array result{}; check(af_cplx2(&result, argumentFor(imag_, real_).get(), imag_.get(), gforGet())); return array(result); }
array real(const array &in) { af_array result{}; check(af_real(&result, in.get())); return array(result); }
array imag(const array &in) { af_array result{}; check(af_imag(&result, in.get())); return array(result); }
array conjg(const array &in) { af_array result{}; check(af_conjg(&result, in.get())); return array(result); }
array root(const array &nth_root, const array &value) { af_array result{}; check(af_root(&result, nth_root.get(), value.get(), gforGet())); return array(result); }
array root(const array &nth_root, double value) { af_array result{}; check(af_root(&result, nth_root.get(), argumentFor(nth_root, value).get(), gforGet())); return array(result); }
array root(double nth_root, const array &value) { af_array result{}; check(af_root(&result, argumentFor(value, nth_root).get(), value.get(), gforGet())); return array(result); }
array pow(const array &base, const array &exponent) { af_array result{}; check(af_pow(&result, base.get(), exponent.get(), gforGet())); return array(result); }
array pow(const array &base, double exponent) { af_array result{}; check(af_pow(&result, base.get(), argumentFor(base, exponent).get(), gforGet())); return array(result); }
array pow(double base, const array &exponent) { af_array result{}; check(af_pow(&result, argumentFor(exponent, base).get(), exponent.get(), gforGet())); return array(result); }
array pow2(const array &in) { af_array result{}; check(af_pow2(&result, in.get())); return array(result); }
array sigmoid(const array &in) { af_array result{}; check(af_sigmoid(&result, in.get())); return array(result); }
array exp(const array &in) { af_array result{}; check(af_exp(&result, in.get())); return array(result); }
array expm1(const array &in) { af_array result{}; check(af_expm1(&result, in.get())); return array(result); }
array erf(const array &in) { af_array result{}; check(af_erf(&result, in.get())); return array(result); }
array erfc(const array &in) { af_array result{}; check(af_erfc(&result, in.get())); return array(result); }
array log(const array &in) { af_array result{}; check(af_log(&result, in.get())); return array(result); }
array log1p(const array &in) { af_array result{}; check(af_log1p(&result, in.get())); return array(result); }
array log10(const array &in) { af_array result{}; check(af_log10(&result, in.get())); return array(result); }
array log2(const array &in) { af_array result{}; check(af_log2(&result, in.get())); return array(result); }
array sqrt(const array &in) { af_array result{}; check(af_sqrt(&result, in.get())); return array(result); }
array rsqrt(const array &in) { af_array result{}; check(af_rsqrt(&result, in.get())); return array(result); }
array cbrt(const array &in) { af_array result{}; check(af_cbrt(&result, in.get())); return array(result); }
array factorial(const array &in) { af_array result{}; check(af_factorial(&result, in.get())); return array(result); }
array tgamma(const array &in) { af_array result{}; check(af_tgamma(&result, in.get())); return array(result); }
array lgamma(const array &in) { af_array result{}; check(af_lgamma(&result, in.get())); return array(result); }
array iszero(const array &in) { af_array result{}; check(af_iszero(&result, in.get())); return array(result); }
array isInf(const array &in) { af_array result{}; check(af_isinf(&result, in.get())); return array(result); }
array isNaN(const array &in) { af_array result{}; check(af_isnan(&result, in.get())); return array(result); }
void setManualEvalFlag(bool flag) { check(af_set_manual_eval_flag(flag)); }
bool getManualEvalFlag() { bool result{}; check(af_get_manual_eval_flag(&result)); return result; }
void setBackend(Backend bknd) { check(af_set_backend(bknd)); }
unsigned getBackendCount() { unsigned result{}; check(af_get_backend_count(&result)); return result; }
int getAvailableBackends() { int result{}; check(af_get_available_backends(&result)); return result; }
Backend getBackendId(const array &in) { af_backend result{}; check(af_get_backend_id(&result, in.get())); return result; }
Backend getActiveBackend() { af_backend result{}; check(af_get_active_backend(&result)); return result; }
int getDeviceId(const array &in) { int result{}; check(af_get_device_id(&result, in.get())); return result; }
array matmul(const array &lhs, const array &rhs, matProp optLhs, matProp optRhs) { af_array result{}; check(af_matmul(&result, lhs.get(), rhs.get(), optLhs, optRhs)); return array(result); }
array dot(const array &lhs, const array &rhs, matProp optLhs, matProp optRhs) { af_array result{}; check(af_dot(&result, lhs.get(), rhs.get(), optLhs, optRhs)); return array(result); }
array transpose(const array &in, bool conjugate) { af_array result{}; check(af_transpose(&result, in.get(), conjugate)); return array(result); }
void transposeInPlace(array &in, bool conjugate) { check(af_transpose_inplace(in.get(), conjugate)); }
int devicecount() { int result{}; check(af_get_device_count(&result)); return result; }
int deviceget() { int result{}; check(af_get_device(&result)); return result; }
void deviceset(int device) { check(af_set_device(device)); }
array loadimage(const char *filename, bool is_color) { af_array result{}; check(af_load_image(&result, filename, is_color)); return array(result); }
void saveimage(const char *filename, const array &in) { check(af_save_image(filename, in.get())); }
array gaussiankernel(int rows, int cols, double sig_r, double sig_c) { af_array result{}; check(af_gaussian_kernel(&result, rows, cols, sig_r, sig_c)); return array(result); }
array alltrue(const array &in, int dim) { af_array result{}; check(af_all_true(&result, in.get(), chooseDim(in, dim))); return array(result); }
array anytrue(const array &in, int dim) { af_array result{}; check(af_any_true(&result, in.get(), chooseDim(in, dim))); return array(result); }
array setunique(const array &in, bool is_sorted) { af_array result{}; check(af_set_unique(&result, in.get(), is_sorted)); return array(result); }
array setunion(const array &first, const array &second, bool is_unique) { af_array result{}; check(af_set_union(&result, first.get(), second.get(), is_unique)); return array(result); }
array setintersect(const array &first, const array &second, bool is_unique) { af_array result{}; check(af_set_intersect(&result, first.get(), second.get(), is_unique)); return array(result); }
array histequal(const array &in, const array &hist) { af_array result{}; check(af_hist_equal(&result, in.get(), hist.get())); return array(result); }
array colorspace(const array &image, CSpace to, CSpace from) { af_array result{}; check(af_color_space(&result, image.get(), to, from)); return array(result); }
array mul(const array &in, int dim) { af_array result{}; check(af_product(&result, in.get(), chooseDim(in, dim))); return array(result); }
void deviceprop(char *d_name, char *d_platform, char *d_toolkit, char *d_compute) { check(af_device_info(d_name, d_platform, d_toolkit, d_compute)); }
array identity(const dim4 &dims, dtype ty) { af_array result{}; check(af_identity(&result, AF_MAX_DIMS, dims.get(), ty)); return array(result); }
array identity(dim_t d0, dtype ty) { af_array result{}; check(af_identity(&result, AF_MAX_DIMS, dim4(d0).get(), ty)); return array(result); }
array identity(dim_t d0, dim_t d1, dtype ty) { af_array result{}; check(af_identity(&result, AF_MAX_DIMS, dim4(d0, d1).get(), ty)); return array(result); }
array identity(dim_t d0, dim_t d1, dim_t d2, dtype ty) { af_array result{}; check(af_identity(&result, AF_MAX_DIMS, dim4(d0, d1, d2).get(), ty)); return array(result); }
array identity(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) { af_array result{}; check(af_identity(&result, AF_MAX_DIMS, dim4(d0, d1, d2, d3).get(), ty)); return array(result); }
array range(const dim4 &dims, int seq_dim, dtype ty) { af_array result{}; check(af_range(&result, AF_MAX_DIMS, dims.get(), seq_dim, ty)); return array(result); }
array range(dim_t d0, dim_t d1, dim_t d2, dim_t d3, int seq_dim, dtype ty) { af_array result{}; check(af_range(&result, AF_MAX_DIMS, dim4(d0, d1, d2, d3).get(), seq_dim, ty)); return array(result); }
array iota(const dim4 &dims, const dim4 &tile_dims, dtype ty) { af_array result{}; check(af_iota(&result, AF_MAX_DIMS, dims.get(), AF_MAX_DIMS, tile_dims.get(), ty)); return array(result); }
array join(int dim, const array &first, const array &second) { af_array result{}; check(af_join(&result, dim, first.get(), second.get())); return array(result); }
array tile(const array &in, unsigned x, unsigned y, unsigned z, unsigned w) { af_array result{}; check(af_tile(&result, in.get(), x, y, z, w)); return array(result); }
array reorder(const array &in, unsigned x, unsigned y, unsigned z, unsigned w) { af_array result{}; check(af_reorder(&result, in.get(), x, y, z, w)); return array(result); }
array shift(const array &in, int x, int y, int z, int w) { af_array result{}; check(af_shift(&result, in.get(), x, y, z, w)); return array(result); }
array moddims(const array &in, dim_t d0, dim_t d1, dim_t d2, dim_t d3) { af_array result{}; check(af_moddims(&result, in.get(), AF_MAX_DIMS, dim4(d0, d1, d2, d3).get())); return array(result); }
array moddims(const array &in, unsigned ndims, const dim_t *dims) { af_array result{}; check(af_moddims(&result, in.get(), ndims, dims)); return array(result); }
array flat(const array &in) { af_array result{}; check(af_flat(&result, in.get())); return array(result); }
array flip(const array &in, unsigned dim) { af_array result{}; check(af_flip(&result, in.get(), dim)); return array(result); }
array lower(const array &in, bool is_unit_diag) { af_array result{}; check(af_lower(&result, in.get(), is_unit_diag)); return array(result); }
array upper(const array &in, bool is_unit_diag) { af_array result{}; check(af_upper(&result, in.get(), is_unit_diag)); return array(result); }
array select(const array &cond, const array &a, const array &b) { af_array result{}; check(af_select(&result, cond.get(), a.get(), b.get())); return array(result); }
array select(const array &cond, const array &a, const double &b) { af_array result{}; check(af_select_scalar_r(&result, cond.get(), a.get(), b)); return array(result); }
array select(const array &cond, const double &a, const array &b) { af_array result{}; check(af_select_scalar_l(&result, cond.get(), a, b.get())); return array(result); }
void replace(array &a, const array &cond, const array &b) { check(af_replace(a.get(), cond.get(), b.get())); }
void replace(array &a, const array &cond, const double &b) { check(af_replace_scalar(a.get(), cond.get(), b)); }
array pad(const array &in, const dim4 &beginPadding, const dim4 &endPadding, borderType padFillType) { af_array result{}; check(af_pad(&result, in.get(), AF_MAX_DIMS, beginPadding.get(), AF_MAX_DIMS, endPadding.get(), padFillType)); return array(result); }
void replace(array &a, const array &cond, long long b) { check(af_replace_scalar_long(a.get(), cond.get(), b)); }
void replace(array &a, const array &cond, unsigned long long b) { check(af_replace_scalar_ulong(a.get(), cond.get(), b)); }
array select(const array &cond, const array &a, long long b) { af_array result{}; check(af_select_scalar_r_long(&result, cond.get(), a.get(), b)); return array(result); }
array select(const array &cond, const array &a, unsigned long long b) { af_array result{}; check(af_select_scalar_r_ulong(&result, cond.get(), a.get(), b)); return array(result); }
array select(const array &cond, long long a, const array &b) { af_array result{}; check(af_select_scalar_l_long(&result, cond.get(), a, b.get())); return array(result); }
array select(const array &cond, unsigned long long a, const array &b) { af_array result{}; check(af_select_scalar_l_ulong(&result, cond.get(), a, b.get())); return array(result); }
void info() { check(af_info()); }
const char *infoString(bool verbose) { char * result{}; check(af_info_string(&result, verbose)); return result; }
void deviceInfo(char *d_name, char *d_platform, char *d_toolkit, char *d_compute) { check(af_device_info(d_name, d_platform, d_toolkit, d_compute)); }
int getDeviceCount() { int result{}; check(af_get_device_count(&result)); return result; }
int getDevice() { int result{}; check(af_get_device(&result)); return result; }
bool isDoubleAvailable(int device) { bool result{}; check(af_get_dbl_support(&result, device)); return result; }
bool isHalfAvailable(int device) { bool result{}; check(af_get_half_support(&result, device)); return result; }
void setDevice(int device) { check(af_set_device(device)); }
void sync(int device) { check(af_sync(device)); }
void *allocV2(size_t bytes) { void * result{}; check(af_alloc_device_v2(&result, bytes)); return result; }
void free(const void *ptr) { check(af_free_device(const_cast<void *>(ptr))); }
void freeV2(const void *ptr) { check(af_free_device_v2(const_cast<void *>(ptr))); }
void freePinned(const void *ptr) { check(af_free_pinned(const_cast<void *>(ptr))); }
void freeHost(const void *ptr) { check(af_free_host(const_cast<void *>(ptr))); }
void deviceMemInfo(size_t *alloc_bytes, size_t *alloc_buffers, size_t *lock_bytes, size_t *lock_buffers) { check(af_device_mem_info(alloc_bytes, alloc_buffers, lock_bytes, lock_buffers)); }
void printMemInfo(const char *msg, int device_id) { check(af_print_mem_info(msg, device_id)); }
void deviceGC() { check(af_device_gc()); }
void setMemStepSize(size_t size) { check(af_set_mem_step_size(size)); }
size_t getMemStepSize() { size_t result{}; check(af_get_mem_step_size(&result)); return result; }
int getMaxJitLen() { int result{}; check(af_get_max_jit_len(&result)); return result; }
void setMaxJitLen(int jitLen) { check(af_set_max_jit_len(jitLen)); }
void grad(array &dx, array &dy, const array &in) { af_array new_dx{}; af_array new_dy{}; check(af_gradient(&new_dx, &new_dy, in.get())); dx = array(new_dx); dy = array(new_dy); }
array loadImage(const char *filename, bool is_color) { af_array result{}; check(af_load_image(&result, filename, is_color)); return array(result); }
void saveImage(const char *filename, const array &in) { check(af_save_image(filename, in.get())); }
array loadImageMem(const void *ptr) { af_array result{}; check(af_load_image_memory(&result, ptr)); return array(result); }
void *saveImageMem(const array &in, imageFormat format) { void * result{}; check(af_save_image_memory(&result, in.get(), format)); return result; }
void deleteImageMem(void *ptr) { check(af_delete_image_memory(ptr)); }
array loadImageNative(const char *filename) { af_array result{}; check(af_load_image_native(&result, filename)); return array(result); }
void saveImageNative(const char *filename, const array &in) { check(af_save_image_native(filename, in.get())); }
bool isImageIOAvailable() { bool result{}; check(af_is_image_io_available(&result)); return result; }
array resize(const array &in, dim_t odim0, dim_t odim1, interpType method) { af_array result{}; check(af_resize(&result, in.get(), odim0, odim1, method)); return array(result); }
array rotate(const array &in, float theta, bool crop, interpType method) { af_array result{}; check(af_rotate(&result, in.get(), theta, crop, method)); return array(result); }
array transform(const array &in, const array &transform, dim_t odim0, dim_t odim1, interpType method, bool inverse) { af_array result{}; check(af_transform(&result, in.get(), transform.get(), odim0, odim1, method, inverse)); return array(result); }
array transformCoordinates(const array &tf, float d0, float d1) { af_array result{}; check(af_transform_coordinates(&result, tf.get(), d0, d1)); return array(result); }
array translate(const array &in, float trans0, float trans1, dim_t odim0, dim_t odim1, interpType method) { af_array result{}; check(af_translate(&result, in.get(), trans0, trans1, odim0, odim1, method)); return array(result); }
array scale(const array &in, float scale0, float scale1, dim_t odim0, dim_t odim1, interpType method) { af_array result{}; check(af_scale(&result, in.get(), scale0, scale1, odim0, odim1, method)); return array(result); }
array skew(const array &in, float skew0, float skew1, dim_t odim0, dim_t odim1, bool inverse, interpType method) { af_array result{}; check(af_skew(&result, in.get(), skew0, skew1, odim0, odim1, method, inverse)); return array(result); }
array bilateral(const array &in, float spatial_sigma, float chromatic_sigma, bool is_color) { af_array result{}; check(af_bilateral(&result, in.get(), spatial_sigma, chromatic_sigma, is_color)); return array(result); }
array histogram(const array &in, unsigned nbins, double minval, double maxval) { af_array result{}; check(af_histogram(&result, in.get(), nbins, minval, maxval)); return array(result); }
array meanShift(const array &in, float spatial_sigma, float chromatic_sigma, unsigned iter, bool is_color) { af_array result{}; check(af_mean_shift(&result, in.get(), spatial_sigma, chromatic_sigma, iter, is_color)); return array(result); }
array minfilt(const array &in, dim_t wind_length, dim_t wind_width, borderType edge_pad) { af_array result{}; check(af_minfilt(&result, in.get(), wind_length, wind_width, edge_pad)); return array(result); }
array maxfilt(const array &in, dim_t wind_length, dim_t wind_width, borderType edge_pad) { af_array result{}; check(af_maxfilt(&result, in.get(), wind_length, wind_width, edge_pad)); return array(result); }
array dilate(const array &in, const array &mask) { af_array result{}; check(af_dilate(&result, in.get(), mask.get())); return array(result); }
array dilate3(const array &in, const array &mask) { af_array result{}; check(af_dilate3(&result, in.get(), mask.get())); return array(result); }
array erode(const array &in, const array &mask) { af_array result{}; check(af_erode(&result, in.get(), mask.get())); return array(result); }
array erode3(const array &in, const array &mask) { af_array result{}; check(af_erode3(&result, in.get(), mask.get())); return array(result); }
array regions(const array &in, af::connectivity connectivity, dtype type) { af_array result{}; check(af_regions(&result, in.get(), connectivity, type)); return array(result); }
void sobel(array &dx, array &dy, const array &img, unsigned ker_size) { af_array new_dx{}; af_array new_dy{}; check(af_sobel_operator(&new_dx, &new_dy, img.get(), ker_size)); dx = array(new_dx); dy = array(new_dy); }
array rgb2gray(const array &in, float rPercent, float gPercent, float bPercent) { af_array result{}; check(af_rgb2gray(&result, in.get(), rPercent, gPercent, bPercent)); return array(result); }
array gray2rgb(const array &in, float rFactor, float gFactor, float bFactor) { af_array result{}; check(af_gray2rgb(&result, in.get(), rFactor, gFactor, bFactor)); return array(result); }
array histEqual(const array &in, const array &hist) { af_array result{}; check(af_hist_equal(&result, in.get(), hist.get())); return array(result); }
array gaussianKernel(int rows, int cols, double sig_r, double sig_c) { af_array result{}; check(af_gaussian_kernel(&result, rows, cols, sig_r, sig_c)); return array(result); }
array hsv2rgb(const array &in) { af_array result{}; check(af_hsv2rgb(&result, in.get())); return array(result); }
array rgb2hsv(const array &in) { af_array result{}; check(af_rgb2hsv(&result, in.get())); return array(result); }
array colorSpace(const array &image, CSpace to, CSpace from) { af_array result{}; check(af_color_space(&result, image.get(), to, from)); return array(result); }
array unwrap(const array &in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py, bool is_column) { af_array result{}; check(af_unwrap(&result, in.get(), wx, wy, sx, sy, px, py, is_column)); return array(result); }
array wrap(const array &in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py, bool is_column) { af_array result{}; check(af_wrap(&result, in.get(), ox, oy, wx, wy, sx, sy, px, py, is_column)); return array(result); }
array sat(const array &in) { af_array result{}; check(af_sat(&result, in.get())); return array(result); }
array ycbcr2rgb(const array &in, YCCStd standard) { af_array result{}; check(af_ycbcr2rgb(&result, in.get(), standard)); return array(result); }
array rgb2ycbcr(const array &in, YCCStd standard) { af_array result{}; check(af_rgb2ycbcr(&result, in.get(), standard)); return array(result); }
void moments(double *out, const array &in, momentType moment) { check(af_moments_all(out, in.get(), moment)); }
array moments(const array &in, momentType moment) { af_array result{}; check(af_moments(&result, in.get(), moment)); return array(result); }
array canny(const array &in, cannyThreshold thresholdType, float lowThresholdRatio, float highThresholdRatio, unsigned sobelWindow, bool isFast) { af_array result{}; check(af_canny(&result, in.get(), thresholdType, lowThresholdRatio, highThresholdRatio, sobelWindow, isFast)); return array(result); }
array anisotropicDiffusion(const array &in, float timestep, float conductance, unsigned iterations, fluxFunction fftype, diffusionEq diffusionKind) { af_array result{}; check(af_anisotropic_diffusion(&result, in.get(), timestep, conductance, iterations, fftype, diffusionKind)); return array(result); }
array iterativeDeconv(const array &in, const array &ker, unsigned iterations, float relaxFactor, iterativeDeconvAlgo algo) { af_array result{}; check(af_iterative_deconv(&result, in.get(), ker.get(), iterations, relaxFactor, algo)); return array(result); }
array inverseDeconv(const array &in, const array &psf, float gamma, inverseDeconvAlgo algo) { af_array result{}; check(af_inverse_deconv(&result, in.get(), psf.get(), gamma, algo)); return array(result); }
array confidenceCC(const array &in, const array &seedx, const array &seedy, unsigned radius, unsigned multiplier, int iter, double segmentedValue) { af_array result{}; check(af_confidence_cc(&result, in.get(), seedx.get(), seedy.get(), radius, multiplier, iter, segmentedValue)); return array(result); }
array lookup(const array &in, const array &idx, int dim) { af_array result{}; check(af_lookup(&result, in.get(), idx.get(), chooseDim(in, dim))); return array(result); }
array createStridedArray(const void *data, dim_t offset, dim4 dims, dim4 strides, dtype ty, source location) { af_array result{}; check(af_create_strided_array(&result, data, offset, AF_MAX_DIMS, dims.get(), strides.get(), ty, location)); return array(result); }
dim_t getOffset(const array &in) { dim_t result{}; check(af_get_offset(&result, in.get())); return result; }
void *getRawPtr(const array &in) { void * result{}; check(af_get_raw_ptr(&result, in.get())); return result; }
bool isLinear(const array &in) { bool result{}; check(af_is_linear(&result, in.get())); return result; }
bool isOwner(const array &in) { bool result{}; check(af_is_owner(&result, in.get())); return result; }
void svd(array &u, array &s, array &vt, const array &in) { af_array new_u{}; af_array new_s{}; af_array new_vt{}; check(af_svd(&new_u, &new_s, &new_vt, in.get())); u = array(new_u); s = array(new_s); vt = array(new_vt); }
void svdInPlace(array &u, array &s, array &vt, array &in) { af_array new_u{}; af_array new_s{}; af_array new_vt{}; check(af_svd_inplace(&new_u, &new_s, &new_vt, in.get())); u = array(new_u); s = array(new_s); vt = array(new_vt); }
void lu(array &lower, array &upper, array &pivot, const array &in) { af_array new_lower{}; af_array new_upper{}; af_array new_pivot{}; check(af_lu(&new_lower, &new_upper, &new_pivot, in.get())); lower = array(new_lower); upper = array(new_upper); pivot = array(new_pivot); }
void luInPlace(array &pivot, array &in, bool is_lapack_piv) { af_array new_pivot{}; check(af_lu_inplace(&new_pivot, in.get(), is_lapack_piv)); pivot = array(new_pivot); }
void qr(array &q, array &r, array &tau, const array &in) { af_array new_q{}; af_array new_r{}; af_array new_tau{}; check(af_qr(&new_q, &new_r, &new_tau, in.get())); q = array(new_q); r = array(new_r); tau = array(new_tau); }
void qrInPlace(array &tau, array &in) { af_array new_tau{}; check(af_qr_inplace(&new_tau, in.get())); tau = array(new_tau); }
int cholesky(array &out, const array &in, bool is_upper) { af_array new_out{}; int result{}; check(af_cholesky(&new_out, &result, in.get(), is_upper)); out = array(new_out); return result; }
int choleskyInPlace(array &in, bool is_upper) { int result{}; check(af_cholesky_inplace(&result, in.get(), is_upper)); return result; }
array solve(const array &a, const array &b, matProp options) { af_array result{}; check(af_solve(&result, a.get(), b.get(), options)); return array(result); }
array solveLU(const array &a, const array &piv, const array &b, matProp options) { af_array result{}; check(af_solve_lu(&result, a.get(), piv.get(), b.get(), options)); return array(result); }
array inverse(const array &in, matProp options) { af_array result{}; check(af_inverse(&result, in.get(), options)); return array(result); }
array pinverse(const array &in, double tol, matProp options) { af_array result{}; check(af_pinverse(&result, in.get(), tol, options)); return array(result); }
unsigned rank(const array &in, double tol) { unsigned result{}; check(af_rank(&result, in.get(), tol)); return result; }
double norm(const array &in, normType type, double p, double q) { double result{}; check(af_norm(&result, in.get(), type, p, q)); return result; }
bool isLAPACKAvailable() { bool result{}; check(af_is_lapack_available(&result)); return result; }
array randu(const dim4 &dims, dtype ty, randomEngine &r) { af_array result{}; check(af_random_uniform(&result, AF_MAX_DIMS, dims.get(), ty, r.get())); return array(result); }
array randn(const dim4 &dims, dtype ty, randomEngine &r) { af_array result{}; check(af_random_normal(&result, AF_MAX_DIMS, dims.get(), ty, r.get())); return array(result); }
array randu(const dim4 &dims, dtype ty) { af_array result{}; check(af_randu(&result, AF_MAX_DIMS, dims.get(), ty)); return array(result); }
array randu(dim_t d0, dtype ty) { af_array result{}; check(af_randu(&result, AF_MAX_DIMS, dim4(d0).get(), ty)); return array(result); }
array randu(dim_t d0, dim_t d1, dtype ty) { af_array result{}; check(af_randu(&result, AF_MAX_DIMS, dim4(d0, d1).get(), ty)); return array(result); }
array randu(dim_t d0, dim_t d1, dim_t d2, dtype ty) { af_array result{}; check(af_randu(&result, AF_MAX_DIMS, dim4(d0, d1, d2).get(), ty)); return array(result); }
array randu(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) { af_array result{}; check(af_randu(&result, AF_MAX_DIMS, dim4(d0, d1, d2, d3).get(), ty)); return array(result); }
array randn(const dim4 &dims, dtype ty) { af_array result{}; check(af_randn(&result, AF_MAX_DIMS, dims.get(), ty)); return array(result); }
array randn(dim_t d0, dtype ty) { af_array result{}; check(af_randn(&result, AF_MAX_DIMS, dim4(d0).get(), ty)); return array(result); }
array randn(dim_t d0, dim_t d1, dtype ty) { af_array result{}; check(af_randn(&result, AF_MAX_DIMS, dim4(d0, d1).get(), ty)); return array(result); }
array randn(dim_t d0, dim_t d1, dim_t d2, dtype ty) { af_array result{}; check(af_randn(&result, AF_MAX_DIMS, dim4(d0, d1, d2).get(), ty)); return array(result); }
array randn(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) { af_array result{}; check(af_randn(&result, AF_MAX_DIMS, dim4(d0, d1, d2, d3).get(), ty)); return array(result); }
void setDefaultRandomEngineType(randomEngineType rtype) { check(af_set_default_random_engine_type(rtype)); }
void setSeed(unsigned long long seed) { check(af_set_seed(seed)); }
unsigned long long getSeed() { unsigned long long result{}; check(af_get_seed(&result)); return result; }
array approx1(const array &in, const array &pos, interpType method, float off_grid) { af_array result{}; check(af_approx1(&result, in.get(), pos.get(), method, off_grid)); return array(result); }
array approx2(const array &in, const array &pos0, const array &pos1, interpType method, float off_grid) { af_array result{}; check(af_approx2(&result, in.get(), pos0.get(), pos1.get(), method, off_grid)); return array(result); }
array approx1(const array &in, const array &pos, int interp_dim, double idx_start, double idx_step, interpType method, float off_grid) { af_array result{}; check(af_approx1_uniform(&result, in.get(), pos.get(), interp_dim, idx_start, idx_step, method, off_grid)); return array(result); }
array approx2(const array &in, const array &pos0, int interp_dim0, double idx_start_dim0, double idx_step_dim0, const array &pos1, int interp_dim1, double idx_start_dim1, double idx_step_dim1, interpType method, float off_grid) { af_array result{}; check(af_approx2_uniform(&result, in.get(), pos0.get(), interp_dim0, idx_start_dim0, idx_step_dim0, pos1.get(), interp_dim1, idx_start_dim1, idx_step_dim1, method, off_grid)); return array(result); }
array fftNorm(const array &in, double norm_factor, dim_t odim0) { af_array result{}; check(af_fft(&result, in.get(), norm_factor, odim0)); return array(result); }
array fft2Norm(const array &in, double norm_factor, dim_t odim0, dim_t odim1) { af_array result{}; check(af_fft2(&result, in.get(), norm_factor, odim0, odim1)); return array(result); }
array fft3Norm(const array &in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) { af_array result{}; check(af_fft3(&result, in.get(), norm_factor, odim0, odim1, odim2)); return array(result); }
void fftInPlace(array &in, double norm_factor) { check(af_fft_inplace(in.get(), norm_factor)); }
void fft2InPlace(array &in, double norm_factor) { check(af_fft2_inplace(in.get(), norm_factor)); }
void fft3InPlace(array &in, double norm_factor) { check(af_fft3_inplace(in.get(), norm_factor)); }
array ifftNorm(const array &in, double norm_factor, dim_t odim0) { af_array result{}; check(af_ifft(&result, in.get(), norm_factor, odim0)); return array(result); }
array ifft2Norm(const array &in, double norm_factor, dim_t odim0, dim_t odim1) { af_array result{}; check(af_ifft2(&result, in.get(), norm_factor, odim0, odim1)); return array(result); }
array ifft3Norm(const array &in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) { af_array result{}; check(af_ifft3(&result, in.get(), norm_factor, odim0, odim1, odim2)); return array(result); }
array convolve(const array &col_filter, const array &row_filter, const array &signal, convMode mode) { af_array result{}; check(af_convolve2_sep(&result, col_filter.get(), row_filter.get(), signal.get(), mode)); return array(result); }
array convolve1(const array &signal, const array &filter, convMode mode, convDomain domain) { af_array result{}; check(af_convolve1(&result, signal.get(), filter.get(), mode, domain)); return array(result); }
array convolve2(const array &signal, const array &filter, convMode mode, convDomain domain) { af_array result{}; check(af_convolve2(&result, signal.get(), filter.get(), mode, domain)); return array(result); }
array convolve3(const array &signal, const array &filter, convMode mode, convDomain domain) { af_array result{}; check(af_convolve3(&result, signal.get(), filter.get(), mode, domain)); return array(result); }
array fftConvolve1(const array &signal, const array &filter, convMode mode) { af_array result{}; check(af_fft_convolve1(&result, signal.get(), filter.get(), mode)); return array(result); }
array fftConvolve2(const array &signal, const array &filter, convMode mode) { af_array result{}; check(af_fft_convolve2(&result, signal.get(), filter.get(), mode)); return array(result); }
array fftConvolve3(const array &signal, const array &filter, convMode mode) { af_array result{}; check(af_fft_convolve3(&result, signal.get(), filter.get(), mode)); return array(result); }
array fir(const array &b, const array &x) { af_array result{}; check(af_fir(&result, b.get(), x.get())); return array(result); }
array iir(const array &b, const array &a, const array &x) { af_array result{}; check(af_iir(&result, b.get(), a.get(), x.get())); return array(result); }
array medfilt(const array &in, dim_t wind_length, dim_t wind_width, borderType edge_pad) { af_array result{}; check(af_medfilt(&result, in.get(), wind_length, wind_width, edge_pad)); return array(result); }
array medfilt1(const array &in, dim_t wind_width, borderType edge_pad) { af_array result{}; check(af_medfilt1(&result, in.get(), wind_width, edge_pad)); return array(result); }
array medfilt2(const array &in, dim_t wind_length, dim_t wind_width, borderType edge_pad) { af_array result{}; check(af_medfilt2(&result, in.get(), wind_length, wind_width, edge_pad)); return array(result); }
void setFFTPlanCacheSize(size_t cacheSize) { check(af_set_fft_plan_cache_size(cacheSize)); }
array sparse(dim_t nRows, dim_t nCols, array values, array rowIdx, array colIdx, storage stype) { af_array result{}; check(af_create_sparse_array(&result, nRows, nCols, values.get(), rowIdx.get(), colIdx.get(), stype)); return array(result); }
array sparse(dim_t nRows, dim_t nCols, dim_t nNZ, const void *values, const int *rowIdx, const int *colIdx, dtype type, storage stype, source src) { af_array result{}; check(af_create_sparse_array_from_ptr(&result, nRows, nCols, nNZ, values, rowIdx, colIdx, type, stype, src)); return array(result); }
array sparse(array dense, storage stype) { af_array result{}; check(af_create_sparse_array_from_dense(&result, dense.get(), stype)); return array(result); }
array sparseConvertTo(array in, storage destStorage) { af_array result{}; check(af_sparse_convert_to(&result, in.get(), destStorage)); return array(result); }
array dense(array sparse) { af_array result{}; check(af_sparse_to_dense(&result, sparse.get())); return array(result); }
void sparseGetInfo(array &values, array &rowIdx, array &colIdx, storage &stype, array in) { af_array new_values{}; af_array new_rowIdx{}; af_array new_colIdx{}; check(af_sparse_get_info(&new_values, &new_rowIdx, &new_colIdx, &stype, in.get())); values = array(new_values); rowIdx = array(new_rowIdx); colIdx = array(new_colIdx); }
array sparseGetValues(array in) { af_array result{}; check(af_sparse_get_values(&result, in.get())); return array(result); }
array sparseGetRowIdx(array in) { af_array result{}; check(af_sparse_get_row_idx(&result, in.get())); return array(result); }
array sparseGetColIdx(array in) { af_array result{}; check(af_sparse_get_col_idx(&result, in.get())); return array(result); }
dim_t sparseGetNNZ(array in) { dim_t result{}; check(af_sparse_get_nnz(&result, in.get())); return result; }
storage sparseGetStorage(array in) { af_storage result{}; check(af_sparse_get_storage(&result, in.get())); return result; }
array mean(const array &in, dim_t dim) { af_array result{}; check(af_mean(&result, in.get(), chooseDim(in, dim))); return array(result); }
array mean(const array &in, const array &weights, dim_t dim) { af_array result{}; check(af_mean_weighted(&result, in.get(), weights.get(), chooseDim(in, dim))); return array(result); }
array var(const array &in, bool isbiased, dim_t dim) { af_array result{}; check(af_var(&result, in.get(), isbiased, chooseDim(in, dim))); return array(result); }
array var(const array &in, af_var_bias bias, dim_t dim) { af_array result{}; check(af_var_v2(&result, in.get(), bias, chooseDim(in, dim))); return array(result); }
array var(const array &in, const array &weights, dim_t dim) { af_array result{}; check(af_var_weighted(&result, in.get(), weights.get(), chooseDim(in, dim))); return array(result); }
void meanvar(array &mean, array &var, const array &in, const array &weights, af_var_bias bias, dim_t dim) { af_array new_mean{}; af_array new_var{}; check(af_meanvar(&new_mean, &new_var, in.get(), weights.get(), bias, dim)); mean = array(new_mean); var = array(new_var); }
array stdev(const array &in, dim_t dim) { af_array result{}; check(af_stdev(&result, in.get(), chooseDim(in, dim))); return array(result); }
array stdev(const array &in, af_var_bias bias, dim_t dim) { af_array result{}; check(af_stdev_v2(&result, in.get(), bias, chooseDim(in, dim))); return array(result); }
array cov(const array &X, const array &Y, bool isbiased) { af_array result{}; check(af_cov(&result, X.get(), Y.get(), isbiased)); return array(result); }
array cov(const array &X, const array &Y, af_var_bias bias) { af_array result{}; check(af_cov_v2(&result, X.get(), Y.get(), bias)); return array(result); }
array median(const array &in, dim_t dim) { af_array result{}; check(af_median(&result, in.get(), chooseDim(in, dim))); return array(result); }
void topk(array &values, array &indices, const array &in, int k, int dim, topkFunction order) { af_array new_values{}; af_array new_indices{}; check(af_topk(&new_values, &new_indices, in.get(), k, dim, order)); values = array(new_values); indices = array(new_indices); }
void print(const char *exp, const array &arr, int precision) { check(af_print_array_gen(exp, arr.get(), precision)); }
int saveArray(const char *key, const array &arr, const char *filename, bool append) { int result{}; check(af_save_array(&result, key, arr.get(), filename, append)); return result; }
array readArray(const char *filename, unsigned index) { af_array result{}; check(af_read_array_index(&result, filename, index)); return array(result); }
array readArray(const char *filename, const char *key) { af_array result{}; check(af_read_array_key(&result, filename, key)); return array(result); }
int readArrayCheck(const char *filename, const char *key) { int result{}; check(af_read_array_key_check(&result, filename, key)); return result; }
void toString(char **output, const char *exp, const array &arr, int precision, bool transpose) { check(af_array_to_string(output, exp, arr.get(), precision, transpose)); }
const char *toString(const char *exp, const array &arr, int precision, bool transpose) { char * result{}; check(af_array_to_string(&result, exp, arr.get(), precision, transpose)); return result; }
array exampleFunction(const array &in, af_someenum_t param) { af_array result{}; check(af_example_function(&result, in.get(), param)); return array(result); }
size_t getSizeOf(dtype type) { size_t result{}; check(af_get_size_of(&result, type)); return result; }
features fast(const array &in, float thr, unsigned arc_length, bool non_max, float feature_ratio, unsigned edge) { af_features result{}; check(af_fast(&result, in.get(), thr, arc_length, non_max, feature_ratio, edge)); return features(result); }
features harris(const array &in, unsigned max_corners, float min_response, float sigma, unsigned block_size, float k_thr) { af_features result{}; check(af_harris(&result, in.get(), max_corners, min_response, sigma, block_size, k_thr)); return features(result); }
void orb(features &feat, array &desc, const array &image, float fast_thr, unsigned max_feat, float scl_fctr, unsigned levels, bool blur_img) { af_features new_feat{}; af_array new_desc{}; check(af_orb(&new_feat, &new_desc, image.get(), fast_thr, max_feat, scl_fctr, levels, blur_img)); feat = features(new_feat); desc = array(new_desc); }
void sift(features &feat, array &desc, const array &in, unsigned n_layers, float contrast_thr, float edge_thr, float init_sigma, bool double_input, float intensity_scale, float feature_ratio) { af_features new_feat{}; af_array new_desc{}; check(af_sift(&new_feat, &new_desc, in.get(), n_layers, contrast_thr, edge_thr, init_sigma, double_input, intensity_scale, feature_ratio)); feat = features(new_feat); desc = array(new_desc); }
void gloh(features &feat, array &desc, const array &in, unsigned n_layers, float contrast_thr, float edge_thr, float init_sigma, bool double_input, float intensity_scale, float feature_ratio) { af_features new_feat{}; af_array new_desc{}; check(af_gloh(&new_feat, &new_desc, in.get(), n_layers, contrast_thr, edge_thr, init_sigma, double_input, intensity_scale, feature_ratio)); feat = features(new_feat); desc = array(new_desc); }
void hammingMatcher(array &idx, array &dist, const array &query, const array &train, dim_t dist_dim, unsigned n_dist) { af_array new_idx{}; af_array new_dist{}; check(af_hamming_matcher(&new_idx, &new_dist, query.get(), train.get(), dist_dim, n_dist)); idx = array(new_idx); dist = array(new_dist); }
void nearestNeighbour(array &idx, array &dist, const array &query, const array &train, dim_t dist_dim, unsigned n_dist, af_match_type dist_type) { af_array new_idx{}; af_array new_dist{}; check(af_nearest_neighbour(&new_idx, &new_dist, query.get(), train.get(), dist_dim, n_dist, dist_type)); idx = array(new_idx); dist = array(new_dist); }
array matchTemplate(const array &searchImg, const array &templateImg, matchType mType) { af_array result{}; check(af_match_template(&result, searchImg.get(), templateImg.get(), mType)); return array(result); }
features susan(const array &in, unsigned radius, float diff_thr, float geom_thr, float feature_ratio, unsigned edge) { af_features result{}; check(af_susan(&result, in.get(), radius, diff_thr, geom_thr, feature_ratio, edge)); return features(result); }
array dog(const array &in, int radius1, int radius2) { af_array result{}; check(af_dog(&result, in.get(), radius1, radius2)); return array(result); }
void homography(array &H, int &inliers, const array &x_src, const array &y_src, const array &x_dst, const array &y_dst, af_homography_type htype, float inlier_thr, unsigned iterations, dtype otype) { af_array new_H{}; check(af_homography(&new_H, &inliers, x_src.get(), y_src.get(), x_dst.get(), y_dst.get(), htype, inlier_thr, iterations, otype)); H = array(new_H); }

} // namespace af
