// Sorts, and what is built on them: sets, medians and the top k.
#include "ops/reduce/sort.h"

#include "api/checks.h"
#include "ops/data/layout.h"
#include "ops/reduce/rank.h"
#include "ops/reduce/runs.h"

static ga_array *ordered(af_array handle, const char *name) {
    ga_array *x = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    ga_in_real(x, name, AF_ERR_TYPE);
    return x;
}

af_err af_sort(af_array *out, af_array in, unsigned dim, bool isAscending) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ordered(in, "in");
    return ga_return(out, ga_sort(x, ga_in_axis(dim), isAscending));
}

af_err af_sort_index(af_array *out, af_array *indices, af_array in, unsigned dim, bool isAscending) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ordered(in, "in"), *results[2];
    results[0] = ga_sort_index(x, ga_in_axis(dim), isAscending, &results[1]);
    return ga_return_many(2, (af_array *[]){out, indices}, results);
}

af_err af_sort_by_key(af_array *out_keys, af_array *out_values, af_array keys, af_array values, unsigned dim,
                      bool isAscending) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *k = ordered(keys, "keys"), *v = ga_in(values);
    ga_in_shapes(k, "keys", v, "values", false);
    k = ga_sort_by_key(k, &v, ga_in_axis(dim), isAscending);
    return ga_return_many(2, (af_array *[]){out_keys, out_values}, (ga_array *[]){k, v});
}

static ga_array *set(af_array handle, const char *name) {
    ga_array *x = ordered(handle, name);
    ga_check(!x->count || x->count == x->dims[ga_ndims(x->shape) - 1], AF_ERR_ARG,
             "%s is %s; expected a vector", name, GA_TEXT_OF(x->shape));
    return x;
}

af_err af_set_unique(af_array *out, af_array in, bool is_sorted) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return ga_return(out, ga_unique(set(in, "in"), is_sorted));
}

af_err af_set_union(af_array *out, af_array first, af_array second, bool is_unique) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    (void)is_unique; // one sort of both is needed either way
    ga_array *a = set(first, "first"), *b = set(second, "second");
    if (a->count && b->count) ga_in_same_type(a, "first", b, "second");
    return ga_return(out, ga_union(a, b));
}

af_err af_set_intersect(af_array *out, af_array first, af_array second, bool is_unique) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *a = set(first, "first"), *b = set(second, "second");
    if (a->count && b->count) ga_in_same_type(a, "first", b, "second");
    return ga_return(out, ga_intersection(a, b, is_unique));
}

af_err af_median(af_array *out, af_array in, dim_t dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ordered(in, "in");
    int axis = ga_in_axis(dim);
    if (x->dims[axis] == 1) return ga_return(out, x);
    ga_array *median = ga_median(x, axis);
    return ga_return(out, ga_is_half(x->type) ? ga_cast(median, x->type) : median);
}

af_err af_median_all(double *realVal, double *imagVal, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return ga_return_number(realVal, imagVal, (double[]){ga_total_median(ordered(in, "in")), 0});
}

af_err af_topk(af_array *values, af_array *indices, af_array in, int k, int dim, af_topk_function order) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ordered(in, "in"), *results[2];
    int first = 0;
    while (x->count > 1 && x->dims[first] == 1) first++;
    int axis = dim == -1 ? first : ga_in_axis(dim);
    ga_check(k >= 1 && k <= x->dims[axis], AF_ERR_ARG, "k is %d; expected 1 to %lld, the length of in", k,
             x->dims[axis]);
    unsigned direction = order & ~(unsigned)AF_TOPK_STABLE;
    if (!ga_check(direction <= AF_TOPK_MAX, AF_ERR_ARG, "order is %d, not an af_topk_function", order))
        return ga_end();
    results[0] = ga_top(x, axis, k, direction == AF_TOPK_MIN, &results[1]);
    return ga_return_many(2, (af_array *[]){values, indices}, results);
}
