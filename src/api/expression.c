#include "api/expression.h"

#include "ops/data/mixed.h"

void ga_begin_expression(const char *function) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    if (afx_error()) ga_call.error = afx_error();
}

af_array ga_give(ga_array *x) {
    af_array out = NULL;
    return afx_take(ga_return(&out, x), &out);
}

void ga_give_many(int count, af_array *const *outs, ga_array *const *arrays) {
    af_err error = ga_return_many(count, outs, arrays);
    for (int i = 0; i < count; i++) *outs[i] = afx_take(error, outs[i]);
}

ga_array *ga_in_operand(afx_operand operand, const char *name) {
    if (operand.is_array || ga_is_complex(operand.type))
        return ga_argument_array(operand.as.array, name, GA_ON_ACTIVE_DEVICE);
    if (ga_is_floating(operand.type)) return ga_number(ga_widest_real(), operand.as.real);
    return ga_constant(operand.type == u64 ? u64 : s64, GA_SHAPE(1), (ga_value){.u64 = operand.as.natural});
}

ga_array *ga_argument_vector(af_array handle, const char *name) {
    ga_array *x = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    ga_check(!x->count || x->dims[x->rank - 1] == x->count, AF_ERR_SIZE, "%s is %s; expected a vector", name,
             GA_TEXT_OF(x->shape));
    return ga_flat(x);
}

bool ga_in_integers(const ga_array *x, const char *name) {
    return ga_in_takes(x, name, ga_is_integer(x->type) || !x->count, "an integer type");
}

int ga_in_any_axis(int axis) {
    return ga_check(axis >= 0 && axis < GA_RANK, AF_ERR_ARG, "axis is %d; expected 0 to %d", axis,
                    GA_RANK - 1)
               ? axis
               : 0;
}

int ga_in_axis_or_flat(int axis, ga_array **x) {
    if (axis != AFX_FLAT) return ga_in_any_axis(axis);
    *x = ga_flat(*x);
    return 0;
}

unsigned ga_in_axes(unsigned count, const int *axes) {
    unsigned set = 0;
    for (unsigned i = 0; i < count && ga_given(axes); i++) {
        unsigned bit = 1U << ga_in_any_axis(axes[i]);
        ga_check(!(set & bit), AF_ERR_ARG, "axes has %d twice", axes[i]);
        set |= bit;
    }
    return set;
}

bool ga_in_count(dim_t count, const char *name, dim_t least) {
    return ga_check(count >= least && count <= GA_MAX_ELEMENTS, AF_ERR_ARG,
                    "%s is %lld; expected %lld to 2^56", name, count, least);
}
