// Each factor is split into a power of two and a fraction near 1. Exponents are added, and fractions
// multiplied.
#include "ops/reduce/multiply.h"

#include "ops/reduce/reduce.h"
#include "ops/reduce/scaling.h"
#include "ops/reduce/scan.h"

enum {
    F32_REACH = 150, // no f32 is further than this many powers of two from 1
    LARGE = 1 << 16, // elements, from which their logarithms take longer than waiting for the device
};

// Which elements go into each result: those of a reduction over `axes`, or else those of a scan.
typedef struct {
    unsigned axes;
    dim_t length; // the most
    ga_array *heads;
    int axis;
    bool inclusive;
} grouping;

static ga_array *combine(ga_op op, ga_array *x, const grouping *by) {
    return by->axes ? ga_reduce(op, x, by->axes)
                    : ga_segmented_scan(op, x, by->heads, by->axis, by->inclusive);
}

// x divided by its magnitude `size`. A zero or an infinity has one too.
static ga_array *direction(ga_array *x, ga_array *size) {
    if (!ga_is_complex(x->type)) return ga_plus(ga_times(ga_unary(ga_op_sign, x), -2), 1);
    ga_array *regular = ga_binary(ga_op_both, size, ga_with(ga_op_lt, size, INFINITY));
    return ga_select(regular, ga_div(x, size), ga_number(x->type, 1));
}

static ga_array *split_product(ga_array *x, const grouping *by) {
    af_dtype real = ga_widest_real();
    ga_array *exponents = ga_exponent(x);
    ga_array *fractions = ga_cast(ga_scaled(x, ga_times(exponents, -1)), ga_promote(x->type, real));
    ga_array *product = combine(ga_op_mul, fractions, by);
    ga_array *exponent = combine(ga_op_add, ga_cast(exponents, real), by);
    // A fraction is within a factor of 2 of 1.
    int limit = ga_exponent_limit(real);
    if (by->length <= limit) return ga_scaled(product, exponent);

    // With more of them, the sum of the logarithms' magnitudes bounds every partial product. Past the range,
    // the logarithms give the result. Each is below 1, so its rounding is no worse than a multiplication's.
    ga_array *sizes = ga_unary(ga_op_abs, fractions), *logarithms = ga_unary(ga_op_log, sizes);
    ga_array *bound = combine(ga_op_add, ga_unary(ga_op_abs, logarithms), by);
    ga_array *logarithm = combine(ga_op_add, logarithms, by);
    ga_array *twos =
        ga_between(ga_unary(ga_op_round, ga_over(logarithm, M_LN2)), -GA_MAX_ELEMENTS, GA_MAX_ELEMENTS);
    ga_array *rest = ga_mul(combine(ga_op_mul, direction(fractions, sizes), by),
                            ga_unary(ga_op_exp, ga_sub(logarithm, ga_times(twos, M_LN2))));
    ga_array *in_range = ga_with(ga_op_le, bound, limit * M_LN2);
    return ga_scaled(ga_select(in_range, product, rest),
                     ga_select(in_range, exponent, ga_add(exponent, twos)));
}

// True where the sizes of the factors show that a plain product of `length` of them is right in `type`: it
// only shrinks, only grows, or cannot get far.
static ga_array *is_tame(ga_array *x, unsigned axes, dim_t length, af_dtype type) {
    ga_array *sizes = ga_unary(ga_op_abs, x);
    ga_array *least = ga_cast(ga_reduce(ga_op_min, sizes, axes), ga_widest_real());
    ga_array *most = ga_cast(ga_reduce(ga_op_max, sizes, axes), least->type);
    double reach = exp2((double)ga_exponent_limit(type) / (double)length);
    ga_array *near =
        ga_binary(ga_op_both, ga_with(ga_op_gt, least, 1 / reach), ga_with(ga_op_lt, most, reach));
    return ga_binary(ga_op_either, near,
                     ga_binary(ga_op_either, ga_with(ga_op_le, most, 1), ga_with(ga_op_ge, least, 1)));
}

static bool holds_everywhere(ga_array *condition) {
    return ga_first_integer(ga_reduce_as(GA_ALL, condition, GA_ALL_AXES));
}

ga_array *ga_multiply(ga_array *x, unsigned axes) {
    dim_t length = ga_reduced_length(x, axes);
    if (length <= 1) return ga_reduce(ga_op_mul, x, axes);
    af_dtype wide = ga_promote(x->type, ga_widest_real());
    ga_array *plain = ga_reduce(ga_op_mul, ga_cast(x, wide), axes);
    bool roomy = ga_types[x->type].part != f64 && length * F32_REACH <= ga_exponent_limit(wide);
    // Two factors have no partial product.
    if (length == 2 || roomy) return plain;
    x = ga_floats(x);
    if (x->count >= LARGE && length > ga_exponent_limit(wide)) {
        ga_array *results[] = {plain, is_tame(x, axes, length, wide)};
        ga_eval_many(2, results);
        if (holds_everywhere(results[1])) return plain;
    }
    return split_product(x, &(grouping){.axes = axes, .length = length});
}

// Whether no partial product of a plain scan can have left the range before its result did.
static bool is_sound(ga_array *x, int axis, ga_array *running) {
    // A scan multiplies only unbroken stretches, and the product of one is a ratio of two results.
    double most = ldexp(1, ga_exponent_limit(x->type) / 2);
    ga_array *sizes = ga_unary(ga_op_abs, running);
    return holds_everywhere(ga_binary(ga_op_eq, sizes, ga_between(sizes, 1 / most, most))) ||
           holds_everywhere(is_tame(x, GA_ALL_AXES, x->dims[axis], x->type));
}

ga_array *ga_scan_in_range(ga_op op, ga_array *x, ga_array *heads, int axis, bool inclusive) {
    bool checked = op == ga_op_mul && ga_is_floating(x->type) && x->count && x->dims[axis] > 2;
    if (checked) x = ga_eval(ga_floats(x));
    ga_array *running = ga_segmented_scan(op, x, heads, axis, inclusive);
    if (!checked || is_sound(x, axis, running)) return running;
    if (ga_types[x->type].part == f32 && ga_this_device()->doubles)
        return ga_eval(ga_cast(
            ga_scan_in_range(op, ga_cast(x, ga_promote(x->type, f64)), heads, axis, inclusive), x->type));
    grouping by = {.length = x->dims[axis], .heads = heads, .axis = axis, .inclusive = inclusive};
    return ga_eval(ga_cast(split_product(x, &by), x->type));
}
