/** @file Images. */
#pragma once

#include <af/array.h>

namespace af {

/** As af_gradient(). */
AFAPI void grad(array &dx, array &dy, const array &in);

/** As af_load_image(). */
AFAPI array loadImage(const char *filename, bool is_color = false);

/** As af_save_image(). */
AFAPI void saveImage(const char *filename, const array &in);

/** As af_load_image_memory(). */
AFAPI array loadImageMem(const void *ptr);

/** As af_save_image_memory(). */
AFAPI void *saveImageMem(const array &in, imageFormat format = AF_FIF_PNG);

/** As af_delete_image_memory(). */
AFAPI void deleteImageMem(void *ptr);

/** As af_load_image_native(). */
AFAPI array loadImageNative(const char *filename);

/** As af_save_image_native(). */
AFAPI void saveImageNative(const char *filename, const array &in);

/** As af_is_image_io_available(). */
AFAPI bool isImageIOAvailable();

/** As af_resize(). */
AFAPI array resize(const array &in, dim_t odim0, dim_t odim1, interpType method = AF_INTERP_NEAREST);

/** Resizes by a factor. */
AFAPI array resize(float scale0, float scale1, const array &in, interpType method = AF_INTERP_NEAREST);
AFAPI array resize(float scale, const array &in, interpType method = AF_INTERP_NEAREST);

/** As af_rotate(). */
AFAPI array rotate(const array &in, float theta, bool crop = true, interpType method = AF_INTERP_NEAREST);

/** As af_transform(). */
AFAPI array transform(const array &in, const array &transform, dim_t odim0 = 0, dim_t odim1 = 0,
                      interpType method = AF_INTERP_NEAREST, bool inverse = true);

/** As af_transform_coordinates(). */
AFAPI array transformCoordinates(const array &tf, float d0, float d1);

/** As af_translate(). */
AFAPI array translate(const array &in, float trans0, float trans1, dim_t odim0 = 0, dim_t odim1 = 0,
                      interpType method = AF_INTERP_NEAREST);

/** As af_scale(). */
AFAPI array scale(const array &in, float scale0, float scale1, dim_t odim0 = 0, dim_t odim1 = 0,
                  interpType method = AF_INTERP_NEAREST);

/** As af_skew(). */
AFAPI array skew(const array &in, float skew0, float skew1, dim_t odim0 = 0, dim_t odim1 = 0,
                 bool inverse = true, interpType method = AF_INTERP_NEAREST);

/** As af_bilateral(). */
AFAPI array bilateral(const array &in, float spatial_sigma, float chromatic_sigma, bool is_color = false);

/** As af_histogram(). */
AFAPI array histogram(const array &in, unsigned nbins, double minval, double maxval);

/** A histogram from the least element to the greatest. */
AFAPI array histogram(const array &in, unsigned nbins);

/** As af_mean_shift(). */
AFAPI array meanShift(const array &in, float spatial_sigma, float chromatic_sigma, unsigned iter,
                      bool is_color = false);

/** As af_minfilt(). */
AFAPI array minfilt(const array &in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);

/** As af_maxfilt(). */
AFAPI array maxfilt(const array &in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);

/** As af_dilate(). */
AFAPI array dilate(const array &in, const array &mask);

/** As af_dilate3(). */
AFAPI array dilate3(const array &in, const array &mask);

/** As af_erode(). */
AFAPI array erode(const array &in, const array &mask);

/** As af_erode3(). */
AFAPI array erode3(const array &in, const array &mask);

/** As af_regions(). */
AFAPI array regions(const array &in, af::connectivity connectivity = AF_CONNECTIVITY_4, dtype type = f32);

/** As af_sobel_operator(). */
AFAPI void sobel(array &dx, array &dy, const array &img, unsigned ker_size = 3);

/** The gradient's length, or with isFast the sum of its components' magnitudes. */
AFAPI array sobel(const array &img, unsigned ker_size = 3, bool isFast = false);

/** As af_rgb2gray(). */
AFAPI array rgb2gray(const array &in, float rPercent = 0.2126f, float gPercent = 0.7152f,
                     float bPercent = 0.0722f);

/** As af_gray2rgb(). */
AFAPI array gray2rgb(const array &in, float rFactor = 1.0, float gFactor = 1.0, float bFactor = 1.0);

/** As af_hist_equal(). */
AFAPI array histEqual(const array &in, const array &hist);

/** As af_gaussian_kernel(). */
AFAPI array gaussianKernel(int rows, int cols, double sig_r = 0, double sig_c = 0);

/** As af_hsv2rgb(). */
AFAPI array hsv2rgb(const array &in);

/** As af_rgb2hsv(). */
AFAPI array rgb2hsv(const array &in);

/** As af_color_space(). */
AFAPI array colorSpace(const array &image, CSpace to, CSpace from);

/** As af_unwrap(). */
AFAPI array unwrap(const array &in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px = 0, dim_t py = 0,
                   bool is_column = true);

/** As af_wrap(). */
AFAPI array wrap(const array &in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px = 0,
                 dim_t py = 0, bool is_column = true);

/** As af_sat(). */
AFAPI array sat(const array &in);

/** As af_ycbcr2rgb(). */
AFAPI array ycbcr2rgb(const array &in, YCCStd standard = AF_YCC_601);

/** As af_rgb2ycbcr(). */
AFAPI array rgb2ycbcr(const array &in, YCCStd standard = AF_YCC_601);

/** As af_moments_all(). */
AFAPI void moments(double *out, const array &in, momentType moment = AF_MOMENT_FIRST_ORDER);

/** As af_moments(). */
AFAPI array moments(const array &in, momentType moment = AF_MOMENT_FIRST_ORDER);

/** As af_canny(). */
AFAPI array canny(const array &in, cannyThreshold thresholdType, float lowThresholdRatio,
                  float highThresholdRatio, unsigned sobelWindow = 3, bool isFast = false);

/** As af_anisotropic_diffusion(). */
AFAPI array anisotropicDiffusion(const array &in, float timestep, float conductance, unsigned iterations,
                                 fluxFunction fftype = AF_FLUX_EXPONENTIAL,
                                 diffusionEq diffusionKind = AF_DIFFUSION_GRAD);

/** As af_iterative_deconv(). */
AFAPI array iterativeDeconv(const array &in, const array &ker, unsigned iterations, float relaxFactor,
                            iterativeDeconvAlgo algo);

/** As af_inverse_deconv(). */
AFAPI array inverseDeconv(const array &in, const array &psf, float gamma, inverseDeconvAlgo algo);

/** With the seeds as two columns, of x and of y. */
AFAPI array confidenceCC(const array &in, const array &seeds, unsigned radius, unsigned multiplier, int iter,
                         double segmentedValue);

/** As af_confidence_cc(). */
AFAPI array confidenceCC(const array &in, const array &seedx, const array &seedy, unsigned radius,
                         unsigned multiplier, int iter, double segmentedValue);

/** With the seeds in host memory. */
AFAPI array confidenceCC(const array &in, size_t num_seeds, const unsigned *seedx, const unsigned *seedy,
                         unsigned radius, unsigned multiplier, int iter, double segmentedValue);

} // namespace af
