#include "plan/kernel.h"

#define GA_INDEX dim_t
#include "kernels/prelude.h"

#include "kernels/boundaries.h"

// Nodes at points, past which a kernel would take too long to compile.
enum { MOST_VISITS = 320 };

// Points.

int ga_obstruct(ga_lowering *l, int node, ga_reason why) {
    if (l->obstacle != GA_NONE) return 0;
    l->obstacle = node;
    l->why = why;
    return 0;
}

int ga_obstruct_reshape(ga_lowering *l, int point) {
    return ga_obstruct(l, l->points.at[point].reshape, GA_RESHAPED);
}

int ga_add_point(ga_lowering *l, const ga_point *point) {
    return ga_push(l->points, *point) ? l->points.count - 1 : 0;
}

static dim_t inside(ga_boundary boundary, dim_t i, dim_t period) {
    return boundary == GA_WRAP     ? ga_wrap(i, period)
           : boundary == GA_MIRROR ? ga_mirror(i, period)
                                   : ga_clamp(i, period);
}

// The coordinate that a map with a boundary makes of `at`. False if that would take two boundaries.
static bool compose_bounded(ga_coordinate *result, ga_coordinate map, ga_coordinate at) {
    dim_t shift = at.base + map.shift;
    if (at.boundary == GA_WRAP && map.boundary == GA_WRAP && at.period % map.period == 0)
        shift += at.shift;
    else if (at.boundary != GA_STRAIGHT)
        return false;
    dim_t cycle = map.boundary == GA_MIRROR ? 2 * map.period : map.period;
    if (map.boundary != GA_CLAMP) shift = (shift % cycle + cycle) % cycle;
    *result = at.step
                  ? (ga_coordinate){at.axis, map.boundary, map.base, map.step, shift, map.period}
                  : (ga_coordinate){.base = map.base + map.step * inside(map.boundary, shift, map.period)};
    return at.step == 0 || at.step == 1;
}

int ga_point_through(ga_lowering *l, const ga_visit *visit, const ga_coordinate *map, const int *formulas) {
    ga_planner *p = l->planner;
    const ga_point *outer = &l->points.at[visit->point];
    if (outer->flat) return ga_obstruct_reshape(l, visit->point);
    const ga_array *input = ga_node_of(p, ga_input(p, visit->node, 0));
    ga_point inner = {.flat = 0};
    for (int d = 0; d < input->rank; d++) {
        if (input->dims[d] == 1) continue;
        ga_coordinate at = outer->at[map[d].axis];
        int formula = outer->formulas[map[d].axis];
        inner.at[d].base = map[d].base;
        inner.formulas[d] = formulas ? formulas[d] : 0;
        if (!map[d].step) continue;
        if (map[d].boundary == GA_STRAIGHT) {
            inner.at[d] = at;
            inner.at[d].base = map[d].base + map[d].step * (at.base + map[d].shift);
            inner.at[d].step *= map[d].step;
            inner.formulas[d] = ga_formula_of(p, inner.formulas[d], map[d].step, formula);
            continue;
        }
        at.base += ga_fixed_offset(p, formula);
        if (!compose_bounded(&inner.at[d], map[d], at)) return ga_obstruct(l, visit->node, GA_TWO_BOUNDARIES);
    }
    return ga_add_point(l, &inner);
}

ga_access ga_access_at(ga_lowering *l, int point, const ga_place *place, int source) {
    const ga_point *where = &l->points.at[point];
    ga_access access = {.buffer = place->buffer,
                        .formula = place->formula,
                        .source = source,
                        .base = place->region.offset,
                        .length = ga_count(place->region.shape)};
    for (int d = 0; d < (where->flat ? GA_RANK : place->region.rank); d++) {
        ga_coordinate c = where->at[d];
        dim_t stride = where->flat ? 1 : place->region.dims[d] > 1 ? place->region.strides[d] : 0;
        access.base += c.base * stride;
        access.formula = ga_formula_of(l->planner, access.formula, stride, where->formulas[d]);
        if (!c.step || !stride) continue;
        int t = 0;
        while (t < access.count && (access.terms[t].axis != c.axis || access.terms[t].boundary || c.boundary))
            t++;
        if (t == access.count)
            access.terms[access.count++] = (ga_term){c.axis, c.boundary, 0, c.shift, c.period};
        access.terms[t].stride += c.step * stride;
    }
    return access;
}

