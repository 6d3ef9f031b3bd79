/** @file
 * Image filters, transforms, colour spaces and regions.
 *
 * An image's rows are dimension 0, with the index i, and its columns are dimension 1, with the index j. Pixel
 * (i, j) lies at exactly that position. Unless a function says otherwise, dimensions 2 and 3 are batches, any
 * real type is taken, and the result has the input's type and shape. "Floating" results are f64 for f64 and
 * else f32. Integer results round, with halves away from zero, and saturate. Filters take a row, a column,
 * one pixel or none.
 */
#pragma once

#include <af/defines.h>
#include <af/image_io.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Resamples to odim0 x odim1. Pixel i comes from position i * rows / odim0, and likewise j, with no
 * half-pixel shift and no smoothing. Edges repeat. Complex types are taken. */
AFAPI af_err af_resize(af_array *out, af_array in, dim_t odim0, dim_t odim1, af_interp_type method);
/** With m0, m1, ... the elements of the f32 or f64 `transform` in memory order, and `inverse` set, pixel (i,
 * j) comes from (m0 i + m1 j + m2, m3 i + m4 j + m5), divided by m6 i + m7 j + m8 if the matrix is 3 x 3 and
 * not 3 x 2. Without `inverse`, that map takes the input to the output. Positions below 0, or from a length
 * on, give 0. So do those that round to a length under AF_INTERP_NEAREST, except where the map enlarges
 * twofold or more. Otherwise values are as in af_resize(). An odim of 0 keeps that length. The batches of
 * images and matrices broadcast. */
AFAPI af_err af_transform(af_array *out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                          af_interp_type method, bool inverse);
/** As af_transform(), but if `*out` is not null the result is written into it, which must have its type and
 * shape. */
AFAPI af_err af_transform_v2(af_array *out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                             af_interp_type method, bool inverse);
/** A 4 x 2 array of where af_transform()'s 3 x 3 formula takes (0, 0), (0, d0), (d1, d0) and (d1, 0). */
AFAPI af_err af_transform_coordinates(af_array *out, af_array tf, float d0, float d1);
/** Turns anticlockwise by `theta` radians about the middle. The image reaches half a pixel past its outer
 * pixels, and beyond that is 0. The float nearest to a multiple of a right angle stands for it exactly.
 * Without `crop`, the lengths are those of the turned image's bounding box, rounded down. */
AFAPI af_err af_rotate(af_array *out, af_array in, float theta, bool crop, af_interp_type method);
/** The af_transform() in which pixel (i, j) comes from (i + trans0, j + trans1). */
AFAPI af_err af_translate(af_array *out, af_array in, float trans0, float trans1, dim_t odim0, dim_t odim1,
                          af_interp_type method);
/** The af_transform() in which pixel (i, j) comes from (i / scale0, j / scale1). If an odim is 0, that length
 * is scaled and rounded down. If a scale is 0, the image fills that odim. */
AFAPI af_err af_scale(af_array *out, af_array in, float scale0, float scale1, dim_t odim0, dim_t odim1,
                      af_interp_type method);
/** The af_transform() by the map (i + j tan skew0, j + i tan skew1), with the same meaning of `inverse`. */
AFAPI af_err af_skew(af_array *out, af_array in, float skew0, float skew1, dim_t odim0, dim_t odim1,
                     af_interp_type method, bool inverse);

/** Makes each wx x wy window a column or, without `is_column`, a row. Windows start sx and sy apart, in
 * memory order, on the image with px and py zeros at each end. Any type
 * is taken. */
AFAPI af_err af_unwrap(af_array *out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py,
                       bool is_column);
/** Puts the windows of af_unwrap() back into an ox x oy image. Where they overlap they add up. */
AFAPI af_err af_wrap(af_array *out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy,
                     dim_t px, dim_t py, bool is_column);
/** af_wrap(), with `out` as in af_transform_v2(). */
AFAPI af_err af_wrap_v2(af_array *out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
                        dim_t sy, dim_t px, dim_t py, bool is_column);

/** The largest value under a 2-D mask's positive elements. The mask is not flipped, and its element at half
 * of each length, rounded down, lies on the pixel. What falls outside the image is left out, and so is NaN
 * unless there is nothing else. With nothing under the mask, the result is the type's lowest value. A mask of
 * one column needs an image of one column. */
