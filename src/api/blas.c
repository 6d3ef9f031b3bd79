// Matrix products and transposes.
#include "api/checks.h"
#include "api/writes.h"
#include "ops/data/layout.h"
#include "ops/linear/product.h"
#include "ops/sparse/sparse.h"

// What a function's two operands and their options are called.
typedef struct {
    const char *a, *b, *op_a, *op_b;
} names;
static const names sides = {"lhs", "rhs", "optLhs", "optRhs"}, letters = {"A", "B", "opA", "opB"};

static void check_one_type(af_dtype a, af_dtype b, const names *name) {
    ga_check(a == b, AF_ERR_DIFF_TYPE, "%s is %s and %s is %s; expected one type", name->a, ga_types[a].name,
             name->b, ga_types[b].name);
}

static void check_option(af_mat_prop op, const char *name) {
    ga_check(op == AF_MAT_NONE || op == AF_MAT_TRANS || op == AF_MAT_CTRANS, AF_ERR_NOT_SUPPORTED,
             "%s is %d; expected AF_MAT_NONE, AF_MAT_TRANS or AF_MAT_CTRANS", name, op);
}

// The left factor is given by its type and shape, since it may be sparse.
static bool check_factors(af_dtype type, ga_shape left, af_mat_prop op, ga_factor b, const names *name) {
    check_option(op, name->op_a);
    check_option(b.op, name->op_b);
    check_one_type(type, b.x->type, name);
    ga_in_takes(b.x, name->a, ga_is_floating(type) || type == s8, "a floating type or s8");
    ga_shape right = b.x->shape;
#define SHAPES "%s is %s and %s is %s; "
#define OF_BOTH name->a, GA_TEXT_OF(left), name->b, GA_TEXT_OF(right)
    ga_check(ga_ndims(left) <= 2 || ga_ndims(right) <= 2 || ga_ndims(left) == ga_ndims(right), AF_ERR_SIZE,
             SHAPES "two batches must have as many dimensions", OF_BOTH);
    for (int d = 2; d < GA_RANK; d++)
        ga_check(left.dims[d] == right.dims[d] || left.dims[d] == 1 || right.dims[d] == 1, AF_ERR_BATCH,
                 SHAPES "dimension %d must match or be 1", OF_BOTH, d);
    dim_t inner = left.dims[op == AF_MAT_NONE];
    return ga_check(inner == ga_factor_rows(b), AF_ERR_SIZE,
                    SHAPES "the inner lengths, %lld and %lld, must match", OF_BOTH, inner, ga_factor_rows(b));
}

static ga_sparse *sparse_under(af_mat_prop op, ga_sparse *x) {
    return op == AF_MAT_NONE ? x : ga_sparse_transpose(x, op == AF_MAT_CTRANS);
}

static af_err both_sparse(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) {
    ga_sparse *a = ga_in_sparse(lhs), *b = ga_in_sparse(rhs);
    // An array that is never computed stands for b in the checks.
    if (!ga_given(out) ||
        !check_factors(a->type, a->shape, optLhs, (ga_factor){ga_new(b->type, b->shape), optRhs}, &sides))
        return ga_end();
    return ga_return_sparse(out, ga_sparse_times_sparse(sparse_under(optLhs, a), sparse_under(optRhs, b)));
}

static af_err sparse_matmul(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs,
                            af_mat_prop optRhs) {
    ga_sparse *a = ga_in_sparse(lhs);
    ga_factor b = {ga_in(rhs), optRhs};
    ga_check(b.x->rank <= AF_MAX_DIMS, AF_ERR_SIZE, "rhs has %d dimensions; with a sparse lhs the most is %d",
             b.x->rank, AF_MAX_DIMS);
    if (!ga_given(out) || !check_factors(a->type, a->shape, optLhs, b, &sides)) return ga_end();
    ga_check(optRhs == AF_MAT_NONE, AF_ERR_NOT_SUPPORTED, "optRhs is %d; a sparse lhs needs AF_MAT_NONE",
             optRhs);
    return ga_return(out, ga_sparse_product(a, optLhs, b.x));
}

// Floats of 16 bits go with f32 too, as weights do with activations.
static void widen_halves(ga_factor *a, ga_factor *b) {
    if (ga_is_half(a->x->type) && b->x->type == f32) a->x = ga_cast(a->x, f32);
    if (ga_is_half(b->x->type) && a->x->type == f32) b->x = ga_cast(b->x, f32);
}

