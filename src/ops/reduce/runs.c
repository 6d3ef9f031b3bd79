#include "ops/reduce/runs.h"
#include "graph/gather.h"
#include "graph/updates.h"

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/index.h"
#include "ops/reduce/kernels/items.def"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"
#include "ops/reduce/sort.h"
#include "ops/reduce/where.h"

// True where the element `step` further along the axis differs, or is missing.
static ga_array *run_edges(ga_array *x, int axis, int step) {
    dim_t by[GA_RANK] = {0}, length = x->dims[axis];
    by[axis] = -step;
    x = ga_stored(x);
    ga_array *edge = ga_steps(axis, step < 0 ? 0 : 1 - length, length);
    return ga_binary(ga_op_either, ga_binary(ga_op_ne, x, ga_shift(x, by)), ga_unary(ga_op_is_zero, edge));
}

ga_array *ga_run_heads(ga_array *x, int axis) { return run_edges(x, axis, -1); }

// Where each thread takes a run of its own, it first reduces pieces of the runs, so that there is less to
// scan. It replaces the keys with one for each piece. A product of floats needs the scan's exponents.
static ga_array *reduce_pieces(ga_op op, ga_array **keys, ga_array *x, int axis) {
    enum {
        LONGEST_PIECE = 256, // a power of two; a long run is shared out, and no sum loses digits
        LEAST_LENGTH = 4096, // that pays for the further calls
    };
    dim_t length = x->dims[axis];
    if (ga_this_device()->coalesces || length < LEAST_LENGTH || ga_reduced_length(x, (1U << axis) - 1) > 1 ||
        ga_is_complex(x->type) || ga_is_tracked(x) || (op == ga_op_mul && ga_is_floating(x->type)))
        return x;
    ga_array *within = ga_with(ga_op_bit_and, ga_steps(0, 1, length), LONGEST_PIECE - 1);
    ga_array *ends =
        ga_where(ga_binary(ga_op_either, run_edges(*keys, 0, 1), ga_unary(ga_op_is_zero, within)));
    if (2 * ends->count > length) return x;
    *keys = ga_stored(ga_gather(*keys, ends));
    af_dtype type = ga_types[x->type].compute;
    ga_array *arrays[] = {ga_new(type, ga_shape_with(x->shape, axis, ends->count)), ga_cast(x, type), ends};
    dim_t kind = op == ga_op_add ? 0 : op == ga_op_mul ? 1 : op == ga_op_min ? 2 : 3;
    ga_call_item(&ga_item_reduce_piece, type, arrays[0]->count, arrays, (dim_t[]){ends->count, kind});
    return arrays[0];
}

// A run's result is what a scan has reached at its end.
ga_array *ga_reduce_by_key(ga_op op, ga_array *keys, ga_array *x, int axis, ga_array **run_keys) {
    keys = ga_flat(keys);
    *run_keys = keys;
    if (!keys->count || !ga_fits_u32(keys->count)) return x;
    ga_array *pieces = reduce_pieces(op, &keys, x, axis), *ends = ga_where(run_edges(keys, 0, 1));
    if (ends->count == keys->count) { // each run is one piece
        *run_keys = ga_copy(keys);
        return ga_stored(ga_copy(ga_cast(pieces, x->type)));
    }
    *run_keys = ga_stored(ga_gather(keys, ends));
    ga_array *running = ga_segmented_scan(op, pieces, ga_along(ga_run_heads(keys, 0), axis), axis, true);
    return ga_stored(ga_cast(ga_lookup(running, axis, ends), x->type));
}

// True at the start of a stored column, and wherever the element before is not NaN.
static ga_array *after_a_number(ga_array *x) {
    ga_array *before = ga_shift(x, GA_STEPS(1));
    return ga_binary(ga_op_either, ga_binary(ga_op_eq, before, before),
                     ga_unary(ga_op_is_zero, ga_steps(0, 0, x->count)));
}

// Of a stored column that is sorted.
static ga_array *first_of_each(ga_array *x) {
    ga_array *heads = ga_run_heads(x, 0);
    return ga_is_floating(x->type) ? ga_select(ga_unary(ga_op_is_nan, x), after_a_number(x), heads) : heads;
}

ga_array *ga_unique(ga_array *x, bool sorted) {
    x = ga_flat(x);
    if (x->count < 2 || !ga_fits_u32(x->count)) return x;
    x = ga_stored(sorted ? x : ga_sort(x, 0, true));
    return ga_compress(x, first_of_each(x));
}

ga_distinct ga_unique_all(ga_array *x) {
    ga_array *none = ga_new(s64, GA_SHAPE(0));
    if (!x->count || !ga_fits_u32(x->count))
        return (ga_distinct){ga_flat(x), none, ga_new(s64, x->shape), none};
    ga_array *order, *sorted = ga_stored(ga_sort_index(ga_flat(x), 0, true, &order));
    ga_array *heads = ga_stored(first_of_each(sorted)), *starts = ga_stored(ga_where(heads));
    ga_array *is_last = ga_with(ga_op_eq, ga_steps(0, 1 - starts->count, starts->count), 0);
    ga_array *ends = ga_select(is_last, ga_integer(u32, x->count), ga_shift(starts, GA_STEPS(-1)));
    ga_array *numbers = ga_plus(ga_cast(ga_scan(ga_op_add, ga_cast(heads, u32), 0, true), s64), -1);
    ga_array *inverse = ga_scatter(GA_REPLACE, ga_new(s64, order->shape), ga_cast(order, s64), numbers);
    return (ga_distinct){ga_gather(sorted, starts), ga_cast(ga_gather(order, starts), s64),
                         ga_reshape(inverse, x->shape), ga_cast(ga_sub(ends, starts), s64)};
}

static ga_array *joined(ga_array *a, ga_array *b) {
    ga_fits_u32(a->count + b->count);
    return ga_join(0, 2, (ga_array *[]){ga_flat(a), ga_flat(b)});
}

ga_array *ga_union(ga_array *a, ga_array *b) { return ga_unique(joined(a, b), false); }

ga_array *ga_intersection(ga_array *a, ga_array *b, bool unique) {
    if (!a->count || !b->count) return ga_flat(a->count ? b : a);
    ga_array *all =
        ga_sort(unique ? joined(a, b) : joined(ga_unique(a, false), ga_unique(b, false)), 0, true);
    return ga_compress(all, ga_unary(ga_op_is_zero, run_edges(all, 0, 1)));
}
