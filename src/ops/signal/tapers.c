#include "ops/signal/tapers.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/data/mixed.h"

// Each window is a function of r, the distance from its middle, which is 1 at its ends.

static ga_array *one_minus(ga_array *x) { return ga_sub(ga_number(x->type, 1), x); }
static ga_array *cosine(ga_array *r, double half_turns) {
    return ga_unary(ga_op_cos, ga_times(r, half_turns * M_PI));
}

enum { MOST_COSINES = 4 };

static ga_array *sum_of_cosines(ga_array *r, const double weights[MOST_COSINES]) {
    ga_array *sum = ga_number(r->type, weights[0]);
    for (int k = 1; k < MOST_COSINES && weights[k] != 0; k++)
        sum = ga_add(sum, ga_times(cosine(r, k), weights[k]));
    return sum;
}

// I0(beta sqrt(1 - r^2)) / I0(beta), by the series of the modified Bessel function: the sum of q^k / k!^2.
static ga_array *kaiser(ga_array *r, double beta) {
    double greatest = beta * beta / 4, total = 1;
    int terms = 0;
    for (double term = 1; term > total * 0x1p-54; total += term) terms++, term *= greatest / (terms * terms);
    ga_array *q = ga_times(one_minus(ga_square(r)), greatest), *sum = ga_number(r->type, 1);
    for (int k = terms; k; k--) sum = ga_plus(ga_mul(sum, ga_times(q, 1.0 / (k * k))), 1);
    return ga_over(sum, total);
}

static ga_array *tukey(ga_array *r, double share) {
    ga_array *into_taper = ga_with(ga_op_max, ga_over(ga_plus(r, share - 1), share), 0);
    return ga_plus(ga_times(cosine(into_taper, 1), 0.5), 0.5);
}

ga_array *ga_taper(afx_window kind, double parameter, dim_t length, bool periodic) {
    static const double cosines[][MOST_COSINES] = {
        [AFX_WINDOW_HANN] = {0.5, 0.5},
        [AFX_WINDOW_HAMMING] = {0.54, 0.46},
        [AFX_WINDOW_BLACKMAN] = {0.42, 0.5, 0.08},
        [AFX_WINDOW_BLACKMANHARRIS] = {0.35875, 0.48829, 0.14128, 0.01168},
    };
    af_dtype type = ga_widest_real();
    if (length <= 1 || kind == AFX_WINDOW_BOXCAR || (kind == AFX_WINDOW_TUKEY && parameter == 0))
        return ga_broadcast(ga_number(type, 1), GA_SHAPE(length));
    double middle = (double)(length - !periodic) / 2;
    ga_array *distance = ga_unary(ga_op_abs, ga_plus(ga_cast(ga_steps(0, 0, length), type), -middle));
    ga_array *r = ga_over(distance, middle);
    switch (kind) {
    case AFX_WINDOW_BARTLETT: return one_minus(r);
    case AFX_WINDOW_KAISER: return kaiser(r, parameter);
    case AFX_WINDOW_GAUSSIAN:
        return ga_unary(ga_op_exp, ga_times(ga_square(ga_over(distance, parameter)), -0.5));
    case AFX_WINDOW_TUKEY: return tukey(r, parameter);
    default: return sum_of_cosines(r, cosines[kind]);
    }
}
