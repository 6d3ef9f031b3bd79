#include "ops/linear/solve.h"

#include "jit/launch.h"
#include "ops/data/formula.h"
#include "ops/linear/kernels/items.def"
#include "ops/linear/product.h"
#include "ops/linear/singular.h"
#include "ops/reduce/sort.h"

static ga_array *no_bad_pivots(const ga_array *a) { return ga_zeros(s32, GA_EACH_OF(a, 1, 1)); }

static ga_array *solve_small(ga_small_lu lu, ga_array *b, ga_array **info) {
    ga_array *x = ga_new(b->type, GA_EACH_OF(lu.factors, b->dims[0], b->dims[1]));
    ga_run_item(&ga_item_small_solve, x->type, x->dims[1] * x->dims[2] * x->dims[3],
                (ga_array *[]){x, lu.factors, lu.swaps, b, lu.suspects, lu.powers},
                (dim_t[]){b->dims[0], b->dims[1], b->dims[1] * b->dims[2] * b->dims[3]});
    *info = ga_first_bad_pivot(lu.factors);
    return x;
}

ga_array *ga_solve_lu(ga_array *factors, ga_array *swaps, ga_array *b, ga_array **info) {
    if (ga_is_small(factors))
        return solve_small((ga_small_lu){factors, swaps, ga_none(), ga_none()}, b, info);
    ga_array *x = ga_substitute((ga_factors){factors, swaps}, b, false);
    *info = ga_first_bad_pivot(factors);
    return x;
}

ga_array *ga_solve_triangle(ga_array *a, ga_array *b, bool upper, bool unit_diagonal, ga_array **info) {
    ga_array *x = ga_lapack_copy(b);
    ga_factor stored = ga_for_blas((ga_factor){a, AF_MAT_NONE});
    ga_lapack_shape shape = {.routine = GA_TRSM,
                             .op = stored.op,
                             .upper = upper == (stored.op == AF_MAT_NONE),
                             .unit_diagonal = unit_diagonal};
    ga_run_lapack(shape, (ga_lapack_arrays){.out = x, .in = {stored.x}});
    *info = unit_diagonal ? no_bad_pivots(a) : ga_first_bad_pivot(stored.x);
    return x;
}

static ga_array *solve_square_suspects(ga_array *a, ga_array *b, ga_array **info) {
    ga_powers powers;
    ga_factors factors = ga_review(a, &powers);
    *info = ga_first_bad_pivot(factors.packed);
    ga_array *x = ga_substitute(factors, ga_scale_down(b, powers.rows), false);
    return ga_scale_down(x, ga_swap_axes(powers.columns, 0, 1));
}

// Row i of each matrix is x's row order[i].
static ga_array *rows_in(ga_array *x, ga_array *order) {
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, x->dims);
    strides[0] = 0;
    return ga_gather(x, ga_add(ga_cast(order, s64), ga_position(x->dims, 0, strides)));
}

// Scaling the rows would change what is least. Instead the largest go first, so that the reflectors do not
// spread their rounding errors over the others.
static ga_array *solve_tall_suspects(ga_array *a, ga_array *b, bool adjoint, ga_array **info) {
    ga_powers powers;
    ga_array *verdicts = ga_eval(ga_first_bad_pivot(ga_review(a, &powers).packed)), *order = ga_none();
    ga_sort_index(powers.rows, 0, false, &order);
    ga_factors factors = ga_factors_of(rows_in(a, order));
    *info = ga_select(verdicts, verdicts, ga_first_bad_pivot(factors.packed));
    if (!adjoint) return ga_substitute(factors, rows_in(b, order), false);
    ga_array *inverse_order = ga_none();
    ga_sort_index(order, 0, true, &inverse_order);
    return ga_eval(rows_in(ga_substitute(factors, b, true), inverse_order));
}

// `peaks` is b, or anything whose matrices have the same largest sizes.
static ga_array *solve(ga_array *a, ga_array *b, ga_array *peaks, ga_array **info) {
    if (ga_is_small(a)) return solve_small(ga_reviewed_small_lu(a), b, info);
    bool square = a->dims[0] == a->dims[1], wide = a->dims[0] < a->dims[1];
    if (wide) a = ga_adjoint(a);
    ga_factors factors = ga_factors_of(a);
    ga_array *x = ga_substitute(factors, b, wide);
    ga_suspects suspects = ga_suspects_of(factors.packed, wide ? NULL : x, peaks);
    *info = no_bad_pivots(a);
    if (!suspects.count) return x;

    a = ga_of_suspects(suspects, a), b = ga_of_suspects(suspects, b);
    ga_array *verdicts,
        *again = square ? solve_square_suspects(a, b, &verdicts) : solve_tall_suspects(a, b, wide, &verdicts);
    *info = ga_with_suspects(suspects, *info, verdicts);
    return ga_with_suspects(suspects, x, again);
}

ga_array *ga_solve(ga_array *a, ga_array *b, ga_array **info) { return solve(a, b, b, info); }

ga_array *ga_inverse(ga_array *a, ga_array **info) {
    return solve(a, ga_eye(a->type, GA_DIMS(a->dims[0], a->dims[0], 1, 1)), ga_number(a->type, 1), info);
}

static ga_array *pivot_products(ga_array *factors, ga_array *swaps, ga_array *suspects, ga_array *powers) {
    af_dtype type = ga_this_device()->doubles ? ga_promote(factors->type, f64) : factors->type;
    dim_t order = factors->dims[0];
    bool in_place = type == factors->type;
    ga_array *pivots = in_place ? factors : ga_cast(ga_diagonal(factors, 0), type);
    ga_array *out = ga_new(type, GA_EACH_OF(factors, 1, 1));
    ga_run_item(&ga_item_determinant, type, out->count, (ga_array *[]){out, pivots, swaps, suspects, powers},
                (dim_t[]){order, in_place ? order + 1 : 1, in_place ? order * order : order});
    return out;
}

ga_array *ga_determinant(ga_array *x) {
    if (ga_is_small(x)) {
        ga_small_lu lu = ga_reviewed_small_lu(x);
        return pivot_products(lu.factors, lu.swaps, lu.suspects, lu.powers);
    }
    ga_factors factors = ga_factors_of(x);
    ga_array *all = pivot_products(factors.packed, factors.column, ga_none(), ga_none());
    ga_suspects suspects = ga_suspects_of(factors.packed, NULL, NULL);
    if (!suspects.count) return all;

    ga_powers powers;
    factors = ga_review(ga_of_suspects(suspects, x), &powers);
    ga_array *each = ga_broadcast(ga_integer(s32, 1), GA_EACH_OF(factors.packed, 1, 1));
    ga_array *both = ga_join(1, 2, (ga_array *[]){powers.rows, ga_swap_axes(powers.columns, 0, 1)});
    return ga_with_suspects(suspects, all, pivot_products(factors.packed, factors.column, each, both));
}
