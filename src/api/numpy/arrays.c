// Making and arranging arrays, Python's division, and einsum.
#include "api/expression.h"
#include "ops/data/formula.h"
#include "ops/data/index.h"
#include "ops/data/mixed.h"
#include "ops/linear/einsum.h"
#include "ops/reduce/bins.h"
#include "ops/reduce/scan.h"
#include "ops/sparse/rows.h"

static ga_array *evenly_spaced(double start, double stop, dim_t num, af_dtype type) {
    af_dtype wide = ga_widest_real();
    double intervals = (double)ga_max(num - 1, 1), step = (stop - start) / intervals;
    ga_array *i = ga_steps(0, 0, num), *number = ga_cast(i, wide);
    // The ends may lie further apart than any number reaches.
    ga_array *x = isinf(step)
                      ? ga_times(ga_plus(ga_times(number, (stop / 2 - start / 2) / intervals), start / 2), 2)
                      : ga_plus(ga_times(number, step), start);
    if (num > 1)
        x = ga_select(ga_binary(ga_op_eq, i, ga_integer(i->type, num - 1)), ga_number(wide, stop), x);
    return ga_cast(ga_is_integer(type) ? ga_unary(ga_op_floor, x) : x, type);
}

af_array afx_linspace(double start, double stop, dim_t num, af_dtype type) {
    GA_BEGIN_EXPRESSION();
    ga_in_count(num, "num", 0);
    type = ga_in_type(type);
    return GA_GIVE(evenly_spaced(start, stop, num, type));
}

af_array afx_permute_dims(af_array in, unsigned count, const int *axes) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in);
    unsigned set = ga_in_axes(count, axes);
    ga_check(!(set & (set + 1)), AF_ERR_ARG, "axes must hold each of 0 to %u", count - 1);
    return GA_GIVE(ga_permute(x, (int)count, axes));
}

// NULL on failure.
static ga_array **in_list(unsigned count, const af_array *arrays) {
    ga_check(count, AF_ERR_ARG, "count is 0; expected at least one array");
    ga_array **all = ga_given(arrays) ? ga_scratch(count * sizeof(ga_array *)) : NULL;
    for (unsigned i = 0; all && i < count; i++) all[i] = ga_in(arrays[i]);
    return ga_failed() ? NULL : all;
}

static void promote_all(unsigned count, ga_array **all) {
    af_dtype type = all[0]->type;
    for (unsigned i = 1; i < count; i++) type = ga_promote(type, all[i]->type);
    for (unsigned i = 0; i < count; i++) all[i] = ga_cast(all[i], type);
}

af_array afx_concatenate(unsigned count, const af_array *arrays, int axis) {
    GA_BEGIN_EXPRESSION();
    ga_array **all = in_list(count, arrays);
    axis = ga_in_any_axis(axis);
    if (!all) return ga_give(ga_none());
    ga_shape shape = ga_shape_with(all[0]->shape, axis, 0);
    for (unsigned i = 0; i < count && ga_in_count(shape.dims[axis], "the joined length", 0); i++) {
        ga_check(ga_same_shape(ga_shape_with(all[i]->shape, axis, shape.dims[axis]), shape), AF_ERR_SIZE,
                 "arrays[0] is %s and arrays[%u] is %s; they may differ only along axis %d",
                 GA_TEXT_OF(all[0]->shape), i, GA_TEXT_OF(all[i]->shape), axis);
        shape.dims[axis] += all[i]->dims[axis];
    }
    promote_all(count, all);
    return GA_GIVE(ga_count(shape) ? ga_join(axis, count, all) : ga_new(all[0]->type, shape));
}

af_array afx_repeat(af_array in, dim_t repeats, int axis) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in);
    axis = ga_in_axis_or_flat(axis, &x);
    ga_in_count(repeats, "repeats", 0);
    ga_check(ga_count(GA_SHAPE(ga_max(x->count, x->dims[axis]), repeats)) >= 0, AF_ERR_SIZE,
             "the result would have more than 2^56 elements");
    return GA_GIVE(ga_repeat(x, axis, repeats));
}

static ga_array *repeated_each(ga_array *x, ga_array *repeats, int axis) {
    if (!repeats->count) return x;
    repeats = ga_stored(ga_cast(repeats, s64));
    dim_t least = ga_first_integer(ga_reduce(ga_op_min, repeats, 1)),
          most = ga_first_integer(ga_reduce(ga_op_max, repeats, 1));
    if (!ga_check(least >= 0, AF_ERR_ARG, "repeats holds %lld; expected no negative count", least) ||
        !ga_check(most <= INT64_MAX / repeats->count, AF_ERR_SIZE, "repeats holds %lld, which is too many",
                  most))
        return ga_none();
    ga_array *ends = ga_scan(ga_op_add, repeats, 0, true);
    dim_t total = ga_first_integer(ga_last_element(ends));
    if (total && ga_max(total, ends->count) <= INT32_MAX)
        return ga_lookup(x, axis, ga_count_below(ga_cast(ends, s32), 1, total));
    return ga_lookup(x, axis, ga_search(ends, ga_steps(0, 0, total), true));
}

af_array afx_repeat_each(af_array in, af_array repeats, int axis) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in), *counts = ga_in_vector(repeats);
    axis = ga_in_axis_or_flat(axis, &x);
    ga_in_integers(counts, "repeats");
    ga_check(counts->count == x->dims[axis], AF_ERR_SIZE, "repeats has %lld elements; expected %lld",
             counts->count, x->dims[axis]);
    return GA_GIVE(repeated_each(x, counts, axis));
}

static af_array divided(const char *function, ga_array *(*operation)(ga_array *, ga_array *), afx_operand a,
                        afx_operand b) {
    if (afx_error()) return NULL;
    afx_pair operands = afx_mixed_operands(a, b);
    ga_begin_expression(function);
    ga_array *x = ga_argument_array(operands.first, "a", GA_ON_ACTIVE_DEVICE);
    ga_array *y = ga_argument_array(operands.second, "b", GA_ON_ACTIVE_DEVICE);
    ga_in_real(x, "a", AF_ERR_TYPE);
    ga_in_real(y, "b", AF_ERR_TYPE);
    ga_in_shapes(x, "a", y, "b", true);
    return afx_blaming(function, GA_GIVE(operation(x, y)));
}

af_array afx_floor_mod_operands(afx_operand a, afx_operand b) {
    return divided("afx_floor_mod", ga_floor_mod, a, b);
}
af_array afx_floor_div_operands(afx_operand a, afx_operand b) {
    return divided("afx_floor_div", ga_floor_div, a, b);
}

af_array afx_einsum(const char *subscripts, unsigned count, const af_array *arrays) {
    GA_BEGIN_EXPRESSION();
    ga_check(count <= GA_MOST_FACTORS, AF_ERR_ARG, "count is %u; the most is %d", count, GA_MOST_FACTORS);
    ga_array **all = ga_given(subscripts) ? in_list(count, arrays) : NULL;
    if (!all) return ga_give(ga_none());
    promote_all(count, all);
    return GA_GIVE(ga_einsum(subscripts, (int)count, all));
}
