#include "ops/network/attention.h"

#include <float.h>
#include <math.h>

#include "ops/data/formula.h"
#include "ops/network/passes.h"

// Minus infinity becomes the least finite number, so that the difference of two is not NaN.
static ga_array *bounded(ga_array *logarithms) {
    return ga_with(ga_op_at_least, logarithms, logarithms->type == f64 ? -DBL_MAX : -FLT_MAX);
}

// The mean of the parts' results, each weighted by its sum of exponentials.
static ga_array *joined(ga_array *parts, ga_array **log_sums) {
    ga_array *top = bounded(ga_reduce(ga_op_max, *log_sums, 1U << GA_PARTS_AXIS));
    ga_array *weights = ga_unary(ga_op_exp, ga_sub(*log_sums, top));
    ga_array *total = ga_sum_over(weights, 1U << GA_PARTS_AXIS);
    *log_sums = ga_add(top, ga_unary(ga_op_log, total));
    // The heaviest part weighs 1, so the bound changes only a total of 0. Fused, these would leave a query's
    // features to one thread.
    ga_array *shares = ga_stored(ga_div(weights, ga_with(ga_op_at_least, total, 1)));
    return ga_sum_over(ga_mul(parts, shares), 1U << GA_PARTS_AXIS);
}

ga_array *ga_attention(const ga_attention_inputs *in, ga_array **log_sums) {
    ga_shape shape = ga_shape_with(in->q->shape, 0, in->v->dims[0]);
    af_dtype type = in->q->type, compute = ga_types[type].compute;
    ga_array *logs = NULL, *out = NULL;
    if (in->q->count && in->v->count) {
        out = ga_run_attention_pass(GA_TO_RESULT, in, NULL, &logs);
        if (out->dims[GA_PARTS_AXIS] > 1) out = joined(out, &logs);
    } else {
        out = ga_zeros(type, shape);
        logs = ga_constant(compute, ga_shape_with(shape, 0, 1), ga_value_from(compute, -INFINITY, 0));
    }
    if (log_sums) *log_sums = logs;
    return ga_cast(out, type);
}

// Adds up a pass's parts, and whatever heads and batches share an element of x.
static ga_array *summed_like(ga_array *x, ga_array *parts) {
    const dim_t *dims = parts->dims;
    ga_shape runs =
        GA_SHAPE(dims[0], dims[1], dims[2] / x->dims[2], x->dims[2], dims[3], dims[GA_PARTS_AXIS]);
    if (parts->count == x->count) return parts;
    unsigned axes = 1U << 2 | (x->dims[3] == 1 ? 1U << 4 : 0) | 1U << 5;
    return ga_reshape(ga_reduce(ga_op_add, ga_reshape(parts, runs), axes), x->shape);
}

void ga_attention_gradients(ga_array *gradients[3], const ga_attention_inputs *in, ga_array *out,
                            ga_array *log_sums, ga_array *cotangent) {
    static const ga_attention_pass passes[] = {GA_TO_QUERIES, GA_TO_KEYS, GA_TO_VALUES};
    ga_array *of[] = {in->q, in->k, in->v};
    if (ga_failed() || !out->count || !in->v->count) {
        for (int i = 0; i < GA_LENGTH(of); i++) gradients[i] = ga_zeros(of[i]->type, of[i]->shape);
        return;
    }
    af_dtype compute = ga_types[out->type].compute;
    cotangent = ga_broadcast(ga_cast(cotangent, out->type), out->shape);
    ga_attention_trace trace = {cotangent, bounded(log_sums),
                                ga_sum_over(ga_mul(ga_cast(cotangent, compute), ga_cast(out, compute)), 1)};
    for (int i = 0; i < GA_LENGTH(of); i++) {
        ga_array *sum = summed_like(of[i], ga_run_attention_pass(passes[i], in, &trace, NULL));
        gradients[i] = ga_cast(passes[i] == GA_TO_VALUES ? sum : ga_times(sum, in->scale), of[i]->type);
    }
}
