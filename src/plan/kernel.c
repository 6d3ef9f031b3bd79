#include "plan/kernel.h"

// Nodes at points, past which a kernel would take too long to compile.
enum { MOST_VISITS = 448 };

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

int ga_point_in(ga_lowering *l, int v, int point) {
    const ga_array *x = ga_node_of(l->planner, v);
    if (x->count == 1 || ga_kind_of(l->planner, v) == GA_CONSTANT) return 0;
    ga_point own = l->points.at[point];
    return ga_project(&own, x) ? ga_add_point(l, &own) : point;
}

static bool same_point(const ga_lowering *l, int a, int b) {
    return a == b || !memcmp(&l->points.at[a], &l->points.at[b], sizeof(ga_point));
}

// The walk.

bool ga_has_stopped(const ga_lowering *l) { return l->obstacle != GA_NONE || l->builder.full || ga_failed(); }

static bool is_member(const ga_lowering *l, int v) {
    const ga_decision *d = &l->planner->of[v];
    return d->reason && d->group == l->group;
}

int ga_remember(ga_lowering *l, int v, int point, int step) {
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
    af_dtype type = ga_node_of(l->planner, v)->type;
    // Views of one array, at different points, may come to the same elements.
    for (int i = 0; i < l->builder.added_count; i++) {
        const ga_step *other = &l->builder.added[i].step;
        if (other->action == GA_DO_LOAD && other->type == type &&
            ga_guarded_same_places(l->planner, &l->builder.accesses[other->item], &access))
            return ga_remember(l, v, point, i);
    }
    return ga_remember(l, v, point, ga_add_access(&l->builder, GA_DO_LOAD, type, &access, GA_NONE));
}

// Gives the step of node v at a point, or else starts a visit and returns GA_NONE.
static int reach(ga_lowering *l, int v, int point) {
    point = ga_point_in(l, v, point);
    for (int i = l->first_lowered[v]; i; i = l->lowered.at[i - 1].next)
        if (same_point(l, l->lowered.at[i - 1].point, point)) return l->lowered.at[i - 1].step;
    if (!is_member(l, v) && l->planner->of[v].loaded) return load(l, v, point);
    if (is_member(l, v) && !same_point(l, point, ga_point_in(l, v, l->outputs)))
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
        if (!ga_is_arithmetic(kind) || ga_node_of(p, v)->count > ga_node_of(p, l->obstacle)->count ||
            is_member(l, v))
            break;
        l->obstacle = v;
    }
}

int ga_lower_value(ga_lowering *l, int root) {
    const ga_planner *p = l->planner;
    l->stack.count = 0;
    int step = reach(l, root, l->outputs);
    while (l->stack.count && !ga_has_stopped(l)) {
        ga_visit *visit = &ga_last(l->stack);
        const ga_state *state = ga_state_of(p, visit->node);
        const ga_rules *rules = &ga_kinds[state->kind];
        if (step != GA_NONE) visit->steps[visit->next++] = step;
        // A gather reads its second input from memory.
        int operands = visit->terms                                ? visit->terms
                       : state->kind == GA_GATHER || rules->choose ? 1
                                                                   : state->input_count;
        if (visit->next < operands) {
            int k = rules->choose ? rules->choose(l, visit) : visit->next;
            int point = rules->enter && !ga_has_stopped(l) ? rules->enter(l, visit, k) : visit->point;
            step = ga_has_stopped(l) ? 0 : reach(l, ga_input(p, visit->node, visit->terms ? 0 : k), point);
        } else {
            step = ga_remember(l, visit->node, visit->point,
                               rules->lower ? rules->lower(l, visit) : visit->steps[0]);
            l->stack.count--;
        }
    }
    if (l->obstacle != GA_NONE) climb(l);
    return step;
}

// Starts a nest over a box. With a row axis, the stores along that have a loop of their own.
static void start(ga_lowering *l, const ga_box *box, int row_axis) {
    ga_builder *builder = &l->builder;
    ga_start_nest(builder);
    if (row_axis != GA_NONE) builder->store_loop = ga_add_loop(builder, 0, GA_FOREVER);
    for (int i = 0; i < l->lowered.count; i++) l->first_lowered[l->lowered.at[i].node] = 0;
    l->lowered.count = l->points.count = 0;
    l->directions = 0;
    l->obstacle = l->row_axis = l->unrolling.axis = l->division.axis = GA_NONE;
    ga_point point = {.flat = 0};
    ga_add_point(l, &point);
    for (int d = 0; d < GA_RANK; d++) {
        if (box->dims[d] > 1)
            point.at[d] = (ga_coordinate){
                .axis = ga_add_axis(builder, d == row_axis ? builder->store_loop : 0, box->dims[d]),
                .step = 1};
        point.at[d].base = box->begin[d];
    }
    if (!builder->nest.loops[0].count) ga_add_axis(builder, 0, 1);
    l->outputs = ga_add_point(l, &point);
}

