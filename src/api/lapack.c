// Factorisations, linear systems, eigenvalues and norms.
#include <math.h>

#include "api/entry.h"
#include "api/writes.h"
#include "graph/updates.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/linear/factor_rules.h"
#include "ops/linear/norm.h"
#include "ops/linear/singular.h"
#include "ops/linear/solve.h"
#include "ops/linear/spectrum.h"
#include "ops/reduce/reduce.h"

enum { SQUARE = 1, SINGLE = 2 };

static void check_shape(const ga_array *x, const char *name, int needs) {
    ga_check(!(needs & SINGLE) || ga_ndims(x->shape) <= 2, AF_ERR_BATCH, "%s is %s; expected one matrix",
             name, GA_TEXT_OF(x->shape));
    ga_check(!(needs & SQUARE) || x->dims[0] == x->dims[1] || !x->count, AF_ERR_SIZE,
             "%s is %s; expected square matrices", name, GA_TEXT_OF(x->shape));
}

// `code` is for an integer type. An empty array comes back as a column.
static ga_array *matrices(af_array handle, const char *name, int needs, af_err code) {
    ga_array *x = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    ga_check(ga_is_floating(x->type) && x->type != f16, x->type == f16 ? AF_ERR_TYPE : code,
             "%s is %s; expected f32, f64, c32 or c64", name, ga_types[x->type].name);
    check_shape(x, name, needs);
    if (!x->count) return ga_zeros(x->type, GA_SHAPE(0));
    return ga_suits_lapack(x->dims[0], x->dims[1]) ? x : ga_none();
}
#define matrices_in(handle, needs) matrices(handle, #handle, needs, AF_ERR_ARG)

static ga_array *empty(af_dtype type) { return ga_zeros(type, GA_SHAPE(0)); }

static void check_no_options(af_mat_prop options) {
    ga_check(options == AF_MAT_NONE, AF_ERR_NOT_SUPPORTED, "options is %d; expected AF_MAT_NONE", options);
}

static void check_tolerance(double tol) {
    ga_check(tol >= 0, AF_ERR_ARG, "tol is %g; expected 0 or more", tol);
}

static af_err svd(af_array *u, af_array *s, af_array *vt, af_array in, bool in_place) {
    ga_array *x = matrices(in, "in", 0, AF_ERR_TYPE), *results[] = {x, empty(ga_types[x->type].part), x};
    ga_check(!in_place || !x->count || x->dims[0] >= x->dims[1], AF_ERR_SIZE,
             "in is %s; expected no more columns than rows", GA_TEXT_OF(x->shape));
    if (x->count && ga_given(u) && ga_given(s) && ga_given(vt))
        results[1] = ga_svd(x, true, &results[0], &results[2]);
    return ga_return_many(3, (af_array *[]){u, s, vt}, results);
}

af_err af_svd(af_array *u, af_array *s, af_array *vt, af_array in) {
    GA_BEGIN();
    return svd(u, s, vt, in, false);
}

af_err af_svd_inplace(af_array *u, af_array *s, af_array *vt, af_array in) {
    GA_BEGIN();
    return svd(u, s, vt, in, true);
}

typedef struct {
    ga_array *left, *values, *right;
} thin_factors;

// Those of empty matrices have shapes that can still be multiplied.
static thin_factors factors_of_nothing(af_array in) {
    ga_form x = ga_in_form(in);
    dim_t m = x.dims[0], n = x.dims[1], k = ga_min(m, n);
    return (thin_factors){ga_zeros(x.type, GA_EACH_OF(&x, m, k)),
                          ga_zeros(ga_types[x.type].part, GA_EACH_OF(&x, k, 1)),
                          ga_zeros(x.type, GA_EACH_OF(&x, k, n))};
}

