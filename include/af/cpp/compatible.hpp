/** @file Older names. */
#pragma once

#include <af/algorithm.h>

namespace af {

/** As af_get_device_count(). */
AF_DEPRECATED("Use getDeviceCount")
AFAPI int devicecount();

/** As af_get_device(). */
AF_DEPRECATED("Use getDevice")
AFAPI int deviceget();

/** As af_set_device(). */
AF_DEPRECATED("Use setDevice")
AFAPI void deviceset(int device);

/** As af_load_image(). */
AF_DEPRECATED("Use loadImage")
AFAPI array loadimage(const char *filename, bool is_color = false);

/** As af_save_image(). */
AF_DEPRECATED("Use saveImage")
AFAPI void saveimage(const char *filename, const array &in);

/** As af_gaussian_kernel(). */
AF_DEPRECATED("Use gaussianKernel")
AFAPI array gaussiankernel(int rows, int cols, double sig_r = 0, double sig_c = 0);

/** As af_all_true(), by default along the first long dimension. */
AF_DEPRECATED("Use allTrue")
AFAPI array alltrue(const array &in, int dim = -1);

/** As af_any_true(), by default along the first long dimension. */
AF_DEPRECATED("Use anyTrue")
AFAPI array anytrue(const array &in, int dim = -1);

/** As af_set_unique(). */
AF_DEPRECATED("Use setUnique")
AFAPI array setunique(const array &in, bool is_sorted = false);

/** As af_set_union(). */
AF_DEPRECATED("Use setUnion")
AFAPI array setunion(const array &first, const array &second, bool is_unique = false);

/** As af_set_intersect(). */
AF_DEPRECATED("Use setIntersect")
AFAPI array setintersect(const array &first, const array &second, bool is_unique = false);

/** As af_hist_equal(). */
AF_DEPRECATED("Use histEqual")
AFAPI array histequal(const array &in, const array &hist);

/** As af_color_space(). */
AF_DEPRECATED("Use colorSpace")
AFAPI array colorspace(const array &image, CSpace to, CSpace from);

/** The older name of convolve(). */
AF_DEPRECATED("Use convolve")
AFAPI array filter(const array &image, const array &kernel);

/** As af_product(), by default along the first long dimension. */
AF_DEPRECATED("Use product")
AFAPI array mul(const array &in, int dim = -1);

/** As af_device_info(). */
AF_DEPRECATED("Use deviceInfo")
AFAPI void deviceprop(char *d_name, char *d_platform, char *d_toolkit, char *d_compute);

/** The older name of allTrue(). */
template <typename T> AF_DEPRECATED("Use allTrue") T alltrue(const array &in) { return allTrue<T>(in); }

/** The older name of anyTrue(). */
template <typename T> AF_DEPRECATED("Use anyTrue") T anytrue(const array &in) { return anyTrue<T>(in); }

/** The older name of product(). */
template <typename T> AF_DEPRECATED("Use product") T mul(const array &in) { return product<T>(in); }

} // namespace af
