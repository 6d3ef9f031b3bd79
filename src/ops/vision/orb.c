#include "ops/vision/orb.h"
#include "graph/gather.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/image/filter.h"
#include "ops/image/warp.h"
#include "ops/signal/convolve.h"
#include "ops/vision/corners.h"
#include "ops/vision/orb_pattern.h"

// The edge leaves room for a turned patch. Arrays here have a patch on the first two axes, and a corner at
// each step along the third.
enum { PATCH = 31, EDGE = 22, BLOCK = 7, WORDS = 8, BITS = 32, IN_PATCH = 1 << 0 | 1 << 1 };

static ga_array *places_of(ga_corners corners, const ga_array *image) {
    return ga_along(ga_stored(ga_add(corners.row, ga_times(corners.column, image->dims[0]))), 2);
}

// The square of pixels round each place, moved `shift` places on.
static ga_array *squares(ga_array *image, ga_array *places, dim_t side, dim_t shift) {
    dim_t rows = image->dims[0];
    ga_array *offsets = ga_position(GA_SHAPE(side, side), shift - side / 2 * (rows + 1), GA_STEPS(1, rows));
    return ga_gather(image, ga_add(places, offsets));
}

static ga_array *patch_sum(ga_array *a, ga_array *b) { return ga_reduce(ga_op_add, ga_mul(a, b), IN_PATCH); }

static ga_array *responses(ga_array *image, ga_array *places) {
    dim_t rows = image->dims[0];
    ga_array *x = ga_sub(squares(image, places, BLOCK, rows), squares(image, places, BLOCK, -rows));
    ga_array *y = ga_sub(squares(image, places, BLOCK, 1), squares(image, places, BLOCK, -1));
    ga_array *response = ga_cornerness(patch_sum(x, x), patch_sum(x, y), patch_sum(y, y), 0.04);
    return ga_flat(ga_stored(ga_times(response, 1e-12)));
}

// The paper's disc would follow a turn better than this square, which ArrayFire's tests fix.
static ga_array *orientations(ga_array *image, ga_array *places) {
    ga_array *patches = squares(image, places, PATCH, 0), *moments[2];
    for (int d = 0; d < 2; d++) moments[d] = patch_sum(patches, ga_cast(ga_steps(d, -PATCH / 2, PATCH), f32));
    return ga_stored(ga_binary(ga_op_atan2, moments[0], moments[1]));
}

static ga_array *whole(ga_array *x) { return ga_cast(ga_unary(ga_op_round, x), s32); }

static ga_array *describe(ga_array *image, ga_array *places, ga_array *angles, ga_array *pattern) {
    ga_array *cosine = ga_stored(ga_unary(ga_op_cos, angles)), *sine = ga_stored(ga_unary(ga_op_sin, angles));
    ga_array *ends[2];
    for (int end = 0; end < 2; end++) {
        ga_array *x = ga_part(pattern, 3, 2 * end, 1), *y = ga_part(pattern, 3, 2 * end + 1, 1);
        ga_array *right = whole(ga_sub(ga_mul(x, cosine), ga_mul(y, sine)));
        ga_array *down = whole(ga_add(ga_mul(x, sine), ga_mul(y, cosine)));
        ends[end] = ga_gather(image, ga_add(places, ga_add(down, ga_times(right, image->dims[0]))));
    }
    ga_array *tests = ga_cast(ga_binary(ga_op_lt, ends[0], ends[1]), u32);
    ga_array *bits = ga_binary(ga_op_shift_left, tests, ga_cast(ga_steps(0, 0, BITS), u32));
    return ga_reshape(ga_stored(ga_reduce(ga_op_add, bits, 1 << 0)), GA_SHAPE(WORDS, places->count));
}

// Each of the pattern's four coordinates is a matrix, with a column for each word.
static ga_array *load_pattern(void) {
    float(*pattern)[WORDS * BITS] = ga_scratch(4 * sizeof *pattern);
    if (!pattern) return ga_none();
    for (int k = 0; k < 4; k++)
        for (int bit = 0; bit < WORDS * BITS; bit++) pattern[k][bit] = ga_orb_pattern[bit][k];
    return ga_from_host(f32, GA_SHAPE(BITS, WORDS, 1, 4), pattern);
}

static ga_corners detect(ga_array *image, double threshold, dim_t most) {
    ga_corners corners = ga_fast(image, threshold, 9, true, EDGE, image->count);
    if (corners.score->count) corners.score = responses(image, places_of(corners, image));
    return ga_strongest(corners, most);
}

static ga_array *blurred(ga_array *image) {
    ga_array *weights = ga_gaussian_weights(f32, 9, 2);
    return ga_convolve_separable(image, weights, weights, false);
}

// How many levels hold a patch with room for one more, but at least the first, and the sum of their sides as
// fractions of the first.
static int count_levels(const ga_array *image, const ga_orb_options *options, double *sides) {
    double side = (double)ga_min(image->dims[0], image->dims[1]);
    int levels = 0;
    for (*sides = 0;
         levels < options->levels && (!levels || side / pow(options->factor, levels + 1) >= PATCH); levels++)
        *sides += pow(options->factor, -levels);
    return levels;
}

ga_array *ga_orb(ga_array *image, ga_orb_options options, ga_array **descriptors) {
    double rows = (double)image->dims[0], columns = (double)image->dims[1], sides;
    int levels = count_levels(image, &options, &sides), found = 1;
    ga_array *tables[1 + GA_MAX_ORB_LEVELS] = {ga_new(f32, GA_SHAPE(0, GA_ATTRIBUTES))};
    ga_array *words[1 + GA_MAX_ORB_LEVELS] = {ga_new(u32, GA_SHAPE(WORDS, 0))};
    ga_array *pattern = load_pattern();
    dim_t left = options.most;
    for (int level = 0; level < levels && left && !ga_failed(); level++) {
        double scale = (float)pow(options.factor, level);
        dim_t share = level == levels - 1 ? left : ga_min(left, (dim_t)ceil(options.most / sides / scale));
        left -= share;
        if (level)
            image = ga_resize(image, llround(rows / scale), llround(columns / scale), AF_INTERP_BILINEAR);
        image = ga_stored(ga_packed(image));
        ga_corners corners = detect(image, options.threshold, share);
        if (!corners.score->count) continue;

        ga_array *places = places_of(corners, image), *angles = orientations(image, places);
        tables[found] = ga_feature_table(corners, scale, ga_flat(angles), PATCH * scale);
        size_t mark = ga_scope();
        words[found++] =
            ga_scope_end(mark, describe(options.blur ? blurred(image) : image, places, angles, pattern));
    }
    *descriptors = ga_join(1, found, words);
    return ga_join(0, found, tables);
}
