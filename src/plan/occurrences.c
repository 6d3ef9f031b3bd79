// Counts how often each node would be computed, for partitioning. It follows points as lowering will, but
// where it cannot, it takes two paths to be two occurrences.
#include "plan/planner.h"

enum { ORIGIN, OWN_POSITION }; // the first points: all zeros, and each axis's own coordinate

static const ga_point *point_at(const ga_planner *p, int point) { return &p->points.at[point]; }
static int add_point(ga_planner *p, const ga_point *point) {
    return ga_push(p->points, *point) ? p->points.count - 1 : ORIGIN;
}

void ga_start_occurrences(ga_planner *p) {
    ga_point point = {.flat = 0};
    p->points.count = p->occurrences.count = 0;
    add_point(p, &point);
    for (int d = 0; d < GA_RANK; d++) point.at[d] = (ga_coordinate){.axis = d, .step = 1};
    add_point(p, &point);
}

static bool are_one(const ga_planner *p, const ga_array *x, const ga_occurrence *a, const ga_occurrence *b) {
    if (a->group != b->group || a->nest != b->nest || (a->route != b->route && x->count > 1)) return false;
    const ga_point *first = point_at(p, a->point), *second = point_at(p, b->point);
    for (int d = 0; d < x->rank && first != second; d++)
        if (x->dims[d] > 1 && (first->formulas[d] != second->formulas[d] ||
                               memcmp(&first->at[d], &second->at[d], sizeof first->at[d]) != 0))
            return false;
    return true;
}

static void record(ga_planner *p, int v, ga_occurrence fresh) {
    ga_decision *d = &p->of[v];
    const ga_array *x = ga_node_of(p, v);
    for (int i = d->first_occurrence; i != GA_NONE; i = p->occurrences.at[i].next) {
        ga_occurrence *known = &p->occurrences.at[i];
        if (!are_one(p, x, known, &fresh)) continue;
        known->elements = ga_max(known->elements, fresh.elements);
        known->few &= fresh.few;
        known->weighed |= fresh.weighed;
        return;
    }
    fresh.next = d->first_occurrence;
    if (d->occurrences++ < GA_MOST_OCCURRENCES && ga_push(p->occurrences, fresh))
        d->first_occurrence = p->occurrences.count - 1;
}

// A kernel that computes a node with a seam is unrolled along it.
static void add_occurrence(ga_planner *p, int v, ga_occurrence whole) {
    ga_seam seam = p->of[v].cost.seam;
    if (!seam.parts || whole.unrolled || !point_at(p, whole.point)->at[seam.axis].step) {
        record(p, v, whole);
        return;
    }
    ga_point point = *point_at(p, whole.point);
    ga_coordinate *c = &point.at[seam.axis];
    dim_t length = ga_node_of(p, v)->dims[seam.axis] / seam.parts;
    if (length == 1) *c = (ga_coordinate){.base = c->base};
    whole.unrolled = seam.parts;
    whole.elements = ga_div_up(whole.elements, seam.parts);
    for (int k = 0; k < seam.parts; k++, c->base += length) {
        whole.point = add_point(p, &point);
        record(p, v, whole);
    }
}

static void lose_track(ga_occurrence *o, int v) {
    o->route = ((o->route ^ (uint32_t)o->point) * 0x9e3779b1U + (uint32_t)v) * 0x85ebca6bU + 1;
    o->point = OWN_POSITION;
    o->unrolled = 0;
}

static void through_map(ga_planner *p, ga_occurrence *o, int v) {
    const ga_array *x = ga_node_of(p, v), *input = ga_node_of(p, ga_input(p, v, 0));
    ga_point outer = *point_at(p, o->point), inner;
    ga_project(&outer, x);
    o->few |= ga_has_few_of(x, input);
    if (ga_point_through(p, &inner, &outer, v))
        o->point = add_point(p, &inner);
    else
        lose_track(o, v);
}

