#include "api/entry.h"

#include <stdlib.h>

#include "core/buffer.h"
#include "exec/recording.h"
#include "exec/trim.h"

enum { MOST_RESULTS = 16 };

// Arguments.

// Through the host, which every backend can do.
static ga_array *migrate(af_array handle, ga_array *x) {
    ga_check_untracked(x, "moves an array to another device");
    void *bytes = ga_scratch(ga_bytes(x));
    ga_to_host(bytes, x);
    ga_array *moved = ga_from_host(x->type, x->shape, bytes);
    if (!ga_failed()) ga_handle_set(handle, moved);
    return moved;
}

static void *object_behind(af_array handle, const char *name, bool sparse) {
    void *object = ga_failed() ? NULL : ga_handle_get(handle, sparse ? ga_sparse_destroy : ga_array_destroy);
    if (object) return object;
    if (!handle)
        ga_fail(AF_ERR_ARG, "%s is null", name);
    else if (ga_handle_is(handle, sparse ? ga_array_destroy : ga_sparse_destroy))
        ga_fail(AF_ERR_ARG, "%s is %s; expected a %s array", name, sparse ? "dense" : "sparse",
                sparse ? "sparse" : "dense");
    else
        ga_fail(AF_ERR_INVALID_ARRAY, "%s is not a live array; it may have been released", name);
    return NULL;
}

// Whether it may be used here. If not, and the call has not failed, it is on another device of the backend.
static bool is_at_hand(ga_context *context, const char *name, ga_whereabouts where) {
    if (where == GA_ON_ANY_BACKEND || (where == GA_ON_ACTIVE_DEVICE && context == ga_current())) return true;
    const ga_platform *platform = ga_active_platform();
    if (!platform || !ga_check(context->backend == platform->backend, AF_ERR_ARR_BKND_MISMATCH,
                               "%s is on the %s backend, but %s is active", name, context->backend->name,
                               platform->backend->name))
        return false;
    if (where == GA_ON_OWN_DEVICE || context == ga_current()) return true;
    if (ga_failed() || !ga_is_alive(context))
        ga_fail(AF_ERR_DEVICE, "%s was lost when its device was reset or deleted; it can only be released",
                name);
    return false;
}

bool ga_check_extensions(const char *name, af_dtype type, int rank) {
    ga_frame *call = &ga_call;
    if (type == afx_bf16 && !(call->extensions & GA_BFLOATS))
        return ga_fail(AF_ERR_TYPE, "%s is bf16, which this function does not take; use f32", name);
    if (rank > AF_MAX_DIMS && !(call->extensions & GA_HIGH_RANK))
        return ga_fail(AF_ERR_SIZE, "%s has %d dimensions, and this function takes at most %d", name, rank,
                       AF_MAX_DIMS);
    if (rank > call->axes) call->axes = (unsigned char)rank;
    return true;
}

// Whatever were built on such an array here would seem not to depend on the gradient's inputs.
static bool check_followed(const ga_array *x, const char *name, ga_whereabouts where) {
    const ga_history *history = x->history;
    return ga_check(
        !history || where != GA_ON_ACTIVE_DEVICE || history == ga_this_history || !history->open,
        AF_ERR_NOT_SUPPORTED,
        "%s depends on the inputs of a gradient, which cannot follow it into another thread, an "
        "iterative solver, or a function that has a rule or is recomputed; pass it to that function "
        "as an input, or use afx_stop_gradient",
        name);
}

ga_array *ga_argument_array(af_array handle, const char *name, ga_whereabouts where) {
    ga_array *x = object_behind(handle, name, false);
    if (x && x->recorder && (!ga_this_recorder || x->recorder != ga_this_recorder->number))
        return ga_reject(
            AF_ERR_ARG,
            "%s was made while a function was being recorded, and has no values outside its body; "
            "make it one of the outputs",
            name);
    if (x && x->history && !check_followed(x, name, where)) return ga_none();
    bool extended = x && where == GA_ON_ACTIVE_DEVICE && (x->type == afx_bf16 || x->rank > AF_MAX_DIMS);
    if (extended && !ga_check_extensions(name, x->type, x->rank)) return ga_none();
    if (x && is_at_hand(x->context, name, where)) return x;
    return x && !ga_failed() ? migrate(handle, x) : ga_none();
}

ga_sparse *ga_argument_sparse(af_array handle, const char *name, ga_whereabouts where) {
    ga_sparse *matrix = object_behind(handle, name, true);
    if (matrix && check_followed(matrix->values, name, where) && is_at_hand(matrix->context, name, where))
        return matrix;
    if (matrix && !ga_failed())
        ga_fail(AF_ERR_DEVICE, "%s is on device %d, but device %d is active", name, matrix->context->number,
                ga_active_device());
    return ga_no_sparse();
}

ga_form ga_argument_form(af_array handle, const char *name, ga_whereabouts where) {
    if (ga_is_sparse(handle)) {
        const ga_sparse *matrix = ga_argument_sparse(handle, name, where);
        return (ga_form){matrix->context, matrix->type, ga_count(matrix->shape), {matrix->shape}};
    }
    const ga_array *x = ga_argument_array(handle, name, where);
    return (ga_form){x->context, x->type, x->count, {x->shape}};
}

bool ga_release_array(af_array handle) {
    ga_array *x = ga_handle_take(handle, ga_array_destroy);
    if (x) ga_let_go(x);
    return x || ga_handle_free(handle, ga_sparse_destroy);
}

