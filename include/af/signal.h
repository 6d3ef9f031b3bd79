/** @file
 * Fourier transforms, convolution, filters and interpolation.
 */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The Fourier transform over dimension 0 of f32, f64, c32 or c64, of any length; the other dimensions are
 * batches. Neither direction scales, except by norm_factor. The input is first cut or zero-padded to each
 * size that is not 0.
 */
AFAPI af_err af_fft(af_array *out, af_array in, double norm_factor, dim_t odim0);
/** As af_fft(), over two dimensions. A single column is taken only if odim1 is given. */
AFAPI af_err af_fft2(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1);
/** As af_fft(), over three dimensions. A single matrix is taken only if odim2 is given. */
AFAPI af_err af_fft3(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2);
/** As af_fft(), with the positive sign in the exponent. A norm_factor of 1 / n makes it the inverse. */
AFAPI af_err af_ifft(af_array *out, af_array in, double norm_factor, dim_t odim0);
/** As af_ifft(), over two dimensions. */
AFAPI af_err af_ifft2(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1);
/** As af_ifft(), over three dimensions. */
AFAPI af_err af_ifft3(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2);

/** af_fft() of a complex array, in place. */
AFAPI af_err af_fft_inplace(af_array in, double norm_factor);
/** af_fft2() of a complex array, in place. */
AFAPI af_err af_fft2_inplace(af_array in, double norm_factor);
/** af_fft3() of a complex array, in place. */
AFAPI af_err af_fft3_inplace(af_array in, double norm_factor);
/** af_ifft() of a complex array, in place. */
AFAPI af_err af_ifft_inplace(af_array in, double norm_factor);
/** af_ifft2() of a complex array, in place. */
AFAPI af_err af_ifft2_inplace(af_array in, double norm_factor);
/** af_ifft3() of a complex array, in place. */
AFAPI af_err af_ifft3_inplace(af_array in, double norm_factor);

/** The first n / 2 + 1 of the n rows of af_fft() of a real array. */
AFAPI af_err af_fft_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0);
/** The first n / 2 + 1 of the n rows of af_fft2() of a real array. */
AFAPI af_err af_fft2_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0, dim_t pad1);
/** The first n / 2 + 1 of the n rows of af_fft3() of a real array. */
AFAPI af_err af_fft3_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0, dim_t pad1, dim_t pad2);
/** The inverse of af_fft_r2c(), scaled as by af_ifft(). n rows give 2 (n - 1), plus one if is_odd. The
 * missing rows are the conjugates of those given, and the result is the real part. `in` is kept. */
AFAPI af_err af_fft_c2r(af_array *out, af_array in, double norm_factor, bool is_odd);
/** As af_fft_c2r(), over two dimensions. */
AFAPI af_err af_fft2_c2r(af_array *out, af_array in, double norm_factor, bool is_odd);
/** As af_fft_c2r(), over three dimensions. */
AFAPI af_err af_fft3_c2r(af_array *out, af_array in, double norm_factor, bool is_odd);

/** How many FFT plans are kept for reuse; 8 at first. On a GPU, each thread keeps that many. */
AFAPI af_err af_set_fft_plan_cache_size(size_t cache_size);

/**
 * Convolves over dimension 0, with the filter flipped and zeros outside the signal. The other dimensions are
 * batches, and broadcast. With lengths n and f, AF_CONV_EXPAND gives all n + f - 1 values, and
 * AF_CONV_DEFAULT n of them from f / 2 on. AF_CONV_AUTO takes the faster of sums and FFTs.
 *
 * In every domain, a result depends only on its own products, up to rounding: a NaN, an infinity or a huge
 * value spreads no further than the filter reaches. A result of FFTs is within 2^-11 in single precision, or
 * 2^-35 in double, of the sum of its products' magnitudes, and usually far nearer.
 *
 * The result has the signal's type, and a floating signal gives the filter its precision, which is f32 for
 * f16. For an integer signal, whole sums are exact, others round to the nearest, and all saturate. A b8
 * signal counts as 0s and 1s, and gives whether the rounded sum is non-zero. A complex filter makes the
 * signal complex. An empty filter gives zeros in the signal's shape.
 */
