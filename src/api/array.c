// Making, reading, writing and evaluating arrays.
#include "api/entry.h"
#include "api/writes.h"
#include "exec/trim.h"
#include "ops/sparse/sparse.h"

// Only kept for the caller to read back: when the planner evaluates makes no difference to any result.
static _Thread_local bool manual_eval;

af_err af_create_array(af_array *arr, const void *data, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_shape shape = ga_in_shape(ndims, dims, 1);
    type = ga_in_type(type);
    return ga_return(arr, ga_given(data) ? ga_from_host(type, shape, data) : ga_none());
}

af_err af_create_handle(af_array *arr, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_shape shape = ga_in_shape(ndims, dims, 0);
    return ga_return(arr, ga_allocate(ga_in_type(type), shape));
}

af_err af_copy_array(af_array *arr, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (ga_is_sparse(in)) return ga_return_sparse(arr, ga_sparse_copy(ga_in_sparse(in)));
    ga_array *copy = ga_copy(ga_in(in));
    return ga_return(arr, copy->recorder ? copy : ga_eval(copy));
}

af_err af_retain_array(af_array *out, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (ga_is_sparse(in)) return ga_return_sparse(out, ga_argument_sparse(in, "in", GA_ON_OWN_DEVICE));
    return ga_return_retained(out, in, ga_argument_array(in, "in", GA_ON_OWN_DEVICE));
}

af_err af_release_array(af_array arr) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (arr && !ga_release_array(arr))
        ga_fail(AF_ERR_INVALID_ARRAY, "arr is not a live array; it may have been released already");
    return ga_end();
}

// A packed array to write into, which has x's values unless all are to be replaced.
static ga_array *target_of_write(af_array arr, ga_array *x, bool all) {
    if (ga_is_anchored(arr, x) && ga_packed(x) == x) return ga_anchored_target(arr, x, NULL);
    if (!ga_may_be_part(x) && (x->view || !all) && ga_is_unshared(ga_eval(x))) return x;
    return all ? ga_allocate(x->type, x->shape) : ga_eval(ga_copy(x));
}

af_err af_write_array(af_array arr, const void *data, size_t bytes, af_source src) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(arr);
    size_t size = ga_bytes(x);
    if (!bytes || !ga_given(data) ||
        !ga_check(src == afHost || src == afDevice, AF_ERR_ARG, "src is %d; expected afHost or afDevice",
                  src) ||
        !ga_check(bytes <= size, AF_ERR_SIZE, "bytes is %zu, but arr holds %zu", bytes, size))
        return ga_end();
    if (!ga_may_change(arr) || !ga_check_untracked(x, GA_WRITES_TO_MEMORY)) return ga_end();
    ga_array *target = target_of_write(arr, x, bytes == size);
    ga_write_bytes(ga_pin(target), data, bytes, src);
    return ga_return_in_place(arr, target);
}

af_err af_get_data_ptr(void *data, af_array arr) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(arr);
    if (x->count && ga_given(data)) ga_to_host(data, x);
    return ga_end();
}

af_err af_get_scalar(void *output_value, af_array arr) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(arr);
    if (ga_given(output_value) && ga_check(x->count, AF_ERR_ARG, "arr is empty"))
        ga_read_first(output_value, x);
    return ga_end();
}

af_err af_eval(af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_is_sparse(in) ? ga_none() : ga_in(in);
    if (ga_is_sparse(in)) ga_in_sparse(in);
    // A few elements of what reads no memory are as good as evaluated, and the whole may not fit.
    if (ga_is_pending(x) && !x->recorder && (x->input_bytes || !ga_is_glimpse(x))) ga_eval(x);
    return ga_end();
}

af_err afx_eval_all(unsigned count, const af_array *arrays) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (!count || !ga_given(arrays) || !ga_check(count <= INT32_MAX, AF_ERR_ARG, "count is %u", count))
        return ga_end();
    ga_array **all = ga_scratch(count * sizeof(ga_array *));
    for (unsigned i = 0; all && i < count; i++)
        all[i] = ga_is_sparse(arrays[i])
                     ? ga_none()
                     : ga_argument_array(arrays[i], "an element of arrays", GA_ON_ACTIVE_DEVICE);
    if (!ga_failed()) ga_eval_if_possible((int)count, all);
    return ga_end();
}

af_err af_eval_multiple(int num, af_array *arrays) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (!num || !ga_check(num > 0, AF_ERR_ARG, "num is %d", num) || !ga_given(arrays)) return ga_end();
    ga_array **all = ga_temp((size_t)num * sizeof(ga_array *));
    for (int i = 0; all && i < num && !ga_failed(); i++) {
        all[i] = ga_argument_array(arrays[i], "an element of arrays", GA_ON_ACTIVE_DEVICE);
        ga_check(all[i]->type == all[0]->type, AF_ERR_TYPE, "arrays[%d] is %s, but arrays[0] is %s", i,
                 ga_types[all[i]->type].name, ga_types[all[0]->type].name);
        ga_check(ga_same_shape(all[i]->shape, all[0]->shape), AF_ERR_SIZE,
                 "arrays[%d] is %s, but arrays[0] is %s", i, GA_TEXT_OF(all[i]->shape),
                 GA_TEXT_OF(all[0]->shape));
    }
    if (!ga_failed()) ga_eval_if_possible(num, all);
    return ga_end();
}

af_err afx_explain(char **text, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_text story = {0};
    if (ga_is_sparse(in))
        ga_printf(&story, "a sparse matrix needs no kernel\n");
    else
        ga_explain(&story, ga_in(in));
    return ga_return_text(text, &story);
}

af_err af_get_manual_eval_flag(bool *flag) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return ga_return_value(flag, manual_eval);
}

af_err af_set_manual_eval_flag(bool flag) {
    manual_eval = flag;
    return AF_SUCCESS;
}
