#include "ops/linear/product.h"

#include <float.h>
#include <limits.h>
#include <math.h>

#include "ops/data/formula.h"
#include "ops/linear/library.h"

enum {
    EXACT_S8_TERMS = 1 << 10, // f32 holds every sum of this many products of s8
    FEW_SUMS = 1 << 14,       // up to here, a product's time goes on reading its factors, whatever their type
    SUM_BITS = 40,            // no vector in memory has more than 2^this elements
};

_Thread_local int ga_math_mode;

void ga_product_dims(dim_t dims[GA_RANK], ga_factor a, ga_factor b) {
    dims[0] = ga_factor_rows(a);
    dims[1] = ga_factor_columns(b);
    for (int d = 2; d < GA_RANK; d++) dims[d] = a.x->dims[d] == 1 ? b.x->dims[d] : a.x->dims[d];
}

// The stride of an axis of length 1 means nothing.
static dim_t step(const ga_array *x, int axis) { return x->dims[axis] == 1 ? 0 : x->strides[axis]; }

// Whether BLAS can take an evaluated array as it lies: whole columns, and no element twice.
static bool suits_blas(const ga_array *x) {
    dim_t extent = 1;
    for (int d = 0; d < GA_RANK; d++) {
        if (x->dims[d] == 1) continue;
        if (d ? x->strides[d] < extent : x->strides[d] != 1) return false;
        extent += x->strides[d] * (x->dims[d] - 1);
    }
    return ga_lead(x) <= INT_MAX;
}

static bool is_transpose(const ga_array *x, const ga_array *input) {
    for (int d = 0; d < GA_RANK && x->kind == GA_MAP; d++) {
        ga_coordinate c = x->map[d];
        int axis = d < 2 ? 1 - d : d;
        if (c.axis != axis || c.fold != GA_STRAIGHT || c.step != 1 || c.base || c.shift ||
            x->dims[axis] != input->dims[d])
            return false;
    }
    return x->kind == GA_MAP;
}

static ga_factor without_transposes(ga_factor f) {
    bool swapped = f.op != AF_MAT_NONE, conjugated = f.op == AF_MAT_CTRANS && ga_is_complex(f.x->type);
    ga_array *inputs[3];
    for (ga_array *x = f.x;; x = inputs[0]) {
        // BLAS conjugates only what it transposes.
        if (swapped || !conjugated)
            f = (ga_factor){x, conjugated ? AF_MAT_CTRANS : swapped ? AF_MAT_TRANS : AF_MAT_NONE};
        if (!ga_is_pending(x) || !ga_inputs(x, inputs) || ga_failed()) return f;
        if (is_transpose(x, inputs[0]))
            swapped = !swapped;
        else if (x->kind == GA_APPLY && x->op == ga_op_conj && ga_is_complex(x->type))
            conjugated = !conjugated;
        else
            return f;
    }
}

ga_factor ga_for_blas(ga_factor f) {
    f = without_transposes(f);
    af_dtype type = f.x->type;
    bool widen = type == s8 || (type == f16 && !ga_this_libraries()->half_gemm);
    f.x = ga_eval(widen ? ga_cast(f.x, f32) : f.x);
    if (!suits_blas(f.x)) f.x = ga_packed(f.x);
    return f;
}

// Whether one step leads through both of x's batch axes, in a product with the batches of `c`.
static bool has_one_step(const ga_array *x, const ga_array *c) {
    return step(x, 3) == step(x, 2) * c->dims[2];
}

static ga_array *first_matrix(ga_array *x, int axis, dim_t i) {
    return ga_view(x, i * step(x, axis), GA_DIMS(x->dims[0], x->dims[1], 1, 1), x->strides);
}

