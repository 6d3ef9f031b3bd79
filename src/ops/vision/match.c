#include "ops/vision/match.h"

#include <float.h>
#include <math.h>

#include "jit/eval.h"
#include "ops/data/formula.h"
#include "ops/data/index.h"
#include "ops/data/layout.h"
#include "ops/image/morph.h"
#include "ops/image/precision.h"
#include "ops/reduce/rank.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/sort.h"

// Queries are taken a block at a time, with this many distances unless one query has more. Up to a few
// neighbours, a search for each is cheaper than a sort.
enum { BLOCK_PAIRS = 1 << 22, MOST_SEARCHES = 8 };

// Exponents for ga_range_power(). Below TINY a sum of squares may have lost terms to underflow, and
// differences times 2^-TINY cannot. Nor can coordinates times 2^SHRINK overflow.
enum { TINY = -100, SHRINK = -80 };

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
    x = ga_copy(ga_pad(x, GA_DIMS(words * 4 / size, count, 1, 1), GA_DIMS(0, 0, 0, 0), GA_STRAIGHT));
    return ga_reshape(ga_reinterpret(x, s32), GA_DIMS(words, count, 1, 1));
}

// Points lie along `axis`, and their coordinates along the third.
static ga_array *arranged(ga_array *x, af_match_type metric, int axis) {
    x = metric == AF_SHD ? as_words(x) : ga_cast(x, ga_widened(x->type));
    return ga_packed(ga_permute(x, (int[]){axis ? 2 : 1, axis ? 1 : 2, 0, 3}));
}

// Each search is among the distances that come after the last one found, in order of value and then of place.
static void search(ga_array *distances, ga_array *least, ga_array *index) {
    ga_array *places = ga_cast(ga_steps(0, 0, distances->dims[0]), u32), *last = NULL, *last_place = NULL;
    ga_array *far = ga_constant(distances->type, GA_COLUMN(1), ga_worst(ga_op_min, distances->type));
    for (dim_t k = 0; k < least->dims[0] && !ga_failed(); k++) {
        ga_array *open = ga_number(b8, 1);
        if (k)
            open = ga_select(ga_binary(ga_op_eq, distances, last), ga_binary(ga_op_gt, places, last_place),
                             ga_binary(ga_op_gt, distances, last));
        last = ga_eval(ga_reduce(ga_op_min, ga_select(open, distances, far), 1 << 0));
        open = ga_binary(ga_op_both, open, ga_binary(ga_op_eq, distances, last));
        last_place =
            ga_eval(ga_reduce(ga_op_min, ga_select(open, places, ga_number(u32, UINT32_MAX)), 1 << 0));
        ga_store(ga_part(least, 0, k, 1), last);
        ga_store(ga_part(index, 0, k, 1), last_place);
    }
}

static ga_array *total(ga_array *terms) { return ga_reduce(ga_op_add, terms, 1 << 2); }

static void by_distance(ga_array *query, ga_array *train, af_match_type metric, ga_array *least,
                        ga_array *index) {
    ga_array *distances = total(term(metric, train, query)), *order;
    if (ga_is_floating(distances->type)) distances = ga_with(ga_op_min, distances, INFINITY);
    if (least->dims[0] <= MOST_SEARCHES) {
        search(ga_eval(distances), least, index);
    } else {
        ga_store(least, ga_top(distances, 0, least->dims[0], true, &order));
        ga_store(index, order);
    }
}

// These two give distances that may have left their type's range, and `ties`, which orders those that are
// equal for that reason.
static ga_array *integer_distances(ga_array *query, ga_array *train, af_match_type metric, ga_array **ties) {
    ga_array *gaps = ga_cast(ga_integer_gap(train, query), u64), *rough = ga_cast(gaps, ga_widest_real());
    if (metric == AF_SSD) gaps = ga_square(gaps), rough = ga_square(rough);
    ga_array *exact = total(gaps);
    rough = total(rough);
    ga_eval_many(2, (ga_array *[]){exact, rough});
    // A sum that has wrapped is at least 2^64 too small.
    ga_array *wrapped = ga_with(ga_op_gt, ga_sub(rough, ga_cast(exact, rough->type)), 0x1p63);
    *ties = ga_only(wrapped, rough);
    return ga_select(wrapped, ga_integer(u64, -1), exact);
}