af_dtype ga_in_type(af_dtype type) {
    bool usable = ga_check(ga_is_type(type), AF_ERR_TYPE, "type is %d, which is no af_dtype", type) &&
                  (type != afx_bf16 || ga_check_extensions("type", type, 1)) &&
                  ga_check(ga_types[type].part != f64 || ga_this_device()->doubles, AF_ERR_NO_DBL,
                           "%s has no double precision", ga_this_device()->name);
    return usable ? type : f32;
}

ga_shape ga_in_shape(unsigned ndims, const dim_t *dims, dim_t least) {
    ga_shape shape = GA_SHAPE(1);
    unsigned most = ga_call.extensions & GA_HIGH_RANK ? GA_RANK : AF_MAX_DIMS;
    bool valid = ga_check(ndims <= most && ndims >= least, AF_ERR_SIZE, "ndims is %u; expected %lld to %u",
                          ndims, least, most) &&
                 ndims && ga_given(dims);
    for (unsigned d = 0; d < ndims && valid; d++) {
        shape.dims[d] = dims[d];
        valid = ga_check(dims[d] >= least, AF_ERR_SIZE, "dims[%u] is %lld; expected at least %lld", d,
                         dims[d], least);
    }
    valid = valid && ga_check(ga_count(shape) >= 0, AF_ERR_SIZE, "dims %s has more than 2^56 elements",
                              GA_TEXT_OF(shape));
    if (valid && ndims > ga_call.axes) ga_call.axes = (unsigned char)ndims;
    return valid ? shape : GA_SHAPE(0);
}

int ga_in_axis(dim_t dim) {
    bool valid = ga_check(dim >= 0 && dim < ga_call.axes, AF_ERR_ARG, "dim is %lld; expected 0 to %d", dim,
                          ga_call.axes - 1);
    return valid ? (int)dim : 0;
}

// Results.

bool ga_deliver(int count, af_array *const *outs, const af_array *handles, ga_array *const *arrays) {
    // The planner takes any reference to mean that an array may be read again.
    ga_scope_end(ga_call.mark, NULL);
    for (int i = 0; i < count && !ga_failed(); i++) ga_hold(handles[i], arrays[i], true);
    for (int i = 0; i < count; i++) {
        if (ga_failed())
            ga_handle_free(handles[i], ga_array_destroy);
        else
            *outs[i] = handles[i];
    }
    return !ga_failed();
}

static bool hand_out(int count, af_array *const *outs, ga_array *const *given, ga_role role, bool partners) {
    af_array handles[MOST_RESULTS];
    ga_array *arrays[MOST_RESULTS];
    if (!ga_assert(count <= MOST_RESULTS)) return false;
    for (int i = 0; i < count; i++) {
        arrays[i] = given[i];
        if (ga_is_pending(given[i]) && given[i]->exposed) ga_eval_many(count - i, given + i);
        ga_assert(!given[i]->workspace);
    }
    for (int i = 0; i < count; i++) {
        if (outs[i]) continue;
        ga_fail(AF_ERR_ARG, "an output pointer is null");
        return false;
    }
    for (int i = 0; i < count; i++) handles[i] = ga_handle_for_result(arrays[i], role);
    for (int i = 0; i < count && partners && !ga_failed(); i++) arrays[i]->partner = handles[!i];
    return ga_deliver(count, outs, handles, arrays);
}

bool ga_hand_out(int count, af_array *const *outs, ga_array *const *arrays, ga_role role) {
    return hand_out(count, outs, arrays, role, false);
}

// An operation that changes nothing gives its input back. The user may write that one's memory afterwards.
static ga_array *apart_from_user(ga_array *x) {
    if (ga_is_pending(x) && (!x->exposed || (x->kind != GA_RESHAPE && x->kind != GA_SLICE &&
                                             x->kind != GA_LAID_OUT && x->kind != GA_STRIDED)))
        return x;
    return ga_is_exposed_array(ga_eval(x)) ? ga_copy(x) : x;
}

static af_err return_results(int count, af_array *const *outs, ga_array *const *arrays, bool partners) {
    ga_array *own[MOST_RESULTS];
    for (int i = 0; i < count && i < MOST_RESULTS; i++) own[i] = apart_from_user(arrays[i]);
    hand_out(count, outs, own, (ga_role){0}, partners);
    return ga_end();
}

af_err ga_return_many(int count, af_array *const *outs, ga_array *const *arrays) {
    return return_results(count, outs, arrays, false);
}

af_err ga_return(af_array *out, ga_array *x) { return return_results(1, &out, &x, false); }

af_err ga_return_pair(af_array *first, ga_array *a, af_array *second, ga_array *b) {
    return return_results(2, (af_array *[]){first, second}, (ga_array *[]){a, b},
                          a->kind == GA_REDUCE && b->kind == GA_REDUCE);
}

af_err ga_return_sparse(af_array *out, ga_sparse *matrix) {
    af_array handle = ga_given(out) ? ga_handle_new(matrix) : NULL;
    return ga_return_value(out, handle);
}

af_err ga_return_parts(double *real, double *imag, ga_array *x) {
    double parts[2];
    if (!ga_given(real)) return ga_end();
    x = ga_scope_end(ga_call.mark, x);
    ga_value_parts(x->type, ga_first(x), parts);
    if (ga_failed()) return ga_end();
    *real = parts[0];
    if (imag) *imag = parts[1];
    return ga_end();
}

af_err ga_return_text(char **out, ga_text *text) {
    if (ga_given(out))
        *out = text->data;
    else
        free(text->data);
    return ga_end();
}
