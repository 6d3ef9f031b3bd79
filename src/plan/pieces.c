// Lowers updates and joins that are not stored. Which of its inputs such a node stands for depends on the
// position, so the kernel's outputs are divided until that is the same throughout each piece.
#include "plan/kernel.h"

// The coordinates that a point takes along one axis.
typedef struct {
    dim_t first, last;
} span;

static span span_of(ga_lowering *l, const ga_point *point, int d) {
    ga_coordinate c = point->at[d];
    dim_t start = c.base + ga_fixed_offset(l->planner, point->formulas[d]);
    dim_t length = !c.step ? 1 : c.boundary ? c.period : l->builder.nest.extents[c.axis];
    dim_t end = start + c.step * (length - 1);
    return (span){ga_min(start, end), ga_max(start, end)};
}

int ga_output_axis(const ga_lowering *l, int axis) {
    for (int d = 0; d < GA_RANK; d++) {
        ga_coordinate own = l->points.at[l->outputs].at[d];
        if (own.step && own.axis == axis) return d;
    }
    return GA_NONE;
}

// The axis of the outputs that a coordinate follows one for one, or GA_NONE.
static int followed_axis(const ga_lowering *l, ga_coordinate c) {
    return c.step == 1 && !c.boundary ? ga_output_axis(l, c.axis) : GA_NONE;
}

// The point in an input that begins at `begin` along axis d.
static void move_to_input(ga_lowering *l, ga_point *point, int d, dim_t begin) {
    point->at[d].base += ga_fixed_offset(l->planner, point->formulas[d]) - begin;
    point->formulas[d] = 0;
}

// Updates.

static dim_t begin_of(ga_lowering *l, int v, int d) {
    return ga_fixed_offset(l->planner, ga_begin_of(l->planner, v, d, ga_node_of(l->planner, v)->dims[d]));
}

int ga_choose_of_update(ga_lowering *l, const ga_visit *visit) {
    enum { BASE, VALUE };
    const ga_array *x = ga_node_of(l->planner, visit->node);
    const ga_point *point = &l->points.at[visit->point];
    if (point->flat) return ga_obstruct(l, visit->node, GA_OWED);
    int undecided = GA_NONE;
    dim_t before = 0;
    for (int d = 0; d < x->rank; d++) {
        if (x->selection->dims[d] == x->dims[d]) continue;
        span own = span_of(l, point, d);
        dim_t begin = begin_of(l, visit->node, d), end = begin + x->selection->dims[d];
        if (own.last < begin || own.first >= end) return BASE;
        if (own.first >= begin && own.last < end) continue;
        undecided = d;
        before = (own.first < begin ? begin : end) - own.first;
    }
    if (undecided == GA_NONE) return VALUE;
    // The last axis is divided first, which leaves the longest rows.
    l->division = (ga_division){followed_axis(l, point->at[undecided]), before};
    return ga_obstruct(l, visit->node, GA_OWED);
}

int ga_enter_update(ga_lowering *l, ga_visit *visit, int k) {
    if (!k) return visit->point;
    const ga_array *x = ga_node_of(l->planner, visit->node);
    ga_point inner = l->points.at[visit->point];
    for (int d = 0; d < x->rank; d++)
        if (x->selection->dims[d] < x->dims[d]) move_to_input(l, &inner, d, begin_of(l, visit->node, d));
    return ga_add_point(l, &inner);
}

// Joins, whose parts are equally long.

static dim_t part_length(const ga_lowering *l, int v) {
    const ga_array *x = ga_node_of(l->planner, v);
    return x->dims[x->op] / ga_state_of(l->planner, v)->input_count;
}

int ga_choose_of_join(ga_lowering *l, const ga_visit *visit) {
    const ga_array *x = ga_node_of(l->planner, visit->node);
    const ga_point *point = &l->points.at[visit->point];
    if (point->flat) return ga_obstruct(l, visit->node, GA_OWED);
    dim_t length = part_length(l, visit->node);
    span own = span_of(l, point, x->op);
    if (own.first / length == own.last / length) return (int)(own.first / length);
    if (own.first % length == 0 && (own.last + 1) % length == 0)
        l->unrolling =
            (ga_seam){followed_axis(l, point->at[x->op]), (int)((own.last + 1 - own.first) / length)};
    return ga_obstruct(l, visit->node, GA_OWED);
}

int ga_enter_join(ga_lowering *l, ga_visit *visit, int k) {
    ga_point inner = l->points.at[visit->point];
    move_to_input(l, &inner, ga_node_of(l->planner, visit->node)->op, k * part_length(l, visit->node));
    return ga_add_point(l, &inner);
}
