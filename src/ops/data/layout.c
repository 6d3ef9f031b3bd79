#include "ops/data/layout.h"

#include <stdlib.h>

#include "exec/trim.h"
#include "graph/updates.h"

// Of a join: parts with rows this short share each cache line, which matters from so many elements on.
enum { SHORT_ROW = 8, LARGE = 1 << 18 };

ga_array *ga_zeros(af_dtype type, ga_shape shape) {
    return ga_constant(type, shape, (ga_value){.c64 = {0, 0}});
}

ga_array *ga_steps(int axis, dim_t first, dim_t length) {
    dim_t steps[GA_RANK] = {0};
    steps[axis] = 1;
    return ga_position(ga_shape_with(GA_SHAPE(1), axis, length), first, steps);
}

ga_array *ga_bits_as(ga_array *x, af_dtype type) {
    return x->type == type ? x : ga_reshape(ga_reinterpret(x, type), x->shape);
}

ga_array *ga_flat(ga_array *x) { return ga_along(x, 0); }

ga_array *ga_along(ga_array *x, int axis) {
    return ga_reshape(x, ga_shape_with(GA_SHAPE(1), axis, x->count));
}

static ga_selection part_of(const ga_array *x, int axis, dim_t begin, dim_t length) {
    ga_selection part = ga_select_all(ga_shape_with(x->shape, axis, length));
    part.begin[axis] = begin;
    return part;
}

ga_array *ga_part(ga_array *x, int axis, dim_t begin, dim_t length) {
    if (length == x->dims[axis]) return x;
    ga_selection part = part_of(x, axis, begin, length);
    return ga_slice(x, part.shape, part.begin, part.steps);
}

ga_array *ga_with_part(ga_array *x, int axis, dim_t begin, dim_t length, ga_array *value) {
    ga_selection part = part_of(x, axis, begin, length);
    return ga_update(x, &part, value);
}

ga_array *ga_swap_axes(ga_array *x, int a, int b) {
    int order[GA_RANK];
    for (int d = 0; d < GA_RANK; d++) order[d] = d == a ? b : d == b ? a : d;
    return a == b ? x : ga_permute(x, GA_RANK, order);
}

ga_array *ga_last_element(ga_array *x) { return x->count ? ga_part(x, 0, x->count - 1, 1) : x; }

ga_array *ga_move_axes(ga_array *x, const int to[GA_RANK]) {
    ga_shape shape = GA_SHAPE(1);
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    for (int d = 0; d < GA_RANK; d++) {
        if (x->dims[d] == 1)
            map[d].step = 0;
        else
            shape.dims[map[d].axis = to[d]] = x->dims[d];
    }
    return ga_map(x, shape, map);
}

ga_array *ga_as_columns(ga_array *x, int axis) {
    ga_shape shape = GA_SHAPE(x->dims[axis], ga_count(ga_shape_with(x->shape, axis, 1)));
    return ga_reshape(axis ? ga_swap_axes(x, 0, axis) : x, shape);
}

ga_array *ga_from_columns(ga_array *columns, ga_shape shape, int axis) {
    shape.dims[axis] = shape.dims[0];
    shape.dims[0] = columns->dims[0];
    ga_array *x = ga_reshape(columns, shape);
    return axis ? ga_swap_axes(x, 0, axis) : x;
}

ga_array *ga_repeat(ga_array *x, int axis, dim_t times) {
    ga_shape shape = ga_shape_with(x->shape, axis, x->dims[axis] * times);
    if (!ga_count(shape)) return ga_new(x->type, shape);
    dim_t inner = 1;
    for (int d = 0; d < axis; d++) inner *= x->dims[d];
    x = ga_reshape(x, GA_SHAPE(inner, 1, x->count / inner));
    return ga_reshape(ga_broadcast(x, ga_shape_with(x->shape, 1, times)), shape);
}

