#include "graph/graph.h"

#include <float.h>
#include <math.h>

ga_array *ga_new(af_dtype type, ga_shape shape) { return ga_node(GA_BLANK, type, &shape, 0, NULL, 0); }

static ga_array *booked_apart(ga_array *x) {
    if (x->count) x->workspace = true;
    return x;
}

ga_array *ga_workspace(af_dtype type, dim_t count) { return booked_apart(ga_new(type, GA_SHAPE(count))); }
ga_array *ga_copy(ga_array *x) { return ga_entered(ga_node(GA_COPY, x->type, &x->shape, 1, &x, 0)); }
ga_array *ga_as_workspace(ga_array *x) { return booked_apart(ga_copy(x)); }

ga_array *ga_constant(af_dtype type, ga_shape shape, ga_value value) {
    ga_array *x = ga_node(GA_CONSTANT, type, &shape, 0, NULL, 0);
    if (x->count) x->value = value;
    return x;
}

ga_array *ga_number(af_dtype type, double value) {
    return ga_constant(type, GA_SHAPE(1), ga_value_from(type, value, 0));
}

ga_array *ga_integer(af_dtype type, dim_t value) {
    if (ga_size(type) < sizeof value) return ga_number(type, (double)value);
    return ga_constant(type, GA_SHAPE(1), (ga_value){.s64 = value});
}

ga_array *ga_position(ga_shape shape, dim_t base, const dim_t steps[GA_RANK]) {
    ga_selection places = {.flat = true, .shape = shape, .begin = {base}};
    double reach = fabs((double)base);
    for (int d = 0; d < GA_RANK; d++) {
        places.steps[d] = shape.dims[d] > 1 ? steps[d] : 0;
        reach += fabs((double)places.steps[d] * (double)(shape.dims[d] - 1));
    }
    ga_array *x = ga_node(GA_POSITION, reach <= INT32_MAX ? s32 : s64, &shape, 0, NULL, sizeof places);
    if (x->count) *x->selection = places;
    return x;
}

ga_array *ga_range(ga_shape shape, int axis) {
    dim_t steps[GA_RANK] = {0};
    steps[axis] = 1;
    return ga_position(shape, 0, steps);
}

ga_array *ga_random(af_dtype type, ga_shape shape, ga_draw draw) {
    ga_array *x = ga_node(GA_RANDOM, type, &shape, 0, NULL, 0);
    if (x->count) x->draw = draw;
    return ga_reserve_buffer(x);
}

static ga_array *symbolic_leaf(ga_kind kind, af_dtype type, ga_shape shape, uint64_t recorder) {
    ga_array *x = ga_node(kind, type, &shape, 0, NULL, 0);
    if (x->count) x->recorder = recorder;
    return x;
}

ga_array *ga_placeholder(af_dtype type, ga_shape shape, int input, uint64_t recorder) {
    ga_array *x = symbolic_leaf(GA_PLACEHOLDER, type, shape, recorder);
    if (x->count) x->op = input, x->input_bytes = ga_bytes(x);
    return x;
}

ga_array *ga_symbolic_random(af_dtype type, ga_shape shape, ga_draw draw, uint64_t recorder) {
    ga_array *x = symbolic_leaf(GA_RANDOM, type, shape, recorder);
    if (x->count) x->draw = draw;
    return x;
}

// False on failure.
static bool broadcast_shape(ga_shape *shape, int count, ga_array *const *inputs) {
    *shape = inputs[0]->shape;
    for (int i = 1; i < count; i++) {
        const ga_array *own = inputs[i];
        for (int d = 0; d < own->rank; d++)
            if (own->dims[d] != shape->dims[d] && own->dims[d] != 1 && shape->dims[d] != 1)
                return ga_fail(AF_ERR_SIZE, "the shapes %s and %s do not broadcast", GA_TEXT_OF(*shape),
                               GA_TEXT_OF(own->shape));
        for (int d = 0; d < own->rank; d++)
            if (own->dims[d] != 1) shape->dims[d] = own->dims[d];
    }
    return true;
}

ga_array *ga_apply_custom(struct ga_custom *custom, int output, af_dtype type, int count,
                          ga_array *const *inputs) {
    ga_shape shape;
    if (!broadcast_shape(&shape, count, inputs)) return ga_none();
    ga_array *x = ga_node(GA_CUSTOM, type, &shape, count, inputs, 0);
    if (x->count) x->op = output, x->custom = ga_retain(custom);
    return ga_entered(x);
}

static ga_array *apply(ga_op op, af_dtype type, int count, ga_array **inputs) {
    const ga_op_info *info = &ga_ops[op];
    ga_assert(count == info->operands);
    if (!ga_op_takes(op, type))
        return ga_reject(AF_ERR_TYPE, "%s does not take %s", info->name, ga_types[type].name);
    ga_shape shape;
    if (!broadcast_shape(&shape, count, inputs)) return ga_none();
    for (int i = op == ga_op_select; i < count; i++)
        if (inputs[i]->type != type) inputs[i] = ga_cast(inputs[i], type);
    ga_array *x = ga_node(GA_APPLY, ga_op_result(op, type), &shape, count, inputs, 0);
    if (x->count) x->op = op;
    return ga_entered(x);
}

