// Resizing, rotation and other transforms of images.
#include "ops/image/warp.h"

#include <math.h>

#include "api/image.h"
#include "api/writes.h"
#include "ops/data/formula.h"
#include "ops/image/precision.h"

static ga_array *image_in(af_array in, af_interp_type method) {
    ga_array *x = ga_in(in);
    bool linear = method == AF_INTERP_BILINEAR || method == AF_INTERP_BILINEAR_COSINE;
    bool cubic = method == AF_INTERP_BICUBIC || method == AF_INTERP_BICUBIC_SPLINE;
    ga_check(linear || cubic || method == AF_INTERP_NEAREST || method == AF_INTERP_LOWER, AF_ERR_ARG,
             "method is %d; expected AF_INTERP_NEAREST, AF_INTERP_LOWER or one of the AF_INTERP_BI methods",
             method);
    return x;
}

static bool check_lengths(const ga_array *x, dim_t odim0, dim_t odim1) {
    return ga_check(ga_count(GA_SHAPE(odim0, odim1, x->dims[2], x->dims[3])) > 0, AF_ERR_SIZE,
                    "odim0 is %lld and odim1 is %lld; expected at least 1, and at most 2^56 elements in all",
                    odim0, odim1);
}

// A length of 0 stands for x's own.
static bool settle_lengths(const ga_array *x, dim_t *odim0, dim_t *odim1) {
    bool given = *odim0 || *odim1;
    if (!*odim0) *odim0 = x->dims[0];
    if (!*odim1) *odim1 = x->dims[1];
    return given ? check_lengths(x, *odim0, *odim1) : !ga_failed();
}

af_err af_resize(af_array *out, af_array in, dim_t odim0, dim_t odim1, af_interp_type method) {
    GA_BEGIN();
    ga_array *x = image_in(in, method);
    ga_in_rank(x, "in", AF_MAX_DIMS, AF_ERR_SIZE);
    return check_lengths(x, odim0, odim1) ? ga_return(out, ga_resize(x, odim0, odim1, method)) : ga_end();
}

af_err af_rotate(af_array *out, af_array in, float theta, bool crop, af_interp_type method) {
    GA_BEGIN();
    ga_array *x = image_in(in, method);
    if (!ga_in_finite(theta)) return ga_end();
    return ga_return(out, x->count ? ga_rotate(x, theta, crop, method) : x);
}

static ga_array *transformed(af_array in, af_array transform, dim_t odim0, dim_t odim1, af_interp_type method,
                             bool inverse) {
    ga_array *m = ga_in(transform), *x = image_in(in, method);
    ga_check(m->type == f32 || m->type == f64, AF_ERR_ARG, "transform is %s; expected f32 or f64",
             ga_types[m->type].name);
    ga_check(m->count && m->dims[0] == 3 && (m->dims[1] == 2 || m->dims[1] == 3), AF_ERR_SIZE,
             "transform is %s; expected 3 x 2 or 3 x 3 matrices", GA_TEXT_OF(m->shape));
    for (int d = 2; d < AF_MAX_DIMS; d++)
        ga_check(x->dims[d] == m->dims[d] || x->dims[d] == 1 || m->dims[d] == 1, AF_ERR_SIZE,
                 "in is %s and transform is %s; dimension %d must match or be 1", GA_TEXT_OF(x->shape),
                 GA_TEXT_OF(m->shape), d);
    if (!settle_lengths(x, &odim0, &odim1)) return ga_none();
    return ga_transform(x, m, !inverse, odim0, odim1, method);
}

af_err af_transform(af_array *out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                    af_interp_type method, bool inverse) {
    GA_BEGIN();
    return ga_return(out, transformed(in, transform, odim0, odim1, method, inverse));
}

af_err af_transform_v2(af_array *out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                       af_interp_type method, bool inverse) {
    GA_BEGIN();
    return ga_return_into(out, transformed(in, transform, odim0, odim1, method, inverse));
}

af_err af_transform_coordinates(af_array *out, af_array tf, float d0, float d1) {
    GA_BEGIN();
    ga_array *m = ga_in(tf), *corners[2];
    ga_check(ga_same_shape(m->shape, GA_SHAPE(3, 3)), AF_ERR_ARG, "tf is %s; expected 3 x 3",
             GA_TEXT_OF(m->shape));
    if (!ga_in_takes(m, "tf", m->type == f32 || m->type == f64, "f32 or f64")) return ga_end();
    ga_transform_points(corners, ga_cast(m, ga_widest_real()),
                        ga_from_host(f32, GA_SHAPE(4), (float[]){0, 0, d1, d1}),
                        ga_from_host(f32, GA_SHAPE(4), (float[]){0, d0, d0, 0}));
    return ga_return(out, ga_cast(ga_select(ga_steps(1, 0, 2), corners[1], corners[0]), m->type));
}

static af_err affine(af_array *out, ga_array *x, const double m[6], dim_t odim0, dim_t odim1,
                     af_interp_type method) {
    return settle_lengths(x, &odim0, &odim1) ? ga_return(out, ga_affine(x, m, odim0, odim1, method))
                                             : ga_end();
}

af_err af_translate(af_array *out, af_array in, float trans0, float trans1, dim_t odim0, dim_t odim1,
                    af_interp_type method) {
    GA_BEGIN();
    ga_in_finite(trans0);
    ga_in_finite(trans1);
    return affine(out, image_in(in, method), (double[]){1, 0, trans0, 0, 1, trans1}, odim0, odim1, method);
}

af_err af_scale(af_array *out, af_array in, float scale0, float scale1, dim_t odim0, dim_t odim1,
                af_interp_type method) {
    GA_BEGIN();
    ga_array *x = image_in(in, method);
    ga_in_finite(scale0);
    ga_in_finite(scale1);
    if (!x->count) return affine(out, x, (double[]){1, 0, 0, 0, 1, 0}, odim0, odim1, method);
    const double scales[] = {scale0, scale1};
    dim_t lengths[] = {odim0, odim1};
    double steps[2];
    for (int d = 0; d < 2; d++) {
        double length = (double)x->dims[d], scaled = length * scales[d];
        if (!lengths[d]) {
            if (!ga_check((float)scaled >= 1 && scaled <= (double)GA_MAX_ELEMENTS, AF_ERR_SIZE,
                          "scale%d is %g, which gives a length of %g", d, scales[d], scaled))
                return ga_end();
            lengths[d] = ga_whole_length(scaled);
        }
        // A scale that is the ratio of the lengths, but for its rounding to f32, stands for that ratio.
        bool fills = scales[d] == 0 || (float)((double)lengths[d] / length) == scales[d];
        steps[d] = fills ? length / (double)lengths[d] : 1 / scales[d];
    }
    return affine(out, x, (double[]){steps[0], 0, 0, 0, steps[1], 0}, lengths[0], lengths[1], method);
}

af_err af_skew(af_array *out, af_array in, float skew0, float skew1, dim_t odim0, dim_t odim1,
               af_interp_type method, bool inverse) {
    GA_BEGIN();
    ga_in_finite(skew0);
    ga_in_finite(skew1);
    double a = tan((double)skew0), b = tan((double)skew1), k = 1 / (1 - a * b);
    const double *m = inverse ? (double[]){1, a, 0, b, 1, 0} : (double[]){k, -k * a, 0, -k * b, k, 0};
    return affine(out, image_in(in, method), m, odim0, odim1, method);
}
