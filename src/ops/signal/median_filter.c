#include "ops/signal/median_filter.h"
#include "graph/gather.h"

#include "graph/updates.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/reduce/sort.h"
#include "ops/signal/kernels/items.def"
#include "ops/signal/tiles.h"

// Elements are compared as signed integers of their size. An element's key is its bits, flipped by
// `negative_flip` if the first is set, minus `offset`, which wraps negative NaNs round to the top.
typedef struct {
    af_dtype type;
    dim_t negative_flip, offset;
} ordering;

static ordering ordering_of(af_dtype type) {
    static const af_dtype by_size[] = {[1] = s8, [2] = s16, [4] = s32, [8] = s64};
    dim_t greatest = INT64_MAX >> (64 - 8 * ga_size(type));
    ordering o = {by_size[ga_size(type)], 0, 0};
    if (ga_is_floating(type))
        o.negative_flip = greatest, o.offset = (1LL << (type == f16 ? 10 : type == f32 ? 23 : 52)) - 1;
    else if (ga_types[type].family == GA_UNSIGNED)
        o.offset = -greatest - 1;
    return o;
}

static ga_array *keys_of(ga_array *bits, ordering o) {
    if (o.negative_flip) {
        ga_array *negative = ga_with(ga_op_shift_right, bits, (double)(8 * ga_size(o.type) - 1));
        bits = ga_binary(ga_op_bit_xor, bits,
                         ga_binary(ga_op_bit_and, negative, ga_integer(o.type, o.negative_flip)));
    }
    return o.offset ? ga_sub(bits, ga_integer(o.type, o.offset)) : bits;
}

// Borders.

static ga_array *reflected_positions(int axis, dim_t length, dim_t window, af_dtype type) {
    ga_array *i = ga_cast(ga_steps(axis, -(window / 2), length + window - 1), type);
    ga_array *cycle = ga_integer(type, ga_max(2 * (length - 1), 1));
    i = ga_binary(ga_op_mod, ga_binary(ga_op_max, i, ga_times(i, -1)), cycle);
    return ga_stored(ga_binary(ga_op_min, i, ga_sub(cycle, i)));
}

static ga_array *padded(ga_array *x, dim_t height, dim_t width, af_border_type border) {
    ga_shape shape = GA_SHAPE(x->dims[0] + height - 1, x->dims[1] + width - 1, x->dims[2], x->dims[3]);
    if (border != AF_PAD_SYM)
        return ga_pad(x, shape, GA_STEPS(height / 2, width / 2),
                      border == AF_PAD_ZERO ? GA_STRAIGHT : GA_CLAMP);
    af_dtype type = ga_max(x->count, ga_max(shape.dims[0], shape.dims[1])) <= INT32_MAX / 2 ? s32 : s64;
    dim_t plane = x->dims[0] * x->dims[1];
    ga_array *places = ga_mul(reflected_positions(1, x->dims[1], width, type), ga_integer(type, x->dims[0]));
    places = ga_add(places, ga_position(GA_SHAPE(1, 1, x->dims[2], x->dims[3]), 0,
                                        GA_STEPS(0, 0, plane, plane * x->dims[2])));
    return ga_gather(x, ga_add(places, reflected_positions(0, x->dims[0], height, type)));
}

// A tile may read past the last column.
static ga_array *with_spare_tile(ga_array *keys) {
    ga_selection start = {.flat = true, .shape = keys->shape};
    ga_packed_strides(start.steps, keys->shape);
    ga_array *all = ga_update(ga_workspace(keys->type, keys->count + GA_LONGEST_TILE), &start, keys);
    return ga_with_part(all, 0, keys->count, GA_LONGEST_TILE, ga_number(keys->type, 0));
}

// Medians.

// It cannot overflow.
static ga_array *mean_of(ga_array *a, ga_array *b) {
    if (ga_is_floating(a->type)) {
        // Halving first would lose a bit of a subnormal number.
        ga_array *sum = ga_add(a, b);
        return ga_select(ga_unary(ga_op_is_inf, sum), ga_add(ga_times(a, 0.5), ga_times(b, 0.5)),
                         ga_times(sum, 0.5));
    }
    return ga_add(ga_binary(ga_op_bit_and, a, b),
                  ga_with(ga_op_shift_right, ga_binary(ga_op_bit_xor, a, b), 1));
}

