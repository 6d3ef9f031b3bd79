// Narrow types are worked in f64, which holds their squares with room to spare. Values that are as wide as
// the working type are scaled by powers of two instead.
#include "ops/reduce/statistics.h"

#include "ops/reduce/reduce.h"
#include "ops/reduce/scaling.h"

enum { HALF_WORD = 32 };

// What goes into each result. The arrays have the working type.
typedef struct {
    unsigned axes;
    af_dtype type;
    bool roomy;        // nothing needs scaling
    ga_array *weights; // or null
    ga_array *total;   // the count or the total weight
    ga_array *one;     // a weight of 1, scaled as the weights are
} population;

// Distances from a point near the mean, divided by 2 to the `exponent` unless that is null.
typedef struct {
    ga_array *values, *exponent;
} deviations;

af_dtype ga_statistic_type(af_dtype type) {
    return ga_promote(type, ga_is_integer(type) && ga_size(type) == sizeof(double) ? f64 : f32);
}

static bool is_narrow(const ga_array *x) { return ga_size(ga_types[x->type].part) < sizeof(double); }

static ga_array *top_exponent(ga_array *x, unsigned axes) {
    // Two extremes of x itself take less time than one of its magnitudes.
    ga_array *least = ga_reduce(ga_op_min, x, axes), *most = ga_reduce(ga_op_max, x, axes);
    return ga_exponent(ga_binary(ga_op_max, most, ga_times(least, -1)));
}

static population population_of(const ga_array *x, ga_array *weights, unsigned axes) {
    af_dtype type = ga_promote(ga_types[ga_statistic_type(x->type)].part, ga_widest_real());
    population p = {.axes = axes,
                    .type = type,
                    .roomy = type == f64 && is_narrow(x) && (!weights || is_narrow(weights)),
                    .total = ga_number(type, (double)ga_reduced_length(x, axes)),
                    .one = ga_number(type, 1)};
    if (!weights) return p;
    p.weights = ga_cast(weights, type);
    if (!p.roomy) {
        ga_array *exponent = ga_times(top_exponent(p.weights, axes), -1);
        p.one = ga_scaled(p.one, exponent);
        p.weights = ga_scaled(p.weights, exponent);
    }
    p.total = ga_reduce(ga_op_add, ga_broadcast(p.weights, x->shape), axes);
    return p;
}

static ga_array *weighted_sum(ga_array *x, const population *p) {
    x = ga_cast(x, p->type);
    return ga_reduce(ga_op_add, p->weights ? ga_mul(x, p->weights) : x, p->axes);
}

static ga_array *mean(ga_array *x, const population *p) {
    if (ga_is_integer(x->type) && !is_narrow(x)) {
        // A double holds each half exactly, so large elements that cancel leave the right remainder. The low
        // half is signed, so that a small element has no other.
        ga_array *high =
            ga_with(ga_op_shift_right, ga_plus(ga_with(ga_op_shift_right, x, HALF_WORD - 1), 1), 1);
        ga_array *low = weighted_sum(ga_cast(x, s32), p);
        return ga_div(ga_add(ga_times(weighted_sum(high, p), ldexp(1, HALF_WORD)), low), p->total);
    }
    x = ga_cast(x, p->type);
    ga_array *sum = weighted_sum(x, p);
    if (p->roomy) return ga_div(sum, p->total);
    // The second sum cannot overflow, but loses digits of the tiniest numbers.
    double shrink = ldexp(1, -GA_SUM_HEADROOM);
    ga_array *shrunk = p->weights ? weighted_sum(ga_times(x, shrink), p) : ga_shrunk_sum(x, p->axes);
    ga_array *fits = ga_finite(sum);
    return ga_div(ga_select(fits, sum, shrunk), ga_select(fits, p->total, ga_times(p->total, shrink)));
}

// Measuring from each line's first element saves a pass. It is within sqrt(n) standard deviations of the
// mean, so at most log2(n) of a double's spare bits cancel. Null if there are none, or slicing x could store
// it.
static ga_array *first_of(ga_array *x, const population *p) {
    if (!p->roomy || p->weights || !x->count || ga_is_pending(x)) return NULL;
    for (int d = 0; d < GA_RANK; d++)
        if (p->axes >> d & 1) x = ga_part(x, d, 0, 1);
    return x;
}

static deviations deviations_of(ga_array *x, ga_array *first, const population *p) {
    if (p->roomy) return (deviations){ga_sub(ga_cast(x, p->type), first ? first : mean(x, p)), NULL};
    if (ga_is_integer(x->type) && ga_size(x->type) == ga_size(p->type)) {
        // The offset goes before the cast, which would round away the differences. Unsigned, they are exact.
        af_dtype distance = p->type == f64 ? u64 : u32;
        x = ga_sub(ga_cast(x, distance), ga_cast(ga_reduce(ga_op_min, x, p->axes), distance));
    }
    x = ga_cast(x, p->type);
    // An element with no weight must not set the scale. If it is NaN, it stays so.
    if (p->weights) x = ga_mul(x, ga_cast(p->weights, b8));
    // One factor for a whole line is cheaper than scaling each element, but must itself be in range.
    int limit = ga_exponent_limit(x->type);
    ga_array *exponent = ga_between(top_exponent(x, p->axes), -limit, limit);
    ga_array *factor = ga_scaled(ga_number(x->type, 1), ga_times(exponent, -1));
    return (deviations){ga_sub(ga_mul(x, factor), ga_mul(mean(x, p), factor)), exponent};
}

