#include "ops/linear/factor.h"

#include <limits.h>

#include "exec/item.h"
#include "exec/routine.h"
#include "ops/data/layout.h"
#include "ops/linear/kernels/items.def"
#include "ops/linear/kernels/small.h"
#include "ops/linear/subset.h"
#include "ops/reduce/reduce.h"

// The elements that one thread overwrites in a matrix that is not finite. Most only find that it is.
enum { STAND_IN_PIECE = 1 << 12 };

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

// op(Q) x.
static ga_array *reflected(ga_array *x, af_mat_prop op, ga_factors *qr) {
    ga_lapack_arrays arrays = {.out = x, .more = {qr->packed}, .in = {qr->column}};
    ga_call_lapack((ga_lapack_shape){.routine = GA_UNMQR, .op = op}, &arrays);
    qr->packed = arrays.more[0];
    return arrays.out;
}

static ga_factors factor_finite(ga_lapack_routine routine, ga_array *x, bool singly) {
    dim_t m = x->dims[0], n = x->dims[1];
    if (routine == GA_GEQRF && n > GA_MOST_REFLECTED) {
        // So many columns make a matrix wide, and its reflectors come from the leading square.
        ga_factors qr = factor_finite(routine, ga_copy(ga_part(x, 1, 0, m)), singly);
        x = reflected(x, adjoint_op(x), &qr);
        return (ga_factors){ga_with_part(x, 1, 0, m, qr.packed), qr.column};
    }
    ga_array *column = ga_new(routine == GA_GETRF ? s32 : x->type, GA_EACH_OF(x, ga_min(m, n), 1));
    ga_lapack_arrays arrays = {.out = x, .more = {column}, .singly = singly};
    ga_call_lapack((ga_lapack_shape){.routine = routine}, &arrays);
    return (ga_factors){arrays.out, arrays.more[0]};
}

// x with an identity or, with `spoil`, NaN for the matrices that are not finite. It reads none of them.
static ga_array *with_stand_ins(ga_array *x, ga_array *finite, bool spoil) {
    dim_t elements = x->dims[0] * x->dims[1];
    ga_array *arrays[] = {x, finite};
    ga_call_item(&ga_item_stand_in, x->type, finite->count * ga_div_up(elements, STAND_IN_PIECE), arrays,
                 (dim_t[]){x->dims[0], elements, STAND_IN_PIECE, spoil});
    return arrays[0];
}

// cuSOLVER's LU may hang on NaN, or take it for 0, so the library gets an identity in such a matrix's place.
static ga_factors factor(ga_lapack_routine routine, ga_array *x, bool singly) {
    ga_array *finite = ga_is_finite(x, GA_MATRIX_AXES);
    ga_factors factors = factor_finite(routine, with_stand_ins(x, finite, false), singly);
    factors.packed = with_stand_ins(factors.packed, finite, true);
    return factors;
}

bool ga_is_small(const ga_array *x) { return x->dims[0] == x->dims[1] && x->dims[0] <= GA_SMALL_ORDER; }

static bool may_stop_at_zero(const ga_array *x) {
    return x->dims[2] * x->dims[3] > 1 && ga_this_libraries()->lu_stops;
}

ga_factors ga_completed_lu(ga_factors lu, ga_array *a) {
    if (!may_stop_at_zero(a)) return lu;
    ga_subset stopped = ga_subset_where(has_zero(pivots_of(lu.packed)));
    if (!stopped.count) return lu;
    ga_factors again = factor(GA_GETRF, ga_of_subset(stopped, a), true);
    return (ga_factors){ga_with_subset(stopped, lu.packed, again.packed),
                        ga_with_subset(stopped, lu.column, again.column)};
}

ga_factors ga_factor_lu(ga_array *x) {
    if (ga_is_small(x)) {
        ga_array *arrays[] = {x, ga_new(s32, GA_EACH_OF(x, x->dims[0], 1)), ga_none(), ga_none()};
        ga_call_item(&ga_item_small_lu, x->type, x->dims[2] * x->dims[3], arrays, x->dims);
        return (ga_factors){arrays[0], arrays[1]};
    }
    size_t mark = ga_scope();
    ga_factors lu = factor(GA_GETRF, x, false);
    GA_KEEP_ONLY(mark, lu.packed, lu.column);
    return ga_completed_lu(lu, x);
}

