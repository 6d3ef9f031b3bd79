#include "ops/linear/spectrum.h"

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/linear/kernels/items.def"
#include "ops/linear/kernels/small.h"
#include "ops/linear/product.h"
#include "ops/linear/singular.h"
#include "ops/linear/spectrum_rules.h"
#include "ops/reduce/reduce.h"

// Past these orders, the workspaces for vectors cannot be counted in LAPACK's int.
enum { MAX_SVD_ORDER = 17000, MAX_HERMITIAN_ORDER = 32000 };

static void check_order(const ga_array *x, int most) {
    ga_check(ga_min(x->dims[0], x->dims[1]) <= most, AF_ERR_SIZE,
             "in is %s; vectors are found up to an order of %d", GA_TEXT_OF(x->shape), most);
}

// Works on a copy of `out`. The libraries scale by the largest magnitude, and if that is not finite they may
// print or never end.
static void iterate(ga_lapack_shape shape, ga_lapack_arrays *arrays) {
    size_t mark = ga_scope();
    ga_array *x = arrays->out;
    if (!ga_check(ga_first_integer(ga_is_finite(ga_unary(ga_op_abs, x), GA_ALL_AXES)), AF_ERR_ARG,
                  "in has an infinite or NaN element; expected finite ones"))
        return;
    x = arrays->out = ga_copy(x);
    if (shape.routine == GA_HEEVD && x->dims[0] <= GA_SMALL_ORDER) {
        ga_array *both[] = {x, arrays->more[0]};
        ga_call_item(&ga_item_small_eigh, x->type, x->dims[2] * x->dims[3], both, x->dims);
        arrays->out = both[0], arrays->more[0] = both[1];
        return;
    }
    ga_array *info = ga_call_lapack(shape, arrays);
    // Otherwise it is left as rubbish.
    if (shape.routine != GA_HEEVD) arrays->out = NULL;
    GA_KEEP_ONLY(mark, info, arrays->out, arrays->more[0], arrays->more[1], arrays->more[2]);
    dim_t place = 0;
    if (ga_first_info(info, &place))
        ga_fail(AF_ERR_RUNTIME, "the iteration did not converge for matrix %lld of in", place);
}

// cuSOLVER takes no wide matrix.
static ga_array *tall_svd(ga_array *x, bool full, ga_array **u, ga_array **vh) {
    dim_t m = x->dims[0], n = x->dims[1];
    ga_lapack_arrays arrays = {.out = x, .more = {ga_new(ga_types[x->type].part, GA_EACH_OF(x, n, 1))}};
    if (u) {
        if (full) ga_suits_lapack(m, m);
        arrays.more[1] = ga_new(x->type, GA_EACH_OF(x, m, full ? m : n));
        arrays.more[2] = ga_new(x->type, GA_EACH_OF(x, n, n));
    }
    iterate((ga_lapack_shape){.routine = GA_GESVD, .vectors = u}, &arrays);
    if (u && vh) *u = arrays.more[1], *vh = arrays.more[2];
    return arrays.more[0];
}

static ga_array *svd(ga_array *x, bool full, ga_array **u, ga_array **vh) {
    if (u) check_order(x, MAX_SVD_ORDER);
    if (x->dims[0] >= x->dims[1]) return tall_svd(x, full, u, vh);
    // The transpose's factors are the transposed factors, exchanged.
    ga_array *values = tall_svd(ga_swap_axes(x, 0, 1), full, vh, u);
    if (u) {
        *u = ga_swap_axes(*u, 0, 1);
        *vh = ga_swap_axes(*vh, 0, 1);
    }
    return values;
}

// The gradient of the values needs the vectors. Those that only complete a basis have none.
ga_array *ga_svd(ga_array *x, bool full, ga_array **u, ga_array **vh) {
    if (!ga_is_tracked(x)) return svd(x, full, u, vh);
    ga_array *left, *right, *values = svd(x, full, &left, &right);
    dim_t count = values->dims[0];
    ga_array *thin[] = {ga_part(left, 1, 0, count), values, ga_part(right, 0, 0, count)};
    ga_enter_svd(thin, x);
    if (u) *u = left->dims[1] > count ? left : thin[0], *vh = right->dims[0] > count ? right : thin[2];
    return thin[1];
}

static ga_array *above_share(ga_array *values, double share) {
    return ga_binary(ga_op_gt, values, ga_times(ga_part(values, 0, 0, 1), share));
}

// Which singular values are surely more than the rounding errors of the decomposition.
static ga_array *above_noise(ga_array *values, const ga_array *x) {
    return above_share(values, (double)ga_max(x->dims[0], x->dims[1]) * ga_epsilon_of(x));
}