af_err af_matmul(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (ga_is_sparse(lhs))
        return (ga_is_sparse(rhs) ? both_sparse : sparse_matmul)(out, lhs, rhs, optLhs, optRhs);
    ga_factor a = {ga_in(lhs), optLhs}, b = {ga_in(rhs), optRhs};
    widen_halves(&a, &b);
    if (!ga_given(out) || !check_factors(a.x->type, a.x->shape, optLhs, b, &sides)) return ga_end();
    return ga_return(out, ga_product(ga_value_from(ga_product_type(a.x->type), 1, 0), a, b));
}

af_err af_gemm(af_array *C, af_mat_prop opA, af_mat_prop opB, const void *alpha, af_array A, af_array B,
               const void *beta) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_factor a = {ga_in(A), opA}, b = {ga_in(B), opB};
    widen_halves(&a, &b);
    if (!ga_given(C) || !ga_given(alpha) || !ga_given(beta) ||
        !check_factors(a.x->type, a.x->shape, opA, b, &letters))
        return ga_end();
    af_dtype type = ga_product_type(a.x->type);
    if (!*C) return ga_return(C, ga_product(ga_value_load(type, alpha), a, b));

    ga_array *c = ga_in_output(*C, "*C", type, ga_product_shape(a, b));
    // These are never computed. As consumers they keep the factors' values, should the target share them.
    ga_copy(a.x), ga_copy(b.x);
    c = ga_family_target(*C, c);
    if (!ga_failed())
        ga_overwrite(c, ga_product_onto(c, ga_value_load(type, alpha), a, b, ga_value_load(type, beta)));
    return ga_end();
}

static ga_array *vector(af_array handle, const char *name, af_mat_prop op, const char *op_name) {
    ga_array *x = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    ga_check(op == AF_MAT_NONE || op == AF_MAT_CONJ, AF_ERR_NOT_SUPPORTED,
             "%s is %d; expected AF_MAT_NONE or AF_MAT_CONJ", op_name, op);
    ga_in_takes(x, name, ga_is_floating(x->type), "a floating type");
    ga_check(ga_ndims(x->shape) <= 1, AF_ERR_BATCH, "%s is %s; expected a column", name,
             GA_TEXT_OF(x->shape));
    return ga_conjugate_if(op == AF_MAT_CONJ, x);
}

static void columns_in(ga_array *columns[2], af_array lhs, af_array rhs, af_mat_prop optLhs,
                       af_mat_prop optRhs) {
    ga_array *a = vector(lhs, sides.a, optLhs, sides.op_a), *b = vector(rhs, sides.b, optRhs, sides.op_b);
    check_one_type(a->type, b->type, &sides);
    ga_check(a->count == b->count, AF_ERR_SIZE, "lhs has %lld elements and rhs %lld; expected as many",
             a->count, b->count);
    columns[0] = a, columns[1] = b;
}

af_err af_dot(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *columns[2];
    columns_in(columns, lhs, rhs, optLhs, optRhs);
    return ga_return(out, ga_dot(columns[0], columns[1]));
}

af_err af_dot_all(double *real, double *imag, af_array lhs, af_array rhs, af_mat_prop optLhs,
                  af_mat_prop optRhs) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *columns[2];
    columns_in(columns, lhs, rhs, optLhs, optRhs);
    double parts[2];
    if (!ga_given(real)) return ga_end();
    ga_dot_parts(parts, columns[0], columns[1]);
    if (imag && !ga_failed()) *imag = parts[1];
    return ga_return_value(real, parts[0]);
}

af_err af_transpose(af_array *out, af_array in, bool conjugate) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (ga_is_sparse(in)) return ga_return_sparse(out, ga_sparse_transpose(ga_in_sparse(in), conjugate));
    return ga_return(out, ga_conjugate_if(conjugate, ga_swap_axes(ga_in(in), 0, 1)));
}

af_err af_transpose_inplace(af_array in, bool conjugate) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    ga_check(x->dims[0] == x->dims[1], AF_ERR_SIZE, "in is %s; expected square matrices",
             GA_TEXT_OF(x->shape));
    return ga_return_in_place(in, ga_conjugate_if(conjugate, ga_swap_axes(x, 0, 1)));
}
