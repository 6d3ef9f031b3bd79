/** @file Features and matching. */
#pragma once

#include <af/array.h>
#include <af/features.h>

namespace af {

/** As af_fast(). */
AFAPI features fast(const array &in, float thr = 20.0f, unsigned arc_length = 9, bool non_max = true,
                    float feature_ratio = 0.05f, unsigned edge = 3);

/** As af_harris(). */
AFAPI features harris(const array &in, unsigned max_corners = 500, float min_response = 1e5f,
                      float sigma = 1.f, unsigned block_size = 0, float k_thr = 0.04f);

/** As af_orb(). */
AFAPI void orb(features &feat, array &desc, const array &image, float fast_thr = 20.f,
               unsigned max_feat = 400, float scl_fctr = 1.5f, unsigned levels = 4, bool blur_img = false);

/** As af_sift(). */
AFAPI void sift(features &feat, array &desc, const array &in, unsigned n_layers = 3,
                float contrast_thr = 0.04f, float edge_thr = 10.f, float init_sigma = 1.6f,
                bool double_input = true, float intensity_scale = 0.00390625f, float feature_ratio = 0.05f);

/** As af_gloh(). */
AFAPI void gloh(features &feat, array &desc, const array &in, unsigned n_layers = 3,
                float contrast_thr = 0.04f, float edge_thr = 10.f, float init_sigma = 1.6f,
                bool double_input = true, float intensity_scale = 0.00390625f, float feature_ratio = 0.05f);

/** As af_hamming_matcher(). */
AFAPI void hammingMatcher(array &idx, array &dist, const array &query, const array &train, dim_t dist_dim = 0,
                          unsigned n_dist = 1);

/** As af_nearest_neighbour(). */
AFAPI void nearestNeighbour(array &idx, array &dist, const array &query, const array &train,
                            dim_t dist_dim = 0, unsigned n_dist = 1, af_match_type dist_type = AF_SSD);

/** As af_match_template(). */
AFAPI array matchTemplate(const array &searchImg, const array &templateImg, matchType mType = AF_SAD);

/** As af_susan(). */
AFAPI features susan(const array &in, unsigned radius = 3, float diff_thr = 32.0f, float geom_thr = 10.0f,
                     float feature_ratio = 0.05f, unsigned edge = 3);

/** As af_dog(). */
AFAPI array dog(const array &in, int radius1, int radius2);

/** As af_homography(). */
AFAPI void homography(array &H, int &inliers, const array &x_src, const array &y_src, const array &x_dst,
                      const array &y_dst, af_homography_type htype = AF_HOMOGRAPHY_RANSAC,
                      float inlier_thr = 3.f, unsigned iterations = 1000, dtype otype = f32);

} // namespace af
