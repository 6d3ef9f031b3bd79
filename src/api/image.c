// Image filters and morphology.
#include "api/image.h"

#include "ops/data/formula.h"
#include "ops/image/canny.h"
#include "ops/image/deconvolve.h"
#include "ops/image/filter.h"
#include "ops/image/morph.h"

enum { LEAST_CANNY_SIDE = 5 };

static af_err morph(ga_op op, int rank, af_array *out, af_array in, af_array mask) {
    ga_array *x = ga_in_image(in, "in"), *window = ga_in_image(mask, "mask");
    ga_in_rank(window, "mask", rank, AF_ERR_SIZE);
    ga_check(window->dims[rank - 1] > 1 || x->dims[rank - 1] <= 1, AF_ERR_SIZE,
             "mask is %s and in is %s; expected a mask of %d dimensions", GA_TEXT_OF(window->shape),
             GA_TEXT_OF(x->shape), rank);
    return ga_return(out, ga_morph(op, x, window));
}

af_err af_dilate(af_array *out, af_array in, af_array mask) {
    GA_BEGIN();
    return morph(ga_op_max, 2, out, in, mask);
}

af_err af_erode(af_array *out, af_array in, af_array mask) {
    GA_BEGIN();
    return morph(ga_op_min, 2, out, in, mask);
}

af_err af_dilate3(af_array *out, af_array in, af_array mask) {
    GA_BEGIN();
    return morph(ga_op_max, 3, out, in, mask);
}

af_err af_erode3(af_array *out, af_array in, af_array mask) {
    GA_BEGIN();
    return morph(ga_op_min, 3, out, in, mask);
}

static af_err box_filter(ga_op op, af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                         af_border_type edge_pad) {
    ga_in_positive(wind_length);
    ga_in_positive(wind_width);
    ga_check((unsigned)edge_pad <= AF_PAD_PERIODIC, AF_ERR_ARG, "edge_pad is %d; expected an af_border_type",
             edge_pad);
    ga_array *x = ga_in_image(in, "in");
    if (ga_failed()) return ga_end();
    return ga_return(out, ga_box_extreme(op, x, (dim_t[]){wind_length, wind_width}, edge_pad));
}

af_err af_minfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) {
    GA_BEGIN();
    return box_filter(ga_op_min, out, in, wind_length, wind_width, edge_pad);
}

af_err af_maxfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) {
    GA_BEGIN();
    return box_filter(ga_op_max, out, in, wind_length, wind_width, edge_pad);
}

af_err af_gaussian_kernel(af_array *out, int rows, int cols, double sigma_r, double sigma_c) {
    GA_BEGIN();
    if (!ga_check(rows > 0 && cols > 0, AF_ERR_SIZE, "rows is %d and cols is %d; expected at least 1", rows,
                  cols) ||
        !ga_in_finite(sigma_r) || !ga_in_finite(sigma_c))
        return ga_end();
    return ga_return(out, ga_gaussian_kernel(rows, cols, sigma_r, sigma_c));
}

af_err af_gradient(af_array *dx, af_array *dy, af_array in) {
    GA_BEGIN();
    ga_array *x = ga_stored(ga_in(in));
    return ga_return_pair(dx, ga_gradient(x, 0), dy, ga_gradient(x, 1));
}

static bool check_sobel_size(unsigned size, const char *name) {
    return ga_check(size == 3, AF_ERR_ARG, "%s is %u; expected 3", name, size);
}

af_err af_sobel_operator(af_array *dx, af_array *dy, af_array img, unsigned ker_size) {
    GA_BEGIN();
    check_sobel_size(ker_size, "ker_size");
    ga_array *along[2];
    ga_sobel(along, ga_in_image(img, "img"));
    return ga_return_pair(dx, along[0], dy, along[1]);
}

static bool check_sigmas(float spatial_sigma, float chromatic_sigma) {
    ga_check(spatial_sigma >= 0 && spatial_sigma <= GA_MAX_SPATIAL_SIGMA, AF_ERR_ARG,
             "spatial_sigma is %g; expected 0 to %d", spatial_sigma, GA_MAX_SPATIAL_SIGMA);
    return ga_check(chromatic_sigma >= 0, AF_ERR_ARG, "chromatic_sigma is %g; expected 0 or more",
                    chromatic_sigma);
}

af_err af_bilateral(af_array *out, af_array in, float spatial_sigma, float chromatic_sigma, bool isColor) {
    GA_BEGIN();
    (void)isColor;
    ga_array *x = ga_in_image(in, "in");
    if (!check_sigmas(spatial_sigma, chromatic_sigma)) return ga_end();
    return ga_return(out, ga_bilateral(x, spatial_sigma, chromatic_sigma));
}

