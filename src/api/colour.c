// Colour spaces.
#include "ops/image/colour.h"

#include "api/image.h"

// As in ITU-R BT.709.
static const double luminance[] = {0.2126, 0.7152, 0.0722};

static ga_array *image_in(af_array handle, const char *name, dim_t channels) {
    ga_array *x = ga_in_image(handle, name);
    return ga_check(!x->count || x->dims[2] == channels, AF_ERR_ARG,
                    "%s is %s; expected a third length of %lld", name, GA_TEXT_OF(x->shape), channels)
               ? x
               : ga_none();
}

// From RGB to another space, or back. `numbers` are for grey, and `standard` for YCbCr.
static af_err convert(af_array *out, af_array in, const char *name, af_cspace_t space, bool back,
                      const double numbers[3], af_ycc_std standard) {
    ga_check(standard == AF_YCC_601 || standard == AF_YCC_709 || standard == AF_YCC_2020, AF_ERR_ARG,
             "standard is %d; expected 601, 709 or 2020", standard);
    ga_array *x = image_in(in, name, back && space == AF_GRAY ? 1 : 3);
    if (!x->count) return ga_return(out, x);
    if (space == AF_GRAY) return ga_return(out, (back ? ga_grey_to_rgb : ga_rgb_to_grey)(x, numbers));
    if (space == AF_HSV) return ga_return(out, (back ? ga_hsv_to_rgb : ga_rgb_to_hsv)(x));
    return ga_return(out, (back ? ga_ycbcr_to_rgb : ga_rgb_to_ycbcr)(x, standard));
}

af_err af_rgb2gray(af_array *out, af_array in, float rPercent, float gPercent, float bPercent) {
    GA_BEGIN();
    return convert(out, in, "in", AF_GRAY, false, (double[]){rPercent, gPercent, bPercent}, AF_YCC_601);
}

af_err af_gray2rgb(af_array *out, af_array in, float rFactor, float gFactor, float bFactor) {
    GA_BEGIN();
    return convert(out, in, "in", AF_GRAY, true, (double[]){rFactor, gFactor, bFactor}, AF_YCC_601);
}

af_err af_rgb2hsv(af_array *out, af_array in) {
    GA_BEGIN();
    return convert(out, in, "in", AF_HSV, false, NULL, AF_YCC_601);
}

af_err af_hsv2rgb(af_array *out, af_array in) {
    GA_BEGIN();
    return convert(out, in, "in", AF_HSV, true, NULL, AF_YCC_601);
}

af_err af_rgb2ycbcr(af_array *out, af_array in, af_ycc_std standard) {
    GA_BEGIN();
    return convert(out, in, "in", AF_YCbCr, false, NULL, standard);
}

af_err af_ycbcr2rgb(af_array *out, af_array in, af_ycc_std standard) {
    GA_BEGIN();
    return convert(out, in, "in", AF_YCbCr, true, NULL, standard);
}

af_err af_color_space(af_array *out, af_array image, af_cspace_t to, af_cspace_t from) {
    GA_BEGIN();
    ga_check((unsigned)to <= AF_YCbCr && (unsigned)from <= AF_YCbCr, AF_ERR_ARG,
             "to is %d and from is %d; expected values of af_cspace_t", to, from);
    if (to == from) return ga_return(out, ga_in(image));
    ga_check(to == AF_RGB || from == AF_RGB, AF_ERR_NOT_SUPPORTED,
             "to is %d and from is %d; expected one to be AF_RGB", to, from);
    bool back = to == AF_RGB;
    return convert(out, image, "image", back ? from : to, back, back ? (double[]){1, 1, 1} : luminance,
                   AF_YCC_601);
}
