#include "ops/vision/sift.h"

#include <math.h>

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/image/filter.h"
#include "ops/image/warp.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/where.h"
#include "ops/signal/convolve.h"
#include "ops/vision/corners.h"
#include "ops/vision/kernels/items.def"
#include "ops/vision/kernels/sift.h"

enum { MOST_OCTAVES = 32 };

// Images are held less the middle of their range. Their differences are tiny, and so keep a bit or two more.
static const double MID_GREY = 0.5;

// How much of the weights lies inside an image, at each step along an axis.
static ga_array *coverage(const ga_array *image, ga_array *weights, int axis) {
    ga_array *ones = ga_broadcast(ga_number(f32, 1), GA_SHAPE(image->dims[axis]));
    return ga_along(ga_convolve(ones, weights, 1, false), axis);
}

// Takes an image from one blur to a greater, or at least a little way, with black outside it.
static ga_array *blur(ga_array *image, double from, double to) {
    double sigma = sqrt(fmax(to * to - from * from, 0.01));
    ga_array *weights = ga_gaussian_weights(f32, llround(6 * sigma + 1) | 1, sigma);
    ga_array *outside = ga_plus(ga_mul(coverage(image, weights, 0), coverage(image, weights, 1)), -1);
    return ga_add(ga_convolve_separable(image, weights, weights, false), ga_times(outside, MID_GREY));
}

static double sigma_of(const ga_sift_options *options, int layer) {
    return options->sigma * exp2((double)layer / options->layers);
}

// The layers that are searched need one difference more on each side, so three more images.
static ga_array *octave(ga_array *image, const ga_sift_options *options) {
    ga_array *stack = ga_new(f32, GA_SHAPE(image->dims[0], image->dims[1], options->layers + 3));
    size_t mark = ga_scope();
    for (int layer = 0; layer < options->layers + 3 && !ga_failed(); layer++) {
        if (layer)
            image =
                blur(ga_part(stack, 2, layer - 1, 1), sigma_of(options, layer - 1), sigma_of(options, layer));
        stack = ga_scope_end(mark, ga_with_part(stack, 2, layer, 1, image));
    }
    return stack;
}

static ga_array *detect(ga_array *stack, const ga_sift_options *options) {
    size_t mark = ga_scope();
    dim_t count = stack->dims[0] * stack->dims[1] * options->layers;
    ga_array *arrays[] = {ga_zeros(b8, GA_SHAPE(count)), stack};
    ga_call_item(&ga_item_sift_detect, f32, count, arrays,
                 (dim_t[]){stack->dims[0], stack->dims[1],
                           ga_real_number(f32, options->contrast / options->layers),
                           ga_real_number(f32, options->edge)});
    return ga_scope_end(mark, ga_where(arrays[0]));
}

// GA_SIFT_DIRECTIONS angles for each place, of which those that are not negative count.
static ga_array *orient(ga_array *stack, ga_array *places, ga_array *sigmas) {
    ga_array *arrays[] = {ga_new(f32, GA_SHAPE(GA_SIFT_DIRECTIONS * places->count)), stack, places, sigmas};
    ga_call_item(&ga_item_sift_orient, f32, places->count, arrays, stack->dims);
    return arrays[0];
}

// The first options->most features of an octave, whose pixels are `scale` of the user's.
static ga_array *describe(ga_array *stack, ga_array *sigmas, double scale, const ga_sift_options *options,
                          ga_array **descriptors) {
    ga_array *places = detect(stack, options), *angles = orient(stack, places, sigmas);
    ga_array *chosen = ga_where(ga_with(ga_op_ge, angles, 0));
    dim_t count = ga_min(chosen->count, options->most);
    ga_array *table = ga_new(f32, GA_SHAPE(count, GA_ATTRIBUTES));
    ga_array *arrays[] = {table, ga_new(f32, GA_SHAPE(options->length, count)), stack, places, sigmas, angles,
                          chosen};
    ga_call_item(
        &ga_item_sift_describe, f32, count, arrays,
        (dim_t[]){stack->dims[0], stack->dims[1], count, options->length, ga_real_number(f32, scale)});
    *descriptors = arrays[1];
    return arrays[0];
}

// The user's image is taken to have a blur of half a pixel.
static ga_array *first_image(ga_array *image, const ga_sift_options *options) {
    size_t mark = ga_scope();
    image = ga_plus(image, -MID_GREY);
    if (options->doubled)
        image = ga_resize(image, 2 * image->dims[0], 2 * image->dims[1], AF_INTERP_BILINEAR);
    return ga_scope_end(mark, blur(image, options->doubled ? 1 : 0.5, options->sigma));
}

ga_array *ga_sift(ga_array *image, ga_sift_options options, ga_array **descriptors) {
    if (!ga_fits_u32(image->count * options.layers * (options.doubled ? 4 : 1)))
        return *descriptors = ga_none();
    float searched[GA_MAX_SIFT_LAYERS];
    for (int layer = 0; layer < options.layers; layer++)
        searched[layer] = (float)sigma_of(&options, layer + 1);
    ga_array *sigmas = ga_from_host(f32, GA_SHAPE(options.layers), searched);

    ga_array *tables[MOST_OCTAVES], *parts[MOST_OCTAVES];
    int octaves = 0;
    image = first_image(image, &options);
    do {
        ga_array *stack = octave(image, &options);
        tables[octaves] = describe(stack, sigmas, exp2(octaves - options.doubled), &options, &parts[octaves]);
        options.most -= tables[octaves++]->dims[0];
        if (ga_failed()) return *descriptors = ga_none();
        image = ga_stored(ga_resize(ga_part(stack, 2, options.layers, 1), image->dims[0] / 2,
                                    image->dims[1] / 2, AF_INTERP_BILINEAR));
    } while (options.most && ga_min(image->dims[0], image->dims[1]) > 2 * GA_SIFT_BORDER);
    *descriptors = ga_join(1, octaves, parts);
    return ga_join(0, octaves, tables);
}
