// Questions about an array's shape and type. None of them evaluates it.
#include "api/entry.h"
#include "core/buffer.h"

// A bit for each axis whose length is not 1; every bit if there are no elements.
static unsigned long_axes(ga_form x) {
    unsigned axes = x.count ? 0 : GA_ALL_AXES;
    for (int d = 0; d < GA_RANK; d++) axes |= (unsigned)(x.dims[d] != 1) << d;
    return axes;
}

af_err af_get_dims(dim_t *d0, dim_t *d1, dim_t *d2, dim_t *d3, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    ga_check(ga_rank(x.shape) <= AF_MAX_DIMS, AF_ERR_SIZE,
             "arr has %d dimensions, and this function gives %d; use afx_length", ga_rank(x.shape),
             AF_MAX_DIMS);
    if (ga_given(d0) && ga_given(d1) && ga_given(d2) && ga_given(d3)) {
        *d0 = x.dims[0];
        *d1 = x.dims[1];
        *d2 = x.dims[2];
        *d3 = x.dims[3];
    }
    return ga_end();
}

af_err af_get_elements(dim_t *elems, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(elems, x.count);
}

af_err af_get_type(af_dtype *type, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(type, x.type);
}

af_err af_get_numdims(unsigned *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, (unsigned)ga_ndims(x.shape));
}

// The handles, views and pending expressions on an array's buffer. A small draw has had its buffer since the
// call that made it, though the fill waits. As in ArrayFire, what is built on a constant does not count.
static int sharers(ga_array *x) {
    const ga_view *view = ga_pin(x);
    int holders = x->object.handles + (x->kind == GA_CONSTANT ? 0 : (int)ga_consumers(x));
    return view ? holders + ga_buffer_users(view->buffer) - 1 : x->kind == GA_RANDOM ? holders : 0;
}

af_err af_get_data_ref_count(int *use_count, af_array in) {
    GA_BEGIN();
    ga_in_form(in);
    ga_array *x = ga_is_sparse(in) ? ga_none() : ga_argument_array(in, "in", GA_ON_OWN_DEVICE);
    // An assignment that is owed decides whose buffer it is.
    return ga_return_value(use_count, sharers(x->owes && ga_is_owed(x->kind) ? ga_eval(x) : x));
}

af_err af_is_empty(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, x.count == 0);
}

af_err af_is_scalar(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, x.count == 1);
}

af_err af_is_row(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, long_axes(x) == 1U << 1);
}

af_err af_is_column(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, long_axes(x) == 1U << 0);
}

af_err af_is_vector(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, __builtin_popcount(long_axes(x)) == 1);
}

af_err af_is_bool(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, x.type == b8);
}

af_err af_is_complex(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, ga_is_complex(x.type));
}

af_err af_is_double(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, ga_types[x.type].part == f64);
}

af_err af_is_floating(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, ga_is_floating(x.type));
}

af_err af_is_half(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, x.type == f16);
}

af_err af_is_integer(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, ga_is_integer(x.type));
}

af_err af_is_real(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, !ga_is_complex(x.type));
}

af_err af_is_realfloating(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, ga_types[x.type].family == GA_REAL);
}

af_err af_is_single(bool *result, af_array arr) {
    GA_BEGIN();
    ga_form x = ga_in_form(arr);
    return ga_return_value(result, ga_types[x.type].part == f32);
}

af_err af_is_sparse(bool *result, af_array arr) {
    GA_BEGIN();
    ga_in_form(arr);
    return ga_return_value(result, ga_is_sparse(arr));
}
