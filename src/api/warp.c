// Resizing, rotation and other transforms of images.
#include "ops/warp.h"

#include <math.h>

#include "api/image.h"
#include "api/writes.h"
#include "ops/formula.h"

static ga_array *image_in(af_array in, int least_rank, af_interp_type method) {
    ga_array *x = ga_in(in);
    bool linear = method == AF_INTERP_BILINEAR || method == AF_INTERP_BILINEAR_COSINE;
    bool cubic = method == AF_INTERP_BICUBIC || method == AF_INTERP_BICUBIC_SPLINE;
    ga_check(linear || cubic || method == AF_INTERP_NEAREST || method == AF_INTERP_LOWER, AF_ERR_ARG,
             "method is %d; expected AF_INTERP_NEAREST, AF_INTERP_LOWER or one of the AF_INTERP_BI methods",
             method);
    ga_in_rank(x, "in", least_rank, GA_RANK, AF_ERR_SIZE);
    return x;
}

static bool check_lengths(const ga_array *x, dim_t odim0, dim_t odim1) {
    return ga_check(ga_count(GA_DIMS(odim0, odim1, x->dims[2], x->dims[3])) > 0, AF_ERR_SIZE,
                    "odim0 is %lld and odim1 is %lld; expected at least 1, and at most 2^56 elements in all",
                    odim0, odim1);
}

// A length of 0 stands for both of x's.
static bool settle_lengths(const ga_array *x, dim_t *odim0, dim_t *odim1) {
    if (!*odim0 || !*odim1) *odim0 = x->dims[0], *odim1 = x->dims[1];
    return check_lengths(x, *odim0, *odim1);
}

af_err af_resize(af_array *out, af_array in, dim_t odim0, dim_t odim1, af_interp_type method) {
    GA_BEGIN();
    ga_array *x = image_in(in, 1, method);
    return check_lengths(x, odim0, odim1) ? ga_return(out, ga_resize(x, odim0, odim1, method)) : ga_end();
}

af_err af_rotate(af_array *out, af_array in, float theta, bool crop, af_interp_type method) {
    GA_BEGIN();
    ga_array *x = image_in(in, 0, method);
    if (!ga_in_finite(theta)) return ga_end();
    return ga_return(out, x->count ? ga_rotate(x, theta, crop, method) : x);
}

static ga_array *transformed(af_array in, af_array transform, dim_t odim0, dim_t odim1, af_interp_type method,
                             bool inverse) {
    ga_array *m = ga_in(transform), *x = image_in(in, 2, method);
    ga_check(m->type == f32 || m->type == f64, AF_ERR_ARG, "transform is %s; expected f32 or f64",
             ga_types[m->type].name);
    ga_check(m->count && m->dims[0] == 3 && (m->dims[1] == 2 || m->dims[1] == 3), AF_ERR_SIZE,
             "transform is " GA_SHAPE "; expected 3 x 2 or 3 x 3 matrices", GA_SHAPE_OF(m->dims));
    for (int d = 2; d < GA_RANK; d++)
        ga_check(x->dims[d] == m->dims[d] || x->dims[d] == 1 || m->dims[d] == 1, AF_ERR_SIZE,
                 "in is " GA_SHAPE " and transform is " GA_SHAPE "; dimension %d must match or be 1",
                 GA_SHAPE_OF(x->dims), GA_SHAPE_OF(m->dims), d);
    if (!settle_lengths(x, &odim0, &odim1)) return ga_none();
    return ga_transform(x, inverse ? m : ga_inverse_transform(m), odim0, odim1, method);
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
    ga_check(ga_same_dims(m->dims, GA_DIMS(3, 3, 1, 1)), AF_ERR_ARG, "tf is " GA_SHAPE "; expected 3 x 3",
             GA_SHAPE_OF(m->dims));
    if (!ga_in_takes(m, "tf", m->type == f32 || m->type == f64, "f32 or f64")) return ga_end();
    ga_transform_points(corners, m, ga_from_host(f32, GA_COLUMN(4), (float[]){0, 0, d1, d1}),
                        ga_from_host(f32, GA_COLUMN(4), (float[]){0, d0, d0, 0}));
    return ga_return(out, ga_select(ga_steps(1, 0, 2), corners[1], corners[0]));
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
    return affine(out, image_in(in, 2, method), (double[]){1, 0, trans0, 0, 1, trans1}, odim0, odim1, method);
}

af_err af_scale(af_array *out, af_array in, float scale0, float scale1, dim_t odim0, dim_t odim1,
                af_interp_type method) {
    GA_BEGIN();
    ga_array *x = image_in(in, 2, method);
    ga_in_finite(scale0);
    ga_in_finite(scale1);
    if (!odim0 || !odim1) {
        // In f32, so that 10 times 0.7F is 7.
        float rows = (float)x->dims[0] * scale0, columns = (float)x->dims[1] * scale1;
        if (!ga_check(fminf(rows, columns) >= 1 && rows * columns <= (float)GA_MAX_ELEMENTS, AF_ERR_SIZE,
                      "scale0 is %g and scale1 is %g, which give %g x %g pixels", scale0, scale1, rows,
                      columns))
            return ga_end();
        odim0 = (dim_t)rows, odim1 = (dim_t)columns;
    }
    bool fits = scale0 == 0 || scale1 == 0;
    double down = fits ? (double)x->dims[0] / (double)odim0 : 1. / scale0;
    double across = fits ? (double)x->dims[1] / (double)odim1 : 1. / scale1;
    return affine(out, x, (double[]){down, 0, 0, 0, across, 0}, odim0, odim1, method);
}

af_err af_skew(af_array *out, af_array in, float skew0, float skew1, dim_t odim0, dim_t odim1,
               af_interp_type method, bool inverse) {
    GA_BEGIN();
    ga_in_finite(skew0);
    ga_in_finite(skew1);
    double a = tan((double)skew0), b = tan((double)skew1), k = 1 / (1 - a * b);
    const double *m = inverse ? (double[]){1, a, 0, b, 1, 0} : (double[]){k, -k * a, 0, -k * b, k, 0};
    return affine(out, image_in(in, 2, method), m, odim0, odim1, method);
}