AFAPI af_err af_dilate(af_array *out, af_array in, af_array mask);
/** As af_dilate(), for the smallest value. */
AFAPI af_err af_erode(af_array *out, af_array in, af_array mask);
/** As af_dilate(), for volumes and a 3-D mask. A mask of one slice needs a volume of one slice. */
AFAPI af_err af_dilate3(af_array *out, af_array in, af_array mask);
/** As af_erode(), for volumes and a 3-D mask. */
AFAPI af_err af_erode3(af_array *out, af_array in, af_array mask);
/** af_erode() by a full mask of wind_length x wind_width. `edge_pad` gives what lies outside. AF_PAD_SYM is a
 * mirror that repeats the edge pixel, so here it equals AF_PAD_CLAMP_TO_EDGE. */
AFAPI af_err af_minfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);
/** As af_minfilt(), for the largest value. */
AFAPI af_err af_maxfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);

/** An f32 Gaussian that sums to 1, centred on (length - 1) / 2. A sigma of 0 or less is a quarter of the
 * length. */
AFAPI af_err af_gaussian_kernel(af_array *out, int rows, int cols, double sigma_r, double sigma_c);
/** Halved central differences along dimension 0 (`dx`) and 1 (`dy`), and one-sided ones at the ends. Complex
 * types are taken, and integers give f32. */
AFAPI af_err af_gradient(af_array *dx, af_array *dy, af_array in);
/** The next pixel less the previous along dimension 0 (`dx`) or 1 (`dy`), weighted 1, 2, 1 across. The image
 * is mirrored about its edge pixels. `ker_size` must be 3. Integers give s32, or s64 if they have 64 bits. */
AFAPI af_err af_sobel_operator(af_array *dx, af_array *dy, af_array img, unsigned ker_size);
/** A floating mean weighted by Gaussians of distance and of difference in value. The window reaches 1.5
 * `spatial_sigma` each way, rounded down but at least 1, and edges repeat. Each channel is filtered alone,
 * whatever `isColor` is. `spatial_sigma` is at most 256. */
AFAPI af_err af_bilateral(af_array *out, af_array in, float spatial_sigma, float chromatic_sigma,
                          bool isColor);
/** Moves each pixel, up to `iter` times, to the mean place and colour of the pixels in af_bilateral()'s
 * window that are inside the image and within `chromatic_sigma` of its colour, and gives the last colour.
 * Places are rounded down to pixels. With `is_color`, three channels form one colour.
 */
AFAPI af_err af_mean_shift(af_array *out, af_array in, float spatial_sigma, float chromatic_sigma,
                           unsigned iter, bool is_color);
/** Floating result of `iterations` explicit steps of Perona and Malik's diffusion, or of Whitaker and Xue's
 * curvature flow, whose flux is always exponential. The flux is exp(-s) or 1 / (1 + s), where s is the
 * squared gradient over 2 conductance^2 times the mean of its finite values in the whole array. Edges repeat.
 * A `timestep` up to 0.125 is stable. */
AFAPI af_err af_anisotropic_diffusion(af_array *out, af_array in, float timestep, float conductance,
                                      unsigned iterations, af_flux_function fftype,
                                      af_diffusion_eq diffusion_kind);
/** Canny's edges, as b8, of an image of at least 5 x 5: a 5 x 5 Gaussian whose edges repeat, Sobel's operator
 * (`sobel_window` must be 3), thinning, and 8-connected hysteresis. The outermost pixels are never edges.
 * Manual thresholds are fractions of the strongest finite edge in the whole array. With Otsu's method the
 * high one is found for each image, and the low one is a fraction of it. `is_fast` measures the gradient as
 * |dx| + |dy|. */
AFAPI af_err af_canny(af_array *out, af_array in, af_canny_threshold threshold_type,
                      float low_threshold_ratio, float high_threshold_ratio, unsigned sobel_window,
                      bool is_fast);
/** Floating estimate of the image that af_convolve2() with `ker` blurred, starting from `in`, whose edges
 * repeat. Landweber's method, the default, converges if `relax_factor` is below 2 and `ker` is positive and
 * sums to 1. Richardson and Lucy's ignores that factor, and needs values that are not negative. */
