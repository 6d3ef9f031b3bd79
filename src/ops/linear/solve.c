#include "ops/linear/solve.h"
#include "graph/gather.h"

#include <math.h>

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/linear/kernels/items.def"
#include "ops/linear/product.h"
#include "ops/linear/singular.h"
#include "ops/linear/subset.h"
#include "ops/reduce/sort.h"

static ga_array *no_bad_pivots(const ga_array *a) { return ga_zeros(s32, GA_EACH_OF(a, 1, 1)); }

static ga_array *solve_small(ga_small_lu lu, ga_array *b, ga_array **info) {
    ga_array *x = ga_new(b->type, GA_EACH_OF(lu.factors, b->dims[0], b->dims[1]));
    ga_array *arrays[] = {x, lu.factors, lu.swaps, b, lu.suspects, lu.powers};
    ga_call_item(&ga_item_small_solve, x->type, x->dims[1] * x->dims[2] * x->dims[3], arrays,
                 (dim_t[]){b->dims[0], b->dims[1], b->dims[1] * b->dims[2] * b->dims[3]});
    *info = ga_first_bad_pivot(lu.factors);
    return arrays[0];
}

static ga_array *solve_lu(ga_array *factors, ga_array *swaps, ga_array *b, ga_array **info) {
    if (ga_is_small(factors))
        return solve_small((ga_small_lu){factors, swaps, ga_none(), ga_none()}, b, info);
    *info = ga_first_bad_pivot(factors);
    return ga_substitute(&(ga_factors){factors, swaps}, b, false);
}

static ga_array *solve_triangle(ga_array *a, ga_array *b, bool upper, bool unit_diagonal, ga_array **info) {
    ga_factor stored = ga_for_blas((ga_factor){a, AF_MAT_NONE});
    ga_lapack_shape shape = {.routine = GA_TRSM,
                             .op = stored.op,
                             .upper = upper == (stored.op == AF_MAT_NONE),
                             .unit_diagonal = unit_diagonal};
    ga_lapack_arrays arrays = {.out = ga_copy(b), .in = {stored.x}};
    ga_call_lapack(shape, &arrays);
    *info = unit_diagonal ? no_bad_pivots(a) : ga_first_bad_pivot(stored.x);
    return arrays.out;
}

static ga_array *solve_square_suspects(ga_array *a, ga_array *b, ga_array **info) {
    ga_powers powers;
    ga_factors factors = ga_review(a, &powers);
    *info = ga_first_bad_pivot(factors.packed);
    ga_array *x = ga_substitute(&factors, ga_scale_down(b, powers.rows), false);
    return ga_scale_down(x, ga_swap_axes(powers.columns, 0, 1));
}

ga_array *ga_rows_in(ga_array *x, ga_array *order) {
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, x->shape);
    strides[0] = 0;
    return ga_gather(x, ga_add(ga_cast(order, s64), ga_position(x->shape, 0, strides)));
}

static ga_array *columns_in(ga_array *x, ga_array *order) {
    return ga_swap_axes(ga_rows_in(ga_swap_axes(x, 0, 1), order), 0, 1);
}

// Undoes ga_rows_in().
static ga_array *rows_from(ga_array *x, ga_array *order) {
    ga_array *inverse = ga_none();
    ga_sort_index(order, 0, true, &inverse);
    return ga_stored(ga_rows_in(x, inverse));
}

static ga_array *pivot_order(ga_array *x) { return ga_row_order(ga_factor_lu(x).column, x->dims[0]); }

// Scaling the rows would change what is least. Instead rows and columns are ordered so that each reflector
// starts at an element that is large in both, and spreads no heavy row's rounding errors over light ones. The
// libraries' QR does not pivot, so LU finds the orders: the heaviest rows choose the columns, and those the
// rows.
static ga_array *solve_tall_suspects(ga_array *a, ga_array *b, bool adjoint, ga_array **info) {
    ga_array *verdicts = ga_stored(ga_first_bad_pivot(ga_review(a, &(ga_powers){0}).packed)),
             *by_weight = ga_none();
    ga_sort_index(ga_reduce(ga_op_max, ga_sizes(a), 2), 0, false, &by_weight);
    ga_array *heaviest = ga_part(ga_rows_in(a, by_weight), 0, 0, a->dims[1]);
    ga_array *columns = pivot_order(ga_swap_axes(heaviest, 0, 1));
    a = ga_stored(columns_in(a, columns));
    ga_array *rows = pivot_order(a);
    ga_factors factors = ga_factors_of(ga_rows_in(a, rows));
    ga_array *x = ga_substitute(&factors, ga_rows_in(b, adjoint ? columns : rows), adjoint);
    *info = ga_select(verdicts, verdicts, ga_first_bad_pivot(factors.packed));
    return rows_from(x, adjoint ? rows : columns);
}