// These give one of their operands as it is.
static bool only_chooses(ga_op op) { return op == ga_op_select || op == ga_op_min || op == ga_op_max; }

ga_array *ga_unary(ga_op op, ga_array *x) {
    return apply(op == ga_op_bit_not && x->type == b8 ? ga_op_is_zero : op, x->type, 1, &x);
}

ga_array *ga_truth(ga_array *x) {
    if (x->type != b8) return x;
    if (ga_is_constant(x)) return ga_constant(b8, x->shape, ga_value_from(b8, x->value.s32, 0));
    bool computed =
        x->kind == GA_CAST || (x->kind == GA_APPLY && !only_chooses(x->op) && x->op != ga_op_conj);
    return computed && ga_is_pending(x) ? x : ga_unary(ga_op_is_nonzero, x);
}

// An operation on two b8, as on the numbers 0 and 1. It gives true for any result but 0.
static ga_array *on_truths(ga_op op, ga_array *a, ga_array *b) {
    if (op == ga_op_add || op == ga_op_bit_or) op = ga_op_either;
    if (op == ga_op_mul || op == ga_op_bit_and) op = ga_op_both;
    if (op == ga_op_sub || op == ga_op_bit_xor) op = ga_op_ne;
    if (op == ga_op_either || op == ga_op_both || only_chooses(op))
        return apply(op, b8, 2, (ga_array *[]){a, b});
    ga_array *truths[] = {ga_truth(a), ga_truth(b)};
    return ga_cast(apply(op, ga_op_result(op, s32) == b8 ? b8 : s32, 2, truths), b8);
}

static bool may_be_negative(const ga_array *x) {
    if (ga_types[x->type].family != GA_SIGNED) return false;
    return !ga_is_constant(x) || (x->type == s64 ? x->value.s64 : x->value.s32) < 0;
}

// A comparison in an unsigned type, where a negative operand would wrap. It is less than the other instead.
static ga_array *compare_unsigned(ga_op op, af_dtype type, ga_array *a, ga_array *b) {
    ga_array *wrapped = apply(op, type, 2, (ga_array *[]){a, b});
    bool first = may_be_negative(a);
    if (!first && !may_be_negative(b)) return wrapped;
    ga_array *number = first ? a : b, *negative = ga_binary(ga_op_lt, number, ga_number(number->type, 0));
    return ga_select(negative, ga_number(b8, ga_op_holds(op, first ? -1 : 1)), wrapped);
}

// NULL unless the exponent is a constant for which there is something cheaper.
static ga_array *cheap_power(ga_array *base, ga_array *exponent, af_dtype type) {
    if (!ga_is_constant(exponent) || (exponent->count > 1 && !ga_same_shape(base->shape, exponent->shape)))
        return NULL;
    double parts[2];
    ga_value_parts(exponent->type, exponent->value, parts);
    if (parts[1] != 0) return NULL;
    base = ga_cast(base, type);
    if (parts[0] == 2) return ga_binary(ga_op_mul, base, base);
    if (parts[0] == 1) return base;
    if (parts[0] == 0.5) return ga_unary(ga_is_complex(type) ? ga_op_sqrt : ga_op_half_power, base);
    return parts[0] == -1 && ga_is_floating(type) ? ga_binary(ga_op_div, ga_number(type, 1), base) : NULL;
}

ga_array *ga_binary(ga_op op, ga_array *a, ga_array *b) {
    af_dtype type = ga_promote(a->type, b->type);
    if (type == b8) return on_truths(op, a, b);
    if (ga_op_compares(op) && ga_types[type].family == GA_UNSIGNED) return compare_unsigned(op, type, a, b);
    ga_array *cheap = op == ga_op_pow ? cheap_power(a, b, type) : NULL;
    return cheap ? cheap : apply(op, type, 2, (ga_array *[]){a, b});
}

ga_array *ga_select(ga_array *condition, ga_array *a, ga_array *b) {
    return apply(ga_op_select, ga_promote(a->type, b->type), 3, (ga_array *[]){ga_cast(condition, b8), a, b});
}

// A double holds every value of the other types, and casts as they do unless they are integers that wrap.
static bool casts_through_double(const ga_array *x, af_dtype type, double parts[2]) {
    ga_value_parts(x->type, x->value, parts);
    if (ga_is_complex(x->type)) return ga_is_complex(type);
    if (ga_is_floating(x->type)) return true;
    if (fabs(parts[0]) >= 0x1p53) return false;
    double cast[2];
    ga_value_parts(type, ga_value_from(type, parts[0], 0), cast);
    return !ga_is_integer(type) || cast[0] == parts[0];
}