// The point without what node v does not vary along, so that a broadcast value is computed once.
static int point_in(ga_lowering *l, int v, int point) {
    const ga_array *x = ga_node_of(l->planner, v);
    if (x->count == 1 || ga_kind_of(l->planner, v) == GA_CONSTANT) return 0;
    const ga_point *given = &l->points.at[point];
    int d = given->flat ? GA_RANK : 0;
    while (d < GA_RANK &&
           (x->dims[d] > 1 || (!given->at[d].step && !given->at[d].base && !given->formulas[d])))
        d++;
    if (d == GA_RANK) return point;
    ga_point own = *given;
    for (; d < GA_RANK; d++) {
        if (x->dims[d] > 1) continue;
        own.at[d] = (ga_coordinate){0};
        own.formulas[d] = 0;
    }
    return ga_add_point(l, &own);
}

static bool same_point(const ga_lowering *l, int a, int b) {
    return a == b || !memcmp(&l->points.at[a], &l->points.at[b], sizeof(ga_point));
}

// The walk.

static bool has_stopped(const ga_lowering *l) {
    return l->obstacle != GA_NONE || l->builder.full || ga_failed();
}

static bool is_member(const ga_lowering *l, int v) {
    const ga_decision *d = &l->planner->of[v];
    return d->reason && d->group == l->group;
}

static int remember(ga_lowering *l, int v, int point, int step) {
    l->builder.full |= l->lowered.count == MOST_VISITS;
    if (ga_push(l->lowered, (struct ga_lowered){v, point, step, l->first_lowered[v]}))
        l->first_lowered[v] = l->lowered.count;
    return step;
}

static int load(ga_lowering *l, int v, int point) {
    const ga_decision *d = &l->planner->of[v];
    // An alias of what this very kernel stores is not in memory yet.
    if (is_member(l, d->origin)) return ga_obstruct(l, d->origin, GA_SHARED);
    if (l->points.at[point].flat && !ga_is_packed(&d->place.region)) return ga_obstruct_reshape(l, point);
    ga_access access = ga_access_at(l, point, &d->place, d->origin);
    return remember(
        l, v, point,
        ga_add_access(&l->builder, GA_DO_LOAD, ga_node_of(l->planner, v)->type, &access, GA_NONE));
}

// Gives the step of node v at a point, or else starts a visit and returns GA_NONE.
static int reach(ga_lowering *l, int v, int point) {
    point = point_in(l, v, point);
    for (int i = l->first_lowered[v]; i; i = l->lowered.at[i - 1].next)
        if (same_point(l, l->lowered.at[i - 1].point, point)) return l->lowered.at[i - 1].step;
    if (!is_member(l, v) && l->planner->of[v].loaded) return load(l, v, point);
    if (is_member(l, v) && !same_point(l, point, point_in(l, v, l->outputs)))
        return ga_obstruct(l, v, GA_SHARED);
    return ga_push(l->stack, (ga_visit){.node = v, .point = point}) ? GA_NONE : 0;
}

// A broadcast reduction is better stored with the arithmetic after it that is no larger.
static void climb(ga_lowering *l) {
    const ga_planner *p = l->planner;
    for (int i = l->stack.count - 1;
         i-- > 0 && l->why == GA_BROADCAST_REDUCTION && !is_member(l, l->obstacle);) {
        int v = l->stack.at[i].node;
        ga_kind kind = ga_kind_of(p, v);
        if ((kind != GA_APPLY && kind != GA_CAST) ||
            ga_node_of(p, v)->count > ga_node_of(p, l->obstacle)->count || is_member(l, v))
            break;
        l->obstacle = v;
    }
}

