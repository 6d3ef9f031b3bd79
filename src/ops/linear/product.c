#include "ops/linear/product.h"

#include <float.h>
#include <limits.h>
#include <math.h>

#include "exec/routine.h"
#include "ops/data/formula.h"
#include "ops/linear/tiled_product.h"

enum {
    EXACT_S8_TERMS = 1 << 10, // f32 holds every sum of this many products of s8
    FEW_SUMS = 1 << 14,       // up to here, a product's time goes on reading its factors, whatever their type
    TINY_TERMS = 128, // in one product of a batch, which libraries take longer to set up than to compute
    // What plain loops take a GPU no longer for than a launch does. A library reads large factors faster.
    GPU_TERMS = 1 << 22,
    GPU_BYTES = 2 << 20,
    SUM_BITS = 40, // no vector in memory has more than 2^this elements
};

_Thread_local int ga_math_mode;

ga_shape ga_product_shape(ga_factor a, ga_factor b) {
    ga_shape shape = GA_SHAPE(ga_factor_rows(a), ga_factor_columns(b));
    for (int d = 2; d < GA_RANK; d++) shape.dims[d] = a.x->dims[d] == 1 ? b.x->dims[d] : a.x->dims[d];
    return shape;
}

// Running.

typedef struct {
    af_mat_prop ops[2];
    ga_value alpha, beta;
    dim_t math_mode;             // as wide as leaves no padding
    const ga_product_tile *tile; // or null, for the library
} product_call;

static void prepare_product(const void *parameters) {
    const product_call *call = parameters;
    if (!call->tile) return;
    ga_primitive kernel = ga_tiled_product_kernel(call->tile, call->ops);
    ga_prepare_primitive(&kernel);
}

// The stride of an axis of length 1 means nothing.
static dim_t step(const ga_operand *x, int axis) { return x->dims[axis] == 1 ? 0 : x->strides[axis]; }

// Whether one step leads through both of x's batch axes, in a product with the batches of `c`.
static bool has_one_step(const ga_operand *x, const ga_operand *c) {
    return step(x, 3) == step(x, 2) * c->dims[2];
}

static ga_operand matrix_at(const ga_operand *x, int axis, dim_t i) {
    ga_operand matrix = *x;
    matrix.offset += i * step(x, axis);
    matrix.shape = GA_SHAPE(x->dims[0], x->dims[1]);
    return matrix;
}

// One matrix times a batch whose columns follow each other is one wide product, which is faster.
static void join_columns(ga_gemm_shape *g) {
    if (g->steps[0] || g->ops[1] != AF_MAT_NONE || g->steps[1] != g->leads[1] * g->n ||
        g->out_step != g->out_lead * g->n || g->n * g->batch > INT_MAX)
        return;
    g->n *= g->batch;
    g->batch = 1;
}

// Axes 2 and 3 are batches, and the later ones have length 1.
static void run_batches(const product_call *call, const ga_operand *c, const ga_operand *a,
                        const ga_operand *b) {
    // The library runs along one batch axis, and this loops over the shorter if both do not make one.
    bool merged =
        has_one_step(a, c) && has_one_step(b, c) && has_one_step(c, c) && c->dims[2] * c->dims[3] <= INT_MAX;
    int inner = merged || c->dims[2] >= c->dims[3] ? 2 : 3, outer = inner == 2 ? 3 : 2;
    ga_job job = {.gemm = {
                      .m = c->dims[0],
                      .n = c->dims[1],
                      .k = a->dims[call->ops[0] == AF_MAT_NONE],
                      .batch = merged ? c->dims[2] * c->dims[3] : c->dims[inner],
                      .ops = {call->ops[0], call->ops[1]},
                      .leads = {ga_lead(a), ga_lead(b)},
                      .out_lead = ga_lead(c),
                      .steps = {step(a, inner), step(b, inner)},
                      .out_step = ga_max(step(c, inner), 1),
                      .alpha = call->alpha,
                      .beta = call->beta,
                      .math_mode = (int)call->math_mode,
                  }};
    join_columns(&job.gemm);
    for (dim_t i = 0; i < (merged ? 1 : c->dims[outer]) && !ga_failed(); i++) {
        job.out = matrix_at(c, outer, i);
        job.in[0] = matrix_at(a, outer, i);
        job.in[1] = matrix_at(b, outer, i);
        if (!call->tile || !ga_issue_tiled_product(call->tile, &job))
            ga_run_routine(ga_this_libraries()->gemm, &job);
        if (i && !ga_is_zero(c->type, call->beta)) ga_forbid_retry();
    }
}

