#include "ops/reduce/bins.h"

#include "exec/item.h"
#include "graph/gather.h"
#include "ops/data/formula.h"
#include "ops/data/mixed.h"
#include "ops/data/scatter.h"
#include "ops/reduce/kernels/items.def"
#include "ops/reduce/kernels/search_lanes.h"

ga_array *ga_search(ga_array *sorted, ga_array *values, bool right) {
    if (!sorted->count || !values->count) return ga_zeros(s64, values->shape);
    af_dtype type = ga_holding_type(sorted->type, values->type);
    dim_t items = ga_div_up(values->count, GA_SEARCH_LANES);
    ga_array *arrays[] = {ga_new(s64, values->shape), ga_cast(ga_truth(sorted), type),
                          ga_cast(ga_truth(values), type)};
    ga_call_item(&ga_item_search, type, items, arrays, (dim_t[]){sorted->count, values->count, items, right});
    return arrays[0];
}

ga_array *ga_interpolate_between(ga_array *x, ga_array *knots, ga_array *values) {
    af_dtype along = ga_holding_type(ga_holding_type(x->type, knots->type), f32);
    af_dtype type = ga_promote(ga_floating_type(values->type), along);
    x = ga_stored(ga_cast(x, along)), knots = ga_stored(ga_cast(knots, along));
    values = ga_stored(ga_cast(values, type));
    // A gather clamps its places, so beyond the ends both neighbours are the end.
    ga_array *next = ga_search(knots, x, true), *previous = ga_plus(next, -1);
    ga_array *x0 = ga_gather(knots, previous), *y0 = ga_gather(values, previous);
    ga_array *x1 = ga_gather(knots, next), *y1 = ga_gather(values, next);
    ga_array *y = ga_add(y0, ga_mul(ga_sub(y1, y0), ga_div(ga_sub(x, x0), ga_sub(x1, x0))));
    ga_array *is_level = ga_binary(ga_op_either, ga_binary(ga_op_eq, y0, y1), ga_binary(ga_op_ge, x, x1));
    ga_array *line = y;
    y = ga_select(ga_binary(ga_op_either, is_level, ga_binary(ga_op_le, x, x0)), y0, y);
    if (ga_is_tracked(line)) y = ga_differentiated_as(y, ga_select(ga_binary(ga_op_lt, x0, x1), line, y0));
    return ga_select(ga_unary(ga_op_is_nan, x), ga_cast(x, type), y);
}

ga_array *ga_count_in_bins(ga_array *bins, ga_array *weights, dim_t length) {
    ga_scattering how = {ga_op_add, GA_FLAT, false};
    if (weights) {
        af_dtype type = ga_is_floating(weights->type) ? ga_types[weights->type].compute : ga_widest_real();
        return ga_scatter_at(ga_zeros(type, GA_SHAPE(length)), bins, ga_cast(ga_truth(weights), type), how);
    }
    af_dtype type = bins->count > INT32_MAX ? s64 : s32;
    return ga_cast(ga_scatter_at(ga_zeros(type, GA_SHAPE(length)), bins, ga_number(type, 1), how), s64);
}

// Cell 0 is for what lies before the first edge, and there is another for what lies past the last.
static ga_array *cell_of(ga_array *x, ga_array *edges) {
    return ga_sub(ga_search(edges, x, true), ga_cast(ga_mixed(ga_op_eq, x, ga_last_element(edges)), s64));
}

ga_array *ga_count_in_cells(ga_array *const points[2], ga_array *const edges[2], ga_array *weights) {
    ga_shape all = GA_SHAPE(edges[0]->count + 1, edges[1]->count + 1);
    ga_array *cells = ga_add(cell_of(points[0], edges[0]),
                             ga_mul(cell_of(points[1], edges[1]), ga_integer(s64, all.dims[0])));
    ga_array *counts = ga_reshape(ga_count_in_bins(cells, weights, ga_count(all)), all);
    return ga_copy(ga_part(ga_part(counts, 0, 1, all.dims[0] - 2), 1, 1, all.dims[1] - 2));
}