// Integers of 64 bits as doubles. Where a double lacks their last bits, it ends in 1 if any is set, so a
// later rounding goes as theirs would.
static ga_array *as_odd_double(ga_array *x) {
    enum { LOST = (1 << (64 - DBL_MANT_DIG)) - 1 };
    ga_array *lost = ga_integer(x->type, LOST), *near = ga_cast(x, f64);
    ga_array *odd = ga_binary(ga_op_bit_or, x, ga_binary(ga_op_add, ga_binary(ga_op_bit_and, x, lost), lost));
    odd = ga_binary(ga_op_bit_and, odd, ga_integer(x->type, ~(dim_t)LOST));
    ga_array *exact = ga_binary(ga_op_lt, ga_unary(ga_op_abs, near), ga_number(f64, ldexp(1, DBL_MANT_DIG)));
    return ga_select(exact, near, ga_cast(odd, f64));
}

ga_array *ga_cast(ga_array *x, af_dtype type) {
    static const ga_op narrowings[GA_TYPES] = {
        [s8] = ga_op_to_s8, [u8] = ga_op_to_u8, [s16] = ga_op_to_s16, [u16] = ga_op_to_u16};
    // Through f32, a wide integer would be rounded twice.
    if (type == afx_bf16 && ga_is_integer(x->type) && ga_size(x->type) >= sizeof(int32_t) &&
        ga_this_device()->doubles)
        x = ga_size(x->type) == sizeof(double) ? as_odd_double(x) : ga_cast(x, f64);
    if (x->type == type) return x;
    double parts[2];
    if (ga_is_constant(x) && casts_through_double(x, type, parts))
        return ga_constant(type, x->shape, ga_value_from(type, parts[0], parts[1]));
    if (ga_is_floating(x->type) && ga_is_integer(type) && type != ga_types[type].compute)
        return ga_unary(narrowings[type], ga_cast(x, ga_types[x->type].part));
    return ga_entered(ga_node(GA_CAST, type, &x->shape, 1, &x, 0));
}

ga_value ga_reduction_of_nothing(ga_op op, af_dtype type) {
    if (op == ga_op_add || op == ga_op_mul) return ga_identity(op, type);
    return type == b8 ? ga_value_from(b8, op == ga_op_min, 0) : ga_worst(op, type);
}

// The result's shape, and the axes that take any work.
static unsigned reduced(ga_shape *shape, const ga_array *x, unsigned axes) {
    for (int d = 0; d < GA_RANK; d++) {
        if (x->dims[d] == 1) axes &= ~(1U << d);
        shape->dims[d] = axes >> d & 1 ? 1 : x->dims[d];
    }
    return axes;
}

static ga_array *reduction(ga_op op, ga_array *x, ga_reducing how) {
    ga_shape shape;
    how.axes = reduced(&shape, x, how.axes);
    af_dtype type = how.index ? u32 : x->type;
    if (how.index && (!x->count || !how.axes)) return ga_constant(type, shape, (ga_value){0});
    if (!x->count) return ga_constant(type, shape, ga_reduction_of_nothing(op, type));
    if (!how.axes)
        return how.shrunk ? ga_binary(ga_op_mul, x, ga_number(type, ldexp(1, -GA_SUM_HEADROOM))) : x;
    ga_array *result = ga_node(GA_REDUCE, type, &shape, 1, &x, 0);
    if (!result->count) return result;
    result->op = op;
    result->reduce = how;
    if (how.product) ga_refresh(result, 1, &x);
    return ga_entered(result);
}

ga_array *ga_reduce(ga_op op, ga_array *x, unsigned axes) {
    return reduction(op, x, (ga_reducing){.axes = axes});
}

ga_array *ga_shrunk_sum(ga_array *x, unsigned axes) {
    return reduction(ga_op_add, x, (ga_reducing){axes, .shrunk = true});
}

ga_array *ga_sum_of_products(ga_array *terms, int axis) {
    return reduction(ga_op_add, terms, (ga_reducing){1U << axis, .product = true});
}

ga_array *ga_product_in_range(ga_array *x, unsigned axes) {
    return reduction(ga_op_mul, x, (ga_reducing){axes, .search = true});
}

ga_array *ga_reduce_indexed(ga_op op, ga_array *x, unsigned axes, ga_array **index) {
    ga_shape shape;
    reduced(&shape, x, axes);
    dim_t length = x->count ? x->count / ga_count(shape) : 0;
    (void)ga_check(length < UINT32_MAX, AF_ERR_SIZE, "the index is u32, which cannot count %lld elements",
                   length);
    *index = reduction(op, x, (ga_reducing){axes, .search = true, .index = true});
    return reduction(op, x, (ga_reducing){axes, .search = true});
}
