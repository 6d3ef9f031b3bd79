#include <float.h>
#include <limits.h>
#include <math.h>

#include "api/checks.h"
#include "api/features.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/data/mixed.h"
#include "ops/image/filter.h"
#include "ops/image/precision.h"
#include "ops/reduce/reduce.h"
#include "ops/signal/convolve.h"
#include "ops/vision/corners.h"
#include "ops/vision/homography.h"
#include "ops/vision/match.h"
#include "ops/vision/orb.h"
#include "ops/vision/sift.h"

static bool is_within(const char *name, double value, double least, double most) {
    return ga_check(value >= least && value <= most, AF_ERR_ARG, "%s is %.9g; expected %.9g to %.9g", name,
                    value, least, most);
}
#define within(argument, least, most) is_within(#argument, argument, least, most)

static bool is_above(const char *name, double value, double bound) {
    return ga_check(value > bound && isfinite(value), AF_ERR_ARG,
                    "%s is %g; expected a finite number above %g", name, value, bound);
}
#define above(argument, bound) is_above(#argument, argument, bound)

// One grey image, with no side shorter than `least`.
static ga_array *grey_image(ga_array *x, dim_t least, af_err code) {
    ga_check(ga_ndims(x->shape) == 2 && ga_min(x->dims[0], x->dims[1]) >= least, code,
             "in is %s; expected one grey image of at least %lld x %lld", GA_TEXT_OF(x->shape), least, least);
    ga_check(x->count <= INT_MAX, AF_ERR_SIZE, "in has %lld pixels; the most is 2^31 - 1", x->count);
    ga_in_real(x, "in", AF_ERR_TYPE);
    return x;
}

// The same as f32, for a detector that sees only differences, which an offset must not round away.
static ga_array *contrasts(ga_array *x, dim_t least, af_err code) {
    x = grey_image(x, least, code);
    return ga_cast(ga_exceeds_f32(x->type) ? ga_without_offset(x) : x, f32);
}

static bool leaves_pixels(const ga_array *image, unsigned edge) {
    return ga_check(2 * (dim_t)edge < ga_max(image->dims[0], image->dims[1]), AF_ERR_ARG,
                    "edge is %u; expected less than half a side of in, which is %s", edge,
                    GA_TEXT_OF(image->shape));
}

static dim_t most_features(const ga_array *image, float feature_ratio) {
    if (!above(feature_ratio, 0) || !within(feature_ratio, 0, 1)) return 0;
    return (dim_t)ceilf(feature_ratio * (float)image->count);
}

static af_err return_corners(af_features *out, ga_corners corners) {
    return ga_return_features(out, ga_feature_table(corners, 1, ga_number(f32, 0), 1), NULL, NULL);
}

af_err af_fast(af_features *out, af_array in, float thr, unsigned arc_length, bool non_max,
               float feature_ratio, unsigned edge) {
    GA_BEGIN();
    ga_array *x = ga_in(in);
    dim_t most = most_features(x, feature_ratio);
    if (!above(thr, 0) || !within(arc_length, 9, 16) || !leaves_pixels(x, edge)) return ga_end();
    return return_corners(out,
                          ga_fast(contrasts(x, 1, AF_ERR_SIZE), thr, (int)arc_length, non_max, edge, most));
}

// Harris's measure is of the fourth degree, so at a scale far from 1 it is all zero or NaN in f32. The
// strongest corners are then those of the image in units of its largest pixel. Between these scales that
// finds no more.
static const double LEAST_HARRIS_SCALE = 0x1p-4, MOST_HARRIS_SCALE = 0x1p24;

// The unit for a second search, or 0 if there is no need of one.
static double harris_unit(ga_array *x) {
    double largest = ga_first_real(ga_largest_finite(x));
    return largest && (largest < LEAST_HARRIS_SCALE || largest > MOST_HARRIS_SCALE) ? ldexp(1, ilogb(largest))
                                                                                    : 0;
}

static ga_corners strongest_harris(ga_array *x, ga_array *image, ga_array *weights, double k, dim_t most) {
    ga_corners corners = ga_strongest(ga_harris(image, weights, k, 0), most);
    if (corners.score->count || (ga_is_integer(x->type) && !ga_exceeds_f32(x->type))) return corners;
    x = ga_cast(ga_exceeds_f32(x->type) ? ga_without_offset(x) : x, ga_real_holding(x->type));
    double unit = harris_unit(x);
    if (!unit) return corners;
    corners = ga_strongest(ga_harris(ga_cast(ga_over(x, unit), f32), weights, k, 0), most);
    for (int degree = 0; degree < 4; degree++) corners.score = ga_times(corners.score, unit);
    return corners;
}