AFAPI af_err af_convolve1(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
/** As af_convolve1(), over two dimensions. */
AFAPI af_err af_convolve2(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
/** As af_convolve1(), over three dimensions. */
AFAPI af_err af_convolve3(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
/** af_convolve1() in AF_CONV_FREQ. */
AFAPI af_err af_fft_convolve1(af_array *out, af_array signal, af_array filter, af_conv_mode mode);
/** af_convolve2() in AF_CONV_FREQ. */
AFAPI af_err af_fft_convolve2(af_array *out, af_array signal, af_array filter, af_conv_mode mode);
/** af_convolve3() in AF_CONV_FREQ. */
AFAPI af_err af_fft_convolve3(af_array *out, af_array signal, af_array filter, af_conv_mode mode);
/** As af_convolve2() by sums, with one vector down the columns and another along the rows. For a signal that
 * is a single column, call af_convolve1(). */
AFAPI af_err af_convolve2_sep(af_array *out, af_array col_filter, af_array row_filter, af_array signal,
                              af_conv_mode mode);
/**
 * The convolution of neural networks. `signal` is rows x columns x channels x images, and `filter`, which is
 * flipped, is height x width x channels x filters. The result is rows x columns x filters x images, where a
 * length n becomes (n + 2 padding - (f - 1) dilation - 1) / stride + 1. Each list has one or two numbers, for
 * dimensions 0 and 1; a missing one is 1. Types are real, and the result has the signal's, with integers as
 * in af_convolve1().
 */
AFAPI af_err af_convolve2_nn(af_array *out, af_array signal, af_array filter, unsigned stride_dims,
                             const dim_t *strides, unsigned padding_dims, const dim_t *paddings,
                             unsigned dilation_dims, const dim_t *dilations);

/** y[n] = b[0] x[n] + b[1] x[n - 1] + ... down each column, with zeros before the start. Types, batches and
 * accuracy are as in af_convolve1(). */
AFAPI af_err af_fir(af_array *y, af_array b, af_array x);
/** The y for which a[0] y[n] + a[1] y[n - 1] + ... is af_fir() of x. All three are f32 or c32, or all f64 or
 * c64, and their batches broadcast. */
AFAPI af_err af_iir(af_array *y, af_array b, af_array a, af_array x);

/**
 * The median of a window down each column of real numbers, with its element wind_width / 2 on the result's.
 * Outside are zeros for AF_PAD_ZERO, and the edge element for AF_PAD_CLAMP_TO_EDGE. AF_PAD_SYM mirrors about
 * the edge element without repeating it: c b | a b c. An even window gives the mean of the middle two,
 * rounded down for integers. A window with a NaN gives NaN.
 */
AFAPI af_err af_medfilt1(af_array *out, af_array in, dim_t wind_width, af_border_type edge_pad);
/** As af_medfilt1(), with a square window over each matrix. A single column is filtered by af_medfilt1(). */
AFAPI af_err af_medfilt2(af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                         af_border_type edge_pad);
/** Another name for af_medfilt2(). */
AFAPI af_err af_medfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);

/**
 * Interpolates along dimension 0, where element i lies at position i. `in` is f32, f64, c32 or c64, and `pos`
 * is f32 or f64. Its other lengths are all 1, or all those of `in`. Positions below the
 * first element or past the last, and NaN, give `off_grid`. A whole position gives its element, whatever the
 * neighbours are. Both cubic methods are the Catmull-Rom spline, which is exact for a parabola up to the
 * ends.
 */
AFAPI af_err af_approx1(af_array *out, af_array in, af_array pos, af_interp_type method, float off_grid);
/** As af_approx1(), along `interp_dim`, where element i lies at idx_start + i idx_step. A position that
 * misses an element only by rounding gives that element. */
AFAPI af_err af_approx1_uniform(af_array *out, af_array in, af_array pos, int interp_dim, double idx_start,
                                double idx_step, af_interp_type method, float off_grid);
/** As af_approx1(), along dimensions 0 and 1. The two arrays of positions have one shape. */
AFAPI af_err af_approx2(af_array *out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                        float off_grid);
/** As af_approx1_uniform(), along two different dimensions. */
AFAPI af_err af_approx2_uniform(af_array *out, af_array in, af_array pos0, int interp_dim0,
                                double idx_start_dim0, double idx_step_dim0, af_array pos1, int interp_dim1,
                                double idx_start_dim1, double idx_step_dim1, af_interp_type method,
                                float off_grid);
/** As af_approx1(), but if `*out` is not null the result is written into it, which must have its type and
 * shape. */
AFAPI af_err af_approx1_v2(af_array *out, af_array in, af_array pos, af_interp_type method, float off_grid);
/** af_approx1_uniform(), with `out` as in af_approx1_v2(). */
AFAPI af_err af_approx1_uniform_v2(af_array *out, af_array in, af_array pos, int interp_dim, double idx_start,
                                   double idx_step, af_interp_type method, float off_grid);
/** af_approx2(), with `out` as in af_approx1_v2(). */
AFAPI af_err af_approx2_v2(af_array *out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                           float off_grid);
/** af_approx2_uniform(), with `out` as in af_approx1_v2(). */
AFAPI af_err af_approx2_uniform_v2(af_array *out, af_array in, af_array pos0, int interp_dim0,
                                   double idx_start_dim0, double idx_step_dim0, af_array pos1,
                                   int interp_dim1, double idx_start_dim1, double idx_step_dim1,
                                   af_interp_type method, float off_grid);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/signal.hpp>
}
#endif