// `peaks` is b, or anything whose matrices have the same largest sizes.
static ga_array *solve(ga_array *a, ga_array *b, ga_array *peaks, ga_array **info) {
    if (ga_is_small(a)) return solve_small(ga_reviewed_small_lu(a), b, info);
    bool square = a->dims[0] == a->dims[1], wide = a->dims[0] < a->dims[1];
    if (wide) a = ga_adjoint(a);
    size_t mark = ga_scope();
    ga_factors factors = ga_factors_of(a);
    ga_array *x = ga_substitute(&factors, b, wide);
    ga_array *flags = ga_is_suspect(factors.packed, wide ? NULL : x, peaks);
    GA_KEEP_ONLY(mark, x, flags);
    ga_eval_many(2, (ga_array *[]){x, flags});
    ga_subset suspects = ga_subset_where(flags);
    *info = no_bad_pivots(a);
    if (!suspects.count) return x;

    a = ga_of_subset(suspects, a), b = ga_of_subset(suspects, b);
    ga_array *verdicts,
        *again = square ? solve_square_suspects(a, b, &verdicts) : solve_tall_suspects(a, b, wide, &verdicts);
    *info = ga_with_subset(suspects, *info, verdicts);
    return ga_with_subset(suspects, x, again);
}

static ga_array *pivot_products(ga_array *factors, ga_array *swaps, ga_array *suspects, ga_array *powers) {
    af_dtype type = ga_this_device()->doubles ? ga_promote(factors->type, f64) : factors->type;
    dim_t order = factors->dims[0];
    bool in_place = type == factors->type;
    ga_array *pivots = in_place ? factors : ga_cast(ga_diagonal(factors, 0), type);
    ga_array *arrays[] = {ga_new(type, GA_EACH_OF(factors, 1, 1)), pivots, swaps, suspects, powers};
    ga_call_item(&ga_item_determinant, type, arrays[0]->count, arrays,
                 (dim_t[]){order, in_place ? order + 1 : 1, in_place ? order * order : order});
    return arrays[0];
}

static ga_array *determinants_of_suspects(ga_array *x) {
    ga_powers powers;
    ga_factors factors = ga_review(x, &powers);
    ga_array *each = ga_broadcast(ga_integer(s32, 1), GA_EACH_OF(factors.packed, 1, 1));
    ga_array *both = ga_join(1, 2, (ga_array *[]){powers.rows, ga_swap_axes(powers.columns, 0, 1)});
    return pivot_products(factors.packed, factors.column, each, both);
}

static ga_array *determinant(ga_array *x) {
    if (ga_is_small(x)) {
        ga_small_lu lu = ga_reviewed_small_lu(x);
        return pivot_products(lu.factors, lu.swaps, lu.suspects, lu.powers);
    }
    size_t mark = ga_scope();
    ga_factors factors = ga_factors_of(x);
    ga_array *all = pivot_products(factors.packed, factors.column, ga_none(), ga_none());
    ga_array *flags = ga_is_suspect(factors.packed, NULL, NULL);
    if (all->count == 1) {
        // NaN stands for a suspect, so that one read gives the verdict and the value.
        ga_value value = ga_first(all = ga_scope_end(mark, ga_select(flags, ga_number(all->type, NAN), all)));
        double parts[2];
        ga_value_parts(all->type, value, parts);
        return isnan(parts[0]) ? determinants_of_suspects(x) : ga_constant(all->type, all->shape, value);
    }
    GA_KEEP_ONLY(mark, all, flags);
    ga_eval_many(2, (ga_array *[]){all, flags});
    ga_subset suspects = ga_subset_where(flags);
    if (!suspects.count) return all;
    return ga_with_subset(suspects, all, determinants_of_suspects(ga_of_subset(suspects, x)));
}

// Gradients. Each rule solves with the adjoint.

static ga_array *solution(ga_array *a, ga_array *b) { return ga_solve(a, b, &(ga_array *){NULL}); }

static ga_array *minus_outer(ga_array *a, ga_array *b) { return ga_times_adjoint(ga_times(a, -1), b); }

