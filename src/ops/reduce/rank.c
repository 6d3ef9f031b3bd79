// The results are copied out, so that they do not keep the whole sorted array alive.
#include "ops/reduce/rank.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/data/index.h"
#include "ops/data/mixed.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/sort.h"
#include "ops/reduce/statistics.h"

// Integers are halved and added before they are rounded, in case they cancel.
static ga_array *between_integers(ga_array *a, ga_array *b, af_dtype type) {
    a = ga_cast(a, ga_widened(a->type)), b = ga_cast(b, a->type);
    ga_array *whole = ga_add(ga_with(ga_op_shift_right, a, 1), ga_with(ga_op_shift_right, b, 1));
    ga_array *halves = ga_add(ga_with(ga_op_bit_and, a, 1), ga_with(ga_op_bit_and, b, 1));
    whole = ga_add(whole, ga_with(ga_op_shift_right, halves, 1));
    return ga_add(ga_cast(whole, type), ga_times(ga_cast(ga_with(ga_op_bit_and, halves, 1), type), 0.5));
}

// Halving first avoids an overflow, but would lose the last bit of a tiny number.
static ga_array *between_floats(ga_array *a, ga_array *b, af_dtype type) {
    a = ga_cast(a, type), b = ga_cast(b, type);
    ga_array *sum = ga_add(a, b);
    return ga_select(ga_unary(ga_op_is_inf, sum), ga_add(ga_times(a, 0.5), ga_times(b, 0.5)),
                     ga_times(sum, 0.5));
}

ga_array *ga_median(ga_array *x, int axis) {
    af_dtype type = ga_statistic_type(x->type);
    dim_t length = x->dims[axis];
    if (!x->count) return ga_constant(type, ga_shape_with(x->shape, axis, 1), ga_value_from(type, NAN, 0));
    ga_array *sorted = ga_sort(x, axis, true), *middle = ga_part(sorted, axis, length / 2, 1);
    bool floats = ga_is_floating(x->type);
    if (length % 2 == 0)
        middle = (floats ? between_floats : between_integers)(ga_part(sorted, axis, length / 2 - 1, 1),
                                                              middle, type);
    if (floats) {
        ga_array *last = ga_part(sorted, axis, length - 1, 1);
        middle = ga_select(ga_unary(ga_op_is_nan, last), last, middle);
    }
    return ga_copy(ga_cast(middle, type));
}

// A share t of the way from a to b, exactly a for 0. The difference may overflow, or be of infinities.
static ga_array *part_way(ga_array *a, ga_array *b, ga_array *t) {
    ga_array *gap = ga_sub(b, a), *rest = ga_sub(ga_number(t->type, 1), t);
    ga_array *near =
        ga_select(ga_with(ga_op_lt, t, 0.5), ga_add(a, ga_mul(gap, t)), ga_sub(b, ga_mul(gap, rest)));
    return ga_select(t, ga_select(ga_finite(gap), near, ga_add(ga_mul(a, rest), ga_mul(b, t))), a);
}

ga_array *ga_quantiles(ga_array *x, int axis, int count, const double *q, bool skip_nan) {
    af_dtype type = ga_statistic_type(x->type), wide = ga_widest_real();
    dim_t length = x->dims[axis];
    ga_array *nan = ga_number(type, NAN), **each = ga_scratch((size_t)count * sizeof(ga_array *));
    if (!x->count || !count || !each) return ga_broadcast(nan, ga_shape_with(x->shape, axis, count));
    for (int i = 0; i < count; i++) each[i] = ga_number(wide, q[i]);

    ga_array *sorted = ga_stored(ga_sort(ga_truth(x), axis, true)),
             *last = ga_number(wide, (double)length - 1);
    bool floats = ga_is_floating(x->type);
    if (skip_nan && floats) {
        ga_array *missing = ga_reduce_as(GA_COUNT, ga_unary(ga_op_is_nan, sorted), 1U << axis);
        last = ga_with(ga_op_max, ga_sub(last, ga_cast(missing, wide)), 0);
    }
    ga_array *place = ga_mul(ga_join(axis, (size_t)count, each), last), *below = ga_unary(ga_op_floor, place);
    ga_array *a = ga_take_along(sorted, axis, below);
    ga_array *b = ga_take_along(sorted, axis, ga_binary(ga_op_min, ga_plus(below, 1), last));
    ga_array *result = ga_cast(part_way(ga_cast(a, wide), ga_cast(b, wide), ga_sub(place, below)), type);
    if (!floats || skip_nan) return ga_stored(result);
    return ga_stored(ga_select(ga_unary(ga_op_is_nan, ga_part(sorted, axis, length - 1, 1)), nan, result));
}

