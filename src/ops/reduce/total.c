#include "ops/reduce/total.h"

#include "ops/reduce/reduce.h"
#include "ops/reduce/scaling.h"

// The magnitudes that s32 and s64 hold.
enum { S32_BITS = 31, S64_BITS = 63 };

static void read_parts(ga_array *x, double parts[2]) { ga_value_parts(x->type, ga_first(x), parts); }

static ga_array *sum(ga_array *x) { return ga_reduce_as(GA_SUM, x, GA_ALL_AXES); }

// Sums in 32 bits are faster, so they take the axes that together have at most so many elements.
static ga_array *partly_summed(ga_array *x, dim_t most) {
    unsigned axes = 0;
    for (int d = 0; d < GA_RANK; d++)
        if (ga_reduced_length(x, axes | 1U << d) <= most) axes |= 1U << d;
    return ga_reduce_as(GA_SUM, x, axes);
}

long double ga_integer_total(ga_array *x) {
    ga_allow_long_double();
    if (!x->count) return 0;
    int bits = x->type == b8 && ga_truth(x) == x ? 1 : 8 * (int)ga_size(x->type);
    dim_t line = bits < S32_BITS ? (dim_t)1 << (S32_BITS - bits) : 0;
    if (line && x->dims[0] > line && x->dims[0] == x->count && !ga_is_pending(x)) {
        // A long column is cut into lines that 32 bits can sum.
        dim_t lines = x->count / line, most = lines * line;
        return ga_integer_total(ga_reshape(ga_part(x, 0, 0, most), GA_SHAPE(line, lines))) +
               ga_integer_total(ga_part(x, 0, most, x->count - most));
    }
    int width = __builtin_clzll((uint64_t)x->count) - (64 - S64_BITS);
    if (bits <= width) return ga_first_integer(sum(ga_cast(partly_summed(x, line), s64)));

    // Elements are cut into digits of `width` bits, whose sums fit s64. The highest digit keeps the sign.
    af_dtype wide = ga_types[x->type].family == GA_SIGNED ? s64 : u64;
    int count = (int)ga_div_up(bits, width);
    ga_array **sums = ga_temp(count * sizeof(ga_array *));
    if (!sums) return 0;
    x = ga_cast(x, wide);
    for (int i = 0; i < count; i++) {
        ga_array *digit = i ? ga_with(ga_op_shift_right, x, i * width) : x;
        if (i < count - 1) digit = ga_binary(ga_op_bit_and, digit, ga_integer(wide, ((dim_t)1 << width) - 1));
        sums[i] = sum(digit);
    }
    ga_eval_many(count, sums);
    long double total = 0;
    for (int i = count - 1; i >= 0; i--) total = ldexpl(total, width) + ga_first_integer(sums[i]);
    return total;
}

void ga_total_sum(ga_array *x, double parts[2]) {
    if (!ga_is_floating(x->type)) {
        parts[0] = (double)ga_integer_total(x), parts[1] = 0;
        return;
    }
    read_parts(sum(x), parts);
    if (isfinite(parts[0]) && isfinite(parts[1])) return;
    // Perhaps it overflowed x's type, or only on the way.
    double smaller[2];
    read_parts(sum(ga_scaled(ga_floats(x), ga_number(f32, -GA_SUM_HEADROOM))), smaller);
    for (int i = 0; i < 2; i++)
        if (!isfinite(parts[i])) parts[i] = ldexp(smaller[i], GA_SUM_HEADROOM);
}

void ga_total_product(ga_array *x, double parts[2]) {
    if (ga_is_floating(x->type) || x->type == b8) {
        read_parts(x->type == b8 ? ga_reduce_as(GA_PRODUCT, x, GA_ALL_AXES) : ga_multiply(x, GA_ALL_AXES),
                   parts);
        return;
    }
    // No integer but zero shrinks a product, and that gives NaN after an overflow.
    af_dtype real = ga_widest_real();
    read_parts(ga_reduce(ga_op_mul, ga_cast(x, real), GA_ALL_AXES), parts);
    if (isnan(parts[0]) || parts[0] == 0) parts[0] = 0;
    // Without doubles that was only an estimate, which tells whether s64 holds the product.
    if (real == f32 && fabs(parts[0]) < ldexp(1, S64_BITS - 1))
        read_parts(ga_reduce(ga_op_mul, ga_cast(x, s64), GA_ALL_AXES), parts);
}
