#include "ops/vision/match.h"

#include <float.h>
#include <math.h>

#include "exec/eval.h"
#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/image/morph.h"
#include "ops/image/precision.h"
#include "ops/reduce/rank.h"
#include "ops/reduce/reduce.h"
#include "ops/vision/kernels/items.def"

// Queries are taken a block at a time, with this many distances unless one query has more. Up to a few
// neighbours, a search for each is cheaper than a sort.
enum { BLOCK_PAIRS = 1 << 22, MOST_SEARCHES = 8 };

// For reorder_nearest.h: the items that keep one of a device's units busy, and the most u64 words in a key.
enum { ITEMS_EACH = 256, REAL_KEY_WORDS = 2, INTEGER_KEY_WORDS = 3 };

// What one coordinate adds to a distance.
static ga_array *term(af_match_type metric, ga_array *a, ga_array *b) {
    if (metric == AF_SHD) return ga_cast(ga_unary(ga_op_count_bits, ga_binary(ga_op_bit_xor, a, b)), u32);
    if (metric == AF_SSD || metric == AF_ZSSD || metric == AF_LSSD) return ga_square(ga_sub(a, b));
    if (ga_is_floating(a->type)) return ga_unary(ga_op_abs, ga_sub(a, b));
    return ga_sub(ga_binary(ga_op_max, a, b), ga_binary(ga_op_min, a, b));
}

// The bits of each column as s32 words, the last filled with zeros.
static ga_array *as_words(ga_array *x) {
    dim_t size = (dim_t)ga_size(x->type), words = ga_div_up(x->dims[0] * size, 4), count = x->dims[1];
    x = ga_pad(x, GA_SHAPE(words * 4 / size, count), GA_STEPS(0), GA_STRAIGHT);
    return ga_reshape(ga_reinterpret(x, s32), GA_SHAPE(words, count));
}

// Points lie along `axis`, and their coordinates along the third.
static ga_array *arranged(ga_array *x, af_match_type metric, int axis) {
    x = metric == AF_SHD ? as_words(x) : ga_cast(x, ga_widened(x->type));
    return ga_stored(ga_permute(x, 3, (int[]){axis ? 2 : 1, axis ? 1 : 2, 0}));
}

// A column for each query.
typedef struct {
    ga_array *least, *index;
} neighbours;

static neighbours new_neighbours(af_dtype type, ga_shape shape) {
    return (neighbours){ga_new(type, shape), ga_new(u32, shape)};
}

// Each search is among the distances that come after the last one found, in order of value and then of place.
static neighbours search(ga_array *distances, dim_t k) {
    ga_array *places = ga_cast(ga_steps(0, 0, distances->dims[0]), u32), *open = distances, *last = NULL,
             *next = NULL;
    ga_array *far = ga_constant(distances->type, GA_SHAPE(1), ga_worst(ga_op_min, distances->type));
    neighbours all = new_neighbours(distances->type, ga_shape_with(distances->shape, 0, k));
    for (dim_t i = 0; i < k; i++) {
        all.least = ga_with_part(all.least, 0, i, 1, ga_reduce(ga_op_min, open, 1 << 0));
        ga_array *least = ga_part(all.least, 0, i, 1), *tied = ga_binary(ga_op_eq, distances, least),
                 *fresh = tied;
        if (i)
            fresh = ga_binary(ga_op_both, tied,
                              ga_binary(ga_op_ge, places, ga_only(ga_binary(ga_op_eq, least, last), next)));
        ga_array *candidates = ga_select(fresh, places, ga_number(u32, UINT32_MAX));
        all.index = ga_with_part(all.index, 0, i, 1, ga_reduce(ga_op_min, candidates, 1 << 0));
        last = least, next = ga_plus(ga_part(all.index, 0, i, 1), 1);
        ga_array *later =
            ga_select(tied, ga_binary(ga_op_ge, places, next), ga_binary(ga_op_gt, distances, last));
        open = ga_select(later, distances, far);
    }
    return all;
}

typedef struct {
    ga_array *query, *train; // arranged
    af_match_type metric;
    dim_t k;
    ga_array *wraps; // whether a distance between integers could pass their type; null if none can
} matching;

// By distances in the points' own type, where NaN counts as infinity.
static neighbours by_distance(const matching *m, dim_t first, dim_t block) {
    ga_array *terms = term(m->metric, m->train, ga_part(m->query, 1, first, block));
    ga_array *distances = ga_reduce(ga_op_add, terms, 1 << 2);
    if (ga_is_floating(distances->type)) distances = ga_with(ga_op_min, distances, INFINITY);
    if (m->k <= MOST_SEARCHES) return search(ga_stored(distances), m->k);
    neighbours found;
    found.least = ga_top(distances, 0, m->k, true, &found.index);
    return found;
}

