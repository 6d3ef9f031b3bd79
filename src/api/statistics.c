// Means, variances and their kin.
#include "ops/reduce/statistics.h"
#include "api/checks.h"
#include "ops/data/formula.h"
#include "ops/reduce/total.h"

static bool is_sample(af_var_bias bias) {
    ga_check((unsigned)bias <= AF_VARIANCE_POPULATION, AF_ERR_ARG, "bias is %d, which is no af_var_bias",
             bias);
    return bias == AF_VARIANCE_SAMPLE;
}

// The older functions' flag means the opposite of its name.
static af_var_bias bias_of(bool isbiased) { return isbiased ? AF_VARIANCE_SAMPLE : AF_VARIANCE_POPULATION; }

static ga_array *weights_for(const ga_array *x, af_array weights) {
    ga_array *w = ga_in(weights);
    ga_check(ga_types[w->type].family == GA_REAL, AF_ERR_ARG, "weights is %s; expected a real floating type",
             ga_types[w->type].name);
    ga_in_fills(w, "weights", x, "in");
    return w;
}

static ga_array *compute(ga_statistic kind, ga_array *x, ga_array *weights, af_var_bias bias, unsigned axes) {
    if (kind == GA_DEVIATION) ga_in_real(x, "in", AF_ERR_TYPE);
    return ga_statistic_of(kind, x, weights, axes, is_sample(bias));
}

static ga_array *compute_along(ga_statistic kind, ga_array *x, ga_array *weights, af_var_bias bias,
                               dim_t dim) {
    return ga_cast(compute(kind, x, weights, bias, 1U << ga_in_axis(dim)),
                   ga_is_half(x->type) ? x->type : ga_statistic_type(x->type));
}

// For a result that is a double, integers that f32 would round are treated with the care that f64 gets.
static ga_array *for_host(ga_array *x) {
    return (x->type == s32 || x->type == u32) && ga_this_device()->doubles ? ga_cast(x, f64) : x;
}

// `weights` is null for the functions that take none.
static af_err along(const char *function, af_array *out, ga_statistic kind, af_array in,
                    const af_array *weights, af_var_bias bias, dim_t dim) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    return ga_return(out, compute_along(kind, x, weights ? weights_for(x, *weights) : NULL, bias, dim));
}

static af_err to_host(const char *function, double *real, double *imag, ga_statistic kind, af_array in,
                      const af_array *weights, af_var_bias bias) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    if (kind == GA_MEAN && !weights && !ga_is_floating(x->type))
        return ga_return_number(real, imag, (double[]){(double)(ga_integer_total(x) / x->count), 0});
    ga_array *w = weights ? weights_for(x, *weights) : NULL;
    return ga_return_parts(real, imag, compute(kind, for_host(x), w, bias, GA_ALL_AXES));
}

static void check_pair(const ga_array *x, const ga_array *y) {
    ga_in_same_type(x, "X", y, "Y");
    ga_in_real(x, "X", AF_ERR_TYPE);
    ga_check(ga_same_shape(x->shape, y->shape), AF_ERR_ARG, "X is %s and Y is %s; expected one shape",
             GA_TEXT_OF(x->shape), GA_TEXT_OF(y->shape));
}

static af_err covariance(const char *function, af_array *out, af_array X, af_array Y, af_var_bias bias) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *x = ga_in(X), *y = ga_in(Y);
    check_pair(x, y);
    bool row = ga_same_shape(x->shape, GA_SHAPE(1, x->dims[1]));
    ga_array *result = ga_covariance(x, y, row ? GA_ALL_AXES : 1U << 0, is_sample(bias));
    return ga_return(out, ga_cast(result, ga_statistic_type(x->type)));
}

af_err af_mean(af_array *out, af_array in, dim_t dim) {
    return along(__func__, out, GA_MEAN, in, NULL, AF_VARIANCE_DEFAULT, dim);
}

af_err af_mean_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_MEAN, in, NULL, AF_VARIANCE_DEFAULT);
}

af_err af_mean_weighted(af_array *out, af_array in, af_array weights, dim_t dim) {
    return along(__func__, out, GA_MEAN, in, &weights, AF_VARIANCE_DEFAULT, dim);
}

af_err af_mean_all_weighted(double *real, double *imag, af_array in, af_array weights) {
    return to_host(__func__, real, imag, GA_MEAN, in, &weights, AF_VARIANCE_DEFAULT);
}

af_err af_var(af_array *out, af_array in, bool isbiased, dim_t dim) {
    return along(__func__, out, GA_VARIANCE, in, NULL, bias_of(isbiased), dim);
}

af_err af_var_all(double *realVal, double *imagVal, af_array in, bool isbiased) {
    return to_host(__func__, realVal, imagVal, GA_VARIANCE, in, NULL, bias_of(isbiased));
}

af_err af_var_v2(af_array *out, af_array in, af_var_bias bias, dim_t dim) {
    return along(__func__, out, GA_VARIANCE, in, NULL, bias, dim);
}

af_err af_var_all_v2(double *realVal, double *imagVal, af_array in, af_var_bias bias) {
    return to_host(__func__, realVal, imagVal, GA_VARIANCE, in, NULL, bias);
}

af_err af_var_weighted(af_array *out, af_array in, af_array weights, dim_t dim) {
    return along(__func__, out, GA_VARIANCE, in, &weights, AF_VARIANCE_DEFAULT, dim);
}

af_err af_var_all_weighted(double *realVal, double *imagVal, af_array in, af_array weights) {
    return to_host(__func__, realVal, imagVal, GA_VARIANCE, in, &weights, AF_VARIANCE_DEFAULT);
}

af_err af_stdev(af_array *out, af_array in, dim_t dim) {
    return along(__func__, out, GA_DEVIATION, in, NULL, AF_VARIANCE_DEFAULT, dim);
}

af_err af_stdev_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_DEVIATION, in, NULL, AF_VARIANCE_DEFAULT);
}

af_err af_stdev_v2(af_array *out, af_array in, af_var_bias bias, dim_t dim) {
    return along(__func__, out, GA_DEVIATION, in, NULL, bias, dim);
}

af_err af_stdev_all_v2(double *real, double *imag, af_array in, af_var_bias bias) {
    return to_host(__func__, real, imag, GA_DEVIATION, in, NULL, bias);
}

af_err af_meanvar(af_array *mean, af_array *var, af_array in, af_array weights, af_var_bias bias, dim_t dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in), *w = weights && ga_in_form(weights).count ? weights_for(x, weights) : NULL;
    ga_array *centre = compute_along(GA_MEAN, x, w, bias, dim);
    return ga_return_pair(mean, centre, var, compute_along(GA_VARIANCE, x, w, bias, dim));
}

af_err af_cov(af_array *out, af_array X, af_array Y, bool isbiased) {
    return covariance(__func__, out, X, Y, bias_of(isbiased));
}

af_err af_cov_v2(af_array *out, af_array X, af_array Y, af_var_bias bias) {
    return covariance(__func__, out, X, Y, bias);
}

af_err af_corrcoef(double *realVal, double *imagVal, af_array X, af_array Y) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(X), *y = ga_in(Y);
    check_pair(x, y);
    return ga_return_parts(realVal, imagVal, ga_correlation(for_host(x), for_host(y)));
}
