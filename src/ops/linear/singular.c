#include "ops/linear/singular.h"

#include <math.h>

#include "jit/launch.h"
#include "ops/data/formula.h"
#include "ops/linear/kernels/items.def"
#include "ops/linear/kernels/small.h"
#include "ops/reduce/reduce.h"

enum {
    // Past the exponents of all doubles. A line of zeros gets it.
    FAR_POWER = 1 << 12,
    // The pivot that rounding leaves in a singular matrix is a few epsilons of its column, times the order.
    PIVOT_NOISE = 64,
    // The rounding errors of many elements add up like random ones, and this is far in the tail of their sum.
    RANDOM_ERRORS = 16,
    // Each cuts what is left of the scaling to about the share of the elements that are 0.
    MEAN_ROUNDS = 4,
};

static ga_array *largest(ga_array *x, unsigned axes) { return ga_reduce(ga_op_max, x, axes); }
static ga_array *negation(ga_array *truth) { return ga_unary(ga_op_is_zero, truth); }

ga_array *ga_scale_down(ga_array *x, ga_array *powers) {
    dim_t dims[GA_RANK];
    for (int d = 0; d < GA_RANK; d++) dims[d] = ga_max(x->dims[d], powers->dims[d]);
    ga_array *out = ga_new(x->type, dims);
    ga_run_item(&ga_item_scale_down, x->type, out->count,
                (ga_array *[]){out, ga_broadcast(x, dims), ga_broadcast(powers, dims)}, NULL);
    return out;
}

// Over the elements that are not 0.
static ga_array *mean_exponent(ga_array *exponents, unsigned axes) {
    ga_array *counted = ga_with(ga_op_gt, exponents, -INFINITY);
    ga_array *count = ga_reduce(ga_op_add, ga_cast(counted, exponents->type), axes);
    return ga_eval(
        ga_div(ga_reduce(ga_op_add, ga_only(counted, exponents), axes), ga_with(ga_op_max, count, 1)));
}

// A row with a zero in the largest column would be scaled far past the others. LU bears that, but QR does
// not. So the columns of a matrix that is not square first get the scales that even out the geometric means.
static ga_array *with_even_columns(ga_array *exponents) {
    ga_array *columns = mean_exponent(exponents, 1);
    for (int round = 0; round < MEAN_ROUNDS; round++)
        columns = mean_exponent(ga_sub(exponents, mean_exponent(ga_sub(exponents, columns), 2)), 1);
    return ga_sub(exponents, ga_unary(ga_op_floor, columns));
}

// Exponents, unlike quotients of elements, stay in range.
ga_array *ga_equilibrate(ga_array *x, ga_powers *powers) {
    ga_array *exponents = ga_eval(ga_unary(ga_op_floor, ga_unary(ga_op_log2, ga_sizes(x))));
    ga_array *even = x->dims[0] == x->dims[1] ? exponents : with_even_columns(exponents);
    ga_array *rows = ga_eval(ga_between(largest(even, 2), -FAR_POWER, FAR_POWER));
    ga_array *columns = ga_between(largest(ga_sub(exponents, rows), 1), -FAR_POWER, FAR_POWER);
    *powers = (ga_powers){ga_cast(rows, s32), ga_eval(ga_cast(columns, s32))};
    return ga_scale_down(x, ga_add(powers->rows, powers->columns));
}

// The largest size in each column of the upper triangle, as a column.
static ga_array *column_sizes(ga_array *factors) {
    ga_array *upper = ga_triangle(ga_sizes(ga_part(factors, 0, 0, factors->dims[1])), true, false);
    return ga_swap_axes(ga_eval(largest(upper, 1)), 0, 1);
}

static ga_array *pivot_sizes(ga_array *factors) { return ga_sizes(ga_diagonal(factors, 0)); }

// Of a column. A singular matrix may spread its smallness over two pivots, hence the square root. The cap
// keeps most long f32 matrices from being suspects.
static double suspect_share(const ga_array *factors) {
    double epsilon = ga_epsilon_of(factors);
    return fmin(fmax(4 * sqrt(epsilon), PIVOT_NOISE * epsilon * (double)factors->dims[0]), 1. / PIVOT_NOISE);
}

