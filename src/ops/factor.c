#include "ops/factor.h"

#include <limits.h>
#include <math.h>

#include "jit/eval.h"
#include "jit/launch.h"
#include "kernels/items/lapack/items.def"
#include "kernels/items/lapack/small.h"
#include "ops/layout.h"
#include "ops/library.h"
#include "ops/product.h"
#include "ops/reduce.h"

enum { MATRIX_AXES = 1 | 2 };

static ga_array *pivots_of(ga_array *factors) { return ga_diagonal(factors, 0); }
static ga_array *places_of(const ga_array *column) { return ga_steps(0, 1, column->dims[0]); }
static ga_array *is_singular(ga_array *pivots) {
    return ga_reduce_as(GA_ANY, ga_unary(ga_op_is_zero, pivots), 1);
}

// The place, from 1, of each column's first false element, or 0.
static ga_array *first_false(ga_array *good) {
    ga_array *none = ga_integer(s32, INT_MAX);
    ga_array *first = ga_reduce(ga_op_min, ga_select(good, none, places_of(good)), 1);
    return ga_select(ga_binary(ga_op_eq, first, none), ga_integer(s32, 0), first);
}

// The libraries' own info overlooks NaN, and the triangular solvers have none.
static ga_array *first_bad_pivot(ga_array *factors) {
    ga_array *pivots = pivots_of(factors);
    return first_false(ga_binary(ga_op_both, ga_is_finite(pivots, 0), ga_unary(ga_op_is_nonzero, pivots)));
}

// Factors x, and gives the column of min(m, n) elements that goes with each matrix.
static ga_array *factor(ga_lapack_routine routine, ga_array *x, af_dtype type) {
    ga_array *column = ga_new(type, GA_EACH_OF(x, ga_min(x->dims[0], x->dims[1]), 1));
    // cuSOLVER's LU may hang on NaN, or take it for 0, so the library gets an identity in such a matrix's
    // place.
    bool all_finite = ga_first_integer(ga_is_finite(x, GA_ALL_AXES));
    ga_array *finite = all_finite ? NULL : ga_eval(ga_is_finite(x, MATRIX_AXES));
    if (finite) ga_store(x, ga_select(finite, x, ga_eye(x->type, x->dims)));
    ga_run_lapack((ga_lapack_shape){.routine = routine}, (ga_lapack_arrays){.out = x, .more = {column}});
    if (finite) ga_store(x, ga_select(finite, x, ga_number(x->type, NAN)));
    return column;
}

static bool is_small(const ga_array *x) { return x->dims[0] == x->dims[1] && x->dims[0] <= GA_SMALL_ORDER; }

// Past a zero pivot, the factors may mean nothing.
static ga_array *lu_to_first_zero(ga_array *x) {
    if (!is_small(x)) return factor(GA_GETRF, x, s32);
    ga_array *swaps = ga_new(s32, GA_EACH_OF(x, x->dims[0], 1));
    ga_run_item(&ga_item_small_lu, x->type, x->dims[2] * x->dims[3], (ga_array *[]){x, swaps}, x->dims);
    return swaps;
}

ga_array *ga_factor_lu(ga_array *x) {
    dim_t batch = x->dims[2] * x->dims[3];
    if (batch == 1 || is_small(x) || !ga_this_libraries()->lu_stops) return lu_to_first_zero(x);
    ga_array *original = ga_copy(x), *swaps = lu_to_first_zero(x);
    char *singular = ga_scratch(batch);
    ga_to_host(singular, is_singular(pivots_of(x)));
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
    if (!is_small(x))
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

ga_array *ga_solve_lu(ga_array *factors, ga_array *swaps, ga_array *b, ga_array **info) {
    const dim_t *dims = GA_EACH_OF(factors, b->dims[0], b->dims[1]);
    ga_array *x = is_small(factors) ? ga_new(b->type, dims) : ga_lapack_copy(ga_broadcast(b, dims));
    if (is_small(factors))
        ga_run_item(&ga_item_small_solve, x->type, dims[1] * dims[2] * dims[3],
                    (ga_array *[]){x, factors, swaps, b},
                    (dim_t[]){dims[0], dims[1], b->dims[1] * b->dims[2] * b->dims[3]});
    else
        ga_run_lapack((ga_lapack_shape){.routine = GA_GETRS},
                      (ga_lapack_arrays){.out = x, .in = {factors, swaps}});
    *info = first_bad_pivot(factors);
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
    *info = unit_diagonal ? ga_zeros(s32, GA_EACH_OF(a, 1, 1)) : first_bad_pivot(stored.x);
    return x;
}

// A tall a is Q R, and x is R \ Q^H b. A wide one is R^H Q^H, and x is Q (R^H \ b).
static ga_array *least_squares(ga_array *a, ga_array *b, ga_array **info) {
    bool tall = a->dims[0] > a->dims[1];
    ga_array *factors = ga_lapack_copy(tall ? a : ga_adjoint(a)), *scales = ga_factor_qr(factors);
    ga_array *x = extended(b, factors->dims[0], b->dims[1]);
    af_mat_prop adjoint = ga_is_complex(a->type) ? AF_MAT_CTRANS : AF_MAT_TRANS;
    ga_lapack_shape reflect = {.routine = GA_UNMQR, .op = tall ? adjoint : AF_MAT_NONE};
    ga_lapack_arrays with_q = {.out = x, .more = {factors}, .in = {scales}};
    if (tall) ga_run_lapack(reflect, with_q);
    ga_run_lapack((ga_lapack_shape){.routine = GA_TRSM, .op = tall ? AF_MAT_NONE : adjoint, .upper = true},
                  (ga_lapack_arrays){.out = x, .in = {factors}});
    if (!tall) ga_run_lapack(reflect, with_q);
    *info = first_bad_pivot(factors);
    return tall ? ga_copy(ga_part(x, 0, 0, a->dims[1])) : x;
}

ga_array *ga_solve(ga_array *a, ga_array *b, ga_array **info) {
    if (a->dims[0] != a->dims[1]) return least_squares(a, b, info);
    ga_array *factors = ga_lapack_copy(a);
    return ga_solve_lu(factors, lu_to_first_zero(factors), b, info);
}

ga_array *ga_determinant(ga_array *x) {
    x = ga_lapack_copy(x);
    ga_array *swaps = lu_to_first_zero(x), *pivots = pivots_of(x);
    af_dtype type = ga_this_device()->doubles ? ga_promote(x->type, f64) : x->type;
    ga_array *kept = ga_binary(ga_op_eq, swaps, places_of(swaps));
    pivots = ga_binary(ga_op_mul, pivots, ga_select(kept, ga_number(type, 1), ga_number(type, -1)));
    ga_array *product = ga_reduce(ga_op_mul, pivots, 1);

    // The product may leave the type's range on its way to a result inside it. Logarithms do not.
    ga_array *sizes = ga_unary(ga_op_abs, pivots);
    ga_array *phase = ga_reduce(ga_op_mul, ga_binary(ga_op_div, pivots, sizes), 1);
    ga_array *size = ga_unary(ga_op_exp, ga_reduce(ga_op_add, ga_unary(ga_op_log, sizes), 1));
    ga_array *in_range = ga_binary(ga_op_both, ga_is_finite(product, 0), ga_unary(ga_op_is_nonzero, product));
    return ga_select(is_singular(pivots), ga_number(type, 0),
                     ga_select(in_range, product, ga_binary(ga_op_mul, phase, size)));
}