static ga_array *float_distances(ga_array *query, ga_array *train, af_match_type metric, ga_array **ties) {
    double tiny = ga_range_power(query->type, TINY), shrink = ga_range_power(query->type, SHRINK);
    ga_array *plain = total(term(metric, train, query));
    ga_array *far = total(term(metric, ga_times(train, shrink), ga_times(query, shrink)));
    ga_array *near = total(ga_square(ga_times(ga_sub(train, query), 1 / tiny)));
    ga_eval_many(3, (ga_array *[]){plain, far, near});
    ga_array *close = metric == AF_SSD ? ga_with(ga_op_lt, plain, tiny) : ga_number(b8, 0);
    *ties = ga_select(close, near, ga_only(ga_unary(ga_op_is_inf, plain), far));
    return ga_select(close, ga_times(ga_times(near, tiny), tiny), plain);
}

// As by_distance(), but slower, and right however far or close the points are.
static void by_any_distance(ga_array *query, ga_array *train, af_match_type metric, ga_array *least,
                            ga_array *index) {
    bool floating = ga_is_floating(query->type);
    ga_array *ties, *order;
    ga_array *distances = (floating ? float_distances : integer_distances)(query, train, metric, &ties);
    ga_sort_index(ties, 0, true, &order);
    distances = ga_sort_by_key(ga_take_along(distances, 0, order), &order, 0, true);
    ga_store(least, ga_saturated_to(ga_part(distances, 0, 0, least->dims[0]), least->type));
    ga_store(index, ga_part(order, 0, 0, least->dims[0]));
}

// Whether a distance between these arranged integers, which the user gave as `given`, could pass their type.
static bool may_wrap(ga_array *query, ga_array *train, af_dtype given, af_match_type metric) {
    double room = ldexp(1, 8 * (int)ga_size(query->type) - (ga_types[query->type].family == GA_SIGNED));
    double widest = room / (double)query->dims[2];
    if (metric == AF_SSD) widest = sqrt(widest);
    if (ldexp(1, 8 * (int)ga_size(given)) < widest) return false;
    ga_array *ends[2];
    for (int k = 0; k < 2; k++) {
        ga_op op = k ? ga_op_max : ga_op_min;
        ends[k] = ga_binary(op, ga_reduce(op, query, GA_ALL_AXES), ga_reduce(op, train, GA_ALL_AXES));
    }
    // The margin is for the rounding of these figures.
    return ga_first_real(ga_integer_gap(ends[0], ends[1])) >= widest * (1 - 4 * DBL_EPSILON);
}

static ga_array *any(ga_array *condition) { return ga_reduce_as(GA_ANY, condition, GA_ALL_AXES); }

// Whether overflow, underflow or NaN may have a part in the least distances between floats.
static bool is_doubtful(ga_array *query, ga_array *train, af_match_type metric, ga_array *least) {
    double tiny = ga_range_power(least->type, TINY);
    // Zero is the usual distance of a point from itself, so the coordinates are looked at too.
    ga_array *small = ga_with(ga_op_lt, least, metric == AF_SSD ? tiny : 0);
    if (!ga_first_integer(any(ga_binary(ga_op_either, ga_unary(ga_op_is_inf, least), small)))) return false;
    ga_array *doubt = any(ga_unary(ga_op_is_inf, least));
    // Only coordinates below this can differ by so little.
    double bound = sqrt(tiny) / (least->type == f64 ? DBL_EPSILON : FLT_EPSILON);
    for (int k = 0; k < 2; k++) {
        ga_array *x = k ? train : query;
        doubt = ga_binary(ga_op_either, doubt,
                          any(ga_binary(ga_op_both, x, ga_with(ga_op_lt, ga_unary(ga_op_abs, x), bound))));
    }
    return ga_first_integer(doubt);
}

typedef void matcher(ga_array *query, ga_array *train, af_match_type metric, ga_array *least,
                     ga_array *index);

static void in_blocks(matcher *match, ga_array *query, ga_array *train, af_match_type metric, ga_array *least,
                      ga_array *index) {
    dim_t queries = query->dims[1], block = ga_max(BLOCK_PAIRS / ga_max(train->dims[0], 1), 1);
    for (dim_t first = 0; first < queries && !ga_failed(); first += block) {
        size_t mark = ga_scope();
        dim_t count = ga_min(block, queries - first);
        match(ga_part(query, 1, first, count), train, metric, ga_part(least, 1, first, count),
              ga_part(index, 1, first, count));
        ga_scope_end(mark, NULL);
    }
}

