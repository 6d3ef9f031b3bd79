#include "ops/data/mersenne.h"

#include <math.h>

#include "exec/item.h"
#include "ops/data/kernels/items.def"
#include "ops/data/layout.h"

// A warp's twisters write side by side, and their block of words fits a CPU's cache.
enum { LANES = 32, RUN = 1024 };

// `columns` arrays of `count` random integers, end to end.
static ga_array *random_bits(af_dtype type, dim_t count, int columns, ga_draw draw) {
    dim_t words = ga_div_up(count * columns * (dim_t)ga_size(type), 8) * 2;
    ga_array *bits = ga_workspace(u32, words);
    const dim_t numbers[] = {words, LANES, RUN, (dim_t)draw.seed, (dim_t)draw.counter};
    ga_call_item(&ga_item_mersenne, u32, ga_div_up(words, LANES * RUN) * LANES, &bits, numbers);
    return ga_reinterpret(bits, type);
}

static ga_array *column(ga_array *bits, dim_t count, int number) {
    return ga_part(bits, 0, number * count, count);
}

static ga_array *times(double factor, ga_array *x) {
    return ga_binary(ga_op_mul, ga_number(x->type, factor), x);
}

// In (0, 1], so that it has a logarithm.
static ga_array *unit(ga_array *bits) {
    af_dtype type = bits->type == u64 ? f64 : f32;
    double step = type == f64 ? 0x1p-64 : 0x1p-32;
    return ga_binary(ga_op_add, times(step, ga_cast(bits, type)), ga_number(type, step / 2));
}

static ga_array *floats(af_dtype type, dim_t count, ga_draw draw) {
    bool pair = ga_is_complex(type);
    ga_array *bits =
        random_bits(ga_types[type].part == f64 ? u64 : u32, count, 1 + (pair || draw.normal), draw);
    ga_array *u = unit(column(bits, count, 0)), *one = ga_number(u->type, 1);
    if (!draw.normal) {
        ga_array *real = ga_binary(ga_op_sub, one, u);
        if (!pair) return real;
        return ga_binary(ga_op_complex, real, ga_binary(ga_op_sub, one, unit(column(bits, count, 1))));
    }
    // Box and Muller's method.
    ga_array *radius = ga_unary(ga_op_sqrt, times(-2, ga_unary(ga_op_log, unit(column(bits, count, 1)))));
    ga_array *angle = times(2 * M_PI, u), *real = ga_binary(ga_op_mul, radius, ga_unary(ga_op_sin, angle));
    if (!pair) return real;
    return ga_binary(ga_op_complex, real, ga_binary(ga_op_mul, radius, ga_unary(ga_op_cos, angle)));
}

static ga_array *integers(af_dtype type, dim_t count, ga_draw draw) {
    ga_array *bits = column(random_bits(type == b8 ? u8 : type, count, 1, draw), count, 0);
    return type == b8 ? ga_binary(ga_op_bit_and, bits, ga_number(u8, 1)) : bits;
}

ga_array *ga_mersenne(af_dtype type, ga_shape shape, ga_draw draw) {
    dim_t count = ga_count(shape);
    ga_array *values = ga_is_floating(type) ? floats(type, count, draw) : integers(type, count, draw);
    return ga_reserve_buffer(ga_copy(ga_reshape(ga_cast(values, type), shape)));
}