static void run_product(const ga_invocation *invocation) {
    const ga_operand *all[] = {invocation->outputs, invocation->inputs, invocation->inputs + 1};
    dim_t count = 1;
    for (int d = AF_MAX_DIMS; d < GA_RANK; d++) count *= all[0]->dims[d];
    for (dim_t i = 0; i < count && !ga_failed(); i++) {
        ga_operand own[] = {*all[0], *all[1], *all[2]};
        for (dim_t d = AF_MAX_DIMS, rest = i; d < GA_RANK; rest /= all[0]->dims[d++])
            for (int k = 0; k < GA_LENGTH(own); k++)
                own[k].offset += rest % all[0]->dims[d] * step(all[k], (int)d);
        run_batches(invocation->parameters, &own[0], &own[1], &own[2]);
        if (i && !ga_is_zero(own->type, ((const product_call *)invocation->parameters)->beta))
            ga_forbid_retry();
    }
}

// Building.

static bool is_transpose(const ga_array *x, const ga_array *input) {
    for (int d = 0; d < GA_RANK && x->kind == GA_MAP; d++) {
        int axis = d < 2 ? 1 - d : d;
        if (x->dims[axis] != input->dims[d]) return false;
        if (input->dims[d] == 1) continue;
        ga_coordinate c = x->map[d];
        if (c.axis != axis || c.boundary != GA_STRAIGHT || c.step != 1 || c.base || c.shift) return false;
    }
    return x->kind == GA_MAP;
}

static ga_factor without_transposes(ga_factor f) {
    bool swapped = f.op != AF_MAT_NONE, conjugated = f.op == AF_MAT_CTRANS && ga_is_complex(f.x->type);
    for (ga_array *x = f.x, *input;; x = input) {
        // BLAS conjugates only what it transposes.
        if (swapped || !conjugated)
            f = (ga_factor){x, conjugated ? AF_MAT_CTRANS : swapped ? AF_MAT_TRANS : AF_MAT_NONE};
        input = x->kind == GA_MAP || x->kind == GA_APPLY ? ga_peek_input(x, 0) : NULL;
        if (!input) return f;
        if (is_transpose(x, input))
            swapped = !swapped;
        else if (x->kind == GA_APPLY && x->op == ga_op_conj && ga_is_complex(x->type))
            conjugated = !conjugated;
        else
            return f;
    }
}

static af_dtype library_type(af_dtype factors) {
    bool native = ga_this_libraries()->half_gemm && (factors == f16 || ga_this_device()->bfloats);
    return factors == s8 || (ga_is_half(factors) && !native) ? f32 : factors;
}

static ga_factor factor_as(af_dtype type, ga_factor f) {
    f = without_transposes(f);
    return (ga_factor){ga_laid_out(ga_cast(f.x, type), GA_IN_COLUMNS), f.op};
}

ga_factor ga_for_blas(ga_factor f) { return factor_as(library_type(f.x->type), f); }

// alpha a b + beta c, where c has the library's type and the factors are not empty.
static ga_array *call_library(ga_array *c, ga_value alpha, ga_factor a, ga_factor b, ga_value beta) {
    static const ga_callee callee = {.name = "a product",
                                     .prepare = prepare_product,
                                     .run = run_product,
                                     .strided = true,
                                     .comparable = true};
    dim_t inner = ga_factor_columns(a), longest = inner;
    for (int d = 0; d < c->rank; d++) longest = ga_max(longest, c->dims[d]);
    if (longest > INT_MAX)
        return ga_reject(AF_ERR_SIZE, "a factor has a length of %lld; the most is 2^31 - 1", longest);
    a = ga_for_blas(a), b = ga_for_blas(b);
    // A recording's graphs spare the host the library's calls.
    bool library = ga_math_mode || c->rank > 2 || a.x->recorder || b.x->recorder;
    product_call call = {{a.op, b.op},
                         alpha,
                         beta,
                         ga_math_mode,
                         library ? NULL : ga_tile_for(c->type, c->dims[0], c->dims[1], inner)};
    ga_array *arrays[] = {c, a.x, b.x};
    double operations = (ga_is_complex(c->type) ? 8 : 2) * (double)c->count * (double)inner;
    ga_invoke((ga_opaque_call){&callee, &call, sizeof call, 1, 2, operations}, arrays);
    return arrays[0];
}

static bool has_terms(ga_factor a, ga_factor b) { return a.x->count && b.x->count; }