af_err af_harris(af_features *out, af_array in, unsigned max_corners, float min_response, float sigma,
                 unsigned block_size, float k_thr) {
    GA_BEGIN();
    ga_array *x = ga_in(in), *image = contrasts(x, 1, AF_ERR_SIZE);
    if (!(block_size ? within(block_size, 3, UINT_MAX) : within(sigma, 0.5, FLT_MAX))) return ga_end();
    if (!within(k_thr, 0, FLT_MAX) || !(max_corners || above(min_response, 0))) return ga_end();
    // No corner is found with a window that is as long as the image, so a longer one need not be made.
    dim_t length = block_size ? block_size : ((dim_t)fminf(6 * sigma, (float)INT_MAX) - 1) | 1;
    length = ga_min(length, ga_min(image->dims[0], image->dims[1]) + 1);
    ga_array *weights = ga_gaussian_weights(f32, length, sigma >= 0.5 ? sigma : INFINITY);
    return return_corners(out, max_corners ? strongest_harris(x, image, weights, k_thr, max_corners)
                                           : ga_harris(image, weights, k_thr, min_response));
}

af_err af_susan(af_features *out, af_array in, unsigned radius, float diff_thr, float geom_thr,
                float feature_ratio, unsigned edge) {
    GA_BEGIN();
    ga_array *image = contrasts(ga_in(in), 1, AF_ERR_ARG);
    dim_t most = most_features(image, feature_ratio);
    if (!within(radius, 1, INT_MAX) || !above(diff_thr, 0) || !above(geom_thr, 0) ||
        !leaves_pixels(image, edge))
        return ga_end();
    return return_corners(out, ga_susan(image, (int)radius, diff_thr, geom_thr, edge, most));
}

af_err af_orb(af_features *feat, af_array *desc, af_array in, float fast_thr, unsigned max_feat,
              float scl_fctr, unsigned levels, bool blur_img) {
    GA_BEGIN();
    ga_array *image = contrasts(ga_in(in), 7, AF_ERR_ARG), *descriptors;
    if (!above(fast_thr, 0) || !above(max_feat, 0) || !above(scl_fctr, 1) ||
        !within(levels, 1, GA_MAX_ORB_LEVELS))
        return ga_end();
    ga_array *table =
        ga_orb(image, (ga_orb_options){fast_thr, scl_fctr, max_feat, (int)levels, blur_img}, &descriptors);
    return ga_return_features(feat, table, desc, descriptors);
}

static af_err sift(int length, af_features *feat, af_array *desc, af_array in, unsigned n_layers,
                   float contrast_thr, float edge_thr, float init_sigma, bool double_input,
                   float intensity_scale, float feature_ratio) {
    ga_array *image = grey_image(ga_in(in), 15, AF_ERR_ARG), *descriptors;
    dim_t most = most_features(image, feature_ratio > 1 ? 1 : feature_ratio);
    if (!within(n_layers, 1, GA_MAX_SIFT_LAYERS) || !above(contrast_thr, 0) || !within(edge_thr, 1, 1e9) ||
        !above(init_sigma, 0.5) || !within(init_sigma, 0.5, 32) || !above(intensity_scale, 0))
        return ga_end();
    ga_sift_options options = {length, (int)n_layers, contrast_thr, edge_thr, init_sigma, double_input, most};
    ga_array *table =
        ga_sift(ga_cast(ga_times(ga_floats(image), intensity_scale), f32), options, &descriptors);
    return ga_return_features(feat, table, desc, descriptors);
}

af_err af_sift(af_features *feat, af_array *desc, af_array in, unsigned n_layers, float contrast_thr,
               float edge_thr, float init_sigma, bool double_input, float intensity_scale,
               float feature_ratio) {
    GA_BEGIN();
    return sift(GA_SIFT_LENGTH, feat, desc, in, n_layers, contrast_thr, edge_thr, init_sigma, double_input,
                intensity_scale, feature_ratio);
}

af_err af_gloh(af_features *feat, af_array *desc, af_array in, unsigned n_layers, float contrast_thr,
               float edge_thr, float init_sigma, bool double_input, float intensity_scale,
               float feature_ratio) {
    GA_BEGIN();
    return sift(GA_GLOH_LENGTH, feat, desc, in, n_layers, contrast_thr, edge_thr, init_sigma, double_input,
                intensity_scale, feature_ratio);
}

static ga_array *blurred(ga_array *x, int radius) {
    ga_array *weights = ga_gaussian_weights(x->type, 2 * radius + 1, (2 * radius + 1) / 4.0);
    return ga_convolve_separable(x, weights, weights, false);
}

af_err af_dog(af_array *out, af_array in, int radius1, int radius2) {
    GA_BEGIN();
    ga_array *x = ga_in(in);
    if (!ga_in_real(x, "in", AF_ERR_TYPE) || !within(radius1, 0, 4096) || !within(radius2, 0, 4096))
        return ga_end();
    af_dtype type = ga_promote(x->type, f32);
    x = ga_cast(x, ga_real_holding(x->type));
    if (x->count) x = ga_sub(blurred(x, radius1), blurred(x, radius2));
    return ga_return(out, ga_cast(x, type));
}