static void add_scatter(ga_lowering *l, const ga_store *store, int value) {
    const ga_planner *p = l->planner;
    int place = ga_lower_value(l, ga_input(p, store->scatter, 1));
    if (ga_has_stopped(l)) return;
    ga_access access = ga_access_at(l, 0, &store->to, store->scatter);
    for (const ga_coordinate *c = l->points.at[l->outputs].at, *end = c + GA_RANK; c < end; c++)
        if (c->step) access.terms[access.count++] = (ga_term){.axis = c->axis};
    const ga_array *x = ga_node_of(p, store->scatter);
    ga_add_scatter(&l->builder, x->op, x->type, &access, value, place);
}

static void add_store(ga_lowering *l, const ga_store *store) {
    ga_planner *p = l->planner;
    const ga_decision *d = &p->of[store->node];
    bool shifted = d->shifts_store && (!d->reason || is_member(l, store->node));
    int value = ga_lower_value(l, shifted ? ga_input(p, store->node, 0) : store->node), point = l->outputs;
    if (ga_has_stopped(l)) return;
    if (store->scatter) {
        add_scatter(l, store, value);
        return;
    }
    if (shifted) {
        ga_point moved;
        ga_point_after_shift(p, &moved, &l->points.at[point], store->node);
        point = ga_add_point(l, &moved);
    }
    ga_access access = ga_access_at(l, point, &store->to, store->node);
    ga_add_access(&l->builder, GA_DO_STORE, ga_node_of(p, store->node)->type, &access, value);
}

typedef struct {
    const ga_store *stores;
    int count;
    const ga_box *box;
} request;

static const ga_seam no_seam = {0, 1};

static void attempt(ga_lowering *l, const request *r, int row_axis, ga_seam seam) {
    ga_box part = *r->box;
    part.dims[seam.axis] /= seam.parts;
    start(l, &part, row_axis);
    l->parts = l->planner->of[l->group].one_nest ? r->count : seam.parts;
    if (l->loop) ga_lower_rounds(l, l->loop);
    for (int k = 0; k < seam.parts && !ga_has_stopped(l); k++) {
        ga_point point = l->points.at[l->outputs];
        point.at[seam.axis].base += part.dims[seam.axis];
        if (k) l->outputs = ga_add_point(l, &point);
        for (int i = 0; i < r->count && !ga_has_stopped(l); i++) add_store(l, &r->stores[i]);
    }
}

static bool can_unroll(const ga_lowering *l, const request *r) {
    ga_seam seam = l->unrolling;
    bool can = seam.axis != GA_NONE && r->count * seam.parts <= GA_MAX_OUTPUTS;
    for (int i = 0; i < r->count && can; i++)
        can = r->stores[i].scatter || r->stores[i].to.region.dims[seam.axis] > 1;
    return can;
}

// Tries again in another form. If that stops too, the first obstacle stands.
static void try_round(ga_lowering *l, const request *r, int row_axis, ga_seam seam) {
    int obstacle = l->obstacle;
    ga_reason why = l->why;
    attempt(l, r, row_axis, seam);
    l->division.axis = GA_NONE;
    // A value that is stored apart at the second attempt may be all that stands in its way.
    // So may a product, which no row takes in.
    bool passing = l->obstacle != GA_NONE && l->obstacle != obstacle &&
                   (is_member(l, l->obstacle) ||
                    (l->why == GA_LONG_REDUCTION && ga_node_of(l->planner, l->obstacle)->reduce.product));
    // A kernel that holds a join is cut like any other.
    if (!ga_has_stopped(l) || passing || (why == GA_OWED && l->obstacle == GA_NONE)) return;
    l->obstacle = obstacle;
    l->why = why;
}

bool ga_lower_kernel(ga_lowering *l, int group, const ga_store *stores, int count, const ga_box *box) {
    request r = {stores, count, box};
    l->group = group;
    attempt(l, &r, GA_NONE, no_seam);
    if (can_unroll(l, &r))
        try_round(l, &r, GA_NONE, l->unrolling);
    else if (l->row_axis != GA_NONE)
        try_round(l, &r, l->row_axis, no_seam);
    if (ga_has_stopped(l)) return false;
    ga_finish_nest(&l->builder);
    return ga_argument_words(&l->builder.nest) <= ga_most_argument_words(l->planner->snapshot->device);
}

void ga_lower_copy(ga_lowering *l, af_dtype type, const ga_place *to, const ga_place *from, int source) {
    start(l, &(ga_box){.shape = to->region.shape}, GA_NONE);
    if (ga_failed()) return;
    ga_access access = ga_access_at(l, l->outputs, from, source);
    int step = ga_add_access(&l->builder, GA_DO_LOAD, type, &access, GA_NONE);
    access = ga_access_at(l, l->outputs, to, source);
    ga_add_access(&l->builder, GA_DO_STORE, type, &access, step);
    ga_finish_nest(&l->builder);
}