// One matrix times a batch whose columns follow each other is one wide product, which is faster.
static void join_columns(ga_gemm_shape *g) {
    if (g->steps[0] || g->ops[1] != AF_MAT_NONE || g->steps[1] != g->leads[1] * g->n ||
        g->out_step != g->out_lead * g->n || g->n * g->batch > INT_MAX)
        return;
    g->n *= g->batch;
    g->batch = 1;
}

// Nothing is empty, and all three suit BLAS.
static void multiply(ga_array *c, ga_value alpha, ga_factor a, ga_factor b, ga_value beta) {
    // The library runs along one batch axis, and this loops over the shorter if both do not make one.
    bool merged = has_one_step(a.x, c) && has_one_step(b.x, c) && has_one_step(c, c) &&
                  c->dims[2] * c->dims[3] <= INT_MAX;
    int inner = merged || c->dims[2] >= c->dims[3] ? 2 : 3, outer = inner == 2 ? 3 : 2;
    ga_gemm_shape shape = {
        .m = c->dims[0],
        .n = c->dims[1],
        .k = ga_factor_columns(a),
        .batch = merged ? c->dims[2] * c->dims[3] : c->dims[inner],
        .ops = {a.op, b.op},
        .leads = {ga_lead(a.x), ga_lead(b.x)},
        .out_lead = ga_lead(c),
        .steps = {step(a.x, inner), step(b.x, inner)},
        .out_step = ga_max(step(c, inner), 1),
        .alpha = alpha,
        .beta = beta,
        .math_mode = ga_math_mode,
    };
    join_columns(&shape);
    for (dim_t i = 0; i < (merged ? 1 : c->dims[outer]) && !ga_failed(); i++) {
        size_t mark = ga_scope();
        ga_array *inputs[] = {first_matrix(a.x, outer, i), first_matrix(b.x, outer, i)};
        ga_run_routine(ga_this_libraries()->gemm, (ga_job){.gemm = shape}, first_matrix(c, outer, i), 2,
                       inputs);
        ga_scope_end(mark, NULL);
    }
}

// True if there is something to multiply, in which case the factors are ready for it.
static bool prepare_both(const dim_t dims[GA_RANK], ga_factor *a, ga_factor *b) {
    dim_t longest = ga_factor_columns(*a);
    if (!longest || !ga_count(dims)) return false;
    for (int d = 0; d < GA_RANK; d++) longest = ga_max(longest, dims[d]);
    if (!ga_check(longest <= INT_MAX, AF_ERR_SIZE, "a factor has a length of %lld; the most is 2^31 - 1",
                  longest))
        return false;
    *a = ga_for_blas(*a);
    *b = ga_for_blas(*b);
    return !ga_failed();
}

// In the type that the library works in.
static ga_array *library_product(ga_value alpha, ga_factor a, ga_factor b) {
    dim_t dims[GA_RANK];
    ga_product_dims(dims, a, b);
    if (!prepare_both(dims, &a, &b)) return ga_zeros(ga_product_type(a.x->type), dims);
    ga_array *c = ga_new(a.x->type, dims);
    multiply(c, alpha, a, b, ga_value_from(c->type, 0, 0));
    return c;
}

static ga_factor factor_as(af_dtype type, ga_factor f) {
    f = without_transposes(f);
    return (ga_factor){ga_eval(ga_cast(f.x, type)), f.op};
}

// The exact sums, as f64 or s64.
static ga_array *long_s8_product(ga_factor a, ga_factor b) {
    dim_t dims[GA_RANK], inner = ga_factor_columns(a);
    ga_product_dims(dims, a, b);
    if (ga_count(dims) <= FEW_SUMS && ga_this_device()->doubles)
        return library_product(ga_value_from(f64, 1, 0), factor_as(f64, a), factor_as(f64, b));
    // Many GPUs are far slower in f64.
    a = factor_as(f32, a), b = factor_as(f32, b);
    ga_array *sums = ga_copy(ga_zeros(s64, dims));
    for (dim_t first = 0; first < inner && !ga_failed(); first += EXACT_S8_TERMS) {
        size_t mark = ga_scope();
        dim_t count = ga_min(EXACT_S8_TERMS, inner - first);
        ga_factor left = {ga_part(a.x, a.op == AF_MAT_NONE, first, count), a.op};
        ga_factor right = {ga_part(b.x, b.op != AF_MAT_NONE, first, count), b.op};
        ga_store(sums, ga_add(sums, ga_cast(library_product(ga_value_from(f32, 1, 0), left, right), s64)));
        ga_scope_end(mark, NULL);
    }
    return sums;
}

