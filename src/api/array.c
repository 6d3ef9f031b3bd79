// Making, reading, writing and evaluating arrays.
#include "api/entry.h"
#include "api/writes.h"
#include "core/handle.h"
#include "jit/rehearsal.h"
#include "ops/sparse/sparse.h"

// Only kept for the caller to read back: when the planner evaluates makes no difference to any result.
static _Thread_local bool manual_eval;

af_err af_create_array(af_array *arr, const void *data, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN();
    dim_t shape[GA_RANK];
    ga_in_dims(shape, ndims, dims, 1);
    type = ga_in_type(type);
    return ga_return(arr, ga_given(data) ? ga_from_host(type, shape, data) : ga_none());
}

af_err af_create_handle(af_array *arr, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN();
    dim_t shape[GA_RANK];
    ga_in_dims(shape, ndims, dims, 0);
    return ga_return(arr, ga_new(ga_in_type(type), shape));
}

af_err af_copy_array(af_array *arr, af_array in) {
    GA_BEGIN();
    ga_array *x = ga_in_either(in);
    if (x->kind != GA_SPARSE) return ga_return(arr, ga_copy(x));
    ga_array *parts[3];
    for (int i = GA_VALUES; i <= GA_COLUMNS; i++) parts[i] = ga_copy(ga_sparse_part(x, i));
    return ga_return(
        arr, ga_sparse(x->op, x->dims[0], x->dims[1], parts[GA_VALUES], parts[GA_ROWS], parts[GA_COLUMNS]));
}

af_err af_retain_array(af_array *out, af_array in) {
    GA_BEGIN();
    return ga_return_retained(out, in, ga_peek(in));
}

af_err af_release_array(af_array arr) {
    GA_BEGIN();
    if (arr && !ga_handle_free(arr, ga_array_destroy))
        ga_fail(AF_ERR_INVALID_ARRAY, "arr is not a live array; it may have been released already");
    return ga_end();
}

af_err af_write_array(af_array arr, const void *data, size_t bytes, af_source src) {
    GA_BEGIN();
    ga_array *x = ga_in(arr);
    size_t size = (size_t)x->count * ga_size(x->type);
    if (!bytes || !ga_given(data) ||
        !ga_check(src == afHost || src == afDevice, AF_ERR_ARG, "src is %d; expected afHost or afDevice",
                  src) ||
        !ga_check(bytes <= size, AF_ERR_SIZE, "bytes is %zu, but arr holds %zu", bytes, size))
        return ga_end();
    bool disposable = bytes == size && (ga_is_pending(x) || x->view || ga_sharers(x) > 1);
    ga_array *target = disposable ? ga_new(x->type, x->dims) : ga_writable(x);
    if (target->view || !ga_is_packed(target)) target = ga_copy(target);
    ga_write_bytes(target, data, bytes, src);
    return ga_return_in_place(arr, target);
}

af_err af_get_data_ptr(void *data, af_array arr) {
    GA_BEGIN();
    ga_array *x = ga_in(arr);
    if (x->count && ga_given(data)) ga_to_host(data, x);
    return ga_end();
}

af_err af_get_scalar(void *output_value, af_array arr) {
    GA_BEGIN();
    ga_array *x = ga_in(arr);
    if (ga_given(output_value) && ga_check(x->count, AF_ERR_ARG, "arr is empty"))
        ga_read_bytes(output_value, ga_view(ga_eval(x), 0, GA_COLUMN(1), GA_COLUMN(1)));
    return ga_end();
}

af_err af_eval(af_array in) {
    GA_BEGIN();
    ga_array *x = ga_in_either(in);
    if (ga_is_pending(x)) ga_eval(x);
    return ga_end();
}

af_err af_eval_multiple(int num, af_array *arrays) {
    GA_BEGIN();
    if (!num || !ga_check(num > 0, AF_ERR_ARG, "num is %d", num) || !ga_given(arrays)) return ga_end();
    ga_array **all = ga_temp((size_t)num * sizeof(ga_array *));
    for (int i = 0; all && i < num && !ga_failed(); i++) {
        all[i] = ga_argument_array(arrays[i], "an element of arrays", GA_IN_DENSE);
        ga_check(all[i]->type == all[0]->type, AF_ERR_TYPE, "arrays[%d] is %s, but arrays[0] is %s", i,
                 ga_types[all[i]->type].name, ga_types[all[0]->type].name);
        ga_check(ga_same_dims(all[i]->dims, all[0]->dims), AF_ERR_SIZE,
                 "arrays[%d] is " GA_SHAPE ", but arrays[0] is " GA_SHAPE, i, GA_SHAPE_OF(all[i]->dims),
                 GA_SHAPE_OF(all[0]->dims));
    }
    if (!ga_failed()) ga_eval_many(num, all);
    return ga_end();
}

af_err afx_explain(char **text, af_array in) {
    GA_BEGIN();
    ga_text story = {0};
    ga_explain(&story, ga_in_either(in));
    return ga_return_text(text, &story);
}

af_err af_get_manual_eval_flag(bool *flag) {
    GA_BEGIN();
    return ga_return_value(flag, manual_eval);
}

af_err af_set_manual_eval_flag(bool flag) {
    manual_eval = flag;
    return AF_SUCCESS;
}