// Whether a factor has all of a product's batches, or just one matrix. One call of the library can then take
// them.
static bool has_one_batch_axis(const ga_array *x, ga_shape product) {
    return x->rank <= 2 || !memcmp(x->dims + 2, product.dims + 2, (GA_RANK - 2) * sizeof(dim_t));
}

static ga_array *in_one_batch(ga_array *x) {
    return ga_reshape(x, GA_SHAPE(x->dims[0], x->dims[1], x->count / x->dims[0] / x->dims[1]));
}

// In the type that the library works in.
static ga_array *library_product(ga_value alpha, ga_factor a, ga_factor b) {
    ga_shape shape = ga_product_shape(a, b);
    if (!has_terms(a, b)) return ga_zeros(ga_product_type(a.x->type), shape);
    if (ga_rank(shape) > AF_MAX_DIMS && has_one_batch_axis(a.x, shape) && has_one_batch_axis(b.x, shape)) {
        a = without_transposes(a), b = without_transposes(b);
        a.x = in_one_batch(a.x), b.x = in_one_batch(b.x);
        return ga_reshape(library_product(alpha, a, b), shape);
    }
    af_dtype type = library_type(a.x->type);
    return call_library(ga_new(type, shape), alpha, a, b, ga_value_from(type, 0, 0));
}

// The exact sums, as f64 or s64.
static ga_array *long_s8_product(ga_factor a, ga_factor b) {
    ga_shape shape = ga_product_shape(a, b);
    if (ga_count(shape) <= FEW_SUMS && ga_this_device()->doubles)
        return library_product(ga_value_from(f64, 1, 0), factor_as(f64, a), factor_as(f64, b));
    // Many GPUs are far slower in f64.
    a = factor_as(f32, a), b = factor_as(f32, b);
    ga_array *sums = ga_zeros(s64, shape);
    size_t mark = ga_scope();
    for (dim_t first = 0, inner = ga_factor_columns(a); first < inner && !ga_failed();
         first += EXACT_S8_TERMS) {
        dim_t count = ga_min(EXACT_S8_TERMS, inner - first);
        ga_factor left = {ga_part(a.x, a.op == AF_MAT_NONE, first, count), a.op};
        ga_factor right = {ga_part(b.x, b.op != AF_MAT_NONE, first, count), b.op};
        sums = ga_add(sums, ga_cast(library_product(ga_value_from(f32, 1, 0), left, right), s64));
        sums = ga_stored(ga_scope_end(mark, sums));
    }
    return sums;
}

static bool is_long_s8(ga_factor a) { return a.x->type == s8 && ga_factor_columns(a) > EXACT_S8_TERMS; }

// Whether plain loops take less time than a call of the library does, and the launch that it stops from
// fusing.
static bool is_small(ga_factor a, ga_factor b) {
    const ga_device *device = ga_this_device();
    ga_shape shape = ga_product_shape(a, b);
    dim_t inner = ga_factor_columns(a);
    if (!has_terms(a, b) || inner == 1 || !ga_is_floating(a.x->type) || ga_is_complex(a.x->type) ||
        ga_rank(shape) == GA_RANK || ga_count(shape) > GA_MAX_ELEMENTS / inner)
        return false;
    if (shape.dims[0] * shape.dims[1] * inner <= TINY_TERMS) return true;
    if (!device->gpu) return false;
    dim_t terms = ga_count(shape) * inner;
    // A matrix times a vector reads each element once, which a library does no faster.
    if (terms == ga_max(a.x->count, b.x->count)) return ga_max(inner, ga_count(shape)) <= INT_MAX;
    return terms <= GPU_TERMS && ga_bytes(a.x) + ga_bytes(b.x) <= GPU_BYTES;
}

// A factor with its `inner` axis moved to `last`, and its other one to `outer`. Each element meets `others`.
static ga_array *spread(ga_array *x, int inner, int outer, int last, dim_t others) {
    ga_shape shape = x->shape;
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    map[inner].axis = last;
    map[!inner].axis = outer;
    shape.dims[last] = x->dims[inner];
    shape.dims[outer] = x->dims[!inner];
    shape.dims[!outer] = 1;
    return ga_cast(ga_map(others > 1 ? ga_stored(x) : x, shape, map), ga_types[x->type].compute);
}

static ga_array *fused_product(ga_value alpha, ga_factor a, ga_factor b) {
    a = without_transposes(a), b = without_transposes(b);
    int last = (int)ga_max(ga_max(a.x->rank, b.x->rank), 2);
    ga_array *left = spread(a.x, a.op == AF_MAT_NONE, 0, last, ga_factor_columns(b));
    ga_array *right = spread(b.x, b.op != AF_MAT_NONE, 1, last, ga_factor_rows(a));
    ga_array *sum = ga_sum_of_products(ga_mul(left, right), last);
    double scale[2];
    ga_value_parts(sum->type, alpha, scale);
    return scale[0] == 1 ? sum : ga_times(sum, scale[0]);
}