// Of the values that `kept` selects, leaves out those that come from rounding alone. A small one may instead
// come from a small row or column, and the equilibrated matrix then tells which.
static ga_array *without_noise(ga_array *kept, ga_array *x, ga_array *values) {
    ga_array *sure = above_noise(values, x);
    if (!ga_first_integer(ga_reduce_as(GA_ANY, ga_binary(ga_op_gt, kept, sure), GA_ALL_AXES))) return kept;
    ga_array *even = ga_equilibrate(x, &(ga_powers){0});
    if (ga_this_device()->doubles) even = ga_cast(even, ga_promote(x->type, f64));
    ga_array *again = svd(even, false, NULL, NULL);
    // Rounding the elements moves no singular value by more than epsilon times the Frobenius norm.
    ga_array *norm = ga_unary(ga_op_sqrt, ga_reduce(ga_op_add, ga_square(again), 1));
    ga_array *real = ga_binary(ga_op_both, above_noise(again, even),
                               ga_binary(ga_op_gt, again, ga_times(norm, ga_epsilon_of(x))));
    return ga_binary(ga_op_both, kept, ga_binary(ga_op_either, sure, real));
}

dim_t ga_rank_of(ga_array *x, double tolerance) {
    ga_array *values = svd(x, false, NULL, NULL);
    ga_array *least = ga_times(ga_with(ga_op_min, ga_part(values, 0, 0, 1), 1), tolerance);
    ga_array *kept = without_noise(ga_binary(ga_op_gt, values, least), x, values);
    return ga_first_integer(ga_reduce_as(GA_COUNT, kept, 1));
}

ga_array *ga_pseudoinverse(ga_array *x, double tolerance) {
    ga_array *u, *vh, *values = ga_svd(x, false, &u, &vh);
    ga_array *kept = above_share(values, tolerance * (double)ga_max(x->dims[0], x->dims[1]));
    if (tolerance < ga_epsilon_of(x)) kept = without_noise(kept, x, values);
    ga_array *scaled = ga_select(kept, ga_binary(ga_op_div, vh, values), ga_number(x->type, 0));
    ga_array *result = ga_product(ga_value_from(x->type, 1, 0), (ga_factor){scaled, AF_MAT_CTRANS},
                                  (ga_factor){u, AF_MAT_CTRANS});
    ga_enter_pseudoinverse(&result, (ga_array *[]){x, u, values, vh, kept});
    return result;
}

ga_array *ga_hermitian_eigenvalues(ga_array *x, bool upper, ga_array **vectors) {
    bool with_vectors = vectors || ga_is_tracked(x);
    if (with_vectors) check_order(x, MAX_HERMITIAN_ORDER);
    x = ga_triangle(upper ? ga_adjoint(x) : x, false, false);
    ga_lapack_arrays arrays = {.out = x,
                               .more = {ga_new(ga_types[x->type].part, GA_EACH_OF(x, x->dims[0], 1))}};
    iterate((ga_lapack_shape){.routine = GA_HEEVD, .vectors = with_vectors}, &arrays);
    ga_array *results[] = {arrays.more[0], arrays.out};
    ga_enter_hermitian(results, x);
    if (vectors) *vectors = results[1];
    return results[0];
}

// For a real matrix, LAPACK gives a conjugate pair as two columns: the first one's real and imaginary parts.
static ga_array *unpack_pairs(ga_array *columns, ga_array *values) {
    ga_array *zero = ga_number(columns->type, 0), *heights = ga_swap_axes(ga_unary(ga_op_imag, values), 0, 1);
    ga_array *first = ga_binary(ga_op_gt, heights, zero), *second = ga_binary(ga_op_lt, heights, zero);
    ga_array *before = ga_shift(columns, GA_STEPS(0, 1)), *after = ga_shift(columns, GA_STEPS(0, -1));
    return ga_binary(ga_op_complex, ga_select(second, before, columns),
                     ga_select(first, after, ga_select(second, ga_binary(ga_op_sub, zero, columns), zero)));
}

ga_array *ga_eigenvalues(ga_array *x, ga_array **vectors) {
    ga_lapack_arrays arrays = {.out = x,
                               .more = {ga_new(ga_promote(x->type, c32), GA_EACH_OF(x, x->dims[0], 1)),
                                        vectors ? ga_new(x->type, x->shape) : NULL}};
    iterate((ga_lapack_shape){.routine = GA_GEEV, .vectors = vectors}, &arrays);
    ga_array *values = arrays.more[0], *columns = arrays.more[1];
    if (vectors) *vectors = ga_is_complex(x->type) ? columns : unpack_pairs(columns, values);
    return values;
}