// Unlike max, this keeps NaN.
static ga_array *not_negative(ga_array *x) {
    return ga_select(ga_with(ga_op_lt, x, 0), ga_number(x->type, 0), x);
}

// The sum of a * b, less the share that their remaining means have in it: the corrected two-pass formula.
static ga_array *comoment(ga_array *a, ga_array *b, const population *p) {
    ga_array *a_sum = weighted_sum(a, p), *b_sum = a == b ? a_sum : weighted_sum(b, p);
    ga_array *share = ga_mul(a_sum, ga_div(b_sum, p->total));
    ga_array *moment = ga_sub(weighted_sum(ga_mul(a, b), p), share);
    // There is no distance from an infinite mean.
    return a == b ? not_negative(moment) : ga_add(moment, ga_times(share, 0));
}

static ga_array *per_degree_of_freedom(ga_array *moment, const population *p, bool sample) {
    return ga_div(moment, sample ? not_negative(ga_sub(p->total, p->one)) : p->total);
}

static ga_array *real_statistic(ga_statistic kind, ga_array *x, ga_array *first, const population *p,
                                bool sample) {
    if (kind == GA_MEAN) return mean(x, p);
    deviations d = deviations_of(x, first, p);
    ga_array *result = per_degree_of_freedom(comoment(d.values, d.values, p), p, sample);
    if (kind == GA_DEVIATION) result = ga_unary(ga_op_sqrt, result);
    if (!d.exponent) return result;
    return ga_scaled(result, kind == GA_DEVIATION ? d.exponent : ga_times(d.exponent, 2));
}

static ga_array *statistic(ga_statistic kind, ga_array *x, ga_array *weights, unsigned axes, bool sample) {
    population p = population_of(x, weights, axes);
    ga_array *first = kind == GA_MEAN ? NULL : first_of(x, &p);
    if (!ga_is_complex(x->type)) return real_statistic(kind, x, first, &p, sample);
    ga_array *re =
        real_statistic(kind, ga_unary(ga_op_real, x), first ? ga_unary(ga_op_real, first) : NULL, &p, sample);
    ga_array *im =
        real_statistic(kind, ga_unary(ga_op_imag, x), first ? ga_unary(ga_op_imag, first) : NULL, &p, sample);
    return kind == GA_MEAN ? ga_binary(ga_op_complex, re, im)
                           : ga_cast(ga_add(re, im), ga_promote(p.type, c32));
}

// The textbook formula, whose derivative needs none of the care above.
static ga_array *plain_statistic(ga_statistic kind, ga_array *x, ga_array *weights, unsigned axes,
                                 bool sample) {
    x = ga_cast(x, kind == GA_DEVIATION ? ga_promote(x->type, ga_widest_real()) : ga_statistic_type(x->type));
    af_dtype part = ga_types[x->type].part;
    ga_array *total = weights ? ga_sum_over(ga_broadcast(ga_cast(weights, part), x->shape), axes)
                              : ga_number(part, (double)ga_reduced_length(x, axes));
    if (kind != GA_MEAN) {
        ga_array *distance = ga_sub(x, ga_mean(x, weights, axes));
        x = ga_mul(distance, ga_conjugate(distance));
    }
    ga_array *result = ga_div(ga_sum_over(weights ? ga_mul(x, weights) : x, axes),
                              sample && kind != GA_MEAN ? ga_plus(total, -1) : total);
    return kind == GA_DEVIATION ? ga_unary(ga_op_sqrt, result) : result;
}

ga_array *ga_statistic_of(ga_statistic kind, ga_array *x, ga_array *weights, unsigned axes, bool sample) {
    ga_array *y = GA_UNTRACKED(statistic(kind, x, weights, axes, sample));
    if (!ga_is_tracked(x) && !(weights && ga_is_tracked(weights))) return y;
    return ga_differentiated_as(y, plain_statistic(kind, x, weights, axes, sample));
}

ga_array *ga_mean(ga_array *x, ga_array *weights, unsigned axes) {
    return ga_cast(ga_statistic_of(GA_MEAN, x, weights, axes, false), ga_statistic_type(x->type));
}

ga_array *ga_variance(ga_array *x, ga_array *weights, unsigned axes, bool sample) {
    return ga_cast(ga_statistic_of(GA_VARIANCE, x, weights, axes, sample), ga_statistic_type(x->type));
}

ga_array *ga_covariance(ga_array *x, ga_array *y, unsigned axes, bool sample) {
    population p = population_of(x, NULL, axes);
    deviations a = deviations_of(x, first_of(x, &p), &p),
               b = x == y ? a : deviations_of(y, first_of(y, &p), &p);
    ga_array *result = per_degree_of_freedom(comoment(a.values, b.values, &p), &p, sample);
    return a.exponent && b.exponent ? ga_scaled(result, ga_add(a.exponent, b.exponent)) : result;
}

ga_array *ga_correlation(ga_array *x, ga_array *y) {
    population p = population_of(x, NULL, GA_ALL_AXES);
    ga_array *a = deviations_of(x, first_of(x, &p), &p).values,
             *b = deviations_of(y, first_of(y, &p), &p).values;
    ga_array *r =
        ga_div(comoment(a, b, &p), ga_unary(ga_op_sqrt, ga_mul(comoment(a, a, &p), comoment(b, b, &p))));
    return ga_select(ga_unary(ga_op_is_nan, r), r, ga_between(r, -1, 1));
}
