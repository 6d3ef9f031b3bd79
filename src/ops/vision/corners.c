#include "ops/vision/corners.h"
#include "graph/gather.h"

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/reduce/sort.h"
#include "ops/reduce/where.h"
#include "ops/signal/convolve.h"
#include "ops/vision/kernels/items.def"

static ga_corners no_corners(void) {
    ga_array *none = ga_new(s32, GA_SHAPE(0));
    return (ga_corners){none, none, ga_new(f32, GA_SHAPE(0))};
}

static bool has_interior(const ga_array *image, dim_t border) {
    return !ga_failed() && ga_min(image->dims[0], image->dims[1]) > 2 * border;
}

// What lies within a border, moved by less than that.
static ga_array *interior(ga_array *x, dim_t border, dim_t down, dim_t right) {
    x = ga_part(x, 0, border + down, x->dims[0] - 2 * border);
    return ga_part(x, 1, border + right, x->dims[1] - 2 * border);
}

// The first `most` scores where `keep` holds. They cover the image but for a border.
static ga_corners corners_where(ga_array *keep, ga_array *scores, dim_t border, dim_t most) {
    ga_array *places = ga_where(keep);
    if (!places->count) return no_corners();
    places = ga_cast(ga_part(places, 0, 0, ga_min(most, places->count)), s32);
    ga_array *rows = ga_integer(s32, scores->dims[0]);
    ga_array *row = ga_binary(ga_op_mod, places, rows), *column = ga_div(places, rows);
    dim_t first, strides[GA_RANK];
    scores = ga_enclosing(scores, &first, strides);
    places = ga_plus(ga_add(ga_times(row, strides[0]), ga_times(column, strides[1])), first);
    return (ga_corners){ga_stored(ga_plus(row, border)), ga_stored(ga_plus(column, border)),
                        ga_stored(ga_gather(scores, places))};
}

// The scores above `least` and above all eight neighbours.
static ga_corners peaks(ga_array *scores, double least, dim_t border, dim_t most) {
    if (!has_interior(ga_stored(scores), 1)) return no_corners();
    ga_array *bar = ga_number(f32, least), *middle = interior(scores, 1, 0, 0);
    for (int k = 0; k < 9; k++)
        if (k != 4) bar = ga_binary(ga_op_max, bar, interior(scores, 1, k % 3 - 1, k / 3 - 1));
    return corners_where(ga_binary(ga_op_gt, middle, bar), middle, border + 1, most);
}

// Rosten and Drummond, "Machine learning for high-speed corner detection" (2006).
ga_corners ga_fast(ga_array *image, double threshold, int arc, bool peaks_only, dim_t edge, dim_t most) {
    edge = ga_max(edge, 3);
    if (!has_interior(image, edge)) return no_corners();
    // Scoring the border between one column and the next is cheaper than finding each pixel's column.
    dim_t rows = image->dims[0], first = edge * (rows + 1);
    ga_array *arrays[] = {ga_new(f32, GA_SHAPE(image->count - 2 * first)), image};
    ga_call_item(&ga_item_fast_score, f32, arrays[0]->count, arrays,
                 (dim_t[]){rows, first, arc, ga_real_number(f32, threshold)});
    ga_array *scores =
        ga_strided(arrays[0], 0, GA_SHAPE(rows - 2 * edge, image->dims[1] - 2 * edge), GA_STEPS(1, rows));
    if (peaks_only) return peaks(scores, 0, edge, most);
    return corners_where(ga_with(ga_op_gt, scores, 0), scores, edge, most);
}

// Smith and Brady, "SUSAN: a new approach to low level image processing" (1997).
ga_corners ga_susan(ga_array *image, int radius, double difference, double area, dim_t edge, dim_t most) {
    edge = ga_max(edge, radius);
    if (!has_interior(image = ga_packed(image), edge)) return no_corners();
    size_t mark = ga_scope();
    ga_array *nucleus = interior(image, edge, 0, 0);
    dim_t reach = radius - 1, side = 2 * reach + 1, rows = image->dims[0];
    ga_array *around =
        ga_strided(image, (edge - reach) * (rows + 1),
                   GA_SHAPE(nucleus->dims[0], nucleus->dims[1], side, side), GA_STEPS(1, rows, 1, rows));
    ga_array *distance = ga_add(ga_square(ga_steps(2, -reach, side)), ga_square(ga_steps(3, -reach, side)));
    ga_array *disc = ga_stored(ga_with(ga_op_lt, distance, (double)radius * radius));

    ga_array *squared = ga_square(ga_over(ga_sub(around, nucleus), difference));
    // Vector forms of exp are slow where it underflows.
    squared = ga_with(ga_op_at_most, squared, 4);
    ga_array *alike = ga_unary(ga_op_exp, ga_times(ga_mul(squared, ga_square(squared)), -1));
    ga_array *count = ga_reduce(ga_op_add, ga_only(disc, alike), 1 << 2 | 1 << 3);
    return peaks(ga_scope_end(mark, ga_sub(ga_number(f32, area), count)), 0, edge, most);
}

ga_array *ga_cornerness(ga_array *xx, ga_array *xy, ga_array *yy, double k) {
    return ga_sub(ga_sub(ga_mul(xx, yy), ga_square(xy)), ga_times(ga_square(ga_add(xx, yy)), k));
}

// Harris and Stephens, "A combined corner and edge detector" (1988).
ga_corners ga_harris(ga_array *image, ga_array *weights, double k, double least) {
    dim_t reach = weights->count / 2;
    if (!has_interior(ga_stored(image), reach + 1)) return no_corners();
    ga_array *sums[3], *gradients[2];
    for (int d = 0; d < 2; d++)
        gradients[d] = ga_times(ga_sub(interior(image, 1, d, !d), interior(image, 1, -d, -!d)), 0.5);
    for (int i = 0; i < 3; i++) {
        size_t mark = ga_scope();
        ga_array *product = ga_mul(gradients[i / 2], gradients[i > 0]);
        sums[i] = ga_convolve_separable(product, weights, weights, false);
        sums[i] = ga_scope_end(mark, interior(sums[i], reach, 0, 0));
    }
    return peaks(ga_cornerness(sums[0], sums[1], sums[2], k), least, reach + 1, image->count);
}

ga_corners ga_strongest(ga_corners corners, dim_t most) {
    most = ga_min(most, corners.score->count);
    if (!most) return no_corners();
    ga_array *order, *sorted = ga_sort_index(corners.score, 0, false, &order);
    order = ga_part(order, 0, 0, most);
    return (ga_corners){ga_stored(ga_gather(corners.row, order)), ga_stored(ga_gather(corners.column, order)),
                        ga_part(sorted, 0, 0, most)};
}

ga_array *ga_feature_table(ga_corners corners, double scale, ga_array *orientation, double size) {
    ga_shape shape = corners.score->shape;
    if (!corners.score->count) return ga_new(f32, GA_SHAPE(0, GA_ATTRIBUTES));
    ga_array *columns[GA_ATTRIBUTES] = {
        [GA_X] = ga_unary(ga_op_round, ga_times(ga_cast(corners.column, f32), scale)),
        [GA_Y] = ga_unary(ga_op_round, ga_times(ga_cast(corners.row, f32), scale)),
        [GA_SCORE] = corners.score,
        [GA_ORIENTATION] = ga_broadcast(orientation, shape),
        [GA_SIZE] = ga_broadcast(ga_number(f32, size), shape),
    };
    return ga_join(1, GA_ATTRIBUTES, columns);
}