static af_err nearest(af_array *idx, af_array *dist, af_array query, af_array train, dim_t dist_dim,
                      unsigned n_dist, af_match_type dist_type) {
    ga_array *q = ga_in(query), *t = ga_in(train), *index;
    ga_check(dist_type == AF_SAD || dist_type == AF_SSD || dist_type == AF_SHD, AF_ERR_ARG,
             "dist_type is %d; expected AF_SAD, AF_SSD or AF_SHD", dist_type);
    if (!ga_check(dist_dim == 0 || dist_dim == 1, AF_ERR_SIZE, "dist_dim is %lld; expected 0 or 1", dist_dim))
        return ga_end();
    ga_check(q->dims[2] * q->dims[3] == 1 && t->dims[2] * t->dims[3] == 1 && t->dims[dist_dim] &&
                 q->dims[dist_dim] == t->dims[dist_dim],
             AF_ERR_SIZE, "query is %s and train is %s; expected matrices of one length along dist_dim",
             GA_TEXT_OF(q->shape), GA_TEXT_OF(t->shape));
    ga_check(n_dist && n_dist <= t->dims[1 - dist_dim], AF_ERR_SIZE,
             "n_dist is %u; expected 1 to train's %lld points", n_dist, t->dims[1 - dist_dim]);
    ga_check(q->type == t->type, AF_ERR_DIFF_TYPE, "query is %s and train is %s; expected one type",
             ga_types[q->type].name, ga_types[t->type].name);
    ga_in_real(q, "query", AF_ERR_TYPE);
    ga_check(dist_type != AF_SHD || ga_types[q->type].family == GA_UNSIGNED, AF_ERR_DIFF_TYPE,
             "query is %s; expected an unsigned type", ga_types[q->type].name);
    if (!ga_fits_u32(t->dims[1 - dist_dim])) return ga_end();
    ga_array *distances = ga_nearest(ga_swap_axes(q, 0, (int)dist_dim), ga_swap_axes(t, 0, (int)dist_dim),
                                     n_dist, dist_type, &index);
    return ga_return_pair(idx, index, dist, distances);
}

af_err af_nearest_neighbour(af_array *idx, af_array *dist, af_array query, af_array train, dim_t dist_dim,
                            unsigned n_dist, af_match_type dist_type) {
    GA_BEGIN();
    return nearest(idx, dist, query, train, dist_dim, n_dist, dist_type);
}

af_err af_hamming_matcher(af_array *idx, af_array *dist, af_array query, af_array train, dim_t dist_dim,
                          unsigned n_dist) {
    GA_BEGIN();
    return nearest(idx, dist, query, train, dist_dim, n_dist, AF_SHD);
}

af_err af_match_template(af_array *out, af_array search_img, af_array template_img, af_match_type m_type) {
    GA_BEGIN();
    ga_check((unsigned)m_type < AF_SHD, AF_ERR_ARG, "m_type is %d; expected one of AF_SAD to AF_ZNCC",
             m_type);
    ga_array *images = ga_in(search_img), *pattern = ga_in(template_img);
    ga_check(pattern->count && ga_ndims(pattern->shape) <= 2, AF_ERR_ARG,
             "template_img is %s; expected one image with some pixels", GA_TEXT_OF(pattern->shape));
    if (!ga_in_real(images, "search_img", AF_ERR_TYPE) ||
        !ga_in_same_type(images, "search_img", pattern, "template_img"))
        return ga_end();
    return ga_return(out, ga_match_template(images, pattern, m_type));
}

af_err af_homography(af_array *H, int *inliers, af_array x_src, af_array y_src, af_array x_dst,
                     af_array y_dst, af_homography_type htype, float inlier_thr, unsigned iterations,
                     af_dtype otype) {
    GA_BEGIN();
    static const char *const names[] = {"x_src", "y_src", "x_dst", "y_dst"};
    ga_array *columns[] = {ga_in(x_src), ga_in(y_src), ga_in(x_dst), ga_in(y_dst)};
    dim_t count = columns[0]->count, found;
    ga_check(count && count <= INT_MAX, AF_ERR_ARG, "x_src has %lld points; expected 1 to 2^31 - 1", count);
    for (int c = 0; c < 4; c++) {
        ga_array *x = columns[c];
        ga_in_takes(x, names[c], x->type == f32 || x->type == f64, "f32 or f64");
        ga_check(x->count == count && (x->dims[0] == count || x->dims[1] == count), AF_ERR_ARG,
                 "%s is %s; expected a vector of %lld", names[c], GA_TEXT_OF(x->shape), count);
        columns[c] = ga_cast(ga_flat(x), ga_widest_real());
    }
    ga_check(htype == AF_HOMOGRAPHY_RANSAC || htype == AF_HOMOGRAPHY_LMEDS, AF_ERR_ARG,
             "htype is %d; expected AF_HOMOGRAPHY_RANSAC or AF_HOMOGRAPHY_LMEDS", htype);
    ga_check(otype == f32 || otype == f64, AF_ERR_TYPE, "otype is %d; expected f32 or f64", otype);
    otype = ga_in_type(otype);
    if (!(htype == AF_HOMOGRAPHY_LMEDS || above(inlier_thr, 0)) || !within(iterations, 1, 1 << 24) ||
        !ga_given(inliers))
        return ga_end();
    ga_array *model = ga_homography(ga_join(1, 4, columns), htype, inlier_thr, iterations, &found);
    af_err error = ga_return(H, ga_cast(model, otype));
    if (!error) *inliers = (int)found;
    return error;
}
