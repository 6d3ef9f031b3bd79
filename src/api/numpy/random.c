// NumPy's distributions. Those that reject some draws take one number from the engine, as a seed.
#include "api/random.h"

#include <float.h>

#include "api/expression.h"
#include "exec/item.h"
#include "io/numbers.h"
#include "ops/data/formula.h"
#include "ops/data/index.h"
#include "ops/data/kernels/items.def"
#include "ops/data/mixed.h"
#include "ops/reduce/bins.h"
#include "ops/reduce/rank.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"
#include "ops/reduce/sort.h"

// Past this a double would not hold every count.
#define MOST_EVENTS 0x1p52

static ga_array *seed_from(af_random_engine engine) { return ga_draw_uniform(u64, GA_SHAPE(1), engine); }

// From 0 to `most`, as u32 if that holds them, and else as u64.
static ga_array *integers_up_to(uint64_t most, ga_shape shape, af_random_engine engine) {
    af_dtype type = most <= UINT32_MAX ? u32 : u64;
    ga_array *arrays[] = {ga_new(type, shape), seed_from(engine)};
    uint64_t mask = UINT64_MAX >> __builtin_clzll(most | 1);
    ga_call_item(&ga_item_random_below, type, ga_count(shape), arrays, (dim_t[]){(dim_t)most, (dim_t)mask});
    return arrays[0];
}

af_array afx_random_integers(long long low, long long high, unsigned ndims, const dim_t *dims, af_dtype type,
                             af_random_engine engine) {
    GA_BEGIN_EXPRESSION();
    ga_shape shape = ga_in_shape(ndims, dims, 0);
    type = ga_in_type(type);
    ga_check(ga_is_integer(type), AF_ERR_TYPE, "type is %s; expected an integer type", ga_types[type].name);
    ga_allow_long_double();
    if (!ga_check(low < high, AF_ERR_ARG, "low is %lld and high is %lld; expected low < high", low, high) ||
        !ga_check(ga_type_holds(type, low) && ga_type_holds(type, high - 1), AF_ERR_ARG,
                  "%s does not hold %lld to %lld", ga_types[type].name, low, high - 1))
        return ga_give(ga_none());
    ga_array *x = ga_cast(integers_up_to((uint64_t)high - 1 - (uint64_t)low, shape, engine), type);
    return ga_give(low ? ga_add(x, ga_integer(type, low)) : x);
}

// The order of random keys, of which two are equal once in 2^65 / n^2 calls.
static ga_array *permutation(dim_t n, af_random_engine engine) {
    if (!n) return ga_new(s64, GA_SHAPE(0));
    ga_array *order;
    ga_sort_index(ga_draw_uniform(u64, GA_SHAPE(n), engine), 0, true, &order);
    return ga_cast(order, s64);
}

af_array afx_random_permutation(dim_t n, af_random_engine engine) {
    GA_BEGIN_EXPRESSION();
    ga_in_count(n, "n", 0);
    return GA_GIVE(permutation(n, engine));
}

static bool check_probabilities(ga_array *p, dim_t needed) {
    ga_array *valid = ga_binary(ga_op_both, ga_with(ga_op_ge, p, 0), ga_finite(p));
    ga_array *facts[] = {ga_reduce_as(GA_COUNT, valid, 1), ga_reduce_as(GA_COUNT, p, 1)};
    ga_eval_many(2, facts);
    ga_check(ga_first_integer(facts[0]) == p->count, AF_ERR_ARG,
             "p holds a negative number, an infinity or NaN");
    dim_t possible = ga_first_integer(facts[1]);
    return ga_check(possible >= needed, AF_ERR_ARG, "p has %lld elements above 0; expected at least %lld",
                    possible, needed);
}

static ga_array *weighted_positions(ga_array *p, dim_t size, bool replace, af_random_engine engine) {
    p = ga_stored(ga_cast(ga_truth(p), ga_widest_real()));
    if (!check_probabilities(p, replace ? 1 : size)) return ga_none();
    p = ga_div(p, ga_reduce(ga_op_max, p, 1));
    // A draw of 0 could pick an element whose probability is 0.
    ga_array *u = ga_draw_uniform(p->type, replace ? GA_SHAPE(size) : p->shape, engine), *positions;
    u = ga_with(ga_op_max, u, FLT_MIN);
    if (replace) {
        ga_array *ends = ga_scan(ga_op_add, p, 0, true);
        return ga_search(ends, ga_mul(u, ga_last_element(ends)), false);
    }
    // Each element arrives after an exponential time, and the first to arrive are picked.
    ga_array *time =
        ga_sub(ga_unary(ga_op_log, ga_times(ga_unary(ga_op_log, u), -1)), ga_unary(ga_op_log, p));
    ga_top(ga_select(p, time, ga_number(p->type, INFINITY)), 0, size, true, &positions);
    return positions;
}

