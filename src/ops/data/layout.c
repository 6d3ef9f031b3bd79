#include "ops/data/layout.h"

#include <stdlib.h>
#include <string.h>

#include "jit/eval.h"

enum { SHORT_ROW = 8, LARGE = 1 << 18 };

void ga_dims_with(dim_t dims[GA_RANK], const ga_array *x, int axis, dim_t length) {
    memcpy(dims, x->dims, sizeof x->dims);
    dims[axis] = length;
}

ga_array *ga_integer(af_dtype type, dim_t value) {
    if (ga_size(type) < sizeof value) return ga_number(type, (double)value);
    return ga_constant(type, GA_COLUMN(1), (ga_value){.s64 = value});
}

ga_array *ga_zeros(af_dtype type, const dim_t dims[GA_RANK]) {
    return ga_constant(type, dims, (ga_value){.c64 = {0, 0}});
}

ga_array *ga_steps(int axis, dim_t first, dim_t length) {
    dim_t dims[GA_RANK] = {1, 1, 1, 1}, steps[GA_RANK] = {0};
    dims[axis] = length;
    steps[axis] = 1;
    return ga_position(dims, first, steps);
}

ga_array *ga_bits_as(ga_array *x, af_dtype type) {
    return x->type == type ? x : ga_reshape(ga_reinterpret(ga_packed(x), type), x->dims);
}

ga_array *ga_flat(ga_array *x) { return ga_along(x, 0); }

ga_array *ga_along(ga_array *x, int axis) {
    dim_t dims[GA_RANK] = {1, 1, 1, 1};
    dims[axis] = x->count;
    return ga_reshape(x, dims);
}

ga_array *ga_part(ga_array *x, int axis, dim_t begin, dim_t length) {
    if (length == x->dims[axis]) return x;
    dim_t dims[GA_RANK], first[GA_RANK] = {0};
    ga_dims_with(dims, x, axis, length);
    first[axis] = begin;
    if (!ga_is_pending(x)) return ga_slice(x, dims, first, GA_DIMS(1, 1, 1, 1));
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    map[axis].base = begin;
    return ga_map(x, dims, map);
}

ga_array *ga_swap_axes(ga_array *x, int a, int b) {
    int order[GA_RANK] = {0, 1, 2, 3};
    order[a] = b;
    order[b] = a;
    return a == b ? x : ga_permute(x, order);
}

ga_array *ga_flip(ga_array *x, int axis) {
    if (!x->count || x->dims[axis] == 1) return x;
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    map[axis].base = x->dims[axis] - 1;
    map[axis].step = -1;
    return ga_map(x, x->dims, map);
}

ga_array *ga_tile(ga_array *x, const dim_t times[GA_RANK]) {
    if (!x->count) return x;
    dim_t copies = ga_count(times), dims[GA_RANK];
    if (copies < 0 || copies > GA_MAX_ELEMENTS / x->count)
        return ga_reject(AF_ERR_SIZE, GA_SHAPE " tiled " GA_SHAPE " times would be over 2^56 elements",
                         GA_SHAPE_OF(x->dims), GA_SHAPE_OF(times));
    for (int d = 0; d < GA_RANK; d++) dims[d] = x->dims[d] * times[d];
    return ga_broadcast(x, dims);
}

ga_array *ga_shift(ga_array *x, const dim_t by[GA_RANK]) {
    if (!x->count) return x;
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    for (int d = 0; d < GA_RANK; d++) {
        dim_t length = x->dims[d], shift = (length - by[d] % length) % length;
        if (shift)
            map[d] = (ga_coordinate){.axis = d, .fold = GA_WRAP, .step = 1, .shift = shift, .period = length};
    }
    return ga_map(x, x->dims, map);
}

ga_array *ga_pad(ga_array *x, const dim_t dims[GA_RANK], const dim_t before[GA_RANK], ga_fold fold) {
    if (!x->count) return ga_zeros(x->type, dims);
    if (ga_same_dims(dims, x->dims)) return x;
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    ga_array *inside = NULL;
    for (int d = 0; d < GA_RANK; d++) {
        if (dims[d] == x->dims[d]) continue;
        map[d].fold = fold == GA_STRAIGHT ? GA_CLAMP : fold;
        map[d].shift = -before[d];
        map[d].period = x->dims[d];
        if (fold != GA_STRAIGHT) continue;
        // Read as unsigned, a position before the start lies past the end.
        ga_array *position = ga_steps(d, -before[d], dims[d]);
        af_dtype type = position->type == s32 ? u32 : u64;
        ga_array *here = ga_binary(ga_op_lt, ga_cast(position, type), ga_integer(type, x->dims[d]));
        inside = inside ? ga_binary(ga_op_both, inside, here) : here;
    }
    ga_array *spread = ga_map(x, dims, map);
    return inside ? ga_select(inside, spread, ga_number(x->type, 0)) : spread;
}