ga_factors ga_factor_qr(ga_array *x) { return factor(GA_GEQRF, x, false); }

// `stop` gets the order of each matrix's first minor that is not positive, or 0.
static ga_array *cholesky_to_first_failure(ga_array *x, bool upper, ga_array **stop) {
    if (!ga_is_small(x)) {
        ga_lapack_arrays arrays = {.out = x};
        *stop = ga_call_lapack((ga_lapack_shape){.routine = GA_POTRF, .upper = upper}, &arrays);
        return arrays.out;
    }
    ga_array *arrays[] = {x, ga_new(s32, GA_EACH_OF(x, 1, 1))};
    ga_call_item(&ga_item_small_cholesky, x->type, arrays[1]->count, arrays, (dim_t[]){x->dims[0], upper});
    *stop = arrays[1];
    return arrays[0];
}

ga_array *ga_factor_cholesky(ga_array *x, bool upper, ga_array **info) {
    ga_array *stop, *factors = cholesky_to_first_failure(x, upper, &stop), *pivots = pivots_of(factors);
    *info = first_false(
        ga_binary(ga_op_both, ga_is_finite(pivots, 0), ga_binary(ga_op_ne, places_of(pivots), stop)));
    return factors;
}

ga_array *ga_row_order(ga_array *swaps, dim_t rows) {
    ga_array *arrays[] = {ga_new(s32, GA_EACH_OF(swaps, rows, 1)), swaps};
    ga_call_item(&ga_item_row_order, s32, arrays[0]->count, arrays, (dim_t[]){rows, swaps->dims[0]});
    return arrays[0];
}

// A copy of x with more rows or columns, of zeros.
static ga_array *extended(ga_array *x, dim_t rows, dim_t columns) {
    return ga_copy(ga_pad(x, GA_EACH_OF(x, rows, columns), GA_STEPS(0), GA_STRAIGHT));
}

ga_array *ga_form_q(ga_factors qr, dim_t columns) {
    ga_array *q = ga_part(qr.packed, 1, 0, qr.column->dims[0]);
    ga_lapack_arrays arrays = {.out = q->dims[1] < columns ? extended(q, q->dims[0], columns) : q,
                               .in = {qr.column}};
    ga_call_lapack((ga_lapack_shape){.routine = GA_UNGQR}, &arrays);
    return arrays.out;
}

ga_factors ga_factors_of(ga_array *a) {
    return factor(a->dims[0] == a->dims[1] ? GA_GETRF : GA_GEQRF, ga_copy(a), false);
}

ga_array *ga_substitute(ga_factors *factors, ga_array *b, bool adjoint) {
    dim_t m = factors->packed->dims[0], n = factors->packed->dims[1];
    af_mat_prop op = adjoint ? adjoint_op(b) : AF_MAT_NONE;
    b = ga_broadcast(b, GA_EACH_OF(factors->packed, b->dims[0], b->dims[1]));
    if (m == n) {
        ga_lapack_arrays arrays = {.out = ga_copy(b), .in = {factors->packed, factors->column}};
        ga_call_lapack((ga_lapack_shape){.routine = GA_GETRS, .op = op}, &arrays);
        return arrays.out;
    }
    // x is R \ Q^H b or, for the adjoint, Q (R^H \ b).
    ga_array *x = extended(b, m, b->dims[1]);
    if (!adjoint) x = reflected(x, adjoint_op(b), factors);
    ga_lapack_arrays arrays = {.out = x, .in = {factors->packed}};
    ga_call_lapack((ga_lapack_shape){.routine = GA_TRSM, .op = op, .upper = true}, &arrays);
    return adjoint ? reflected(arrays.out, AF_MAT_NONE, factors) : ga_copy(ga_part(arrays.out, 0, 0, n));
}