af_err af_mean_shift(af_array *out, af_array in, float spatial_sigma, float chromatic_sigma, unsigned iter,
                     bool is_color) {
    GA_BEGIN();
    check_sigmas(spatial_sigma, chromatic_sigma);
    ga_in_positive(iter);
    ga_array *x = ga_in_image(in, "in");
    if (!ga_check(!is_color || x->dims[2] == 3, AF_ERR_SIZE, "in is %s; is_color needs 3 channels",
                  GA_TEXT_OF(x->shape)))
        return ga_end();
    return ga_return(out, ga_mean_shift(x, spatial_sigma, chromatic_sigma, iter, is_color));
}

af_err af_anisotropic_diffusion(af_array *out, af_array in, float timestep, float conductance,
                                unsigned iterations, af_flux_function fftype,
                                af_diffusion_eq diffusion_kind) {
    GA_BEGIN();
    ga_array *x = ga_in_image(in, "in");
    ga_in_finite(timestep);
    ga_check(conductance > 0 || conductance < 0, AF_ERR_ARG,
             "conductance is %g; expected a number other than 0", conductance);
    ga_in_positive(iterations);
    ga_check((unsigned)fftype <= AF_FLUX_EXPONENTIAL, AF_ERR_ARG,
             "fftype is %d; expected an af_flux_function", fftype);
    ga_check((unsigned)diffusion_kind <= AF_DIFFUSION_MCDE, AF_ERR_ARG,
             "diffusion_kind is %d; expected an af_diffusion_eq", diffusion_kind);
    ga_diffusion kind = diffusion_kind == AF_DIFFUSION_MCDE ? GA_CURVATURE_FLOW
                        : fftype == AF_FLUX_QUADRATIC       ? GA_QUADRATIC_FLUX
                                                            : GA_EXPONENTIAL_FLUX;
    return ga_return(out, ga_diffuse(x, kind, timestep, conductance, iterations));
}

af_err af_canny(af_array *out, af_array in, af_canny_threshold threshold_type, float low_threshold_ratio,
                float high_threshold_ratio, unsigned sobel_window, bool is_fast) {
    GA_BEGIN();
    ga_array *x = ga_in_image(in, "in");
    ga_check(ga_min(x->dims[0], x->dims[1]) >= LEAST_CANNY_SIDE, AF_ERR_SIZE,
             "in is %s; expected at least %d rows and columns", GA_TEXT_OF(x->shape), LEAST_CANNY_SIDE);
    check_sobel_size(sobel_window, "sobel_window");
    bool otsu = threshold_type == AF_CANNY_THRESHOLD_AUTO_OTSU;
    ga_check(otsu || threshold_type == AF_CANNY_THRESHOLD_MANUAL, AF_ERR_ARG,
             "threshold_type is %d; expected an af_canny_threshold", threshold_type);
    if (!otsu) ga_in_finite(high_threshold_ratio);
    if (!ga_in_finite(low_threshold_ratio)) return ga_end();
    return ga_return(out, ga_canny(x, otsu, low_threshold_ratio, high_threshold_ratio, is_fast));
}

static ga_array *blur_in(af_array handle, const char *name) {
    ga_array *blur = ga_in_image(handle, name);
    ga_in_rank(blur, name, 2, AF_ERR_SIZE);
    return blur;
}

af_err af_iterative_deconv(af_array *out, af_array in, af_array ker, unsigned iterations, float relax_factor,
                           af_iterative_deconv_algo algo) {
    GA_BEGIN();
    ga_array *x = ga_in_image(in, "in"), *blur = blur_in(ker, "ker");
    bool lucy = algo == AF_ITERATIVE_DECONV_RICHARDSONLUCY;
    ga_in_positive(iterations);
    if (!lucy) ga_in_positive(relax_factor);
    if (!ga_check((unsigned)algo <= AF_ITERATIVE_DECONV_RICHARDSONLUCY, AF_ERR_ARG,
                  "algo is %d; expected an af_iterative_deconv_algo", algo))
        return ga_end();
    return ga_return(out, lucy ? ga_richardson_lucy(x, blur, iterations)
                               : ga_landweber(x, blur, iterations, relax_factor));
}

af_err af_inverse_deconv(af_array *out, af_array in, af_array psf, float gamma, af_inverse_deconv_algo algo) {
    GA_BEGIN();
    ga_array *x = ga_in_image(in, "in"), *blur = blur_in(psf, "psf");
    ga_in_positive(gamma);
    if (!ga_check((unsigned)algo <= AF_INVERSE_DECONV_TIKHONOV, AF_ERR_ARG,
                  "algo is %d; expected an af_inverse_deconv_algo", algo))
        return ga_end();
    return ga_return(out, ga_tikhonov(x, blur, gamma));
}
