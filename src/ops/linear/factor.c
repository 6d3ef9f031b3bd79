#include "ops/linear/factor.h"

#include <limits.h>
#include <math.h>

#include "jit/eval.h"
#include "jit/launch.h"
#include "ops/data/layout.h"
#include "ops/linear/kernels/items.def"
#include "ops/linear/kernels/small.h"
#include "ops/linear/library.h"
#include "ops/reduce/reduce.h"

static ga_array *pivots_of(ga_array *factors) { return ga_diagonal(factors, 0); }
static ga_array *places_of(const ga_array *column) { return ga_steps(0, 1, column->dims[0]); }
static ga_array *has_zero(ga_array *pivots) {
    return ga_reduce_as(GA_ANY, ga_unary(ga_op_is_zero, pivots), 1);
}

// The place, from 1, of each column's first false element, or 0.
static ga_array *first_false(ga_array *good) {
    ga_array *none = ga_integer(s32, INT_MAX);
    ga_array *first = ga_reduce(ga_op_min, ga_select(good, none, places_of(good)), 1);
    return ga_select(ga_binary(ga_op_eq, first, none), ga_integer(s32, 0), first);
}

// The libraries' own info overlooks NaN, and the triangular solvers have none.
ga_array *ga_first_bad_pivot(ga_array *factors) {
    ga_array *pivots = pivots_of(factors);
    return first_false(ga_binary(ga_op_both, ga_is_finite(pivots, 0), ga_unary(ga_op_is_nonzero, pivots)));
}

static af_mat_prop adjoint_op(const ga_array *x) {
    return ga_is_complex(x->type) ? AF_MAT_CTRANS : AF_MAT_TRANS;
}

// Multiplies x by op(Q), in place. x is packed, or some of the columns of a packed array.
static void reflect(ga_array *x, af_mat_prop op, ga_factors qr) {
    for (dim_t first = 0; first < x->dims[1] && !ga_failed(); first += GA_MOST_REFLECTED) {
        size_t mark = ga_scope();
        dim_t count = ga_min(GA_MOST_REFLECTED, x->dims[1] - first);
        ga_array *some = ga_view(x, first * x->dims[0], GA_EACH_OF(x, x->dims[0], count), x->strides);
        ga_run_lapack((ga_lapack_shape){.routine = GA_UNMQR, .op = op},
                      (ga_lapack_arrays){.out = some, .more = {qr.packed}, .in = {qr.column}});
        ga_scope_end(mark, NULL);
    }
}

static void run_factorisation(ga_lapack_routine routine, ga_array *x, ga_array *column) {
    dim_t m = x->dims[0], n = x->dims[1];
    if (routine != GA_GEQRF || n <= GA_MOST_REFLECTED) {
        ga_run_lapack((ga_lapack_shape){.routine = routine}, (ga_lapack_arrays){.out = x, .more = {column}});
        return;
    }
    // So many columns make a matrix wide, and its reflectors come from the leading square.
    ga_array *leading = ga_view(x, 0, GA_EACH_OF(x, m, m), x->strides);
    ga_factors qr = {ga_copy(leading), column};
    run_factorisation(routine, qr.packed, column);
    ga_store(leading, qr.packed);
    reflect(ga_view(x, m * m, GA_EACH_OF(x, m, n - m), x->strides), adjoint_op(x), qr);
}

// Factors x, and gives the column of min(m, n) elements that goes with each matrix.
static ga_array *factor(ga_lapack_routine routine, ga_array *x, af_dtype type) {
    ga_array *column = ga_new(type, GA_EACH_OF(x, ga_min(x->dims[0], x->dims[1]), 1));
    // cuSOLVER's LU may hang on NaN, or take it for 0, so the library gets an identity in such a matrix's
    // place.
    bool all_finite = ga_first_integer(ga_is_finite(x, GA_ALL_AXES));
    ga_array *finite = all_finite ? NULL : ga_eval(ga_is_finite(x, GA_MATRIX_AXES));
    if (finite) ga_store(x, ga_select(finite, x, ga_eye(x->type, x->dims)));
    run_factorisation(routine, x, column);
    if (finite) ga_store(x, ga_select(finite, x, ga_number(x->type, NAN)));
    return column;
}

bool ga_is_small(const ga_array *x) { return x->dims[0] == x->dims[1] && x->dims[0] <= GA_SMALL_ORDER; }

// Past a zero pivot, the factors may mean nothing.
static ga_array *lu_to_first_zero(ga_array *x) {
    if (!ga_is_small(x)) return factor(GA_GETRF, x, s32);
    ga_array *swaps = ga_new(s32, GA_EACH_OF(x, x->dims[0], 1));
    ga_run_item(&ga_item_small_lu, x->type, x->dims[2] * x->dims[3], (ga_array *[]){x, swaps, ga_none(), x},
                x->dims);
    return swaps;
}

