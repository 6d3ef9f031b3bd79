// Formulas and guards: the planner's only ways to work with offsets, which are not part of a schedule's key.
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

dim_t ga_fixed_offset(ga_planner *p, int offset) {
    if (offset)
        (void)ga_push(p->schedule->guards, (ga_guard){.a = offset, .expected = p->offsets.at[offset]});
    return p->offsets.at[offset];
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

ga_relation ga_guarded_relation(ga_planner *p, const ga_place *a, const ga_place *b) {
    ga_schedule *schedule = p->schedule;
    ga_relation relation = ga_relation_of(a, b, p->offsets.at);
    if (a->formula == b->formula) return relation;
    int second = guarded(schedule, b, schedule->guards.count ? ga_last(schedule->guards).b : 0);
    int first = guarded(schedule, a, schedule->guarded.count);
    (void)ga_push(schedule->guards, (ga_guard){true, first, second, relation});
    return relation;
}

int ga_begin_of(const ga_planner *p, int v, int axis, dim_t length) {
    const ga_selection *selection = ga_node_of(p, v)->selection;
    bool whole = selection->dims[axis] == length && selection->steps[axis] == 1;
    return whole ? 0 : ga_state_of(p, v)->first_offset + axis;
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
        const ga_place *places = schedule->guarded.at;
        dim_t actual = guard->of_places ? ga_relation_of(&places[guard->a], &places[guard->b], offsets)
                                        : offsets[guard->a];
        if (actual != guard->expected) return false;
    }
    return true;
}