static bool is_long_s8(ga_factor a) { return a.x->type == s8 && ga_factor_columns(a) > EXACT_S8_TERMS; }

// Not yet rounded to f16.
static ga_array *wide_product(ga_value alpha, ga_factor a, ga_factor b) {
    if (!is_long_s8(a)) return library_product(alpha, a, b);
    return ga_eval(ga_times(ga_cast(long_s8_product(a, b), f32), alpha.f32));
}

ga_array *ga_product(ga_value alpha, ga_factor a, ga_factor b) {
    return ga_cast(wide_product(alpha, a, b), ga_product_type(a.x->type));
}

void ga_product_into(ga_array *c, ga_value alpha, ga_factor a, ga_factor b, ga_value beta) {
    bool ready = !is_long_s8(a) && prepare_both(c->dims, &a, &b);
    c = ga_writable_shared(c);
    if (ready && c->type == a.x->type && suits_blas(c) && c->buffer != a.x->buffer &&
        c->buffer != b.x->buffer) {
        multiply(c, alpha, a, b, beta);
        return;
    }
    ga_array *sum = wide_product(alpha, a, b);
    if (!ga_is_zero(c->type, beta)) {
        ga_array *weight = ga_constant(ga_types[c->type].compute, GA_COLUMN(1), beta);
        sum = ga_binary(ga_op_add, sum, ga_binary(ga_op_mul, weight, c));
    }
    ga_store(c, sum);
}

ga_array *ga_conjugate_if(bool conjugate, ga_array *x) {
    return conjugate && ga_is_complex(x->type) ? ga_unary(ga_op_conj, x) : x;
}

static ga_array *dot_in(af_dtype type, ga_array *a, ga_array *b) {
    if (!a->count) return ga_number(type, 0);
    return ga_reduce(ga_op_add, ga_mul(ga_cast(a, type), ga_cast(b, type)), GA_ALL_AXES);
}

ga_array *ga_dot(ga_array *a, ga_array *b) {
    return ga_cast(dot_in(ga_types[a->type].compute, a, b), a->type);
}

// False unless both parts are finite.
static bool read_parts(double parts[2], ga_array *x) {
    ga_value_parts(x->type, ga_first(x), parts);
    return isfinite(parts[0]) && isfinite(parts[1]);
}

void ga_dot_parts(double parts[2], ga_array *a, ga_array *b) {
    af_dtype type = ga_types[a->type].compute;
    bool single = ga_types[type].part == f32, finite = read_parts(parts, dot_in(type, a, b));
    double lost = single ? FLT_MIN * (double)a->count : 0; // by products that underflow
    // Products of halves are always in range.
    if (a->type == f16 || (finite && hypot(parts[0], parts[1]) >= lost)) return;
    if (single && ga_this_device()->doubles) {
        read_parts(parts, dot_in(ga_promote(type, f64), a, b));
        return;
    }
    // Half the range of exponents from each factor, and room for the sum. An infinite term stays as it was.
    int power = (single ? FLT_MAX_EXP : DBL_MAX_EXP) / 2 + SUM_BITS / 2;
    double scale = ldexp(1, finite ? power : -power), again[2];
    if (!read_parts(again, dot_in(type, ga_times(a, scale), ga_times(b, scale)))) return;
    for (int i = 0; i < 2; i++) parts[i] = again[i] / scale / scale;
}
