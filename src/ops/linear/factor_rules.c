#include "ops/linear/factor_rules.h"

#include "ops/data/formula.h"
#include "ops/linear/product.h"
#include "ops/linear/solve.h"

// u^-1 b, for an upper triangle u.
static ga_array *left_quotient(ga_array *u, ga_array *b, bool unit_diagonal) {
    return ga_solve_triangle(u, b, true, unit_diagonal, &(ga_array *){NULL});
}

// b u^-H.
static ga_array *over_adjoint(ga_array *b, ga_array *u) {
    return ga_adjoint(left_quotient(u, ga_adjoint(b), false));
}

// Murray (2016). The factors are of the one triangle that is read, and the other passes through.
static void pull_cholesky(const ga_pullback *p) {
    bool upper = *(const bool *)p->parameters;
    ga_array *l = upper ? ga_adjoint(p->outputs[0]) : p->outputs[0];
    ga_array *g = upper ? ga_adjoint(p->cotangents[0]) : p->cotangents[0],
             *inside = ga_triangle(g, false, false);
    ga_array *u = ga_adjoint(ga_triangle(l, false, false));
    ga_array *s = over_adjoint(left_quotient(u, ga_lower_half(ga_matrix_product(u, inside)), false), u);
    ga_array *share = ga_add(ga_lower_half(ga_add(s, ga_adjoint(s))), ga_sub(g, inside));
    p->gradients[0] = upper ? ga_adjoint(share) : share;
}

ga_array *ga_cholesky(ga_array *x, bool upper, ga_array **info) {
    static const ga_rule rule = {.pull = pull_cholesky, {GA_NEEDS_OUTPUTS}};
    return GA_RULED(ga_factor_cholesky(x, upper, info), rule, upper, x);
}

static ga_array *below_diagonal(ga_array *x) { return ga_sub(x, ga_triangle(x, true, false)); }

// Of L U, whose change dL U + L dU falls into the two triangles once it is divided by both factors.
static void pull_lu(const ga_pullback *p) {
    ga_array *packed = p->outputs[0], *g = p->cotangents[0];
    ga_array *l = ga_triangle(packed, false, true), *u = ga_triangle(packed, true, false);
    ga_array *inner = ga_add(below_diagonal(ga_adjoint_times(l, below_diagonal(g))),
                             ga_triangle(ga_times_adjoint(ga_triangle(g, true, false), u), true, false));
    p->gradients[0] = over_adjoint(left_quotient(ga_adjoint(l), inner, true), u);
}

ga_array *ga_tracked_lu(ga_factors lu, ga_array *x) {
    static const ga_rule rule = {.pull = pull_lu, {GA_NEEDS_OUTPUTS}};
    if (!ga_is_tracked(x) || x->dims[0] != x->dims[1]) return lu.packed;
    ga_array *product = ga_rows_in(x, ga_row_order(lu.column, x->dims[0]));
    return ga_result_of(lu.packed, &(ga_operation){.rule = &rule, 1, &product});
}

static ga_array *r_of(ga_array *q, ga_array *x) { return ga_triangle(ga_adjoint_times(q, x), true, false); }

// For an input that is not wide, and an R with a real diagonal.
static void pull_q(const ga_pullback *p) {
    ga_array *q = p->outputs[0], *g = p->cotangents[0], *half = ga_lower_half(ga_adjoint_times(g, q));
    p->gradients[0] =
        over_adjoint(ga_sub(g, ga_matrix_product(q, ga_add(half, ga_adjoint(half)))), r_of(q, p->inputs[0]));
}

void ga_track_qr(ga_array **q, ga_array **r, ga_array *x) {
    static const ga_rule rule = {.pull = pull_q, {GA_NEEDS_ALL}};
    if (!ga_is_tracked(x) || ga_failed() || (*q)->dims[1] > x->dims[1]) return;
    ga_array *spanned = ga_part(x, 1, 0, (*q)->dims[1]);
    *q = ga_result_of(*q, &(ga_operation){.rule = &rule, 1, &spanned});
    *r = ga_differentiated_as(*r, r_of(*q, x));
}
