#include "ops/linear/singular.h"

#include <math.h>

#include "exec/item.h"
#include "graph/updates.h"
#include "ops/data/formula.h"
#include "ops/linear/kernels/items.def"
#include "ops/linear/kernels/small.h"
#include "ops/linear/subset.h"

enum {
    // Past the exponents of all doubles. A line of zeros gets it.
    FAR_POWER = 1 << 12,
    // The pivot that rounding leaves in a singular matrix is a few epsilons of its column, times the order.
    PIVOT_NOISE = 64,
    // The rounding errors of many elements add up like random ones, and this is far in the tail of their sum.
    RANDOM_ERRORS = 16,
    // Each cuts what is left of the scaling to about the share of the elements that are 0.
    MEAN_ROUNDS = 4,
    // Of a column, for one thread. Up to this order, no kernel has to combine the pieces.
    PIECE = 256,
};

static ga_array *largest(ga_array *x, unsigned axes) { return ga_reduce(ga_op_max, x, axes); }
static ga_array *negation(ga_array *truth) { return ga_unary(ga_op_is_zero, truth); }

ga_array *ga_scale_down(ga_array *x, ga_array *powers) {
    ga_shape shape;
    for (int d = 0; d < GA_RANK; d++) shape.dims[d] = ga_max(x->dims[d], powers->dims[d]);
    ga_array *arrays[] = {ga_new(x->type, shape), ga_broadcast(x, shape), ga_broadcast(powers, shape)};
    ga_call_item(&ga_item_scale_down, x->type, arrays[0]->count, arrays, NULL);
    return arrays[0];
}

