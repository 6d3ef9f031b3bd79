// Formulas and guards: the planner's only ways to work with offsets, constants and draws, which are not part
// of a schedule's key.
#include "graph/maps.h"
#include "plan/planner.h"

int ga_formula_of(ga_planner *p, int a, dim_t factor, int b) {
    if (!b || !factor) return a;
    if (!a && factor == 1) return b;
    int first = p->snapshot->offsets.count;
    for (int known = p->scaled.at[b].first; known; known = p->scaled.at[known].next) {
        const ga_formula *formula = &p->schedule->formulas.at[known - first];
        if (formula->a == a && formula->factor == factor) return known;
    }
    if (!ga_reserve(p->offsets, 1) || !ga_reserve(p->scaled, 1) ||
        !ga_push(p->schedule->formulas, (ga_formula){a, b, factor}))
        return 0;
    int fresh = p->offsets.count++;
    p->offsets.at[fresh] = p->offsets.at[a] + factor * p->offsets.at[b];
    p->scaled.at[p->scaled.count++] = (struct ga_scaled){0, p->scaled.at[b].first};
    return p->scaled.at[b].first = fresh;
}

bool ga_repeats(const ga_array *first, const ga_array *second, const ga_array *third) {
    if (first->kind == GA_CONSTANT)
        return !memcmp(&first->value, &second->value, ga_size(ga_types[first->type].compute));
    if (first->kind == GA_CUSTOM) return first->custom == second->custom;
    if (first->kind != GA_RANDOM) return true;
    ga_draw a = first->draw, b = second->draw;
    return a.seed == b.seed && a.threefry == b.threefry && a.normal == b.normal &&
           (!third || third->draw.counter - b.counter == b.counter - a.counter);
}

static bool nodes_repeat(const ga_snapshot *s, const ga_guard *guard) {
    const ga_array *a = s->states.at[guard->a].node, *b = s->states.at[guard->b].node;
    return ga_repeats(a, b, NULL) &&
           (guard->low == GA_NONE || ga_repeats(s->states.at[guard->low].node, a, b));
}

void ga_assume_repeats(ga_planner *p, int first, int second, int third) {
    (void)ga_push(p->schedule->guards, (ga_guard){GA_REPEATS, second, third, first, first});
}

static bool holds(const ga_schedule *schedule, const ga_guard *guard, const dim_t *offsets) {
    if (guard->assumes == GA_RELATED)
        return ga_relation_of(&schedule->guarded.at[guard->a], &schedule->guarded.at[guard->b], offsets) ==
               guard->low;
    dim_t difference = offsets[guard->a] - offsets[guard->b];
    return (difference >= guard->low && difference <= guard->high) == (guard->assumes == GA_WITHIN);
}

static void assume(ga_planner *p, ga_guard guard) {
    enum { RECENT = 16 }; // guards, among which a repeated one nearly always lies
    const ga_guard *guards = p->schedule->guards.at;
    if (guard.a == guard.b && guard.assumes != GA_RELATED) return;
    for (int end = p->schedule->guards.count, i = (int)ga_max(end - RECENT, 0); i < end; i++)
        if (guards[i].assumes == guard.assumes && guards[i].a == guard.a && guards[i].b == guard.b &&
            guards[i].low == guard.low && guards[i].high == guard.high)
            return;
    (void)ga_push(p->schedule->guards, guard);
}

dim_t ga_fixed_offset(ga_planner *p, int offset) {
    dim_t value = p->offsets.at[offset];
    assume(p, (ga_guard){GA_WITHIN, offset, 0, value, value});
    return value;
}

static bool is_within(ga_planner *p, int offset, dim_t low, dim_t high) {
    bool within = p->offsets.at[offset] >= low && p->offsets.at[offset] <= high;
    assume(p, (ga_guard){within ? GA_WITHIN : GA_WITHOUT, offset, 0, low, high});
    return within;
}

bool ga_guarded_same_places(ga_planner *p, const ga_access *a, const ga_access *b) {
    ga_guard same = {GA_WITHIN, a->formula, b->formula, b->base - a->base, b->base - a->base};
    if (a->buffer != b->buffer || !holds(p->schedule, &same, p->offsets.at) || !ga_same_terms(a, b))
        return false;
    assume(p, same);
    return true;
}

ga_relation ga_relation_of(const ga_place *a, const ga_place *b, const dim_t *offsets) {
    ga_region first = ga_bound_region(a, offsets), second = ga_bound_region(b, offsets);
    if (!ga_regions_meet(&first, &second)) return GA_DISJOINT;
    return ga_same_region(&first, &second) ? GA_IDENTICAL : GA_OVERLAPPING;
}

