#include "ops/image/colour.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/image/precision.h"

enum { BLACK = 16, LUMA_RANGE = 219, NEUTRAL = 128, CHROMA_RANGE = 112 };

static ga_array *channel(ga_array *x, int number) { return ga_floats(ga_part(x, 2, number, 1)); }

// Unlike a join, this stays an expression.
static ga_array *channels(ga_array *first, ga_array *second, ga_array *third) {
    ga_array *number = ga_steps(2, 0, 3);
    return ga_select(number, ga_select(ga_with(ga_op_eq, number, 1), second, third), first);
}

static ga_array *numbers(af_dtype type, const double values[3]) {
    return channels(ga_number(type, values[0]), ga_number(type, values[1]), ga_number(type, values[2]));
}

ga_array *ga_rgb_to_grey(ga_array *x, const double weights[3]) {
    ga_array *sum = ga_add(ga_times(channel(x, 0), weights[0]), ga_times(channel(x, 1), weights[1]));
    return ga_add(sum, ga_times(channel(x, 2), weights[2]));
}

ga_array *ga_grey_to_rgb(ga_array *x, const double factors[3]) {
    if (factors[0] == 1 && factors[1] == 1 && factors[2] == 1) return ga_tile(x, GA_SHAPE(1, 1, 3));
    x = ga_floats(x);
    return ga_mul(x, numbers(x->type, factors));
}

static ga_array *fraction(ga_array *x) { return ga_sub(x, ga_unary(ga_op_floor, x)); }

ga_array *ga_rgb_to_hsv(ga_array *x) {
    af_dtype type = ga_promote(x->type, f32);
    ga_array *r = ga_part(x, 2, 0, 1), *g = ga_part(x, 2, 1, 1), *b = ga_part(x, 2, 2, 1);
    ga_array *top = ga_binary(ga_op_max, ga_binary(ga_op_max, r, g), b), *value = ga_floats(top);
    ga_array *chroma = ga_difference_as(top, ga_binary(ga_op_min, ga_binary(ga_op_min, r, g), b), type);
    ga_array *red = ga_binary(ga_op_eq, top, r), *green = ga_binary(ga_op_eq, top, g);
    ga_array *lean = ga_difference_as(ga_select(red, g, ga_select(green, b, r)),
                                      ga_select(red, b, ga_select(green, r, g)), type);
    ga_array *primary =
        ga_select(red, ga_number(type, 0), ga_select(green, ga_number(type, 2), ga_number(type, 4)));
    ga_array *hue = fraction(ga_over(ga_add(primary, ga_div(lean, chroma)), 6));
    // Grey gives NaN, and a hue just below 0 rounds up to 1.
    ga_array *hsv =
        channels(ga_only(ga_with(ga_op_lt, hue, 1), hue), ga_only(value, ga_div(chroma, value)), value);
    if (!ga_is_floating(x->type)) return hsv;
    ga_array *missing = ga_binary(ga_op_either, ga_unary(ga_op_is_nan, r), ga_unary(ga_op_is_nan, g));
    return ga_select(ga_binary(ga_op_either, missing, ga_unary(ga_op_is_nan, b)), ga_number(type, NAN), hsv);
}

// Each channel falls from the value by the same trapezoid of the hue, a third of a turn after the last.
ga_array *ga_hsv_to_rgb(ga_array *x) {
    ga_array *hue = fraction(channel(x, 0)), *value = channel(x, 2);
    ga_array *sixths = ga_times(fraction(ga_sub(hue, numbers(hue->type, (double[]){0, 1. / 3, 2. / 3}))), 6);
    ga_array *fall = ga_sub(ga_number(hue->type, 2), ga_unary(ga_op_abs, ga_plus(sixths, -3)));
    fall = ga_with(ga_op_at_most, ga_with(ga_op_at_least, fall, 0), 1);
    return ga_sub(value, ga_mul(ga_mul(value, channel(x, 1)), fall));
}

// From ITU-R BT.601, BT.709 and BT.2020.
static const double *luma_weights(af_ycc_std standard) {
    static const double weights[][3] = {
        {0.299, 0.587, 0.114}, {0.2126, 0.7152, 0.0722}, {0.2627, 0.678, 0.0593}};
    return weights[standard == AF_YCC_601 ? 0 : standard == AF_YCC_709 ? 1 : 2];
}

ga_array *ga_rgb_to_ycbcr(ga_array *x, af_ycc_std standard) {
    const double *k = luma_weights(standard);
    ga_array *luma = ga_rgb_to_grey(x, k);
    return channels(ga_plus(ga_times(luma, LUMA_RANGE), BLACK),
                    ga_plus(ga_times(ga_sub(channel(x, 2), luma), CHROMA_RANGE / (1 - k[2])), NEUTRAL),
                    ga_plus(ga_times(ga_sub(channel(x, 0), luma), CHROMA_RANGE / (1 - k[0])), NEUTRAL));
}

ga_array *ga_ycbcr_to_rgb(ga_array *x, af_ycc_std standard) {
    const double *k = luma_weights(standard);
    ga_array *luma = ga_over(ga_plus(channel(x, 0), -BLACK), LUMA_RANGE);
    ga_array *blue = ga_times(ga_plus(channel(x, 1), -NEUTRAL), (1 - k[2]) / CHROMA_RANGE);
    ga_array *red = ga_times(ga_plus(channel(x, 2), -NEUTRAL), (1 - k[0]) / CHROMA_RANGE);
    return ga_add(luma,
                  channels(red, ga_add(ga_times(red, -k[0] / k[1]), ga_times(blue, -k[2] / k[1])), blue));
}
