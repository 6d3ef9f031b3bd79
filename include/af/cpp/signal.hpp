/** @file Fourier transforms, convolutions, filters and interpolation. */
#pragma once

#include <af/array.h>

namespace af {

/** As af_approx1(). */
AFAPI array approx1(const array &in, const array &pos, interpType method = AF_INTERP_LINEAR,
                    float off_grid = 0.0f);

/** As af_approx2(). */
AFAPI array approx2(const array &in, const array &pos0, const array &pos1,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0f);

/** As af_approx1_uniform(). */
AFAPI array approx1(const array &in, const array &pos, int interp_dim, double idx_start, double idx_step,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0f);

/** As af_approx2_uniform(). */
AFAPI array approx2(const array &in, const array &pos0, int interp_dim0, double idx_start_dim0,
                    double idx_step_dim0, const array &pos1, int interp_dim1, double idx_start_dim1,
                    double idx_step_dim1, interpType method = AF_INTERP_LINEAR, float off_grid = 0.0f);

/** As af_fft(). */
AFAPI array fftNorm(const array &in, double norm_factor, dim_t odim0 = 0);

/** As af_fft2(). */
AFAPI array fft2Norm(const array &in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0);

/** As af_fft3(). */
AFAPI array fft3Norm(const array &in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);

/** As af_fft_inplace(). */
AFAPI void fftInPlace(array &in, double norm_factor = 1.0);

/** As af_fft2_inplace(). */
AFAPI void fft2InPlace(array &in, double norm_factor = 1.0);

/** As af_fft3_inplace(). */
AFAPI void fft3InPlace(array &in, double norm_factor = 1.0);

/** The transform, unscaled. Lengths other than 0 pad or cut the input. */
AFAPI array fft(const array &in, dim_t odim0 = 0);
AFAPI array fft2(const array &in, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array fft3(const array &in, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);

/** The transform over all of the input's dimensions, of which there are at most three. */
AFAPI array dft(const array &in, double norm_factor, dim4 outDims);
AFAPI array dft(const array &in, dim4 outDims);
AFAPI array dft(const array &in);

/** As af_ifft(). */
AFAPI array ifftNorm(const array &in, double norm_factor, dim_t odim0 = 0);

/** As af_ifft2(). */
AFAPI array ifft2Norm(const array &in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0);

/** As af_ifft3(). */
AFAPI array ifft3Norm(const array &in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);

/** The inverse, in place. It is scaled by norm_factor over the number of points. */
AFAPI void ifftInPlace(array &in, double norm_factor = 1.0);
AFAPI void ifft2InPlace(array &in, double norm_factor = 1.0);
AFAPI void ifft3InPlace(array &in, double norm_factor = 1.0);

/** The inverse, divided by the number of points. */
AFAPI array ifft(const array &in, dim_t odim0 = 0);
AFAPI array ifft2(const array &in, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array ifft3(const array &in, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);

/** The inverse of dft(). Without a factor it is divided by the number of points. */
AFAPI array idft(const array &in, double norm_factor, dim4 outDims);
AFAPI array idft(const array &in, dim4 outDims);
AFAPI array idft(const array &in);

/** Convolves over as many dimensions as both operands have, up to three. */
AFAPI array convolve(const array &signal, const array &filter, convMode mode = AF_CONV_DEFAULT,
                     convDomain domain = AF_CONV_AUTO);

/** As af_convolve2_sep(). */
AFAPI array convolve(const array &col_filter, const array &row_filter, const array &signal,
                     convMode mode = AF_CONV_DEFAULT);

/** As af_convolve1(). */
AFAPI array convolve1(const array &signal, const array &filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);

/** As af_convolve2(). */
AFAPI array convolve2(const array &signal, const array &filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);

/** A convolution as in neural networks. The three shapes have one number for each of two dimensions. */
AFAPI array convolve2NN(const array &signal, const array &filter, dim4 stride, dim4 padding, dim4 dilation);

/** As af_convolve3(). */
AFAPI array convolve3(const array &signal, const array &filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);

/** Convolves over as many dimensions as both operands have, up to three. */
AFAPI array fftConvolve(const array &signal, const array &filter, convMode mode = AF_CONV_DEFAULT);

/** As af_fft_convolve1(). */
AFAPI array fftConvolve1(const array &signal, const array &filter, convMode mode = AF_CONV_DEFAULT);

/** As af_fft_convolve2(). */
AFAPI array fftConvolve2(const array &signal, const array &filter, convMode mode = AF_CONV_DEFAULT);

/** As af_fft_convolve3(). */
AFAPI array fftConvolve3(const array &signal, const array &filter, convMode mode = AF_CONV_DEFAULT);

/** As af_fir(). */
AFAPI array fir(const array &b, const array &x);

/** As af_iir(). */
AFAPI array iir(const array &b, const array &a, const array &x);

/** As af_medfilt(). */
AFAPI array medfilt(const array &in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);

/** As af_medfilt1(). */
AFAPI array medfilt1(const array &in, dim_t wind_width = 3, borderType edge_pad = AF_PAD_ZERO);

/** As af_medfilt2(). */
AFAPI array medfilt2(const array &in, dim_t wind_length = 3, dim_t wind_width = 3,
                     borderType edge_pad = AF_PAD_ZERO);

/** As af_set_fft_plan_cache_size(). */
AFAPI void setFFTPlanCacheSize(size_t cacheSize);

/** The transform of real input over `rank` dimensions, from 1 to 3. A factor of 0 means 1. */
template <int rank> AFAPI array fftR2C(const array &in, const dim4 &dims, double norm_factor = 1.0);
template <int rank> AFAPI array fftR2C(const array &in, double norm_factor = 1.0);

/** The inverse of fftR2C(). A factor of 0 divides by the number of points; the default does not. */
template <int rank> AFAPI array fftC2R(const array &in, bool is_odd = false, double norm_factor = 1.0);

} // namespace af
