// NumPy's statistics.
#include "ops/reduce/statistics.h"
#include "api/expression.h"
#include "ops/data/formula.h"
#include "ops/data/mixed.h"
#include "ops/linear/product.h"
#include "ops/reduce/bins.h"
#include "ops/reduce/rank.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/runs.h"

static ga_array *nan_skipping_mean(ga_array *x, unsigned axes) {
    if (!ga_is_floating(x->type)) return ga_mean(x, NULL, axes);
    ga_array *present = ga_binary(ga_op_eq, x, x);
    return ga_mean(ga_only(present, x), ga_cast(present, f32), axes);
}

static ga_array *reduced(ga_array *x, afx_reduction kind, unsigned axes) {
    static const ga_reduction plain[] = {
        [AFX_REDUCE_SUM] = GA_SUM,      [AFX_REDUCE_PRODUCT] = GA_PRODUCT, [AFX_REDUCE_MIN] = GA_LEAST,
        [AFX_REDUCE_MAX] = GA_GREATEST, [AFX_REDUCE_ALL] = GA_ALL,         [AFX_REDUCE_ANY] = GA_ANY};
    switch (kind) {
    case AFX_REDUCE_MEAN: return ga_mean(x, NULL, axes);
    case AFX_REDUCE_NANMEAN: return nan_skipping_mean(x, axes);
    case AFX_REDUCE_VAR: return ga_variance(x, NULL, axes, false);
    case AFX_REDUCE_STD:
        return ga_cast(ga_statistic_of(GA_DEVIATION, x, NULL, axes, false), ga_statistic_type(x->type));
    default: return ga_reduce_as(plain[kind], x, axes);
    }
}

af_array afx_reduce(af_array in, afx_reduction kind, unsigned count, const int *axes) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in);
    unsigned set = ga_in_axes(count, axes);
    ga_check((unsigned)kind <= AFX_REDUCE_STD, AF_ERR_ARG, "kind is %d; expected an afx_reduction", kind);
    if (kind == AFX_REDUCE_STD) ga_in_real(x, "in", AF_ERR_TYPE);
    if (kind == AFX_REDUCE_MIN || kind == AFX_REDUCE_MAX)
        ga_check(ga_reduced_length(x, set), AF_ERR_ARG, "in is empty along these axes");
    return GA_GIVE(reduced(x, kind, set));
}

af_array afx_nanmean(af_array in, int axis) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in);
    unsigned axes = axis == AFX_FLAT ? GA_ALL_AXES : 1U << ga_in_any_axis(axis);
    return GA_GIVE(nan_skipping_mean(x, axes));
}

static af_array quantiles(const char *function, af_array in, unsigned count, const double *q, int axis,
                          bool skip_nan) {
    ga_begin_expression(function);
    ga_array *x = ga_in(in);
    axis = ga_in_axis_or_flat(axis, &x);
    ga_in_real(x, "in", AF_ERR_TYPE);
    ga_check(count <= INT32_MAX, AF_ERR_ARG, "count is %u", count);
    for (unsigned i = 0; i < count && ga_given(q); i++)
        ga_check(q[i] >= 0 && q[i] <= 1, AF_ERR_ARG, "q[%u] is %g; expected 0 to 1", i, q[i]);
    return GA_GIVE(ga_quantiles(x, axis, (int)count, q, skip_nan));
}

af_array afx_nanmedian(af_array in, int axis) {
    return quantiles(__func__, in, afx_numbers(0.5), axis, true);
}

af_array afx_quantile(af_array in, unsigned count, const double *q, int axis) {
    return quantiles(__func__, in, count, q, axis, false);
}

af_array afx_nanquantile(af_array in, unsigned count, const double *q, int axis) {
    return quantiles(__func__, in, count, q, axis, true);
}

// The second mean takes out what rounding left of the first, which matters beside a large offset.
static ga_array *covariances(ga_array *x, dim_t ddof) {
    af_dtype type = ga_statistic_type(x->type);
    x = ga_cast(ga_truth(x), ga_exceeds_f32(x->type) && !ga_is_floating(x->type) ? ga_widest_real() : type);
    for (int pass = 0; pass < 2; pass++) x = ga_sub(x, ga_stored(ga_mean(x, NULL, 1)));
    x = ga_stored(x);
    ga_array *sums = ga_adjoint_times(x, x);
    return ga_cast(ga_over(ga_conjugate_if(true, sums), (double)ga_max(x->dims[0] - ddof, 0)), type);
}

