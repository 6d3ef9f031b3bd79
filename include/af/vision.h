/**
 * @file
 * Finding, describing and matching features. docs/vision.md is the guide.
 *
 * A detector takes one grey image of a real type, of under 2^31 pixels, and computes in f32. x is a feature's
 * column and y its row. It gives the same features in the same order on every run. Where it has a
 * feature_ratio, which is a fraction above 0, it keeps the first ceil(feature_ratio * pixels) that it finds,
 * going down each column in turn.
 */
#pragma once

#include <af/defines.h>
#include <af/features.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * FAST corners: pixels with arc_length (9 to 16) adjacent ones on the circle of radius 3 that are all
 * brighter, or all darker, by more than thr. The score is the total excess over thr of the circle's brighter
 * or darker pixels, whichever is greater. A border of edge pixels, and at least 3, is skipped. non_max keeps
 * only corners that score more than all eight neighbours, and skips one pixel more.
 */
AFAPI af_err af_fast(af_features *out, af_array in, float thr, unsigned arc_length, bool non_max,
                     float feature_ratio, unsigned edge);

/**
 * Harris corners: strict 3 x 3 maxima of det - k_thr trace^2 of the mean products of central differences. The
 * mean is over a square of block_size (3 or more) or, if that is 0, of the greatest odd side up to 6 sigma
 * (0.5 or more). Its weights are a Gaussian of sigma, or all equal if sigma is below 0.5. A border of half
 * the side, plus 2, is skipped. It gives the max_corners strongest positive ones, strongest first or, if that
 * is 0, all above min_response.
 */
AFAPI af_err af_harris(af_features *out, af_array in, unsigned max_corners, float min_response, float sigma,
                       unsigned block_size, float k_thr);

/**
 * SUSAN corners: positive strict 3 x 3 maxima of geom_thr - n, where n adds exp(-(difference / diff_thr)^6)
 * over the pixels nearer than radius. A border of the greater of edge and radius, plus 1, is
 * skipped.
 */
AFAPI af_err af_susan(af_features *out, af_array in, unsigned radius, float diff_thr, float geom_thr,
                      float feature_ratio, unsigned edge);

/**
 * ORB features and their 256-bit descriptors, as 8 x N of u32. Each of up to `levels` images is scl_fctr
 * times smaller than the last, and has a share of max_feat in proportion to its side, filled with the FAST
 * corners of greatest Harris response. The score is that response, from 7 x 7 sums, times 10^-12. Positions
 * are rounded to pixels of `in`. The orientation is the direction of the centroid of the square 31 x 31
 * patch, from -pi to pi, turning from x towards y; the size is that patch's side. blur_img smooths each level
 * by a Gaussian of sigma 2 before it is described.
 */
AFAPI af_err af_orb(af_features *feat, af_array *desc, af_array in, float fast_thr, unsigned max_feat,
                    float scl_fctr, unsigned levels, bool blur_img);

/**
 * SIFT features and their descriptors, as 128 x N of f32: whole numbers up to 255, with a norm near 512.
 *
 * Pixels are multiplied by intensity_scale, which should bring their range to 1. Each octave has n_layers
 * (1 to 32), and starts with a blur of init_sigma (above 0.5, up to 32); double_input starts at twice the
 * size. The score is the magnitude of the difference of Gaussians, and at least contrast_thr / n_layers. The
 * ratio of its principal curvatures is below edge_thr. Positions are fractional, and the size is twice the
 * layer's sigma. The orientation is the direction in which the image darkens, from 0 to 360 degrees, turning
 * from x towards y; a point with several appears once for each. Finer layers come first.
 */
AFAPI af_err af_sift(af_features *feat, af_array *desc, af_array in, unsigned n_layers, float contrast_thr,
                     float edge_thr, float init_sigma, bool double_input, float intensity_scale,
                     float feature_ratio);

/**
 * The features of af_sift() with GLOH descriptors, as 272 x N: 16 directions in a central disc, and in each
 * of 8 sectors of two rings. They are scaled like SIFT's, and not reduced by PCA.
 */
AFAPI af_err af_gloh(af_features *feat, af_array *desc, af_array in, unsigned n_layers, float contrast_thr,
                     float edge_thr, float init_sigma, bool double_input, float intensity_scale,
                     float feature_ratio);

/**
 * The difference of two Gaussian blurs of each 2-D slice, the first less the second, with zeros outside it. A
 * radius r (0 to 4096) gives a length of 2 r + 1, and sigma is a quarter of it. The result is f64 for f64,
 * else f32.
 */
AFAPI af_err af_dog(af_array *out, af_array in, int radius1, int radius2);

/**
 * For each point of query, the n_dist nearest of train, nearest first and the earlier of equals
 * first. Both are matrices of one type, with a point's coordinates along dist_dim (0 or 1). idx, which is
 * u32, and dist are n_dist x queries.
 *
 * AF_SAD and AF_SSD add absolute and squared differences in the points' type, widened to 32 bits if it is
 * smaller; integers saturate. The order is by the true distance even where that leaves the type's range, and
 * NaN comes last. AF_SHD counts differing bits of unsigned integers, as u32.
 */
AFAPI af_err af_nearest_neighbour(af_array *idx, af_array *dist, af_array query, af_array train,
                                  dim_t dist_dim, unsigned n_dist, af_match_type dist_type);

/** af_nearest_neighbour() with AF_SHD. */
AFAPI af_err af_hamming_matcher(af_array *idx, af_array *dist, af_array query, af_array train, dim_t dist_dim,
                                unsigned n_dist);

/**
 * Compares a 2-D template with the window that starts at each pixel of each 2-D slice, with zeros outside it.
 * The result has search_img's shape, and is f64 for f64, else f32.
 *
 * AF_SAD and AF_SSD add absolute and squared differences. Their Z forms first take each side's mean from it,
 * and their L forms scale the template to the window's mean. AF_NCC and AF_ZNCC are the cosine between the
 * two, so 1 is best; they are 0 where either is all zero. AF_SHD is refused.
 */
AFAPI af_err af_match_template(af_array *out, af_array search_img, af_array template_img,
                               af_match_type m_type);

/**
 * Fits a homography to pairs of points, of which some may be wrong. The coordinates are vectors
 * of one length. H is 3 x 3 of otype (f32 or f64), and takes the row (x_src, y_src, 1), multiplied from the
 * left, to a multiple of (x_dst, y_dst, 1). Its last element is 1, if it is not 0.
 *
 * AF_HOMOGRAPHY_RANSAC tries up to `iterations` (1 to 2^24) sets of four, and takes the one that brings most
 * points within inlier_thr of their partners. AF_HOMOGRAPHY_LMEDS tries up to 128, takes the least median
 * error, and finds its own threshold; over half the pairs must be right. The winner is refined by least
 * squares on its inliers. The sets are the same on every call, and use no random engine. If none fixes a
 * homography, as with under four points or points on a line, H and inliers are zero.
 */
AFAPI af_err af_homography(af_array *H, int *inliers, af_array x_src, af_array y_src, af_array x_dst,
                           af_array y_dst, af_homography_type htype, float inlier_thr, unsigned iterations,
                           af_dtype otype);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/vision.hpp>
}
#endif