static ga_array *is_suspect(ga_array *factors, ga_array *x, ga_array *b) {
    ga_array *sizes = column_sizes(factors);
    // The libraries take reciprocals of pivots, which must be normal numbers too.
    double least_normal = sizes->type == f64 ? DBL_MIN : FLT_MIN;
    ga_array *pivots = pivot_sizes(factors),
             *floor = ga_plus(ga_times(sizes, suspect_share(factors)), least_normal);
    ga_array *sound = ga_binary(ga_op_both, ga_binary(ga_op_gt, pivots, floor),
                                ga_with(ga_op_lt, pivots, 1 / least_normal));
    ga_array *suspect = ga_reduce_as(GA_ANY, negation(sound), 1);
    if (!x) return suspect;
    // Many pivots may share the smallness, none of them showing it. The solution's terms then dwarf b.
    ga_array *terms = largest(ga_mul(ga_sizes(x), sizes), GA_MATRIX_AXES);
    ga_array *noise = ga_times(terms, GA_SUSPECT_MARGIN * ga_epsilon_of(factors));
    return ga_binary(ga_op_either, suspect, ga_binary(ga_op_gt, noise, largest(ga_sizes(b), GA_MATRIX_AXES)));
}

ga_suspects ga_suspects_of(ga_array *factors, ga_array *x, ga_array *b) {
    ga_array *flags = is_suspect(factors, x, b);
    char *flagged = ga_scratch(flags->count);
    ga_to_host(flagged, flags);
    dim_t count = 0;
    for (dim_t i = 0; i < flags->count && !ga_failed(); i++) count += flagged[i] != 0;
    if (!count || count == flags->count) return (ga_suspects){.count = count};

    dim_t *places = ga_scratch(count * sizeof *places), *slots = ga_scratch(flags->count * sizeof *slots);
    if (ga_failed()) return (ga_suspects){0};
    for (dim_t i = 0, slot = 0; i < flags->count; i++) {
        slots[i] = flagged[i] ? slot : -1;
        if (flagged[i]) places[slot++] = i;
    }
    return (ga_suspects){count, ga_from_host(s64, GA_DIMS(1, 1, count, 1), places),
                         ga_from_host(s64, flags->dims, slots)};
}

// The matrices of x at these places, whose batches the result has.
static ga_array *matrices_at(ga_array *x, ga_array *places) {
    dim_t m = x->dims[0], n = x->dims[1];
    ga_array *within = ga_position(GA_DIMS(m, n, 1, 1), 0, GA_DIMS(1, m, 0, 0));
    return ga_gather(x, ga_add(ga_mul(places, ga_integer(s64, m * n)), within));
}

ga_array *ga_of_suspects(ga_suspects suspects, ga_array *x) {
    return suspects.places && ga_ndims(x->dims) > 2 ? ga_eval(matrices_at(x, suspects.places)) : x;
}

ga_array *ga_with_suspects(ga_suspects suspects, ga_array *x, ga_array *results) {
    if (!suspects.slots) return results;
    return ga_eval(ga_select(ga_with(ga_op_ge, suspects.slots, 0), matrices_at(results, suspects.slots), x));
}

// One step of inverse iteration, which gives columns of size 1.
static ga_array *iterated(ga_factors factors, ga_array *x, bool adjoint) {
    x = ga_substitute(factors, x, adjoint);
    return ga_eval(ga_div(x, ga_eval(largest(ga_sizes(x), 1))));
}

