#include "ops/network/attention_rule.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/linear/product.h"
#include "ops/network/attention.h"

// The definition, whose nodes have rules of their own.
static ga_array *by_formula(const ga_attention_inputs *in) {
    ga_array *q = ga_floats(in->q), *never = ga_number(q->type, -INFINITY);
    dim_t run = q->dims[2] / in->k->dims[2], keys = in->k->dims[1], queries = q->dims[1];
    ga_array *k = ga_repeat(ga_floats(in->k), 2, run), *v = ga_repeat(ga_floats(in->v), 2, run);
    ga_value one = ga_value_from(q->type, 1, 0);
    ga_array *scores =
        ga_times(ga_product(one, (ga_factor){k, AF_MAT_TRANS}, (ga_factor){q, AF_MAT_NONE}), in->scale);
    if (in->mask)
        scores = in->mask->type == b8 ? ga_select(in->mask, scores, never)
                                      : ga_add(scores, ga_cast(in->mask, q->type));
    if (in->causal)
        scores = ga_select(ga_binary(ga_op_le, ga_steps(0, 0, keys), ga_steps(1, keys - queries, queries)),
                           scores, never);
    ga_array *top = GA_UNTRACKED(ga_reduce(ga_op_max, scores, 1)), *sees = ga_binary(ga_op_ne, top, never);
    ga_array *weights = ga_unary(ga_op_exp, ga_sub(scores, ga_only(sees, top)));
    weights = ga_div(weights, ga_select(sees, ga_sum_over(weights, 1), ga_number(q->type, 1)));
    return ga_product(one, (ga_factor){v, AF_MAT_NONE}, (ga_factor){weights, AF_MAT_NONE});
}

enum { Q, K, V, LOG_SUMS, MASK };

static void pull_attention(const ga_pullback *p) {
    ga_attention_inputs in = *(const ga_attention_inputs *)p->parameters;
    in.q = p->inputs[Q], in.k = p->inputs[K], in.v = p->inputs[V];
    in.mask = p->count > MASK ? p->inputs[MASK] : NULL;
    ga_attention_gradients(p->gradients, &in, p->outputs[0], p->inputs[LOG_SUMS], p->cotangents[0]);
}

ga_array *ga_tracked_attention(const ga_attention_inputs *in) {
    static const ga_rule rule = {pull_attention, .needs = {GA_NEEDS_ALL, GA_NEEDS_ALL, GA_NEEDS_ALL}};
    bool of_mask = in->mask && ga_is_tracked(in->mask);
    if ((!of_mask && !GA_ANY_TRACKED(in->q, in->k, in->v)) || !in->q->count || !in->v->count)
        return ga_attention(in, NULL);
    ga_array *log_sums = NULL, *out = GA_UNTRACKED(ga_attention(in, &log_sums));
    if (of_mask || ga_is_tracking_twice()) return ga_differentiated_as(out, by_formula(in));
    ga_array *inputs[] = {in->q, in->k, in->v, log_sums, in->mask};
    return ga_result_of(out,
                        &(ga_operation){.rule = &rule, in->mask ? MASK + 1 : MASK, inputs, in, sizeof *in});
}
