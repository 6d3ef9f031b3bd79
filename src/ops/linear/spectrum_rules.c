// A cotangent is first expressed in the basis of the vectors. There its diagonal belongs to the values, and
// the rest to the turning of each pair of vectors, which is the faster the closer their values are.
#include "ops/linear/spectrum_rules.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/linear/lapack.h"
#include "ops/linear/product.h"

static ga_array *over(ga_array *a, ga_array *b) { return ga_binary(ga_op_over_or_zero, a, b); }

static ga_array *as_row(ga_array *values) { return ga_swap_axes(values, 0, 1); }
static ga_array *skew_part(ga_array *x) { return ga_times(ga_sub(x, ga_adjoint(x)), 0.5); }
static ga_array *or_zeros(ga_array *g, const ga_array *y) { return g ? g : ga_zeros(y->type, y->shape); }

// A row that tells which columns of a cotangent are not all 0.
static ga_array *in_use(ga_array *g) { return ga_reduce(ga_op_max, ga_unary(ga_op_is_nonzero, g), 1); }

// `turns` over the gaps between the values, with `own` on the diagonal. Two equal values are no trouble
// unless one of their vectors is `used`.
static ga_array *in_basis(ga_array *own, ga_array *turns, ga_array *values, ga_array *used) {
    ga_array *diagonal = ga_eye(b8, GA_SHAPE(values->dims[0], values->dims[0]));
    ga_array *gaps = ga_select(diagonal, ga_number(values->type, 1), ga_sub(as_row(values), values));
    ga_array *unknown =
        ga_binary(ga_op_both, ga_unary(ga_op_is_zero, gaps), ga_binary(ga_op_either, used, as_row(used)));
    return ga_select(diagonal, own, ga_select(unknown, ga_number(values->type, NAN), over(turns, gaps)));
}

static void pull_hermitian(const ga_pullback *p) {
    ga_array *values = p->outputs[0], *v = p->outputs[1], *g = or_zeros(p->cotangents[0], values);
    ga_array *by_v = p->cotangents[1];
    ga_array *left =
        by_v ? ga_matrix_product(v, in_basis(g, skew_part(ga_adjoint_times(v, by_v)), values, in_use(by_v)))
             : ga_mul(v, as_row(g));
    ga_array *whole = ga_times_adjoint(left, v);
    p->gradients[0] = ga_lower_half(ga_add(whole, ga_adjoint(whole)));
}

void ga_enter_hermitian(ga_array *results[2], ga_array *x) {
    static const ga_rule rule = {.pull = pull_hermitian, {GA_NEEDS_OUTPUTS}};
    ga_enter_operation(&(ga_operation){.rule = &rule, 1, &x}, 2, results);
}

// One side's singular vectors, as columns, and what the rule needs of their cotangent.
typedef struct {
    ga_array *vectors, *turns, *used;
    ga_array *outside; // the part that they do not span, over the values; or null
} side;

static side side_of(ga_array *vectors, ga_array *g, ga_array *values) {
    side s = {vectors, ga_number(vectors->type, 0), ga_number(b8, 0), NULL};
    if (!g) return s;
    ga_array *inside = ga_adjoint_times(vectors, g);
    s.turns = skew_part(inside), s.used = in_use(g);
    if (vectors->dims[0] > vectors->dims[1])
        s.outside = over(ga_sub(g, ga_matrix_product(vectors, inside)), as_row(values));
    return s;
}

static void pull_svd(const ga_pullback *p) {
    ga_array *values = p->outputs[1], *g = or_zeros(p->cotangents[1], values), *by_vh = p->cotangents[2];
    side u = side_of(p->outputs[0], p->cotangents[0], values);
    side v = side_of(ga_adjoint(p->outputs[2]), by_vh ? ga_adjoint(by_vh) : NULL, values);
    ga_array *left = ga_mul(u.vectors, as_row(g));
    if (p->cotangents[0] || by_vh) {
        // Over s_j^2 - s_i^2, whose squares could leave the range. On the diagonal, complex vectors change
        // their phases.
        ga_array *turns = over(ga_add(ga_mul(u.turns, as_row(values)), ga_mul(values, v.turns)),
                               ga_add(values, as_row(values)));
        ga_array *phases = over(ga_sub(u.turns, v.turns), ga_times(values, 2));
        left = ga_matrix_product(u.vectors, in_basis(ga_add(g, phases), ga_times(turns, 2), values,
                                                     ga_binary(ga_op_either, u.used, v.used)));
    }
    ga_array *share = ga_times_adjoint(u.outside ? ga_add(left, u.outside) : left, v.vectors);
    p->gradients[0] = v.outside ? ga_add(share, ga_times_adjoint(u.vectors, v.outside)) : share;
}

void ga_enter_svd(ga_array *results[3], ga_array *x) {
    static const ga_rule rule = {.pull = pull_svd, {GA_NEEDS_OUTPUTS}};
    ga_enter_operation(&(ga_operation){.rule = &rule, 1, &x}, 3, results);
}

// At a constant rank. Unlike the rule of the vectors, this holds for equal values
// too. `a` is not wide, so every square matrix here is small.
static ga_array *through_pseudoinverse(ga_array *a, ga_array *y, ga_array *g) {
    ga_array *left = ga_adjoint_times(g, ga_times_adjoint(y, y)),
             *right = ga_adjoint_times(y, ga_times_adjoint(y, g));
    left = ga_sub(left, ga_matrix_product(a, ga_matrix_product(y, left)));
    right = ga_sub(right, ga_matrix_product(right, ga_matrix_product(y, a)));
    return ga_sub(ga_add(left, right), ga_adjoint_times(y, ga_times_adjoint(g, y)));
}

// What that misses if the values that were left out are not 0. Their vectors then mix with the others' more
// readily, the closer the values are.
static ga_array *through_left_out(ga_array *const *in, ga_array *g) {
    ga_array *u = in[GA_LEFT_VECTORS], *values = in[GA_VALUES], *vh = in[GA_RIGHT_VECTORS],
             *kept = in[GA_KEPT_VALUES];
    ga_array *inside = ga_adjoint(ga_matrix_product(vh, ga_matrix_product(g, u))), *skew = skew_part(inside);
    ga_array *large = ga_select(kept, values, as_row(values));
    ga_array *small =
        ga_only(ga_binary(ga_op_ne, kept, as_row(kept)), ga_select(kept, as_row(values), values));
    ga_array *weight = over(over(small, large), large);
    ga_array *mixed = ga_sub(over(ga_mul(weight, ga_sub(inside, skew)), ga_sub(large, small)),
                             over(ga_mul(weight, skew), ga_add(large, small)));
    return ga_matrix_product(u, ga_matrix_product(mixed, vh));
}

static void pull_pseudoinverse(const ga_pullback *p) {
    ga_array *a = p->inputs[GA_MATRIX], *y = p->outputs[0], *g = p->cotangents[0];
    ga_array *share = a->dims[0] >= a->dims[1]
                          ? through_pseudoinverse(a, y, g)
                          : ga_adjoint(through_pseudoinverse(ga_adjoint(a), ga_adjoint(y), ga_adjoint(g)));
    p->gradients[GA_MATRIX] = ga_add(share, through_left_out(p->inputs, g));
}

void ga_enter_pseudoinverse(ga_array **result, ga_array *const from[GA_PSEUDOINVERSE_PARTS]) {
    static const ga_rule rule = {.pull = pull_pseudoinverse, {GA_NEEDS_ALL}};
    ga_enter_operation(&(ga_operation){.rule = &rule, GA_PSEUDOINVERSE_PARTS, from}, 1, result);
}