ga_array *ga_flip(ga_array *x, int axis) {
    if (!x->count || x->dims[axis] == 1) return x;
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    map[axis].base = x->dims[axis] - 1;
    map[axis].step = -1;
    return ga_map(x, x->shape, map);
}

ga_array *ga_tile(ga_array *x, ga_shape times) {
    if (!x->count) return x;
    dim_t copies = ga_count(times);
    if (copies < 0 || copies > GA_MAX_ELEMENTS / x->count)
        return ga_reject(AF_ERR_SIZE, "%s tiled %s times would be over 2^56 elements", GA_TEXT_OF(x->shape),
                         GA_TEXT_OF(times));
    for (int d = 0; d < GA_RANK; d++) times.dims[d] *= x->dims[d];
    return ga_broadcast(x, times);
}

ga_array *ga_shift(ga_array *x, const dim_t by[GA_RANK]) {
    if (!x->count) return x;
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    for (int d = 0; d < GA_RANK; d++) {
        dim_t length = x->dims[d], shift = (length - by[d] % length) % length;
        if (shift)
            map[d] =
                (ga_coordinate){.axis = d, .boundary = GA_WRAP, .step = 1, .shift = shift, .period = length};
    }
    return ga_map(x, x->shape, map);
}

static ga_array *padded(ga_array *x, ga_shape shape, const dim_t before[GA_RANK], ga_boundary boundary) {
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    ga_array *inside = NULL;
    for (int d = 0; d < GA_RANK; d++) {
        if (shape.dims[d] == x->dims[d]) continue;
        map[d].boundary = boundary == GA_STRAIGHT ? GA_CLAMP : boundary;
        map[d].shift = -before[d];
        map[d].period = x->dims[d];
        if (boundary != GA_STRAIGHT) continue;
        // Read as unsigned, a position before the start lies past the end.
        ga_array *position = ga_steps(d, -before[d], shape.dims[d]);
        af_dtype type = position->type == s32 ? u32 : u64;
        ga_array *here = ga_binary(ga_op_lt, ga_cast(position, type), ga_integer(type, x->dims[d]));
        inside = inside ? ga_binary(ga_op_both, inside, here) : here;
    }
    ga_array *spread = ga_map(x, shape, map);
    return inside ? ga_select(inside, spread, ga_number(x->type, 0)) : spread;
}

static void pull_padding(const ga_pullback *p) {
    const dim_t *before = p->parameters;
    ga_array *g = p->cotangents[0];
    ga_selection inside = ga_select_all(p->shapes[0]);
    for (int d = 0; d < GA_RANK; d++) inside.begin[d] = g->dims[d] == inside.dims[d] ? 0 : before[d];
    p->gradients[0] = ga_slice(g, inside.shape, inside.begin, inside.steps);
}

ga_array *ga_pad(ga_array *x, ga_shape shape, const dim_t before[GA_RANK], ga_boundary boundary) {
    static const ga_rule rule = {.pull = pull_padding};
    if (!x->count) return ga_zeros(x->type, shape);
    if (ga_same_shape(shape, x->shape)) return x;
    if (boundary != GA_STRAIGHT || !ga_is_tracked(x)) return padded(x, shape, before, boundary);
    return ga_result_of(GA_UNTRACKED(padded(x, shape, before, boundary)),
                        &(ga_operation){.rule = &rule, 1, &x, before, GA_RANK * sizeof *before});
}

ga_array *ga_stretch(ga_array *x, int axis, dim_t begin, dim_t length) {
    ga_shape shape = ga_shape_with(x->shape, axis, length);
    dim_t first = ga_max(begin, 0), end = ga_min(begin + length, x->dims[axis]), before[GA_RANK] = {0};
    before[axis] = first - begin;
    return end > first ? ga_pad(ga_part(x, axis, first, end - first), shape, before, GA_STRAIGHT)
                       : ga_zeros(x->type, shape);
}