// Puts right those of a block of queries whose distances left that type's range. Nearly always there are
// none.
static neighbours reordered(const matching *m, dim_t first, neighbours found) {
    af_dtype type = m->train->type;
    if (ga_failed() || !(ga_is_floating(type) || m->wraps)) return found;
    dim_t block = found.least->dims[1], count = m->train->dims[0];
    // With more shares than the square root, merging their heaps would take longer than filling one.
    dim_t shares = ga_min(ga_div_up((dim_t)ga_this_device()->units * ITEMS_EACH, block),
                          (dim_t)sqrt((double)count / m->k));
    ga_array *heaps =
        ga_workspace(u64, found.least->count * shares * (m->wraps ? INTEGER_KEY_WORDS : REAL_KEY_WORDS));
    ga_array *arrays[] = {found.least, found.index, heaps,
                          m->query,    m->train,    m->wraps ? m->wraps : ga_new(b8, GA_SHAPE(0))};
    for (int first_share = 1; first_share >= 0; first_share--)
        ga_call_item(&ga_item_reorder_nearest, type, first_share ? (shares - 1) * block : block, arrays,
                     (dim_t[]){m->query->dims[1], count, m->train->dims[2], m->metric == AF_SSD, m->k, first,
                               block, shares, first_share});
    return (neighbours){arrays[0], arrays[1]};
}

// The `wraps` of integers that the user gave as `given`.
static ga_array *may_wrap(const matching *m, af_dtype given) {
    af_dtype type = m->train->type;
    double room = ldexp(1, 8 * (int)ga_size(type) - (ga_types[type].family == GA_SIGNED));
    double widest = room / (double)m->train->dims[2];
    if (m->metric == AF_SSD) widest = sqrt(widest);
    if (ldexp(1, 8 * (int)ga_size(given)) < widest) return NULL;
    ga_array *ends[2];
    for (int k = 0; k < 2; k++) {
        ga_op op = k ? ga_op_max : ga_op_min;
        ends[k] = ga_binary(op, ga_reduce(op, m->query, GA_ALL_AXES), ga_reduce(op, m->train, GA_ALL_AXES));
    }
    // The margin is for the rounding of these figures.
    return ga_with(ga_op_ge, ga_integer_gap(ends[0], ends[1]), ceil(widest * (1 - 4 * DBL_EPSILON)));
}

static neighbours in_blocks(const matching *m, neighbours all) {
    dim_t queries = m->query->dims[1], block = ga_max(BLOCK_PAIRS / ga_max(m->train->dims[0], 1), 1);
    if (queries <= block) return reordered(m, 0, by_distance(m, 0, queries));
    size_t mark = ga_scope();
    for (dim_t first = 0; first < queries && !ga_failed(); first += block) {
        neighbours found = reordered(m, first, by_distance(m, first, ga_min(block, queries - first)));
        dim_t count = found.least->dims[1];
        all.least = ga_with_part(all.least, 1, first, count, found.least);
        all.index = ga_retain(ga_with_part(all.index, 1, first, count, found.index));
        ga_scope_end(mark, all.least);
        ga_defer(all.index);
        // While either is pending it keeps the distances of every block, once the other has needed them.
        if (!ga_failed()) ga_eval_if_possible(2, (ga_array *[]){all.least, all.index});
    }
    return ga_failed() ? (neighbours){ga_none(), ga_none()} : all;
}

ga_array *ga_nearest(ga_array *query, ga_array *train, dim_t k, af_match_type metric, ga_array **index) {
    af_dtype given = query->type;
    neighbours all = new_neighbours(metric == AF_SHD ? u32 : ga_widened(given), GA_SHAPE(k, query->dims[1]));
    if (all.least->count) {
        matching m = {arranged(query, metric, 1), arranged(train, metric, 0), metric, k, NULL};
        if (!ga_is_floating(given) && metric != AF_SHD) m.wraps = may_wrap(&m, given);
        all = in_blocks(&m, all);
    }
    *index = all.index;
    return all.least;
}

// A window lies along the last two axes.
static ga_array *window_sum(ga_array *x) { return ga_reduce(ga_op_add, x, 1 << 2 | 1 << 3); }

static ga_array *window_mean(ga_array *x) {
    return ga_stored(ga_over(window_sum(x), x->dims[2] * x->dims[3]));
}

static ga_array *ratio_or_zero(ga_array *a, ga_array *b) {
    return ga_only(ga_with(ga_op_ne, b, 0), ga_div(a, b));
}