af_err afx_svd_thin(af_array *u, af_array *s, af_array *vt, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices(in, "in", 0, AF_ERR_TYPE);
    if (!ga_given(u) || !ga_given(s) || !ga_given(vt)) return ga_end();
    thin_factors f;
    if (x->count)
        f.values = ga_svd(x, false, &f.left, &f.right);
    else
        f = factors_of_nothing(in);
    return ga_return_many(3, (af_array *[]){u, s, vt}, (ga_array *[]){f.left, f.values, f.right});
}

af_err afx_singular_values(af_array *s, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices(in, "in", 0, AF_ERR_TYPE);
    if (!ga_given(s)) return ga_end();
    return ga_return(s, x->count ? ga_svd(x, false, NULL, NULL) : factors_of_nothing(in).values);
}

af_err af_lu(af_array *lower, af_array *upper, af_array *pivot, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, 0), *results[] = {x, x, empty(s32)};
    if (x->count && ga_given(lower) && ga_given(upper) && ga_given(pivot)) {
        ga_factors lu = ga_factor_lu(x);
        lu.packed = ga_tracked_lu(lu, x);
        results[0] = ga_triangle(ga_part(lu.packed, 1, 0, lu.column->dims[0]), false, true);
        results[1] = ga_triangle(ga_part(lu.packed, 0, 0, lu.column->dims[0]), true, false);
        results[2] = ga_row_order(lu.column, x->dims[0]);
    }
    return ga_return_many(3, (af_array *[]){lower, upper, pivot}, results);
}

af_err af_lu_inplace(af_array *pivot, af_array in, bool is_lapack_piv) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, 0);
    if (!ga_given(pivot) || !x->count) return ga_return(pivot, empty(s32));
    ga_factors lu = is_lapack_piv ? ga_factor_lu_to_solve(x) : ga_factor_lu(x);
    return ga_return_beside(pivot, is_lapack_piv ? lu.column : ga_row_order(lu.column, x->dims[0]), in,
                            ga_tracked_lu(lu, x));
}

af_err af_qr(af_array *q, af_array *r, af_array *tau, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, 0), *results[] = {x, x, x};
    if (x->count && ga_given(q) && ga_given(r) && ga_given(tau) && ga_suits_lapack(x->dims[0], x->dims[0])) {
        ga_factors qr = ga_factor_qr(x);
        results[0] = ga_form_q(qr, x->dims[0]);
        results[1] = ga_triangle(qr.packed, true, false);
        results[2] = qr.column;
        ga_track_qr(&results[0], &results[1], x);
    }
    return ga_return_many(3, (af_array *[]){q, r, tau}, results);
}

static thin_factors thin_qr(ga_array *x, bool with_q) {
    size_t mark = ga_scope();
    ga_factors qr = ga_factor_qr(x);
    GA_KEEP_ONLY(mark, qr.packed, qr.column);
    dim_t k = qr.column->dims[0];
    ga_array *r = ga_triangle(ga_part(qr.packed, 0, 0, k), true, false);
    // While it was pending, a small r would keep all the reflectors, whose memory q could not take over.
    ga_eval_if_possible(1, &r);
    ga_array *q = with_q || ga_is_tracked(x) ? ga_form_q(qr, k) : NULL;
    ga_track_qr(&q, &r, x);
    return (thin_factors){.left = q, .right = r};
}

af_err afx_qr_thin(af_array *q, af_array *r, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, 0);
    if (!ga_given(r)) return ga_end();
    thin_factors f = x->count ? thin_qr(x, q) : factors_of_nothing(in);
    return q ? ga_return_pair(q, f.left, r, f.right) : ga_return(r, f.right);
}

af_err af_qr_inplace(af_array *tau, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, 0);
    if (!ga_given(tau) || !x->count) return ga_return(tau, x);
    ga_factors qr = ga_factor_qr(x);
    return ga_return_beside(tau, qr.column, in, qr.packed);
}

static ga_array *cholesky(ga_array *x, bool upper, ga_array **info) {
    *info = empty(s32);
    return x->count ? ga_triangle(ga_cholesky(x, upper, info), upper, false) : x;
}

