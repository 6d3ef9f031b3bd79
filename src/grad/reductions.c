#include "grad/reductions.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/reduce/scan.h"

static void pull_sum(const ga_pullback *p) {
    const ga_reducing *how = p->parameters;
    p->gradients[0] = how->shrunk ? ga_times(p->cotangents[0], ldexp(1, -GA_SUM_HEADROOM)) : p->cotangents[0];
}

// Each factor's slope is the product of those before it and those after. A quotient would fail at a zero.
static void pull_product(const ga_pullback *p) {
    unsigned axes = ((const ga_reducing *)p->parameters)->axes;
    ga_array *x = ga_conjugate(p->inputs[0]), *share = p->cotangents[0];
    for (int d = 0; d < GA_RANK; d++) {
        if (!(axes >> d & 1)) continue;
        ga_array *after = ga_flip(ga_scan(ga_op_mul, ga_flip(x, d), d, false), d);
        share = ga_binary(ga_op_times_or_zero, share, ga_mul(ga_scan(ga_op_mul, x, d, false), after));
        x = ga_reduce(ga_op_mul, x, 1U << d);
    }
    p->gradients[0] = share;
}

// Ties share equally.
static void pull_extreme(const ga_pullback *p) {
    ga_array *g = p->cotangents[0], *wins = ga_binary(ga_op_eq, p->inputs[0], p->outputs[0]);
    af_dtype type = ga_types[ga_types[g->type].compute].part;
    ga_array *winners = ga_sum_over(ga_cast(wins, type), ((const ga_reducing *)p->parameters)->axes);
    p->gradients[0] = ga_only(wins, ga_div(g, winners));
}

const ga_rule *ga_reduction_rule(ga_op op) {
    static const ga_rule sum = {.pull = pull_sum}, product = {.pull = pull_product, {1}},
                         extreme = {.pull = pull_extreme, {1 | GA_NEEDS_OUTPUTS}};
    return op == ga_op_add ? &sum : op == ga_op_mul ? &product : &extreme;
}