// Not yet rounded to f16.
static ga_array *wide_product(ga_value alpha, ga_factor a, ga_factor b) {
    if (is_small(a, b)) return fused_product(alpha, a, b);
    if (!is_long_s8(a)) return library_product(alpha, a, b);
    return ga_times(ga_cast(long_s8_product(a, b), f32), alpha.f32);
}

// Gradients.

static ga_array *under(af_mat_prop op, ga_array *x) {
    return op == AF_MAT_NONE ? x : ga_conjugate_if(op == AF_MAT_CTRANS, ga_swap_axes(x, 0, 1));
}

// The gradient of a factor with this shape and op, if that of op(factor) is left right^H.
static ga_array *factor_gradient(ga_shape shape, af_mat_prop op, ga_array *left, ga_array *right) {
    // One matrix for a whole batch gets a sum of products, which is one product of all the columns.
    if (ga_rank(shape) <= 2 && left->rank > 2 && !ga_failed()) {
        left = ga_reshape(left, GA_SHAPE(left->dims[0], left->count / left->dims[0]));
        right = ga_reshape(right, GA_SHAPE(right->dims[0], right->count / right->dims[0]));
    }
    bool turned = op != AF_MAT_NONE;
    return ga_conjugate_if(op == AF_MAT_TRANS,
                           ga_times_adjoint(turned ? right : left, turned ? left : right));
}

static void pull_product(const ga_pullback *p) {
    const product_call *call = p->parameters;
    ga_array *g = p->cotangents[0];
    double scale[2];
    ga_value_parts(g->type, call->alpha, scale);
    if (scale[0] != 1 || scale[1] != 0)
        g = ga_mul(g, ga_constant(g->type, GA_SHAPE(1), ga_value_from(g->type, scale[0], -scale[1])));
    if (p->wanted[0])
        p->gradients[0] = factor_gradient(p->shapes[0], call->ops[0], g, under(call->ops[1], p->inputs[1]));
    if (p->wanted[1])
        p->gradients[1] =
            factor_gradient(p->shapes[1], call->ops[1],
                            under(AF_MAT_CTRANS, under(call->ops[0], p->inputs[0])), under(AF_MAT_CTRANS, g));
}

ga_array *ga_product(ga_value alpha, ga_factor a, ga_factor b) {
    static const ga_rule rule = {.pull = pull_product, {2, 1}};
    // Else a gradient would be transposed twice.
    if (GA_ANY_TRACKED(a.x, b.x)) a = without_transposes(a), b = without_transposes(b);
    product_call call = {{a.op, b.op}, .alpha = alpha};
    return GA_RULED(ga_cast(wide_product(alpha, a, b), ga_product_type(a.x->type)), rule, call, a.x, b.x);
}

static ga_array *product_under(ga_array *a, af_mat_prop op_a, ga_array *b, af_mat_prop op_b) {
    return ga_product(ga_value_from(a->type, 1, 0), (ga_factor){a, op_a}, (ga_factor){b, op_b});
}

ga_array *ga_times_adjoint(ga_array *a, ga_array *b) {
    return product_under(a, AF_MAT_NONE, b, AF_MAT_CTRANS);
}
ga_array *ga_adjoint_times(ga_array *a, ga_array *b) {
    return product_under(a, AF_MAT_CTRANS, b, AF_MAT_NONE);
}
ga_array *ga_matrix_product(ga_array *a, ga_array *b) {
    return product_under(a, AF_MAT_NONE, b, AF_MAT_NONE);
}

static bool lies_in_columns(ga_array *x) {
    size_t mark = ga_scope();
    bool suits = ga_laid_out(x, GA_IN_COLUMNS) == x;
    ga_scope_end(mark, NULL);
    return suits;
}

ga_array *ga_product_onto(ga_array *c, ga_value alpha, ga_factor a, ga_factor b, ga_value beta) {
    if (has_terms(a, b) && !is_long_s8(a) && c->type == library_type(a.x->type) && lies_in_columns(c))
        return call_library(c, alpha, a, b, beta);
    ga_array *sum = wide_product(alpha, a, b);
    if (!ga_is_zero(c->type, beta))
        sum = ga_add(sum, ga_mul(ga_constant(ga_types[c->type].compute, GA_SHAPE(1), beta), c));
    return ga_cast(sum, c->type);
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