af_err af_cholesky(af_array *out, int *info, af_array in, bool is_upper) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, SQUARE), *infos;
    if (!ga_given(out) || !ga_given(info)) return ga_end();
    x = cholesky(x, is_upper, &infos);
    GA_KEEP_ONLY(ga_call.mark, x, infos);
    int first = ga_first_info(infos, NULL);
    af_err error = ga_return(out, x);
    if (!error) *info = first;
    return error;
}

af_err af_cholesky_inplace(int *info, af_array in, bool is_upper) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, SQUARE), *infos;
    if (!ga_given(info) || !x->count) return ga_return_value(info, 0);
    ga_array *factors = ga_cholesky(x, is_upper, &infos);
    if (ga_ndims(x->shape) > 2) {
        ga_array *inside = ga_triangle(ga_broadcast(ga_number(b8, 1), x->shape), is_upper, false);
        factors = ga_select(inside, factors, x);
    }
    // Once the handle has let go of the matrix, the factors can take its memory.
    ga_rebind(in, factors);
    GA_KEEP_ONLY(ga_call.mark, factors, infos);
    ga_eval_many(2, (ga_array *[]){factors, infos});
    int first = ga_first_info(infos, NULL);
    return ga_return_value(info, first);
}

// A pending info keeps all the factors alive. As an update it is owed, and so is computed when they are.
static af_err return_with_info(af_array *out, ga_array *x, af_array *info, ga_array *infos) {
    ga_selection all = ga_select_all(infos->shape);
    if (!ga_is_constant(infos)) infos = ga_update(ga_new(s32, infos->shape), &all, infos);
    return ga_return_pair(out, x, info, infos);
}

af_err afx_cholesky_batched(af_array *out, af_array *info, af_array in, bool is_upper) {
    GA_BEGIN();
    ga_array *infos, *x = cholesky(matrices_in(in, SQUARE), is_upper, &infos);
    return return_with_info(out, x, info, infos);
}

// The info of a matrix whose row swaps lead out of it.
enum { BAD_SWAPS = -1 };

// Ends a call that has solved with the matrices called `name`.
static af_err return_solution(af_array *out, ga_array *x, ga_array *info, const char *name) {
    GA_KEEP_ONLY(ga_call.mark, x, info);
    if (!ga_is_constant(info)) ga_eval_many(2, (ga_array *[]){x, info});
    dim_t place = 0;
    int pivot = ga_first_info(info, &place);
    ga_check(pivot != BAD_SWAPS, AF_ERR_ARG,
             "piv has an element outside 1 to %lld; expected those of af_lu_inplace with is_lapack_piv",
             x->dims[0]);
    ga_check(!pivot, AF_ERR_ARG, "%s is singular or not finite: see pivot %d of matrix %lld", name, pivot - 1,
             place);
    return ga_return(out, x);
}

// False if there is nothing to solve.
static bool check_system(const ga_form *a, const ga_form *b) {
    ga_check(a->type == b->type, AF_ERR_DIFF_TYPE, "a is %s and b is %s; expected one type",
             ga_types[a->type].name, ga_types[b->type].name);
    return ga_check(ga_same_shape(b->shape, GA_EACH_OF(a, a->dims[0], b->dims[1])), AF_ERR_SIZE,
                    "a is %s and b is %s; expected the same rows and batches", GA_TEXT_OF(a->shape),
                    GA_TEXT_OF(b->shape)) &&
           a->count && b->count;
}

// With no equations, zeros have the least norm. A column of no elements stands for no matrix at all.
static ga_array *solution_of_nothing(const ga_form *a, const ga_form *b, ga_array **info) {
    bool none = ga_failed() || ga_same_shape(a->shape, GA_SHAPE(0));
    *info = none ? empty(s32) : ga_zeros(s32, GA_EACH_OF(a, 1, 1));
    return none ? empty(a->type) : ga_zeros(a->type, GA_EACH_OF(a, a->dims[1], b->dims[1]));
}