// These two give the bits of each window's middle element, and for an even window those of the one before it.

static void by_tiles(ga_array **middles, ga_array *keys, ga_shape shape, dim_t height, dim_t width,
                     ordering o) {
    keys = with_spare_tile(keys);
    dim_t count = height * width;
    const ga_item *item = count == 25               ? &ga_item_median_of_25
                          : count % 2 && count <= 9 ? &ga_item_median_of_few
                                                    : &ga_item_window_rank;
    for (int i = 0; i < 2 - count % 2; i++)
        middles[i] = ga_call_tiles(item, (ga_array *[]){ga_new(o.type, shape), keys},
                                   (dim_t[]){[3] = height, width, o.offset, o.negative_flip, count / 2 - i});
}

static void by_sliding(ga_array **middles, ga_array *keys, ga_shape shape, dim_t window, ordering o) {
    dim_t rows = shape.dims[0], lines = ga_count(shape) / rows, blocks = ga_div_up(rows, window);
    keys = ga_pad(keys, ga_shape_with(shape, 0, (blocks + 1) * window), GA_STEPS(0), GA_STRAIGHT);
    keys = ga_reshape(ga_stored(keys), GA_SHAPE(window, (blocks + 1) * lines));
    ga_array *order = ga_none();
    ga_sort_index(keys, 0, true, &order);
    for (int i = 0; i < 2 - window % 2; i++) {
        ga_array *arrays[] = {ga_new(o.type, shape), ga_new(s32, GA_SHAPE(4, window + 1, blocks * lines)),
                              keys, order};
        ga_call_item(&ga_item_sliding_rank, o.type, blocks * lines, arrays,
                     (dim_t[]){rows, blocks, window, o.offset, o.negative_flip, window / 2 - i});
        middles[i] = arrays[0];
    }
}

// Tiles pass over each window once for every bit. Sliding does not, but its threads are too few for a GPU.
static bool suits_sliding(const ga_array *x, dim_t height, dim_t width) {
    enum {
        EVEN_WORK = 128
    }; // the window times an element's bytes squared, over 4, where the two take as long
    dim_t size = (dim_t)ga_size(x->type);
    return x->count && width == 1 && height * size * size >= 4 * EVEN_WORK && height > 25 &&
           height < INT32_MAX && !ga_this_device()->gpu;
}

static ga_array *medians(ga_array *x, dim_t height, dim_t width, af_border_type border) {
    ordering o = ordering_of(x->type);
    ga_array *keys = keys_of(padded(ga_bits_as(x, o.type), height, width, border), o),
             *middles[] = {ga_none(), ga_none()};
    if (suits_sliding(x, height, width))
        by_sliding(middles, keys, x->shape, height, o);
    else
        by_tiles(middles, keys, x->shape, height, width, o);
    ga_array *upper = ga_bits_as(middles[0], x->type);
    if (height * width % 2) return upper;
    af_dtype wide = ga_types[x->type].compute;
    return mean_of(ga_cast(upper, wide), ga_cast(ga_bits_as(middles[1], x->type), wide));
}

ga_array *ga_median_filter(ga_array *x, dim_t height, dim_t width, af_border_type border) {
    if (ga_failed()) return ga_none();
    if (ga_suits_tiles_transposed(x->shape))
        // NOLINTNEXTLINE(readability-suspicious-call-argument)
        return ga_swap_axes(ga_median_filter(ga_swap_axes(x, 0, 1), width, height, border), 0, 1);
    // A window's elements are counted in the keys' type.
    af_dtype type = x->type;
    if (ga_size(type) == 1 && height * width > INT8_MAX) type = s16;
    if (ga_size(type) == 2 && height * width > INT16_MAX) type = ga_types[type].compute;
    // The medians pass through integers, whose gradient would seem to be 0.
    return ga_result_of(ga_cast(medians(ga_cast(x, type), height, width, border), x->type),
                        &(ga_operation){.rule = &ga_missing_rule, 1, &x});
}