static int lower_value(ga_lowering *l, int root) {
    const ga_planner *p = l->planner;
    l->stack.count = 0;
    int step = reach(l, root, l->outputs);
    while (l->stack.count && !has_stopped(l)) {
        ga_visit *visit = &ga_last(l->stack);
        const ga_state *state = ga_state_of(p, visit->node);
        const ga_rules *rules = &ga_kinds[state->kind];
        if (step != GA_NONE) visit->steps[visit->next++] = step;
        // A gather reads its second input from memory.
        if (visit->next < (state->kind == GA_GATHER ? 1 : state->input_count)) {
            int point = rules->enter ? rules->enter(l, visit, visit->next) : visit->point;
            step = has_stopped(l) ? 0 : reach(l, ga_input(p, visit->node, visit->next), point);
        } else {
            step = remember(l, visit->node, visit->point,
                            rules->lower ? rules->lower(l, visit) : visit->steps[0]);
            l->stack.count--;
        }
    }
    if (l->obstacle != GA_NONE) climb(l);
    return step;
}

// Starts a nest over a shape. With a row axis, the stores along that have a loop of their own.
static void start(ga_lowering *l, const ga_region *outputs, int row_axis) {
    ga_builder *builder = &l->builder;
    ga_start_nest(builder);
    if (row_axis != GA_NONE) builder->store_loop = ga_add_loop(builder, 0, GA_FOREVER);
    for (int i = 0; i < l->lowered.count; i++) l->first_lowered[l->lowered.at[i].node] = 0;
    l->lowered.count = l->points.count = 0;
    l->obstacle = l->row_axis = GA_NONE;
    ga_point point = {.flat = 0};
    ga_add_point(l, &point);
    for (int d = 0; d < outputs->rank; d++)
        if (outputs->dims[d] > 1)
            point.at[d] = (ga_coordinate){
                .axis = ga_add_axis(builder, d == row_axis ? builder->store_loop : 0, outputs->dims[d]),
                .step = 1};
    if (!builder->nest.axis_count) ga_add_axis(builder, 0, 1);
    l->outputs = ga_add_point(l, &point);
}

static void attempt(ga_lowering *l, const ga_store *stores, int count, int row_axis) {
    int steps[GA_MAX_OUTPUTS];
    start(l, &stores[count - 1].to.region, row_axis);
    for (int i = 0; i < count && !has_stopped(l); i++) steps[i] = lower_value(l, stores[i].node);
    for (int i = 0; i < count && !has_stopped(l); i++) {
        ga_access access = ga_access_at(l, l->outputs, &stores[i].to, stores[i].node);
        ga_add_access(&l->builder, GA_DO_STORE, ga_node_of(l->planner, stores[i].node)->type, &access,
                      steps[i]);
    }
}

bool ga_lower_kernel(ga_lowering *l, int group, const ga_store *stores, int count) {
    l->group = group;
    attempt(l, stores, count, GA_NONE);
    if (l->row_axis != GA_NONE) {
        int obstacle = l->obstacle;
        attempt(l, stores, count, l->row_axis);
        // A value that is stored apart at the second attempt may be all that stands in its way.
        bool passing = l->obstacle != GA_NONE && l->obstacle != obstacle && is_member(l, l->obstacle);
        if (has_stopped(l) && !passing) {
            l->obstacle = obstacle;
            l->why = GA_BROADCAST_REDUCTION;
        }
    }
    if (has_stopped(l)) return false;
    ga_finish_nest(&l->builder);
    return ga_nest_fits(&l->builder.nest, l->planner->snapshot->device);
}

void ga_lower_copy(ga_lowering *l, af_dtype type, const ga_place *to, const ga_place *from, int source) {
    start(l, &to->region, GA_NONE);
    if (ga_failed()) return;
    ga_access access = ga_access_at(l, l->outputs, from, source);
    int step = ga_add_access(&l->builder, GA_DO_LOAD, type, &access, GA_NONE);
    access = ga_access_at(l, l->outputs, to, source);
    ga_add_access(&l->builder, GA_DO_STORE, type, &access, step);
    ga_finish_nest(&l->builder);
}