static ga_array *solve(af_array a, af_array b, af_mat_prop options, ga_array **info) {
    unsigned side = options & ~AF_MAT_DIAG_UNIT;
    ga_check(!options || side == AF_MAT_UPPER || side == AF_MAT_LOWER, AF_ERR_NOT_SUPPORTED,
             "options is %d; expected AF_MAT_NONE, or AF_MAT_UPPER or AF_MAT_LOWER with or without "
             "AF_MAT_DIAG_UNIT",
             options);
    ga_array *left = matrices_in(a, options ? SQUARE : 0), *right = matrices_in(b, 0);
    ga_form forms[] = {ga_in_form(a), ga_in_form(b)};
    if (!check_system(&forms[0], &forms[1])) return solution_of_nothing(&forms[0], &forms[1], info);
    return options ? ga_solve_triangle(left, right, side == AF_MAT_UPPER, side != options, info)
                   : ga_solve(left, right, info);
}

af_err af_solve(af_array *x, af_array a, af_array b, af_mat_prop options) {
    GA_BEGIN();
    ga_array *info, *solution = solve(a, b, options, &info);
    return return_solution(x, solution, info, "a");
}

af_err afx_solve_batched(af_array *x, af_array *info, af_array a, af_array b, af_mat_prop options) {
    GA_BEGIN();
    ga_array *infos, *solution = solve(a, b, options, &infos);
    return return_with_info(x, solution, info, infos);
}

static void check_swaps(const ga_array *swaps, const ga_array *a) {
    ga_check(swaps->type == s32, AF_ERR_DIFF_TYPE, "piv is %s; expected s32", ga_types[swaps->type].name);
    ga_check(ga_same_shape(swaps->shape, GA_EACH_OF(a, a->dims[0], 1)), AF_ERR_SIZE,
             "piv is %s and a is %s; expected a column for each matrix", GA_TEXT_OF(swaps->shape),
             GA_TEXT_OF(a->shape));
}

af_err af_solve_lu(af_array *x, af_array a, af_array piv, af_array b, af_mat_prop options) {
    GA_BEGIN();
    ga_array *left = matrices_in(a, SQUARE), *swaps = ga_in(piv), *right = matrices_in(b, 0), *info;
    check_no_options(options);
    ga_form forms[] = {ga_in_form(a), ga_in_form(b)};
    if (!ga_given(x) || !check_system(&forms[0], &forms[1]))
        return ga_return(x, solution_of_nothing(&forms[0], &forms[1], &info));
    check_swaps(swaps, left);
    // LAPACK would follow a bad one out of the matrix.
    ga_array *inside = ga_between(swaps, 1, (double)left->dims[0]);
    ga_array *solution = ga_solve_lu(left, inside, right, &info);
    info = ga_select(ga_reduce_as(GA_ANY, ga_binary(ga_op_ne, inside, swaps), 1), ga_integer(s32, BAD_SWAPS),
                     info);
    return return_solution(x, solution, info, "a");
}

static ga_array *inverse(ga_array *x, ga_array **info) {
    *info = empty(s32);
    return x->count ? ga_inverse(x, info) : x;
}

af_err af_inverse(af_array *out, af_array in, af_mat_prop options) {
    GA_BEGIN();
    check_no_options(options);
    ga_array *info, *x = inverse(matrices_in(in, SQUARE), &info);
    return return_solution(out, x, info, "in");
}

af_err afx_inverse_batched(af_array *out, af_array *info, af_array in) {
    GA_BEGIN();
    ga_array *infos, *x = inverse(matrices_in(in, SQUARE), &infos);
    return return_with_info(out, x, info, infos);
}