ga_array *ga_nearest(ga_array *query, ga_array *train, dim_t k, af_match_type metric, ga_array **index) {
    af_dtype given = query->type;
    ga_array *least = ga_new(metric == AF_SHD ? u32 : ga_widened(given), GA_DIMS(k, query->dims[1], 1, 1));
    *index = ga_new(u32, least->dims);
    if (!least->count) return least;
    query = arranged(query, metric, 1);
    train = arranged(train, metric, 0);
    bool floating = ga_is_floating(given);
    bool wraps = !floating && metric != AF_SHD && may_wrap(query, train, given, metric);
    if (!wraps) in_blocks(by_distance, query, train, metric, least, *index);
    if (wraps || (floating && is_doubtful(query, train, metric, least)))
        in_blocks(by_any_distance, query, train, metric, least, *index);
    return least;
}

// A window lies along the last two axes.
static ga_array *window_sum(ga_array *x) { return ga_reduce(ga_op_add, x, 1 << 2 | 1 << 3); }

static ga_array *window_mean(ga_array *x) { return ga_eval(ga_over(window_sum(x), x->dims[2] * x->dims[3])); }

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
    ga_array *norms = ga_mul(window_norm(windows), ga_eval(window_norm(pattern)));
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
        pattern = ga_eval(ga_mul(pattern, ga_scale_for_squares(ga_largest_finite(pattern))));
    if (scales) windows = ga_mul(windows, scales);
    if (zero_mean) {
        windows = centred(windows, type);
        pattern = centred(pattern, type);
    }
    windows = ga_cast(windows, type), pattern = ga_eval(ga_cast(pattern, type));
    if (metric == AF_NCC || metric == AF_ZNCC) return cosine(windows, pattern);
    if (!zero_mean)
        pattern = ga_mul(pattern, ga_eval(ratio_or_zero(window_mean(windows), window_mean(pattern))));
    return window_sum(term(metric, windows, pattern));
}

// For each window of a matrix of floats, what ga_scale_for_squares() gives for its largest magnitude.
static ga_array *window_scales(ga_array *image, const dim_t dims[GA_RANK]) {
    ga_array *largest = ga_box_extreme(ga_op_max, ga_unary(ga_op_abs, image), &dims[2], AF_PAD_CLAMP_TO_EDGE);
    return ga_eval(
        ga_scale_for_squares(ga_part(ga_part(largest, 0, dims[2] / 2, dims[0]), 1, dims[3] / 2, dims[1])));
}

ga_array *ga_match_template(ga_array *images, ga_array *pattern, af_match_type metric) {
    const dim_t *dims = images->dims;
    af_dtype type = ga_promote(images->type, f32), given = images->type;
    if (!images->count) return ga_cast(images, type);
    dim_t height = pattern->dims[0], width = pattern->dims[1];
    dim_t rows = dims[0] + height - 1, columns = dims[1] + width - 1;
    ga_array *padded =
        ga_packed(ga_pad(ga_cast(images, ga_exceeds_f32(given) ? given : f32),
                         GA_DIMS(rows, columns, dims[2], dims[3]), GA_DIMS(0, 0, 0, 0), GA_STRAIGHT));
    pattern = ga_packed(ga_permute(ga_cast(pattern, padded->type), (int[]){2, 3, 0, 1}));
    // The slices lie side by side as one wide image, which leaves two axes for the window.
    dim_t across = columns * dims[2] * dims[3] - (width - 1);
    ga_array *windows =
        ga_view(padded, 0, GA_DIMS(dims[0], across, height, width), GA_DIMS(1, rows, 1, rows));
    ga_array *scales = NULL;
    if ((metric == AF_NCC || metric == AF_ZNCC) && given == type && !ga_failed())
        scales = window_scales(ga_reshape(padded, GA_DIMS(rows, across + width - 1, 1, 1)), windows->dims);
    ga_array *wide = ga_packed(ga_cast(compare(windows, pattern, scales, metric), type));
    if (across == dims[1]) return wide;
    return ga_copy(
        ga_view(wide, 0, dims, GA_DIMS(1, dims[0], dims[0] * columns, dims[0] * columns * dims[2])));
}
