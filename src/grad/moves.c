#include "grad/moves.h"

#include <stdlib.h>

#include "graph/gather.h"
#include "graph/updates.h"
#include "ops/data/formula.h"
#include "ops/data/scatter.h"

enum {
    LARGE_SHARE = 4, // a large part has at least one in so many of the elements
    FEW_PERIODS = 3, // those of padding on both sides, which are added up without a reduction
};

static ga_array *total_or_zeros(const ga_pullback *p, af_dtype type) {
    return p->total ? p->total : ga_zeros(type, p->shapes[0]);
}

static ga_array *selected(ga_array *x, const ga_selection *part) {
    if (!part->flat) return ga_slice(x, part->shape, part->begin, part->steps);
    if (ga_rank(part->shape) == 1) return ga_slice(ga_flat(x), part->shape, part->begin, part->steps);
    return ga_gather(x, ga_position(part->shape, part->begin[0], part->steps));
}

// Whether a part of an array is a box that is so large that a formula for all the elements, which fuses,
// costs less than an update. A small part costs what it writes, so a loop over an array's columns takes
// linear time.
static bool is_large_box(const ga_selection *part, ga_shape whole) {
    bool large = !part->flat && ga_count(part->shape) * LARGE_SHARE >= ga_count(whole);
    for (int d = 0; d < GA_RANK; d++) large &= part->dims[d] == 1 || llabs(part->steps[d]) == 1;
    return large;
}

// An array with x in such a box, and zeros around it.
static ga_array *boxed(ga_array *x, ga_selection part, ga_shape whole) {
    for (int d = 0; d < x->rank; d++)
        if (part.steps[d] < 0) x = ga_flip(x, d), part.begin[d] -= x->dims[d] - 1;
    return ga_pad(x, whole, part.begin, GA_STRAIGHT);
}

// Adds g to a part of the first input's total.
static void add_to_part(const ga_pullback *p, ga_array *g, ga_selection part) {
    if (is_large_box(&part, p->shapes[0])) {
        g = boxed(g, part, p->shapes[0]);
        p->gradients[0] = p->total ? ga_add(p->total, g) : g;
        return;
    }
    if (p->total) g = ga_add(selected(p->total, &part), g);
    p->gradients[0] = ga_update(total_or_zeros(p, g->type), &part, g);
}

static void add_at_places(const ga_pullback *p, ga_array *g, ga_array *places) {
    p->gradients[0] = ga_scatter_in_order(ga_op_add, total_or_zeros(p, g->type), places, g);
}

static void pull_slice(const ga_pullback *p) {
    add_to_part(p, p->cotangents[0], *(const ga_selection *)p->parameters);
}

static void pull_reshape(const ga_pullback *p) {
    p->gradients[0] = ga_reshape(p->cotangents[0], p->shapes[0]);
}

static void pull_strided(const ga_pullback *p) {
    const ga_selection *places = p->parameters;
    add_at_places(p, p->cotangents[0], ga_position(places->shape, places->begin[0], places->steps));
}

static void pull_gather(const ga_pullback *p) {
    ga_array *places = p->inputs[1], *last = ga_integer(places->type, ga_count(p->shapes[0]) - 1);
    add_at_places(p, p->cotangents[0], ga_binary(ga_op_min, ga_with(ga_op_max, places, 0), last));
}

// Maps.

// The sums of g's elements along an axis that are a whole number of periods apart, if the first is `shift`
// into a period.
static ga_array *unwrapped(ga_array *g, int axis, dim_t shift, dim_t period) {
    dim_t before[GA_RANK] = {0};
    before[axis] = shift = (shift % period + period) % period;
    if (g->dims[axis] == period) return shift ? ga_shift(g, before) : g;
    dim_t periods = ga_div_up(shift + g->dims[axis], period), inner = 1;
    g = ga_cast(g, ga_types[g->type].compute);
    if (periods <= FEW_PERIODS) {
        ga_array *sum = ga_stretch(g, axis, -shift, period);
        for (dim_t i = 1; i < periods; i++)
            sum = ga_add(sum, ga_stretch(g, axis, i * period - shift, period));
        return sum;
    }
    ga_shape shape = ga_shape_with(g->shape, axis, period);
    for (int d = 0; d <= axis; d++) inner *= shape.dims[d];
    g = ga_reshape(ga_stretch(g, axis, -shift, periods * period),
                   GA_SHAPE(inner, periods, ga_count(shape) / ga_max(inner, 1)));
    return ga_reshape(ga_sum_over(g, 1 << 1), shape);
}

static ga_array *unclamped(ga_array *g, int axis, dim_t shift, dim_t period) {
    dim_t length = g->dims[axis];
    dim_t outside[] = {ga_min(-shift, length), ga_min(length + shift - period, length)};
    ga_array *sum = ga_stretch(g, axis, -shift, period);
    for (int end = 0; end < 2; end++) {
        if (outside[end] <= 0) continue;
        ga_array *beyond = ga_part(g, axis, end ? length - outside[end] : 0, outside[end]);
        ga_array *edge = ga_unary(ga_op_is_zero, ga_steps(axis, end ? 1 - period : 0, period));
        sum = ga_add(sum, ga_only(edge, ga_sum_over(beyond, 1U << axis)));
    }
    return sum;
}

