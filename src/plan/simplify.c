// Finds the aliases: slices, reshapes and demands for a layout that need no kernel if their input is stored.
#include "graph/maps.h"
#include "graph/opaque.h"
#include "plan/planner.h"

bool ga_starts_from(const ga_planner *p, int v, int k) {
    if (ga_kind_of(p, v) != GA_OPAQUE) return ga_kind_of(p, v) == GA_UPDATE && !k;
    const ga_opaque *call = ga_node_of(p, v)->opaque;
    for (int i = 0; i < call->outputs; i++)
        if (call->ports[i].input == k) return true;
    return false;
}

static bool suits(ga_demand demand, const ga_region *region) {
    if (demand == GA_IN_COLUMNS) return ga_lies_in_columns(region);
    return ga_is_packed(region) && (demand == GA_PACKED || !region->offset);
}

static bool can_alias(const ga_array *x, const ga_region *input) {
    switch (x->kind) {
    case GA_SLICE: return x->op == GA_IS_VIEW;
    case GA_STRIDED: return true;
    case GA_RESHAPE: return ga_is_packed(input);
    case GA_LAID_OUT: return suits((ga_demand)x->op, input);
    default: return false;
    }
}

// Until placing, a node's region says how it would lie in memory. Its offset is only 0, or 1 for any other.
void ga_simplify(ga_planner *p) {
    for (int v = 0; v < p->count; v++) {
        const ga_state *state = ga_state_of(p, v);
        const ga_array *x = state->node;
        ga_decision *d = &p->of[v];
        ga_region *region = &d->place.region;
        if (state->kind == GA_DATA) {
            *region = state->view->region;
            region->offset = !ga_has(p, v, GA_AT_START);
            continue;
        }
        *region = ga_packed_region(x->type, x->shape);
        if (!state->input_count) continue;
        const ga_region *input = &p->of[ga_input(p, v, 0)].place.region;
        d->can_alias = can_alias(x, input);
        if (d->can_alias && x->kind == GA_LAID_OUT) {
            *region = *input;
        } else if (d->can_alias && x->kind != GA_RESHAPE) {
            *region = ga_selected_region(input, x->selection, region->size);
            region->offset = 1;
        } else if (d->can_alias || x->kind == GA_OUTPUT) {
            region->offset = input->offset;
        }
        // It may take the place of what it starts from.
        for (int k = 0; k < state->input_count && ga_is_owed(x->kind); k++)
            if (ga_starts_from(p, v, k)) region->offset |= p->of[ga_input(p, v, k)].place.region.offset;
    }
}