AFAPI af_err af_iterative_deconv(af_array *out, af_array in, af_array ker, unsigned iterations,
                                 float relax_factor, af_iterative_deconv_algo algo);
/** The same in one step, by Tikhonov's filter conj(H) / (|H|^2 + gamma), where H is the transform of `psf`.
 */
AFAPI af_err af_inverse_deconv(af_array *out, af_array in, af_array psf, float gamma,
                               af_inverse_deconv_algo algo);

/** For each image, a u32 column of counts in `nbins` equal bins from `minval` to `maxval`. A bin includes its
 * lower bound. Values are compared exactly, so 0.7F, which is below 0.7, is in the seventh of ten bins from 0
 * to 1. Values outside go to the end bins, and NaN to none. An image of no pixels gives zeros. */
AFAPI af_err af_histogram(af_array *out, af_array in, unsigned nbins, double minval, double maxval);
/** With C the running sum of the vector `hist`, and n its last index, a pixel v becomes
 * n (C[v] - C[0]) / (C[n] - C[0]). v is truncated and kept within 0 to n, and NaN stays. */
AFAPI af_err af_hist_equal(af_array *out, af_array in, af_array hist);
/** Inclusive sums down and across. Types widen as in af_accum(), except that b8 gives s32. Integers wrap as
 * there, so the sum of a box from four corners is right whenever it fits. */
AFAPI af_err af_sat(af_array *out, af_array in);
/** For each image, an f32 column of the sums that `moment` has flags for, in the order M00 (of v), M01 (i v),
 * M10 (j v) and M11 (i j v). */
AFAPI af_err af_moments(af_array *out, af_array in, af_moment_type moment);
/** The same for one image, written to the host: one number for each flag, summed in f64 if the device has it.
 */
AFAPI af_err af_moments_all(double *out, af_array in, af_moment_type moment);
/** Labels the connected non-zero pixels of one image from 1, in the memory order of each region's first
 * pixel. The rest are 0. More regions than `ty` can count are AF_ERR_TYPE. */
AFAPI af_err af_regions(af_array *out, af_array in, af_connectivity connectivity, af_dtype ty);
/** Gives `segmented_value` where a pixel of one image is 8-connected to a seed through values within
 * `multiplier` sample deviations of a mean, and 0 elsewhere. The range is widened to hold the seeds' values.
 * The statistics leave out NaN and infinity. They are first of the pixels within `radius` of the seeds, and
 * then up to `iter` times of the region. `seedx` (rows) and `seedy` (columns) are vectors of integers inside
 * the image. */
AFAPI af_err af_confidence_cc(af_array *out, af_array in, af_array seedx, af_array seedy, unsigned radius,
                              unsigned multiplier, int iter, double segmented_value);

/** The floating weighted sum of the three channels in dimension 2. */
AFAPI af_err af_rgb2gray(af_array *out, af_array in, float rPercent, float gPercent, float bPercent);
/** Three floating channels from one, each times its factor. If all the factors are 1 the type is kept. */
AFAPI af_err af_gray2rgb(af_array *out, af_array in, float rFactor, float gFactor, float bFactor);
/** Floating hue (a fraction of a turn, below 1, and 0 for grey), saturation (0 to 1) and value (the largest
 * channel). A NaN in any channel makes all three NaN. */
AFAPI af_err af_rgb2hsv(af_array *out, af_array in);
/** The inverse of af_rgb2hsv(). Hue wraps round. */
AFAPI af_err af_hsv2rgb(af_array *out, af_array in);
/** From RGB in 0 to 1, floating Y in 16 to 235, and Cb and Cr in 16 to 240. Nothing is rounded or clamped. */
AFAPI af_err af_rgb2ycbcr(af_array *out, af_array in, af_ycc_std standard);
/** The inverse of af_rgb2ycbcr(). */
AFAPI af_err af_ycbcr2rgb(af_array *out, af_array in, af_ycc_std standard);
/** Converts to or from RGB by the functions above, with BT.709's weights for grey and BT.601 for YCbCr. */
AFAPI af_err af_color_space(af_array *out, af_array image, af_cspace_t to, af_cspace_t from);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/image.hpp>
}
#endif