af_err af_pinverse(af_array *out, af_array in, double tol, af_mat_prop options) {
    GA_BEGIN();
    check_no_options(options);
    check_tolerance(tol);
    ga_array *x = matrices_in(in, 0);
    ga_form given = ga_in_form(in);
    return ga_return(out, x->count ? ga_pseudoinverse(x, tol)
                                   : ga_zeros(x->type, GA_EACH_OF(&given, given.dims[1], given.dims[0])));
}

af_err af_rank(unsigned *rank, af_array in, double tol) {
    GA_BEGIN();
    check_tolerance(tol);
    ga_array *x = matrices_in(in, SINGLE);
    if (!ga_given(rank) || !x->count) return ga_return_value(rank, 0);
    dim_t count = ga_rank_of(x, tol);
    return ga_return_value(rank, count);
}

af_err af_det(double *det_real, double *det_imag, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, SQUARE | SINGLE);
    ga_given(det_real);
    x = x->count ? ga_determinant(x) : ga_number(f32, 1);
    return ga_return_parts(det_real, det_imag, ga_scope_end(ga_call.mark, x));
}

af_err afx_det_batched(af_array *out, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, SQUARE);
    if (x->count) return ga_return(out, ga_cast(ga_determinant(x), x->type));
    ga_form given = ga_in_form(in);
    return ga_return(out, ga_broadcast(ga_number(x->type, 1), GA_EACH_OF(&given, 1, 1)));
}

af_err af_norm(double *out, af_array in, af_norm_type type, double p, double q) {
    GA_BEGIN();
    ga_array *x = ga_in(in);
    ga_check(ga_is_floating(x->type), AF_ERR_ARG, "in is %s; expected a floating type",
             ga_types[x->type].name);
    check_shape(x, "in", SINGLE);
    unsigned axes = 1;
    switch (type) {
    case AF_NORM_VECTOR_1: p = q = 1; break;
    case AF_NORM_VECTOR_2: p = q = 2; break;
    case AF_NORM_VECTOR_INF: p = q = INFINITY; break;
    case AF_NORM_VECTOR_P: q = p; break;
    case AF_NORM_MATRIX_1: p = 1, q = INFINITY; break;
    case AF_NORM_MATRIX_INF: p = 1, q = INFINITY, axes = 2; break;
    case AF_NORM_MATRIX_L_PQ: break;
    case AF_NORM_MATRIX_2: p = q = 2; break;
    default: ga_fail(AF_ERR_NOT_SUPPORTED, "type is %d, which is no af_norm_type", type);
    }
    ga_check(fabs(p) > 0, AF_ERR_ARG, "p is %g; expected a number other than 0", p);
    ga_check(fabs(q) > 0, AF_ERR_ARG, "q is %g; expected a number other than 0", q);
    if (!ga_given(out) || !x->count) return ga_return_value(out, 0);
    double norm = type == AF_NORM_MATRIX_2 ? ga_spectral_norm(x) : ga_norm(x, axes, p, q);
    return ga_return_value(out, norm);
}

af_err afx_eigh(af_array *values, af_array *vectors, af_array in, bool is_upper) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, SQUARE), *results[] = {empty(ga_types[x->type].part), x};
    if (x->count && ga_given(values))
        results[0] = ga_hermitian_eigenvalues(x, is_upper, vectors ? &results[1] : NULL);
    return ga_return_many(vectors ? 2 : 1, (af_array *[]){values, vectors}, results);
}

af_err afx_eig(af_array *values, af_array *vectors, af_array in) {
    GA_BEGIN();
    ga_array *x = matrices_in(in, SQUARE), *none = empty(ga_promote(x->type, c32)), *results[] = {none, none};
    if (x->count && ga_given(values)) results[0] = ga_eigenvalues(x, vectors ? &results[1] : NULL);
    return ga_return_many(vectors ? 2 : 1, (af_array *[]){values, vectors}, results);
}

af_err af_is_lapack_available(bool *out) {
    GA_BEGIN();
    return ga_return_value(out, true);
}
