// Scans, reductions by key, and af_where.
#include "ops/reduce/scan.h"
#include "api/checks.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/runs.h"
#include "ops/reduce/where.h"

static ga_op scan_op(af_binary_op op) {
    static const ga_op ops[] = {[AF_BINARY_ADD] = ga_op_add,
                                [AF_BINARY_MUL] = ga_op_mul,
                                [AF_BINARY_MIN] = ga_op_min,
                                [AF_BINARY_MAX] = ga_op_max};
    bool known = ga_check((unsigned)op < GA_LENGTH(ops), AF_ERR_ARG, "op is %d, not an af_binary_op", op);
    return ops[known ? op : AF_BINARY_ADD];
}

// `keys` may be null.
static af_err scan(af_array *out, ga_array *keys, ga_array *in, int dim, af_binary_op op, bool inclusive) {
    int axis = ga_in_axis(dim);
    ga_op combine = scan_op(op);
    ga_array *x = ga_cast(in, ga_widened(in->type));
    if (!x->count || (inclusive && x->dims[axis] == 1)) return ga_return(out, x);
    return ga_return(out,
                     ga_segmented_scan(combine, x, keys ? ga_run_heads(keys, axis) : NULL, axis, inclusive));
}

af_err af_accum(af_array *out, af_array in, int dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return scan(out, NULL, ga_in(in), dim, AF_BINARY_ADD, true);
}

af_err af_scan(af_array *out, af_array in, int dim, af_binary_op op, bool inclusive_scan) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return scan(out, NULL, ga_in(in), dim, op, inclusive_scan);
}

af_err af_scan_by_key(af_array *out, af_array key, af_array in, int dim, af_binary_op op,
                      bool inclusive_scan) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *keys = ga_in(key), *x = ga_in(in);
    ga_check(ga_same_shape(keys->shape, x->shape), AF_ERR_ARG, "key is %s but in is %s",
             GA_TEXT_OF(keys->shape), GA_TEXT_OF(x->shape));
    ga_in_takes(keys, "key", !keys->count || ga_is_integer(keys->type), "an integer type");
    return scan(out, keys, x, dim, op, inclusive_scan);
}

af_err af_where(af_array *idx, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return ga_return(idx, ga_where(ga_in(in)));
}

// `nanval` may be null.
static af_err by_key(const char *function, ga_reduction kind, af_array *keys_out, af_array *vals_out,
                     af_array keys, af_array vals, int dim, const double *nanval) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *k = ga_in(keys), *x = ga_in(vals), *results[2];
    int axis = ga_in_axis(dim);
    ga_in_takes(k, "keys", ga_is_integer(k->type), "an integer type");
    ga_check(k->count ? k->count == x->dims[axis] && k->count == k->dims[ga_ndims(k->shape) - 1] : !x->count,
             AF_ERR_ARG, "keys is %s; expected a vector of %lld, the length of vals along dim",
             GA_TEXT_OF(k->shape), x->dims[axis]);
    x = ga_reduction_input(kind, nanval ? ga_replace_nan(x, *nanval) : x);
    results[1] = ga_reduce_by_key(ga_reduction_op(kind), k, x, axis, &results[0]);
    return ga_return_many(2, (af_array *[]){keys_out, vals_out}, results);
}

af_err af_sum_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim) {
    return by_key(__func__, GA_SUM, keys_out, vals_out, keys, vals, dim, NULL);
}

af_err af_sum_by_key_nan(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim,
                         double nanval) {
    return by_key(__func__, GA_SUM, keys_out, vals_out, keys, vals, dim, &nanval);
}

af_err af_product_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim) {
    return by_key(__func__, GA_PRODUCT, keys_out, vals_out, keys, vals, dim, NULL);
}

af_err af_product_by_key_nan(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim,
                             double nanval) {
    return by_key(__func__, GA_PRODUCT, keys_out, vals_out, keys, vals, dim, &nanval);
}

af_err af_min_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim) {
    return by_key(__func__, GA_LEAST, keys_out, vals_out, keys, vals, dim, NULL);
}

af_err af_max_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim) {
    return by_key(__func__, GA_GREATEST, keys_out, vals_out, keys, vals, dim, NULL);
}

af_err af_all_true_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim) {
    return by_key(__func__, GA_ALL, keys_out, vals_out, keys, vals, dim, NULL);
}

af_err af_any_true_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim) {
    return by_key(__func__, GA_ANY, keys_out, vals_out, keys, vals, dim, NULL);
}

af_err af_count_by_key(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim) {
    return by_key(__func__, GA_COUNT, keys_out, vals_out, keys, vals, dim, NULL);
}