// g with one element along the coordinate's axis for each value that its boundary gives.
static ga_array *folded(ga_array *g, ga_coordinate c) {
    if (c.boundary == GA_WRAP) return unwrapped(g, c.axis, c.shift, c.period);
    if (c.boundary == GA_CLAMP) return unclamped(g, c.axis, c.shift, c.period);
    g = unwrapped(g, c.axis, c.shift, 2 * c.period);
    return ga_add(ga_part(g, c.axis, 0, c.period), ga_flip(ga_part(g, c.axis, c.period, c.period), c.axis));
}

static void pull_map(const ga_pullback *p) {
    const ga_coordinate *map = p->parameters;
    ga_array *g = p->cotangents[0];
    ga_shape shape = p->shapes[0];
    int rank = ga_rank(shape), to[GA_RANK] = {0};
    af_dtype type = g->type;
    unsigned moving = 0; // the result's axes that some coordinate follows
    for (int d = 0; d < rank; d++) {
        if (shape.dims[d] == 1 || !map[d].step) continue;
        if (moving >> map[d].axis & 1) { // a diagonal
            dim_t strides[GA_RANK];
            ga_packed_strides(strides, shape);
            add_at_places(p, g, ga_map(ga_position(shape, 0, strides), g->shape, map));
            return;
        }
        moving |= 1U << map[d].axis;
    }
    g = ga_sum_over(g, GA_ALL_AXES & ~moving);
    ga_selection part = ga_select_all(shape);
    for (int d = 0; d < rank && !ga_failed(); d++) {
        ga_coordinate c = map[d];
        if (shape.dims[d] > 1) part.begin[d] = c.base;
        if (shape.dims[d] == 1 || !c.step) continue;
        to[c.axis] = d;
        part.steps[d] = c.step;
        if (c.boundary == GA_STRAIGHT)
            part.begin[d] += c.step * c.shift;
        else
            g = folded(g, c);
    }
    g = ga_move_axes(ga_cast(g, type), to);
    part.shape = g->shape;
    add_to_part(p, g, part);
}

// Updates and joins.

static void pull_update(const ga_pullback *p) {
    const ga_selection *part = p->parameters;
    ga_array *g = p->cotangents[0];
    if (p->wanted[1]) p->gradients[1] = selected(g, part);
    if (!p->wanted[0] || ga_count(part->shape) == g->count) return;
    ga_array *zero = ga_number(g->type, 0);
    p->gradients[0] =
        is_large_box(part, g->shape)
            ? ga_select(boxed(ga_broadcast(ga_number(b8, 1), part->shape), *part, g->shape), zero, g)
            : ga_update(g, part, zero);
}

// For each of a scatter's places, x's element there, or 0 if it is skipped.
static ga_array *at_places(ga_array *x, ga_array *places) {
    ga_array *inside = ga_binary(ga_op_both, ga_with(ga_op_ge, places, 0),
                                 ga_binary(ga_op_lt, places, ga_integer(s64, x->count)));
    return ga_only(inside, ga_gather(x, places));
}

// Tracked values replace no place twice: see ga_scatter_in_order().
static void pull_scatter(const ga_pullback *p) {
    ga_array *g = p->cotangents[0], *places = p->inputs[1];
    if (p->wanted[2]) p->gradients[2] = at_places(g, places);
    if (p->wanted[0])
        p->gradients[0] = p->op == ga_op_add ? g : ga_scatter(GA_REPLACE, g, places, ga_number(g->type, 0));
}

// Ties share equally, with the base too.
static void pull_scattered_extreme(const ga_pullback *p) {
    ga_array *y = p->outputs[0], *places = p->inputs[1];
    ga_array *stays = ga_binary(ga_op_eq, p->inputs[0], y);
    ga_array *wins = ga_binary(ga_op_eq, p->inputs[2], ga_gather(y, places));
    ga_array *winners = ga_scatter_in_order(ga_op_add, ga_cast(stays, s32), places, ga_cast(wins, s32));
    ga_array *share = ga_div(ga_floats(p->cotangents[0]), winners);
    if (p->wanted[0]) p->gradients[0] = ga_only(stays, share);
    if (p->wanted[2]) p->gradients[2] = ga_only(wins, at_places(share, places));
}

static void pull_join(const ga_pullback *p) {
    dim_t at = 0;
    for (int k = 0; k < p->count; at += p->shapes[k++].dims[p->op])
        if (p->wanted[k]) p->gradients[k] = ga_part(p->cotangents[0], p->op, at, p->shapes[k].dims[p->op]);
}

const ga_rule ga_map_rule = {.pull = pull_map, .adds_in_place = true},
              ga_slice_rule = {.pull = pull_slice, .adds_in_place = true},
              ga_strided_rule = {.pull = pull_strided, .adds_in_place = true},
              ga_gather_rule = {.pull = pull_gather, {2}, .adds_in_place = true},
              ga_reshape_rule = {.pull = pull_reshape}, ga_update_rule = {.pull = pull_update},
              ga_join_rule = {.pull = pull_join};

const ga_rule *ga_scatter_rule(int op) {
    static const ga_rule sum = {.pull = pull_scatter, {0, 0, 2}},
                         replacement = {.pull = pull_scatter, {2, 0, 2}},
                         extreme = {.pull = pull_scattered_extreme, {GA_NEEDS_ALL, 0, GA_NEEDS_ALL}};
    return op == ga_op_add ? &sum : op == GA_REPLACE ? &replacement : &extreme;
}