af_array afx_cov_matrix(af_array in, dim_t ddof) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in);
    ga_check(x->rank <= 2, AF_ERR_SIZE, "in is %s; expected a matrix", GA_TEXT_OF(x->shape));
    ga_in_count(ddof, "ddof", 0);
    return GA_GIVE(covariances(x, ddof));
}

static ga_array *real(ga_array *x, const char *name) {
    ga_in_real(x, name, AF_ERR_TYPE);
    return x;
}

af_array afx_searchsorted(af_array sorted, af_array values, bool right) {
    GA_BEGIN_EXPRESSION();
    ga_array *list = real(ga_in_vector(sorted), "sorted"), *x = real(ga_in(values), "values");
    return GA_GIVE(ga_search(list, x, right));
}

af_array afx_interp(af_array x, af_array xp, af_array fp) {
    GA_BEGIN_EXPRESSION();
    ga_array *at = real(ga_in(x), "x"), *knots = real(ga_in_vector(xp), "xp"), *values = ga_in_vector(fp);
    ga_check(knots->count, AF_ERR_SIZE, "xp is empty");
    ga_in_shapes(knots, "xp", values, "fp", false);
    return GA_GIVE(ga_interpolate_between(at, knots, values));
}

af_array afx_bincount(af_array in, af_array weights, dim_t minlength) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in), *w = ga_in_optional(weights);
    if (x->type != b8) ga_in_integers(x, "in");
    if (w) ga_in_shapes(x, "in", w, "weights", false);
    ga_in_count(minlength, "minlength", 0);
    ga_array *bins = ga_cast(ga_truth(x), ga_size(x->type) < sizeof(int32_t) || x->type == s32 ? s32 : s64);
    dim_t least = 0, most = -1;
    if (bins->count) {
        ga_array *ends[] = {ga_reduce(ga_op_min, bins, GA_ALL_AXES), ga_reduce(ga_op_max, bins, GA_ALL_AXES)};
        ga_eval_many(2, ends);
        least = ga_first_integer(ends[0]), most = ga_first_integer(ends[1]);
    }
    ga_check(least >= 0 && most < GA_MAX_ELEMENTS, AF_ERR_ARG, "in holds %lld; expected 0 to 2^56",
             least < 0 ? least : most);
    return GA_GIVE(ga_count_in_bins(bins, w, ga_max(most + 1, minlength)));
}

af_array afx_histogram2d(af_array x, af_array y, af_array xedges, af_array yedges, af_array weights) {
    GA_BEGIN_EXPRESSION();
    ga_array *points[] = {real(ga_in(x), "x"), real(ga_in(y), "y")};
    ga_array *edges[] = {real(ga_in_vector(xedges), "xedges"), real(ga_in_vector(yedges), "yedges")};
    ga_array *w = ga_in_optional(weights);
    ga_in_shapes(points[0], "x", points[1], "y", false);
    if (w) ga_in_shapes(points[0], "x", w, "weights", false);
    ga_check(edges[0]->count > 1 && edges[1]->count > 1, AF_ERR_SIZE,
             "xedges and yedges need at least two elements each");
    ga_check(ga_count(GA_SHAPE(edges[0]->count, edges[1]->count)) >= 0, AF_ERR_SIZE,
             "there are more than 2^56 cells");
    return GA_GIVE(ga_count_in_cells(points, edges, w));
}

afx_unique_result afx_unique_all(af_array in) {
    GA_BEGIN_EXPRESSION();
    ga_distinct found = ga_unique_all(real(ga_in(in), "in"));
    afx_unique_result r = {0};
    ga_give_many(4, (af_array *[]){&r.values, &r.indices, &r.inverse, &r.counts},
                 (ga_array *[]){found.values, found.indices, found.inverse, found.counts});
    return r;
}
