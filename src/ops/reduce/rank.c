// The results are copied out, so that they do not keep the whole sorted array alive.
#include "ops/reduce/rank.h"

#include <math.h>

#include "ops/data/formula.h"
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

ga_array *ga_top(ga_array *x, int axis, dim_t k, bool ascending, ga_array **index) {
    ga_array *sorted = ga_sort_index(x, axis, ascending, index);
    *index = ga_copy(ga_part(*index, axis, 0, k));
    return ga_copy(ga_part(sorted, axis, 0, k));
}