// A long double holds every integer, and the sum of any two doubles without overflow.
static long double element(ga_array *sorted, dim_t place) {
    ga_array *x = ga_part(sorted, 0, place, 1);
    if (ga_is_floating(x->type)) return ga_first_real(x);
    dim_t bits = ga_first_integer(x);
    return x->type == u64 ? (long double)(uint64_t)bits : bits;
}

double ga_total_median(ga_array *x) {
    if (!x->count) return NAN;
    ga_allow_long_double();
    ga_array *sorted = ga_eval(ga_sort(ga_flat(x), 0, true));
    if (ga_is_floating(x->type) && isnan(element(sorted, x->count - 1))) return NAN;
    long double middle = element(sorted, x->count / 2);
    return (double)(x->count % 2 ? middle : (element(sorted, x->count / 2 - 1) + middle) / 2);
}

static ga_array *start_of_sort(ga_array *x, dim_t k, bool ascending, ga_array **index) {
    ga_array *sorted = ga_sort_index(x, 0, ascending, index);
    *index = ga_part(*index, 0, 0, k);
    return ga_part(sorted, 0, 0, k);
}

// What a sort would put first in each column, where NaN is the greatest.
static ga_array *best_of(ga_array *x, bool ascending) {
    ga_array *best = ga_reduce(ascending ? ga_op_min : ga_op_max, x, 1);
    if (ascending || !ga_is_floating(x->type)) return best;
    return ga_select(ga_reduce_as(GA_ANY, ga_unary(ga_op_is_nan, x), 1), ga_number(x->type, NAN), best);
}

// The places, in order, of some elements of each column that include its first k. Cut into blocks, a column
// has those in the k blocks whose best come first, or in the short block at its end.
static ga_array *candidates(ga_array *x, dim_t k, bool ascending, dim_t block) {
    dim_t length = x->dims[0], columns = x->dims[1], whole = length / block * block;
    ga_array *chosen, *blocks = ga_strided(x, 0, GA_SHAPE(block, whole / block, columns),
                                           (dim_t[GA_RANK]){1, block, length});
    start_of_sort(ga_reshape(best_of(blocks, ascending), GA_SHAPE(whole / block, columns)), k, ascending,
                  &chosen);
    ga_array *firsts = ga_times(ga_reshape(ga_sort(chosen, 0, true), GA_SHAPE(1, k, columns)), (double)block);
    ga_array *places =
        ga_reshape(ga_add(firsts, ga_cast(ga_steps(0, 0, block), u32)), GA_SHAPE(block * k, columns));
    if (whole == length) return ga_stored(places);
    ga_array *rest = ga_cast(ga_steps(0, whole, length - whole), u32);
    return ga_stored(
        ga_join(0, 2, (ga_array *[]){places, ga_broadcast(rest, GA_SHAPE(length - whole, columns))}));
}

ga_array *ga_top(ga_array *x, int axis, dim_t k, bool ascending, ga_array **index) {
    // Below these, the further kernels take longer than sorting everything.
    enum { LEAST_BLOCK = 4, LEAST_ELEMENTS = 1 << 13 };
    ga_shape shape = ga_shape_with(x->shape, axis, k);
    dim_t length = x->dims[axis], block = (dim_t)sqrt((double)length / (double)k); // so the sorts are alike
    if (ga_reduced_length(x, (1U << axis) - 1) > 1) {
        ga_array *top = ga_top(ga_swap_axes(x, 0, axis), 0, k, ascending, index);
        *index = ga_swap_axes(*index, 0, axis);
        return ga_swap_axes(top, 0, axis);
    }
    if (!x->count) return *index = ga_new(u32, shape), ga_new(x->type, shape);
    x = ga_reshape(x, GA_SHAPE(length, x->count / length));
    ga_array *places = NULL;
    // A reduction of b8 would not keep the order of its bytes.
    if (block >= LEAST_BLOCK && x->count >= LEAST_ELEMENTS && x->type != b8 && ga_fits_u32(length - 1)) {
        x = ga_stored(ga_packed(x));
        x = ga_take_along(x, 0, places = candidates(x, k, ascending, block));
    }
    x = start_of_sort(x, k, ascending, index);
    *index = ga_copy(ga_reshape(places ? ga_take_along(places, 0, *index) : *index, shape));
    return ga_copy(ga_reshape(x, shape));
}