// If a is not square, a change in it also turns the space that the residual or the solution must lie in
// (Golub and Pereyra, 1973).
static void pull_solution(const ga_pullback *p) {
    ga_array *a = p->inputs[0], *x = p->outputs[0], *g = p->cotangents[0];
    ga_array *back = p->gradients[1] = solution(ga_adjoint(a), g);
    if (!p->wanted[0]) return;
    ga_array *share = minus_outer(back, x);
    if (a->dims[0] > a->dims[1]) {
        ga_array *residual = ga_add(p->inputs[1], minus_outer(a, ga_adjoint(x)));
        share = ga_add(share, ga_times_adjoint(residual, solution(a, back)));
    } else if (a->dims[0] < a->dims[1]) {
        ga_array *unreached = ga_add(g, minus_outer(ga_adjoint(a), ga_adjoint(back)));
        share = ga_add(share, ga_times_adjoint(solution(ga_adjoint(a), x), unreached));
    }
    p->gradients[0] = share;
}

ga_array *ga_solve(ga_array *a, ga_array *b, ga_array **info) {
    static const ga_rule rule = {.pull = pull_solution, {GA_NEEDS_ALL, 1}};
    return ga_result_of(GA_UNTRACKED(solve(a, b, b, info)),
                        &(ga_operation){.rule = &rule, GA_ARRAYS_OF(a, b)});
}

static void pull_inverse(const ga_pullback *p) {
    ga_array *y = p->outputs[0];
    p->gradients[0] = minus_outer(ga_times_adjoint(ga_adjoint(y), ga_adjoint(p->cotangents[0])), y);
}

ga_array *ga_inverse(ga_array *a, ga_array **info) {
    static const ga_rule rule = {.pull = pull_inverse, {GA_NEEDS_OUTPUTS}};
    ga_array *identity = ga_eye(a->type, GA_SHAPE(a->dims[0], a->dims[0]));
    return ga_result_of(GA_UNTRACKED(solve(a, identity, ga_number(a->type, 1), info)),
                        &(ga_operation){.rule = &rule, 1, &a});
}

typedef struct {
    bool upper, unit_diagonal;
} triangle;

static void pull_triangular_solution(const ga_pullback *p) {
    const triangle *t = p->parameters;
    ga_array *back = p->gradients[1] = ga_solve_triangle(ga_adjoint(p->inputs[0]), p->cotangents[0],
                                                         !t->upper, t->unit_diagonal, &(ga_array *){NULL});
    if (!p->wanted[0]) return;
    ga_array *share = minus_outer(back, p->outputs[0]);
    p->gradients[0] = t->unit_diagonal ? ga_sub(share, ga_triangle(share, !t->upper, false))
                                       : ga_triangle(share, t->upper, false);
}

ga_array *ga_solve_triangle(ga_array *a, ga_array *b, bool upper, bool unit_diagonal, ga_array **info) {
    static const ga_rule rule = {.pull = pull_triangular_solution, {1 | GA_NEEDS_OUTPUTS, 1}};
    triangle t = {upper, unit_diagonal};
    return GA_RULED(solve_triangle(a, b, upper, unit_diagonal, info), rule, t, a, b);
}

ga_array *ga_solve_lu(ga_array *factors, ga_array *swaps, ga_array *b, ga_array **info) {
    ga_array *x = GA_UNTRACKED(solve_lu(factors, swaps, b, info)), *unused;
    if (!GA_ANY_TRACKED(factors, b)) return x;
    ga_array *half =
        ga_solve_triangle(factors, ga_rows_in(b, ga_row_order(swaps, b->dims[0])), false, true, &unused);
    return ga_differentiated_as(x, ga_solve_triangle(factors, half, true, false, &unused));
}

// The inverse does not give that of a singular matrix, which is left NaN.
static void pull_determinant(const ga_pullback *p) {
    ga_array *info, *inverse = ga_inverse(p->inputs[0], &info);
    ga_array *slope = ga_select(info, ga_number(inverse->type, NAN), ga_mul(p->outputs[0], inverse));
    p->gradients[0] = ga_binary(ga_op_times_or_zero, p->cotangents[0], ga_adjoint(slope));
}

ga_array *ga_determinant(ga_array *x) {
    static const ga_rule rule = {.pull = pull_determinant, {GA_NEEDS_ALL}};
    return ga_result_of(GA_UNTRACKED(determinant(x)), &(ga_operation){.rule = &rule, 1, &x});
}
