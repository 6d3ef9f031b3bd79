#include "ops/reduce/reduce.h"

#include "ops/reduce/scaling.h"

// No f32 is further than this many powers of two from 1.
enum { F32_REACH = 150 };

af_dtype ga_widened(af_dtype type) {
    if (ga_size(type) >= sizeof(int32_t)) return type;
    if (ga_is_half(type)) return f32;
    return ga_types[type].family == GA_SIGNED ? s32 : u32;
}

ga_op ga_reduction_op(ga_reduction kind) {
    static const ga_op ops[] = {
        [GA_SUM] = ga_op_add,   [GA_PRODUCT] = ga_op_mul, [GA_LEAST] = ga_op_min, [GA_GREATEST] = ga_op_max,
        [GA_COUNT] = ga_op_add, [GA_ALL] = ga_op_mul,     [GA_ANY] = ga_op_max,
    };
    return ops[kind];
}

ga_array *ga_reduction_input(ga_reduction kind, ga_array *x) {
    if (kind == GA_LEAST || kind == GA_GREATEST) return x;
    if (kind == GA_SUM || (kind == GA_PRODUCT && x->type != b8)) return ga_cast(x, ga_widened(x->type));
    // A b8 element may hold any byte, so it is tested too.
    ga_array *truth = ga_unary(ga_op_is_nonzero, x);
    return kind == GA_COUNT ? ga_cast(truth, u32) : truth;
}

ga_array *ga_replace_nan(ga_array *x, double value) {
    if (!ga_is_floating(x->type)) return x;
    x = ga_cast(x, ga_widened(x->type));
    return ga_select(ga_unary(ga_op_is_nan, x), ga_number(x->type, value), x);
}

bool ga_fits_u32(dim_t largest) {
    return ga_check(largest <= UINT32_MAX, AF_ERR_SIZE, "the result is u32, which cannot hold up to %lld",
                    largest);
}

dim_t ga_reduced_length(const ga_array *x, unsigned axes) {
    ga_shape line;
    for (int d = 0; d < GA_RANK; d++) line.dims[d] = axes >> d & 1 ? x->dims[d] : 1;
    return ga_count(line);
}

ga_array *ga_multiply(ga_array *x, unsigned axes) {
    dim_t length = ga_reduced_length(x, axes);
    if (length <= 1) return ga_reduce(ga_op_mul, x, axes);
    af_dtype wide = ga_promote(x->type, ga_widest_real());
    bool roomy = ga_types[x->type].part != f64 && length * F32_REACH <= ga_exponent_limit(wide);
    x = ga_cast(x, wide);
    // Two factors have no partial product.
    return length == 2 || roomy ? ga_reduce(ga_op_mul, x, axes) : ga_product_in_range(x, axes);
}

ga_array *ga_reduce_as(ga_reduction kind, ga_array *x, unsigned axes) {
    if (kind == GA_PRODUCT && ga_is_floating(x->type))
        return ga_cast(ga_multiply(x, axes), ga_widened(x->type));
    if (kind == GA_COUNT) ga_fits_u32(ga_reduced_length(x, axes));
    return ga_reduce(ga_reduction_op(kind), ga_reduction_input(kind, x), axes);
}

ga_array *ga_ragged_max(ga_array *x, ga_array *lengths, int axis, ga_array **index) {
    // What lies past the end must never win: NaN is skipped, and a tie goes to the first.
    ga_array *loser =
        ga_select(lengths, ga_constant(x->type, GA_SHAPE(1), ga_identity(ga_op_max, x->type)),
                  ga_constant(x->type, GA_SHAPE(1), ga_reduction_of_nothing(ga_op_max, x->type)));
    ga_array *inside = ga_binary(ga_op_lt, ga_steps(axis, 0, x->dims[axis]), lengths);
    return ga_reduce_indexed(ga_op_max, ga_select(inside, x, loser), 1U << axis, index);
}

ga_array *ga_difference(ga_array *x, int axis, int order) {
    dim_t length = ga_max(x->dims[axis] - order, 0);
    if (!x->count || !length) return ga_new(x->type, ga_shape_with(x->shape, axis, length));
    ga_array *first = ga_part(x, axis, 0, length), *second = ga_part(x, axis, 1, length);
    if (order == 1) return ga_sub(second, first);
    // The two first differences of f16 may not fit it.
    if (ga_is_half(x->type)) second = ga_floats(second);
    return ga_cast(ga_sub(ga_sub(ga_part(x, axis, 2, length), second), ga_sub(second, first)), x->type);
}