// One kernel for all the parts, since one for each would write a little of every cache line.
static ga_array *join_short_rows(const dim_t dims[GA_RANK], size_t count, ga_array *const *parts) {
    ga_array *joined = NULL, *rows = ga_steps(0, 0, dims[0]);
    for (dim_t i = 0, at = 0; i < (dim_t)count; i++) {
        if (!parts[i]->count) continue;
        ga_array *part = ga_pad(parts[i], dims, GA_DIMS(at, 0, 0, 0), GA_CLAMP);
        joined = joined ? ga_select(ga_binary(ga_op_lt, rows, ga_integer(s32, at)), joined, part) : part;
        at += parts[i]->dims[0];
    }
    return joined ? ga_copy(joined) : ga_none();
}

ga_array *ga_join(int axis, size_t count, ga_array *const *parts) {
    ga_array *model = parts[0];
    dim_t length = 0;
    for (size_t i = 0; i < count && length <= GA_MAX_ELEMENTS; i++) {
        if (!parts[i]->count) continue;
        model = parts[i];
        length += model->dims[axis];
    }
    if (!length || length == model->dims[axis]) return model;
    dim_t dims[GA_RANK], at = 0;
    ga_dims_with(dims, model, axis, length);
    if (!axis && length <= SHORT_ROW && ga_count(dims) >= LARGE && !ga_this_host())
        return join_short_rows(dims, count, parts);
    ga_array *joined = ga_new(model->type, dims);
    for (size_t i = 0; i < count && !ga_failed(); i++) {
        if (!parts[i]->count) continue;
        size_t mark = ga_scope();
        ga_store(ga_view(joined, at * joined->strides[axis], parts[i]->dims, joined->strides), parts[i]);
        at += parts[i]->dims[axis];
        ga_scope_end(mark, NULL);
    }
    return joined;
}

// Compares each element's row, counted from `first`, with its column.
static ga_array *compare_with_column(ga_op op, const dim_t dims[GA_RANK], dim_t first) {
    return ga_binary(op, ga_steps(0, first, dims[0]), ga_steps(1, 0, dims[1]));
}

ga_array *ga_eye(af_dtype type, const dim_t dims[GA_RANK]) {
    return ga_broadcast(ga_cast(compare_with_column(ga_op_eq, dims, 0), type), dims);
}

ga_array *ga_diagonal(ga_array *x, dim_t number) {
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    map[0].base = ga_max(-number, 0);
    map[1].base = ga_max(number, 0);
    map[1].axis = 0;
    dim_t length = ga_max(ga_min(x->dims[0] - map[0].base, x->dims[1] - map[1].base), 0);
    return ga_map(x, GA_DIMS(length, 1, x->dims[2], x->dims[3]), map);
}

ga_array *ga_from_diagonal(ga_array *x, dim_t number) {
    if (!x->count) return x;
    dim_t side = x->dims[0] + llabs(number), dims[GA_RANK] = {side, side, x->dims[1], 1};
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    map[0] = (ga_coordinate){.fold = GA_CLAMP, .step = 1, .shift = ga_min(number, 0), .period = x->dims[0]};
    map[1].axis = 2;
    map[2].step = map[3].step = 0;
    return ga_select(compare_with_column(ga_op_eq, dims, number), ga_map(x, dims, map),
                     ga_number(x->type, 0));
}

ga_array *ga_triangle(ga_array *x, bool upper, bool unit_diagonal) {
    if (!x->count) return x;
    if (unit_diagonal) x = ga_select(compare_with_column(ga_op_eq, x->dims, 0), ga_number(x->type, 1), x);
    return ga_select(compare_with_column(upper ? ga_op_le : ga_op_ge, x->dims, 0), x, ga_number(x->type, 0));
}