// Also true if the inverse of the equilibrated `a` is not finite.
static ga_array *is_singular(ga_array *a, ga_factors factors) {
    ga_array *start = ga_random(a->type, GA_COLUMN(a->dims[0]), (ga_draw){.normal = true});
    ga_array *y = iterated(factors, iterated(factors, start, false), true), *x = iterated(factors, y, false);
    ga_array *terms = ga_mul(ga_unary(ga_op_conj, y), ga_mul(a, ga_swap_axes(x, 0, 1)));
    ga_array *sizes = ga_unary(ga_op_abs, terms), *bound = ga_reduce(ga_op_add, sizes, GA_MATRIX_AXES);
    // The worst case would take in some of the random f32 matrices of an order in the thousands. It stays for
    // a tall matrix, whose y points along its rounding errors.
    if (sizes->type == f32 && a->dims[0] == a->dims[1]) {
        ga_array *spread = ga_unary(ga_op_sqrt, ga_reduce(ga_op_add, ga_square(sizes), GA_MATRIX_AXES));
        bound = ga_binary(ga_op_min, bound, ga_times(spread, RANDOM_ERRORS));
    }
    ga_array *sum = ga_unary(ga_op_abs, ga_reduce(ga_op_add, terms, GA_MATRIX_AXES));
    return negation(ga_binary(ga_op_gt, sum, ga_times(bound, ga_epsilon_of(a))));
}

// In each singular matrix, the pivots that are least beside their columns become 0. NaN stays.
static void clear_least_pivots(ga_array *factors, ga_array *singular) {
    ga_array *sizes = pivot_sizes(factors),
             *shares =
                 ga_eval(ga_only(ga_unary(ga_op_is_nonzero, sizes), ga_div(sizes, column_sizes(factors))));
    ga_array *least = ga_binary(ga_op_eq, shares, ga_eval(ga_reduce(ga_op_min, shares, 1)));
    const dim_t *strides = factors->strides;
    ga_array *pivots =
        ga_view(factors, 0, shares->dims, GA_DIMS(factors->dims[0] + 1, 0, strides[2], strides[3]));
    ga_store(pivots,
             ga_select(ga_binary(ga_op_both, ga_eval(singular), least), ga_sub(pivots, pivots), pivots));
}

ga_factors ga_review(ga_array *a, ga_powers *powers) {
    a = ga_equilibrate(a, powers);
    ga_factors factors = ga_factors_of(a);
    clear_least_pivots(factors.packed, is_singular(a, factors));
    return factors;
}

// `factors` may be `a` itself. With no powers, they are never of the equilibrated matrix.
static ga_small_lu review_small(ga_array *factors, ga_array *a, ga_array *powers) {
    ga_small_lu lu = {factors, ga_new(s32, GA_EACH_OF(a, a->dims[0], 1)), ga_new(s32, GA_EACH_OF(a, 1, 1)),
                      powers};
    dim_t batch = lu.suspects->count;
    ga_run_item(&ga_item_small_lu, a->type, batch, (ga_array *[]){factors, lu.swaps, lu.suspects, a},
                a->dims);
    ga_run_item(&ga_item_small_review, a->type, batch,
                (ga_array *[]){factors, lu.swaps, powers, a, lu.suspects}, a->dims);
    return lu;
}

ga_small_lu ga_reviewed_small_lu(ga_array *a) {
    ga_array *powers = ga_new(s32, GA_EACH_OF(a, a->dims[0], 2));
    if (!ga_is_pending(a) && ga_is_packed(a)) return review_small(ga_new(a->type, a->dims), a, powers);
    a = ga_copy(a);
    return review_small(a, a, powers);
}

ga_array *ga_factor_lu_to_solve(ga_array *x) {
    if (ga_is_small(x)) return review_small(x, x, ga_none()).swaps;
    if (x->dims[0] != x->dims[1]) return ga_factor_lu(x);
    ga_array *original = ga_copy(x), *swaps = ga_factor_lu(x);
    ga_suspects suspects = ga_suspects_of(x, NULL, NULL);
    if (!suspects.count) return swaps;
    ga_array *a = ga_equilibrate(ga_of_suspects(suspects, original), &(ga_powers){0});
    clear_least_pivots(x, ga_with_suspects(suspects, ga_number(b8, 0), is_singular(a, ga_factors_of(a))));
    return swaps;
}
