/**
 * @file
 * Sets of points found in an image.
 */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * An opaque handle to five f32 columns of one length: x, y, score, orientation and size. A released or
 * made-up one gives AF_ERR_ARG. The getters lend their arrays until it is released: retain one to keep it.
 */
typedef void *af_features;

/** Makes num features, all zero. */
AFAPI af_err af_create_features(af_features *feat, dim_t num);

/** Makes another handle, with its own handles to the same arrays. */
AFAPI af_err af_retain_features(af_features *out, af_features feat);

/** Frees a handle and the array handles that it lent. A null one is ignored. */
AFAPI af_err af_release_features(af_features feat);

/** The number of features. */
AFAPI af_err af_get_features_num(dim_t *num, af_features feat);

/** Lends the x positions, which are columns. */
AFAPI af_err af_get_features_xpos(af_array *out, af_features feat);

/** Lends the y positions, which are rows. */
AFAPI af_err af_get_features_ypos(af_array *out, af_features feat);

/** Lends the scores, which are larger for stronger features. */
AFAPI af_err af_get_features_score(af_array *score, af_features feat);

/** Lends the orientations: radians from af_orb(), degrees from af_sift() and af_gloh(), and else 0. */
AFAPI af_err af_get_features_orientation(af_array *orientation, af_features feat);

/** Lends the diameters in pixels, which are 1 from a detector that works at one scale. */
AFAPI af_err af_get_features_size(af_array *size, af_features feat);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/features.hpp>
}
#endif