// One write is compared with many places in a row.
static int guarded(ga_schedule *schedule, const ga_place *place, int likely) {
    if (likely < schedule->guarded.count && !memcmp(&schedule->guarded.at[likely], place, sizeof *place))
        return likely;
    return ga_push(schedule->guarded, *place) ? schedule->guarded.count - 1 : 0;
}

// Most places are apart because their intervals are, or are the same, and both are quick to check.
static bool assume_quickly(ga_planner *p, const ga_place *a, const ga_place *b, ga_relation relation) {
    dim_t size = a->region.size, same = b->region.offset - a->region.offset;
    ga_interval first = ga_interval_of(&a->region), second = ga_interval_of(&b->region);
    ga_guard guard = relation == GA_IDENTICAL ? (ga_guard){GA_WITHIN, a->formula, b->formula, same, same}
                                              : (ga_guard){GA_WITHOUT, a->formula, b->formula,
                                                           (second.begin - first.end) / size + 1,
                                                           (second.end - first.begin) / size - 1};
    if (size != b->region.size || !holds(p->schedule, &guard, p->offsets.at)) return false;
    assume(p, guard);
    return true;
}

ga_relation ga_guarded_relation(ga_planner *p, const ga_place *a, const ga_place *b) {
    ga_schedule *schedule = p->schedule;
    ga_relation relation = ga_relation_of(a, b, p->offsets.at);
    if (a->formula == b->formula || assume_quickly(p, a, b, relation)) return relation;
    int second = guarded(schedule, b, schedule->guards.count ? ga_last(schedule->guards).b : 0);
    int first = guarded(schedule, a, schedule->guarded.count);
    assume(p, (ga_guard){GA_RELATED, first, second, relation, relation});
    return relation;
}

int ga_begin_of(const ga_planner *p, int v, int axis, dim_t length) {
    const ga_selection *selection = ga_node_of(p, v)->selection;
    bool whole = selection->dims[axis] == length && selection->steps[axis] == 1;
    return whole ? 0 : ga_state_of(p, v)->first_offset + axis;
}

bool ga_lies_near_ends(ga_planner *p, int v, const ga_array *whole, dim_t margin) {
    const ga_selection *selection = ga_node_of(p, v)->selection;
    for (int d = 0; d < whole->rank; d++) {
        dim_t span = (selection->dims[d] - 1) * selection->steps[d];
        dim_t first = ga_max(-span, 0), last = whole->dims[d] - 1 - ga_max(span, 0); // that it can begin at
        if (first + margin + 1 < last - margin &&
            is_within(p, ga_begin_of(p, v, d, whole->dims[d]), first + margin + 1, last - margin - 1))
            return false;
    }
    return true;
}

ga_place ga_selected_place(ga_planner *p, const ga_place *whole, int v) {
    const ga_array *x = ga_node_of(p, v);
    ga_selection from_start = *x->selection;
    memset(from_start.begin, 0, sizeof from_start.begin);
    ga_place place = {whole->buffer, whole->formula,
                      ga_selected_region(&whole->region, &from_start, (int)ga_size(x->type))};
    // Elements change their size only at the start of a buffer.
    if (place.region.size != whole->region.size) place.formula = 0;
    if (from_start.flat) place.formula = ga_formula_of(p, place.formula, 1, ga_state_of(p, v)->first_offset);
    for (int d = 0; d < whole->region.rank && !from_start.flat; d++)
        place.formula = ga_formula_of(p, place.formula, whole->region.strides[d],
                                      ga_begin_of(p, v, d, whole->region.dims[d]));
    return place;
}

bool ga_bind_offsets(const ga_schedule *schedule, ga_snapshot *s) {
    int count = s->offsets.count;
    if (!ga_reserve(s->offsets, schedule->formulas.count)) return false;
    dim_t *offsets = s->offsets.at;
    for (int i = 0; i < schedule->formulas.count; i++) {
        const ga_formula *formula = &schedule->formulas.at[i];
        offsets[count + i] = offsets[formula->a] + formula->factor * offsets[formula->b];
    }
    for (int i = 0; i < schedule->guards.count; i++) {
        const ga_guard *guard = &schedule->guards.at[i];
        if (!(guard->assumes == GA_REPEATS ? nodes_repeat(s, guard) : holds(schedule, guard, offsets)))
            return false;
    }
    return true;
}