// Over the elements that are not 0.
static ga_array *mean_exponent(ga_array *exponents, unsigned axes) {
    ga_array *counted = ga_with(ga_op_gt, exponents, -INFINITY);
    ga_array *count = ga_reduce(ga_op_add, ga_cast(counted, exponents->type), axes);
    return ga_stored(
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
    ga_array *exponents = ga_stored(ga_unary(ga_op_floor, ga_unary(ga_op_log2, ga_sizes(x))));
    ga_array *even = x->dims[0] == x->dims[1] ? exponents : with_even_columns(exponents);
    ga_array *rows = ga_stored(ga_between(largest(even, 2), -FAR_POWER, FAR_POWER));
    ga_array *columns = ga_between(largest(ga_sub(exponents, rows), 1), -FAR_POWER, FAR_POWER);
    *powers = (ga_powers){ga_cast(rows, s32), ga_stored(ga_cast(columns, s32))};
    return ga_scale_down(x, ga_add(powers->rows, powers->columns));
}

// Of a column. A singular matrix may spread its smallness over two pivots, hence the square root. The cap
// keeps most long f32 matrices from being suspects.
static double suspect_share(const ga_array *factors) {
    double epsilon = ga_epsilon_of(factors);
    return fmin(fmax(4 * sqrt(epsilon), PIVOT_NOISE * epsilon * (double)factors->dims[0]), 1. / PIVOT_NOISE);
}

// The largest size in each column of the upper triangle, as a column. `doubtful` gets a b8 for each matrix:
// whether a pivot is small beside its column, or near the ends of the range.
static ga_array *column_sizes(ga_array *factors, ga_array **doubtful) {
    dim_t n = factors->dims[1], pieces = ga_div_up(n, PIECE);
    ga_shape shape = GA_EACH_OF(factors, n, pieces);
    ga_array *arrays[] = {ga_new(ga_types[factors->type].part, shape), ga_new(b8, shape), factors};
    ga_call_item(&ga_item_column_size, factors->type, arrays[0]->count, arrays,
                 (dim_t[]){factors->dims[0], n, pieces, PIECE, llround(1 / suspect_share(factors))});
    if (doubtful) *doubtful = largest(arrays[1], GA_MATRIX_AXES);
    return pieces > 1 ? ga_stored(largest(arrays[0], 2)) : arrays[0];
}

// A pivot that only light rows make may be sound beside its column. But a reflector may have mixed a heavy
// row's right-hand side into its unknown, whose term is then about that one's rounding error. `peak` is b's
// largest size.
static ga_array *has_drowned_unknown(ga_array *factors, ga_array *sizes, ga_array *x, ga_array *peak) {
    double share = suspect_share(factors);
    ga_array *pivots = ga_stored(ga_sizes(ga_diagonal(factors, 0)));
    ga_array *light = ga_binary(ga_op_lt, pivots, ga_times(largest(sizes, 1), share));
    ga_array *small = ga_binary(ga_op_lt, ga_mul(ga_sizes(x), pivots), ga_times(peak, share));
    return largest(ga_binary(ga_op_both, light, small), GA_MATRIX_AXES);
}

ga_array *ga_is_suspect(ga_array *factors, ga_array *x, ga_array *b) {
    ga_array *suspect, *sizes = column_sizes(factors, &suspect);
    if (!x) return suspect;
    ga_array *terms = largest(ga_mul(ga_sizes(x), sizes), GA_MATRIX_AXES),
             *peak = largest(ga_sizes(b), GA_MATRIX_AXES);
    if (factors->dims[0] > factors->dims[1])
        suspect = ga_binary(ga_op_either, suspect, has_drowned_unknown(factors, sizes, x, peak));
    // Many pivots may share the smallness, none of them showing it. The solution's terms then dwarf b.
    ga_array *noise = ga_times(terms, GA_SUSPECT_MARGIN * ga_epsilon_of(factors));
    return ga_binary(ga_op_either, suspect, ga_binary(ga_op_gt, noise, peak));
}

// One step of inverse iteration, which gives columns of size 1.
static ga_array *iterated(ga_factors *factors, ga_array *x, bool adjoint) {
    x = ga_substitute(factors, x, adjoint);
    return ga_stored(ga_div(x, largest(ga_sizes(x), 1)));
}

// Also true if the inverse of the equilibrated `a` is not finite.
static ga_array *is_singular(ga_array *a, ga_factors *factors) {
    ga_array *start = ga_random(a->type, GA_SHAPE(a->dims[0]), (ga_draw){.normal = true});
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
static ga_array *with_cleared_pivots(ga_array *factors, ga_array *singular) {
    ga_array *pivots = ga_diagonal(factors, 0), *sizes = ga_sizes(pivots);
    ga_array *shares =
        ga_stored(ga_only(ga_unary(ga_op_is_nonzero, sizes), ga_div(sizes, column_sizes(factors, NULL))));
    ga_array *least = ga_binary(ga_op_eq, shares, ga_reduce(ga_op_min, shares, 1));
    ga_selection diagonal = {.flat = true, .shape = pivots->shape};
    ga_packed_strides(diagonal.steps, factors->shape);
    diagonal.steps[0] = factors->dims[0] + 1;
    pivots = ga_select(ga_binary(ga_op_both, ga_stored(singular), least), ga_sub(pivots, pivots), pivots);
    return ga_update(factors, &diagonal, ga_stored(pivots));
}

ga_factors ga_review(ga_array *a, ga_powers *powers) {
    a = ga_equilibrate(a, powers);
    ga_factors factors = ga_factors_of(a);
    ga_array *singular = is_singular(a, &factors);
    factors.packed = with_cleared_pivots(factors.packed, singular);
    return factors;
}

// With no powers, the factors are never of the equilibrated matrix.
static ga_small_lu review_small(ga_array *a, bool in_place, ga_array *powers) {
    dim_t batch = a->dims[2] * a->dims[3];
    ga_array *source = in_place ? ga_none() : ga_packed(a);
    ga_array *first[] = {in_place ? a : ga_new(a->type, a->shape), ga_new(s32, GA_EACH_OF(a, a->dims[0], 1)),
                         ga_new(s32, GA_EACH_OF(a, 1, 1)), source};
    ga_call_item(&ga_item_small_lu, a->type, batch, first, a->dims);
    ga_array *suspects = first[2], *second[] = {first[0], first[1], powers, source, suspects};
    ga_call_item(&ga_item_small_review, a->type, batch, second, a->dims);
    return (ga_small_lu){second[0], second[1], suspects, second[2]};
}

ga_small_lu ga_reviewed_small_lu(ga_array *a) {
    bool pending = ga_is_pending(a);
    return review_small(pending ? ga_copy(a) : a, pending, ga_new(s32, GA_EACH_OF(a, a->dims[0], 2)));
}

ga_factors ga_factor_lu_to_solve(ga_array *x) {
    if (ga_is_small(x)) {
        ga_small_lu lu = review_small(x, true, ga_none());
        return (ga_factors){lu.factors, lu.swaps};
    }
    if (x->dims[0] != x->dims[1]) return ga_factor_lu(x);
    size_t mark = ga_scope();
    ga_factors lu = ga_factors_of(x);
    ga_array *flags = ga_is_suspect(lu.packed, NULL, NULL);
    GA_KEEP_ONLY(mark, lu.packed, lu.column, flags);
    ga_subset suspects = ga_subset_where(flags);
    if (!suspects.count) return lu;

    lu = ga_completed_lu(lu, x);
    ga_array *a = ga_equilibrate(ga_of_subset(suspects, x), &(ga_powers){0});
    ga_factors even = ga_factors_of(a);
    lu.packed =
        with_cleared_pivots(lu.packed, ga_with_subset(suspects, ga_number(b8, 0), is_singular(a, &even)));
    return lu;
}
