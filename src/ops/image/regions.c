#include "ops/image/regions.h"
#include "graph/gather.h"
#include "graph/updates.h"

#include <math.h>

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/index.h"
#include "ops/data/layout.h"
#include "ops/image/kernels/items.def"
#include "ops/image/precision.h"
#include "ops/reduce/scan.h"
#include "ops/reduce/statistics.h"

enum { WORD_BITS = 32 };

// Up to here, a type holds every whole number.
static dim_t largest_label(af_dtype type) {
    if (type == f32 || type == f16) return type == f32 ? 1 << 24 : 1 << 11;
    if (ga_size(type) >= sizeof(int32_t)) return INT32_MAX;
    return type == b8 ? 1 : ga_worst(ga_op_min, type).s32;
}

// ops/image/kernels/regions.h describes the data.
ga_array *ga_regions(ga_array *x, bool diagonals, af_dtype type) {
    if (!x->count) return ga_new(type, x->shape);
    // A row has the labels of a column, whose pixels share words.
    if (x->dims[0] == 1 && x->dims[1] > 1)
        return ga_swap_axes(ga_regions(ga_swap_axes(x, 0, 1), diagonals, type), 0, 1);
    dim_t rows = x->dims[0], height = ga_div_up(rows, WORD_BITS), count = x->count / rows * height;
    dim_t slots = ga_div_up(ga_min(rows, WORD_BITS), 2);
    if (!ga_check(count * slots <= INT32_MAX, AF_ERR_SIZE,
                  "the image is %s, which could have 2^31 regions or more", GA_TEXT_OF(x->shape)))
        return ga_none();
    size_t mark = ga_scope();
    ga_array *pack[] = {ga_workspace(u32, count), ga_workspace(u32, count * slots), ga_cast(x, b8)};
    ga_call_item(&ga_item_regions_pack, u32, count, pack, (dim_t[]){rows, height, slots});
    ga_array *words = pack[0], *merge[] = {pack[1], words};
    ga_call_item(&ga_item_regions_merge, u32, count, merge, (dim_t[]){height, x->dims[1], slots, diagonals});
    ga_array *number[] = {ga_workspace(u32, count), merge[0], words};
    ga_call_item(&ga_item_regions_count, u32, count, number, &slots);
    ga_array *roots = number[0], *forest = number[1];
    if (count * slots > largest_label(type)) {
        // While the earlier forests can be read, each kernel would work on a copy.
        ga_array *kept[] = {ga_retain(words), ga_retain(forest), ga_retain(roots)};
        ga_scope_end(mark, NULL);
        for (int k = 0; k < GA_LENGTH(kept); k++) ga_defer(kept[k]);
        if (ga_failed()) return ga_none();
        dim_t found = ga_first_integer(ga_reduce(ga_op_add, roots, GA_ALL_AXES));
        ga_check(found <= largest_label(type), AF_ERR_TYPE, "there are %lld regions, but %s counts to %lld",
                 found, ga_types[type].name, largest_label(type));
    }
    ga_array *paint[] = {ga_new(type == f32 || type == f64 ? type : s32, x->shape), words, forest,
                         ga_scan(ga_op_add, roots, 0, false)};
    bool by_pixel = ga_this_device()->coalesces;
    ga_call_item(by_pixel ? &ga_item_regions_pixel : &ga_item_regions_paint, paint[0]->type,
                 by_pixel ? x->count : count, paint, (dim_t[]){rows, height, slots});
    return ga_scope_end(mark, ga_cast(paint[0], type));
}

ga_array *ga_regions_among(ga_array *labels, ga_array *chosen) {
    ga_array *marks = ga_zeros(b8, GA_SHAPE(labels->count + 1));
    marks = ga_scatter(GA_REPLACE, marks, ga_select(chosen, chosen, ga_number(s32, -1)), ga_number(b8, 1));
    return ga_gather(marks, labels);
}

static double overall(ga_op op, ga_array *x) { return ga_first_real(ga_reduce(op, x, GA_ALL_AXES)); }

// Each seed's coordinate along the first axis, and its neighbours' along another.
static ga_array *around(ga_array *seeds, int axis, dim_t radius, dim_t length, ga_array **inside) {
    radius = ga_min(radius, length - 1);
    ga_array *near = ga_add(seeds, ga_steps(axis, -radius, 2 * radius + 1));
    *inside =
        ga_binary(ga_op_both, *inside, ga_binary(ga_op_eq, near, ga_between(near, 0, (double)length - 1)));
    return near;
}

ga_array *ga_grow_regions(ga_array *x, ga_array *rows, ga_array *columns, dim_t radius, double multiplier,
                          int rounds) {
    if (ga_is_integer(x->type) && ga_exceeds_f32(x->type)) x = ga_without_offset(x);
    x = ga_stored(ga_packed(ga_cast(x, ga_real_holding(x->type))));
    rows = ga_cast(rows, s64), columns = ga_cast(columns, s64);
    ga_array *height = ga_integer(s64, x->dims[0]), *region = ga_number(b8, 1);
    ga_array *seeds = ga_stored(ga_add(rows, ga_mul(columns, height))), *seed_values = ga_gather(x, seeds);
    double least = overall(ga_op_min, seed_values), greatest = overall(ga_op_max, seed_values);
    // A region that varies less than this is final.
    ga_array *finite = ga_select(ga_finite_mask(x), x, ga_number(x->type, NAN));
    double flat = 1e-3 * overall(ga_op_max, finite) - 1e-3 * overall(ga_op_min, finite), low = NAN,
           high = NAN;

    rows = around(rows, 1, radius, x->dims[0], &region);
    ga_array *values =
        ga_gather(x, ga_add(rows, ga_mul(around(columns, 2, radius, x->dims[1], &region), height)));
    size_t mark = ga_scope();
    for (dim_t round = 0; !ga_failed(); round++, values = x) {
        // What is left out may be NaN, which a weight of 0 would not hide.
        ga_array *counted = ga_binary(ga_op_both, region, ga_finite_mask(values));
        values = ga_only(counted, values);
        double scale = ga_first_real(ga_scale_for_squares(ga_largest_finite(values)));
        values = ga_times(values, scale);
        double mean = ga_first_real(ga_mean(values, counted, GA_ALL_AXES)) / scale;
        double deviation =
            sqrt(fmax(ga_first_real(ga_variance(values, counted, GA_ALL_AXES, true)), 0)) / scale;
        double from = fmin(mean - multiplier * deviation, least),
               to = fmax(mean + multiplier * deviation, greatest);
        if (from == low && to == high) break;
        low = from, high = to;
        ga_array *labels = ga_regions(
            ga_binary(ga_op_both, ga_with(ga_op_ge, x, low), ga_with(ga_op_le, x, high)), true, s32);
        region = ga_scope_end(mark, ga_stored(ga_regions_among(labels, ga_gather(labels, seeds))));
        if (round >= rounds || deviation < flat) break;
    }
    return region;
}
