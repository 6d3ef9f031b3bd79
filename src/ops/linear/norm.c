#include "ops/linear/norm.h"

#include <float.h>
#include <math.h>

#include "ops/data/formula.h"
#include "ops/linear/spectrum.h"
#include "ops/reduce/reduce.h"

static ga_array *power(ga_array *x, double exponent) {
    return exponent == 1 ? x : ga_with(ga_op_pow, x, exponent);
}

// The size that weighs most in a p-norm. It skips NaN.
static ga_array *dominant(ga_array *sizes, unsigned axes, double p) {
    return ga_reduce(p > 0 ? ga_op_max : ga_op_min, sizes, axes);
}

static ga_array *has_nan(ga_array *x, unsigned axes) {
    return ga_reduce_as(GA_ANY, ga_unary(ga_op_is_nan, x), axes);
}

// The sum of the p-th powers or, for an infinite p, the extreme.
static ga_array *gather_powers(ga_array *sizes, unsigned axes, double p) {
    if (isfinite(p)) return ga_reduce(ga_op_add, power(sizes, p), axes);
    return ga_select(has_nan(sizes, axes), ga_number(sizes->type, NAN), dominant(sizes, axes, p));
}

static double degree(double p) { return isfinite(p) ? p : 1; }

static double plain_norm(ga_array *sizes, unsigned axes, double p, double q) {
    if (p != q) sizes = power(gather_powers(sizes, axes, p), 1 / degree(p));
    return pow(ga_first_real(gather_powers(sizes, GA_ALL_AXES, q)), 1 / degree(q));
}

// Whether no power on the way to this plain norm can have overflowed, or underflowed by enough to matter.
static bool is_accurate(double norm, const ga_array *sizes, double p, double q) {
    double epsilon = sizes->type == f64 ? DBL_EPSILON : FLT_EPSILON;
    double lost = (sizes->type == f64 ? DBL_MIN : FLT_MIN) * (double)sizes->count;
    if (!isfinite(norm) || !norm || pow(norm, degree(q)) * epsilon <= lost) return false;
    // An inner norm whose powers all underflow is lost whole.
    return p == q || (p > 0 && q >= 1 && norm * epsilon > pow(lost, 1 / degree(p)));
}

// As gather_powers(), of the sizes over their dominant one, which `scale` gets. If that is 0 or infinite it
// is the norm, and the sum is 1.
static ga_array *scaled_powers(ga_array *sizes, unsigned axes, double p, ga_array **scale) {
    *scale = ga_stored(dominant(sizes, axes, p));
    ga_array *sum = gather_powers(ga_div(sizes, *scale), axes, p);
    return ga_select(ga_unary(ga_op_is_nan, sum), ga_number(sum->type, 1), sum);
}

static double scaled_norm(ga_array *x, unsigned axes, double p, double q) {
    if (ga_first_integer(has_nan(x, GA_ALL_AXES))) return NAN;
    if (ga_this_device()->doubles) x = ga_cast(x, ga_promote(x->type, f64));
    ga_array *sizes = ga_unary(ga_op_abs, x), *scale;
    // A magnitude may overflow where its parts do not.
    bool halved = ga_is_complex(x->type) && isinf(ga_first_real(dominant(sizes, GA_ALL_AXES, 1)));
    if (halved)
        sizes = ga_unary(ga_op_abs, ga_binary(ga_op_complex, ga_times(ga_unary(ga_op_real, x), 0.5),
                                              ga_times(ga_unary(ga_op_imag, x), 0.5)));
    if (p != q) {
        ga_array *inner = power(scaled_powers(sizes, axes, p, &scale), 1 / degree(p));
        sizes = ga_stored(ga_mul(inner, scale));
    }
    double sum = ga_first_real(scaled_powers(sizes, GA_ALL_AXES, q, &scale));
    return ga_first_real(scale) * pow(sum, 1 / degree(q)) * (halved ? 2 : 1);
}

double ga_norm(ga_array *x, unsigned axes, double p, double q) {
    x = ga_cast(x, ga_types[x->type].compute);
    ga_array *sizes = ga_unary(ga_op_abs, x);
    double norm = plain_norm(sizes, axes, p, q);
    return isnan(norm) || is_accurate(norm, sizes, p, q) ? norm : scaled_norm(x, axes, p, q);
}

double ga_spectral_norm(ga_array *x) {
    if (x->dims[0] == 1 || x->dims[1] == 1) return ga_norm(x, 1, 2, 2);
    if (!ga_suits_lapack(x->dims[0], x->dims[1])) return 0;
    double largest = ga_norm(x, 1, INFINITY, INFINITY);
    if (!largest || !isfinite(largest)) return largest;
    // The result may lie outside the range of x's type, and so may the whole power of two that scales x.
    int half = ilogb(largest) / 2;
    double scale = ldexp(1, -half);
    x = ga_times(ga_times(ga_floats(x), scale), scale);
    return ldexp(ga_first_real(GA_UNTRACKED(ga_svd(x, false, NULL, NULL))), 2 * half);
}