ga_array *ga_factor_lu(ga_array *x) {
    dim_t batch = x->dims[2] * x->dims[3];
    if (batch == 1 || ga_is_small(x) || !ga_this_libraries()->lu_stops) return lu_to_first_zero(x);
    ga_array *original = ga_copy(x), *swaps = lu_to_first_zero(x);
    char *singular = ga_scratch(batch);
    ga_to_host(singular, has_zero(pivots_of(x)));
    for (dim_t i = 0; i < batch && !ga_failed(); i++) {
        if (!singular[i]) continue;
        size_t mark = ga_scope();
        ga_array *matrix = ga_matrices(x, i, 1);
        ga_store(matrix, ga_matrices(original, i, 1));
        ga_store(ga_matrices(swaps, i, 1), lu_to_first_zero(matrix));
        ga_scope_end(mark, NULL);
    }
    return swaps;
}

ga_array *ga_factor_qr(ga_array *x) { return factor(GA_GEQRF, x, x->type); }

// The order of each matrix's first minor that is not positive, or 0.
static ga_array *cholesky_to_first_failure(ga_array *x, bool upper) {
    if (!ga_is_small(x))
        return ga_run_lapack((ga_lapack_shape){.routine = GA_POTRF, .upper = upper},
                             (ga_lapack_arrays){.out = x});
    ga_array *stop = ga_new(s32, GA_EACH_OF(x, 1, 1));
    ga_run_item(&ga_item_small_cholesky, x->type, stop->count, (ga_array *[]){x, stop},
                (dim_t[]){x->dims[0], upper});
    return stop;
}

ga_array *ga_factor_cholesky(ga_array *x, bool upper) {
    ga_array *stop = cholesky_to_first_failure(x, upper);
    ga_array *pivots = pivots_of(x);
    return ga_eval(first_false(
        ga_binary(ga_op_both, ga_is_finite(pivots, 0), ga_binary(ga_op_ne, places_of(pivots), stop))));
}

ga_array *ga_row_order(ga_array *swaps, dim_t rows) {
    ga_array *order = ga_new(s32, GA_EACH_OF(swaps, rows, 1));
    ga_run_item(&ga_item_row_order, s32, order->count, (ga_array *[]){order, swaps},
                (dim_t[]){rows, swaps->dims[0]});
    return order;
}

// A copy of x with more rows or columns, of zeros.
static ga_array *extended(ga_array *x, dim_t rows, dim_t columns) {
    return ga_lapack_copy(ga_pad(x, GA_EACH_OF(x, rows, columns), GA_DIMS(0, 0, 0, 0), GA_STRAIGHT));
}

ga_array *ga_form_q(ga_array *factors, ga_array *scales) {
    ga_array *q = extended(ga_part(factors, 1, 0, scales->dims[0]), factors->dims[0], factors->dims[0]);
    ga_run_lapack((ga_lapack_shape){.routine = GA_UNGQR}, (ga_lapack_arrays){.out = q, .in = {scales}});
    return q;
}

ga_factors ga_factors_of(ga_array *a) {
    ga_array *x = ga_lapack_copy(a);
    return (ga_factors){x, a->dims[0] == a->dims[1] ? factor(GA_GETRF, x, s32) : ga_factor_qr(x)};
}

ga_array *ga_substitute(ga_factors factors, ga_array *b, bool adjoint) {
    ga_array *a = factors.packed;
    af_mat_prop op = adjoint ? adjoint_op(a) : AF_MAT_NONE;
    b = ga_broadcast(b, GA_EACH_OF(a, b->dims[0], b->dims[1]));
    if (a->dims[0] == a->dims[1]) {
        ga_array *x = ga_lapack_copy(b);
        ga_run_lapack((ga_lapack_shape){.routine = GA_GETRS, .op = op},
                      (ga_lapack_arrays){.out = x, .in = {a, factors.column}});
        return x;
    }
    // x is R \ Q^H b or, for the adjoint, Q (R^H \ b).
    ga_array *x = extended(b, a->dims[0], b->dims[1]);
    if (!adjoint) reflect(x, adjoint_op(a), factors);
    ga_run_lapack((ga_lapack_shape){.routine = GA_TRSM, .op = op, .upper = true},
                  (ga_lapack_arrays){.out = x, .in = {a}});
    if (adjoint) reflect(x, AF_MAT_NONE, factors);
    return adjoint ? x : ga_copy(ga_part(x, 0, 0, a->dims[1]));
}