static void through_reduction(ga_planner *p, ga_occurrence *o, int v) {
    const ga_array *x = ga_node_of(p, v), *input = ga_node_of(p, ga_input(p, v, 0));
    o->elements *= input->count / x->count;
    if (o->point == OWN_POSITION) return;
    ga_point inner = *point_at(p, o->point);
    ga_project(&inner, x);
    for (int d = 0; d < input->rank; d++)
        if (x->reduce.axes >> d & 1) inner.at[d] = point_at(p, OWN_POSITION)->at[d];
    o->point = add_point(p, &inner);
}

// False if it lies in another part.
static bool into_part(ga_planner *p, ga_occurrence *o, int v, int k) {
    int axis = ga_node_of(p, v)->op;
    dim_t length = ga_node_of(p, ga_input(p, v, k))->dims[axis];
    ga_point inner = *point_at(p, o->point);
    // One part of a coarser seam may cover several of these.
    bool spans = inner.at[axis].step && o->unrolled != ga_state_of(p, v)->input_count;
    if (inner.formulas[axis] || spans) return true;
    inner.at[axis].base -= k * length;
    if (inner.at[axis].base < 0 || inner.at[axis].base >= length) return false;
    o->point = add_point(p, &inner);
    return true;
}

// Turns an occurrence of node v into one of its input k. False if that is not computed for it.
static bool pass_to(ga_planner *p, ga_occurrence *o, int v, int k) {
    const ga_decision *d = &p->of[v];
    switch (ga_kind_of(p, v)) {
    case GA_MAP:
    case GA_SLICE:
        if (!d->shifts_store) through_map(p, o, v);
        return true;
    case GA_REDUCE: through_reduction(p, o, v); return true;
    case GA_RESHAPE: lose_track(o, v); return true;
    case GA_JOIN:
        if (!d->reason) return into_part(p, o, v, k);
        if (!d->one_nest) o->nest = k;
        return true;
    case GA_SCATTER:
        o->nest = k > 0;
        o->elements = GA_MAX_ELEMENTS;
        return true;
    case GA_UPDATE:
    case GA_OPAQUE:
        if (k) o->elements = GA_MAX_ELEMENTS;
        o->nest = (int)((uint32_t)o->nest * GA_MAX_NESTS + (uint32_t)k);
        return true;
    default: return true;
    }
}

static void pass_on(ga_planner *p, ga_occurrence own, int v) {
    for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
        int input = ga_input(p, v, k);
        ga_occurrence o = own;
        if (ga_is_in_memory(p, input) || ga_kind_of(p, input) == GA_CONSTANT ||
            ga_reads_from_memory(p, v, k) || !pass_to(p, &o, v, k))
            continue;
        o.elements = ga_min(o.elements, ga_node_of(p, input)->count);
        o.weighed = (o.weighed || p->of[v].recomputed) && !p->of[input].stencil_input &&
                    ga_node_of(p, input)->count >= ga_node_of(p, v)->count;
        // What an edge reads of the array that it updates is too little to count.
        if (p->of[input].under_edge && !p->of[input].cost.stage && !ga_starts_from(p, v, k)) continue;
        add_occurrence(p, input, o);
    }
}

void ga_pass_occurrences(ga_planner *p, int v) {
    ga_decision *d = &p->of[v];
    if (d->reason) {
        ga_occurrence own = {.point = OWN_POSITION, .group = d->group, .elements = ga_node_of(p, v)->count};
        d->recomputed = false;
        d->first_occurrence = GA_NONE;
        d->occurrences = 0;
        (ga_is_owed(ga_kind_of(p, v)) ? record : add_occurrence)(p, v, own);
    }
    for (int i = d->first_occurrence; i != GA_NONE; i = p->occurrences.at[i].next)
        pass_on(p, p->occurrences.at[i], v);
    // Those past the most are lost, so the inputs must not seem to have fewer.
    for (int k = 0; k < ga_state_of(p, v)->input_count && d->occurrences > GA_MOST_OCCURRENCES; k++)
        p->of[ga_input(p, v, k)].occurrences += GA_MOST_OCCURRENCES;
}