static ga_array *chosen_positions(dim_t n, dim_t size, bool replace, ga_array *p, af_random_engine engine) {
    if (!size) return ga_new(s64, GA_SHAPE(0));
    if (p) return weighted_positions(p, size, replace, engine);
    if (replace) return integers_up_to((uint64_t)n - 1, GA_SHAPE(size), engine);
    ga_array *positions;
    ga_top(ga_draw_uniform(u64, GA_SHAPE(n), engine), 0, size, true, &positions);
    return positions;
}

af_array afx_random_choice(af_array in, dim_t size, bool replace, af_array p, af_random_engine engine) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in), *weights = p ? ga_in_vector(p) : NULL;
    dim_t n = x->dims[0];
    ga_in_count(size, "size", 0);
    ga_check(size <= n || (replace && n), AF_ERR_ARG, "size is %lld, but there are %lld to pick from", size,
             n);
    if (weights && ga_in_real(weights, "p", AF_ERR_TYPE))
        ga_check(weights->count == n, AF_ERR_SIZE, "p has %lld elements; expected %lld", weights->count, n);
    return GA_GIVE(ga_lookup(x, 0, chosen_positions(n, size, replace, weights, engine)));
}

// One element, or one for each of the result's.
static ga_array *in_parameter(afx_operand operand, const char *name, double most, const ga_array *result,
                              af_dtype type) {
    ga_array *x = ga_in_operand(operand, name);
    if (ga_in_real(x, name, AF_ERR_TYPE) && !operand.is_array) {
        double number[2];
        ga_value_parts(x->type, x->value, number);
        ga_check(number[0] >= 0 && number[0] <= most, AF_ERR_ARG, "%s is %g; expected 0 to %g", name,
                 number[0], most);
    }
    ga_in_fills(x, name, result, "dims");
    return ga_cast(x->count == 1 || ga_failed() ? x : ga_broadcast(x, result->shape), type);
}

af_array afx_random_gamma_operands(afx_operand shape, unsigned ndims, const dim_t *dims, af_dtype type,
                                   af_random_engine engine) {
    ga_begin_expression("afx_random_gamma");
    type = ga_in_type(type);
    ga_check(type == f32 || type == f64, AF_ERR_TYPE, "type is %s; expected f32 or f64", ga_types[type].name);
    ga_array *out = ga_new(type, ga_in_shape(ndims, dims, 0)),
             *k = in_parameter(shape, "shape", INFINITY, out, type);
    ga_array *arrays[] = {out, seed_from(engine), k};
    if (!ga_failed()) ga_call_item(&ga_item_random_gamma, type, out->count, arrays, (dim_t[]){k->count > 1});
    return ga_give(arrays[0]);
}

af_array afx_random_poisson_operands(afx_operand lam, unsigned ndims, const dim_t *dims,
                                     af_random_engine engine) {
    ga_begin_expression("afx_random_poisson");
    af_dtype type = ga_widest_real();
    ga_array *out = ga_new(s64, ga_in_shape(ndims, dims, 0)),
             *mean = in_parameter(lam, "lam", MOST_EVENTS, out, type);
    ga_array *arrays[] = {out, seed_from(engine), mean};
    if (!ga_failed())
        ga_call_item(&ga_item_random_poisson, type, out->count, arrays, (dim_t[]){mean->count > 1});
    return ga_give(arrays[0]);
}

af_array afx_random_binomial_operands(afx_operand n, afx_operand p, unsigned ndims, const dim_t *dims,
                                      af_random_engine engine) {
    ga_begin_expression("afx_random_binomial");
    af_dtype type = ga_widest_real();
    ga_array *out = ga_new(s64, ga_in_shape(ndims, dims, 0));
    if (!n.is_array && (n.type == f32 || n.type == f64))
        ga_check(n.as.real == floor(n.as.real), AF_ERR_ARG, "n is %g; expected a whole number", n.as.real);
    ga_array *trials = in_parameter(n, "n", MOST_EVENTS, out, type),
             *chance = in_parameter(p, "p", 1, out, type);
    ga_array *arrays[] = {out, seed_from(engine), trials, chance};
    if (!ga_failed())
        ga_call_item(&ga_item_random_binomial, type, out->count, arrays,
                     (dim_t[]){trials->count > 1, chance->count > 1});
    return ga_give(arrays[0]);
}