// One kernel for all the parts, since one for each would write a little of every cache line.
static ga_array *join_short_rows(ga_shape shape, int count, ga_array *const *parts) {
    ga_array *joined = NULL, *rows = ga_steps(0, 0, shape.dims[0]);
    for (dim_t i = 0, at = 0; i < count; at += parts[i++]->dims[0]) {
        ga_array *part = ga_pad(parts[i], shape, GA_STEPS(at), GA_CLAMP);
        joined = joined ? ga_select(ga_binary(ga_op_lt, rows, ga_integer(s32, at)), joined, part) : part;
    }
    return ga_stored(joined);
}

// As many parts as one kernel stores side by side.
enum { MOST_SPLICED = 16 };

// Lists x's parts if it is a pending join along the axis, and at most `room` long. Else lists x. Returns the
// number. The C++ layer joins at most four arrays at once, so its users nest their joins.
static int splice(ga_array **list, ga_array *x, int axis, dim_t room) {
    bool spliced = x->kind == GA_JOIN && x->op == axis && x->input_count <= room;
    for (int k = 0; spliced && k < x->input_count; k++) spliced = (list[k] = ga_peek_input(x, k)) != NULL;
    if (!spliced) list[0] = x;
    return spliced ? x->input_count : 1;
}

ga_array *ga_join(int axis, size_t count, ga_array *const *parts) {
    ga_array **filled = ga_scratch((count + MOST_SPLICED) * sizeof(ga_array *));
    if (!filled || !ga_assert(count <= INT32_MAX)) return ga_none();
    int found = 0;
    dim_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (!parts[i]->count) continue;
        found += splice(filled + found, parts[i], axis, MOST_SPLICED - found - (dim_t)(count - 1 - i));
        length = ga_min(length + parts[i]->dims[axis], GA_MAX_ELEMENTS);
    }
    if (found < 2) return found ? filled[0] : parts[0];
    ga_shape shape = ga_shape_with(filled[0]->shape, axis, length);
    if (!axis && length <= SHORT_ROW && ga_count(shape) >= LARGE && ga_this_device()->coalesces)
        return join_short_rows(shape, found, filled);
    return ga_concatenate(axis, found, filled);
}

// Compares each element's row, counted from `first`, with its column.
static ga_array *compare_with_column(ga_op op, ga_shape shape, dim_t first) {
    return ga_binary(op, ga_steps(0, first, shape.dims[0]), ga_steps(1, 0, shape.dims[1]));
}

ga_array *ga_eye(af_dtype type, ga_shape shape) {
    return ga_broadcast(ga_cast(compare_with_column(ga_op_eq, shape, 0), type), shape);
}

ga_array *ga_diagonal(ga_array *x, dim_t number) {
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    map[0].base = ga_max(-number, 0);
    map[1].base = ga_max(number, 0);
    map[1].axis = 0;
    dim_t length = ga_max(ga_min(x->dims[0] - map[0].base, x->dims[1] - map[1].base), 0);
    return ga_map(x, GA_SHAPE(length, 1, x->dims[2], x->dims[3]), map);
}

ga_array *ga_from_diagonal(ga_array *x, dim_t number) {
    if (!x->count) return x;
    dim_t side = x->dims[0] + llabs(number);
    ga_shape shape = GA_SHAPE(side, side, x->dims[1]);
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    map[0] =
        (ga_coordinate){.boundary = GA_CLAMP, .step = 1, .shift = ga_min(number, 0), .period = x->dims[0]};
    map[1].axis = 2;
    map[2].step = map[3].step = 0;
    return ga_select(compare_with_column(ga_op_eq, shape, number), ga_map(x, shape, map),
                     ga_number(x->type, 0));
}

ga_array *ga_triangle(ga_array *x, bool upper, bool unit_diagonal) {
    if (!x->count) return x;
    if (unit_diagonal) x = ga_select(compare_with_column(ga_op_eq, x->shape, 0), ga_number(x->type, 1), x);
    return ga_select(compare_with_column(upper ? ga_op_le : ga_op_ge, x->shape, 0), x, ga_number(x->type, 0));
}