// x less the mean of its window. Taking the first pixel off first keeps the digits that an offset would cost,
// and leaves exact zeros of a flat window.
static ga_array *centred(ga_array *x, af_dtype type) {
    x = ga_difference_as(x, ga_part(ga_part(x, 2, 0, 1), 3, 0, 1), type);
    return ga_sub(x, window_mean(x));
}

static ga_array *window_norm(ga_array *x) { return ga_unary(ga_op_sqrt, window_sum(ga_square(x))); }

static ga_array *cosine(ga_array *windows, ga_array *pattern) {
    ga_array *norms = ga_mul(window_norm(windows), ga_stored(window_norm(pattern)));
    ga_array *ratio = ratio_or_zero(window_sum(ga_mul(windows, pattern)), norms);
    return ga_with(ga_op_at_most, ga_with(ga_op_at_least, ratio, -1), 1);
}

// `scales`, which may be null, keeps the squares of each window in range.
static ga_array *compare(ga_array *windows, ga_array *pattern, ga_array *scales, af_match_type metric) {
    af_dtype type = ga_promote(windows->type, f32);
    if (metric == AF_SAD || metric == AF_SSD) {
        ga_array *difference = ga_difference_as(windows, pattern, type);
        return window_sum(metric == AF_SAD ? ga_unary(ga_op_abs, difference) : ga_square(difference));
    }
    // These sums cancel, so wide integers need all their digits.
    type = ga_real_holding(windows->type);
    bool zero_mean = metric == AF_ZSAD || metric == AF_ZSSD || metric == AF_ZNCC;
    // The other measures do not depend on the scale of the pattern.
    if (ga_is_floating(pattern->type) && metric != AF_ZSAD && metric != AF_ZSSD)
        pattern = ga_stored(ga_mul(pattern, ga_scale_for_squares(ga_largest_finite(pattern))));
    if (scales) windows = ga_mul(windows, scales);
    if (zero_mean) {
        windows = centred(windows, type);
        pattern = centred(pattern, type);
    }
    windows = ga_cast(windows, type), pattern = ga_stored(ga_cast(pattern, type));
    if (metric == AF_NCC || metric == AF_ZNCC) return cosine(windows, pattern);
    if (!zero_mean)
        pattern = ga_mul(pattern, ga_stored(ratio_or_zero(window_mean(windows), window_mean(pattern))));
    return window_sum(term(metric, windows, pattern));
}

// For each window of a matrix of floats, what ga_scale_for_squares() gives for its largest magnitude.
static ga_array *window_scales(ga_array *image, const dim_t *dims) {
    ga_array *largest = ga_box_extreme(ga_op_max, ga_unary(ga_op_abs, image), &dims[2], AF_PAD_CLAMP_TO_EDGE);
    return ga_stored(
        ga_scale_for_squares(ga_part(ga_part(largest, 0, dims[2] / 2, dims[0]), 1, dims[3] / 2, dims[1])));
}

ga_array *ga_match_template(ga_array *images, ga_array *pattern, af_match_type metric) {
    const dim_t *dims = images->dims;
    af_dtype type = ga_promote(images->type, f32), given = images->type;
    if (!images->count) return ga_cast(images, type);
    dim_t height = pattern->dims[0], width = pattern->dims[1];
    dim_t rows = dims[0] + height - 1, columns = dims[1] + width - 1;
    ga_array *padded = ga_stored(ga_pad(ga_cast(images, ga_exceeds_f32(given) ? given : f32),
                                        GA_SHAPE(rows, columns, dims[2], dims[3]), GA_STEPS(0), GA_STRAIGHT));
    pattern = ga_stored(ga_permute(ga_cast(pattern, padded->type), 4, (int[]){2, 3, 0, 1}));
    // The slices lie side by side as one wide image, which leaves two axes for the window.
    dim_t across = columns * dims[2] * dims[3] - (width - 1);
    ga_array *windows =
        ga_strided(padded, 0, GA_SHAPE(dims[0], across, height, width), GA_STEPS(1, rows, 1, rows));
    ga_array *scales = NULL;
    if ((metric == AF_NCC || metric == AF_ZNCC) && given == type && !ga_failed())
        scales = window_scales(ga_reshape(padded, GA_SHAPE(rows, across + width - 1)), windows->dims);
    ga_array *wide = ga_stored(ga_cast(compare(windows, pattern, scales, metric), type));
    if (across == dims[1]) return wide;
    return ga_copy(ga_strided(wide, 0, images->shape,
                              GA_STEPS(1, dims[0], dims[0] * columns, dims[0] * columns * dims[2])));
}
