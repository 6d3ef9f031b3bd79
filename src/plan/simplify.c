// Finds what holds of each node whatever is stored. Aliases are slices, reshapes and demands for a layout
// that need no kernel if their input is stored. Some updates and joins may dissolve into their consumer's
// kernel.
#include "graph/maps.h"
#include "graph/opaque.h"
#include "plan/planner.h"

bool ga_starts_from(const ga_planner *p, int v, int k) {
    if (ga_kind_of(p, v) != GA_OPAQUE) return ga_changes_base(ga_kind_of(p, v)) && !k;
    const ga_opaque *call = ga_node_of(p, v)->opaque;
    for (int i = 0; i < call->outputs; i++)
        if (call->ports[i].input == k) return true;
    return false;
}

bool ga_reads_from_memory(const ga_planner *p, int v, int k) {
    ga_kind kind = ga_kind_of(p, v);
    return (kind == GA_GATHER && k) || kind == GA_STRIDED || kind == GA_OUTPUT ||
           (kind == GA_OPAQUE && !ga_starts_from(p, v, k));
}

bool ga_selects_box(const ga_array *x) {
    bool box = !x->selection->flat;
    for (int d = 0; d < x->rank; d++) box &= x->selection->steps[d] == 1 || x->selection->dims[d] == 1;
    return box;
}

// Aliases.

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
static void find_aliases(ga_planner *p) {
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

// Dissolving. Boundary conditions are a chain of updates along the edges of an array that has just been
// computed, and each of them would cost a launch.

enum {
    EDGE_WIDTH = 2, // elements from an end, within which an edge begins
    EDGE_SHARE = 4, // an edge is at most this part of its array
    RIM_SHARE = 16, // the part of a large array that may be copied to spare the edges' launches
};

// Whether an update replaces nearly all of its base.
static bool is_interior(const ga_planner *p, const ga_array *x) {
    dim_t written = ga_count(x->selection->shape), rest = x->count - written;
    return ga_selects_box(x) && rest <= written &&
           (rest * RIM_SHARE <= x->count ||
            (size_t)rest * ga_size(x->type) <= p->snapshot->device->launch_bytes);
}

static bool is_edge(ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    return ga_selects_box(x) && ga_count(x->selection->shape) * EDGE_SHARE <= x->count &&
           ga_lies_near_ends(p, v, x, EDGE_WIDTH);
}

// Whether all of an update's base is new, and would be computed just before it.
static bool has_fresh_base(const ga_planner *p, int v) {
    int base = ga_input(p, v, 0);
    ga_kind kind = ga_kind_of(p, base);
    if (kind == GA_UPDATE)
        return is_interior(p, ga_node_of(p, base)) || p->of[ga_input(p, base, 0)].under_edge;
    return ga_is_arithmetic(kind) || kind == GA_CONSTANT || kind == GA_MAP;
}

static void find_chains(ga_planner *p) {
    enum { UNSET, SEVERAL = GA_NONE };
    // For each node, the one update that it is read for.
    int *sinks = ga_temp(p->count * sizeof *sinks);
    for (int v = p->count; sinks && v-- > p->snapshot->data_count;) {
        ga_kind kind = ga_kind_of(p, v);
        if (ga_has(p, v, GA_ESCAPES | GA_HINTED)) sinks[v] = SEVERAL;
        int own = kind == GA_UPDATE ? v : ga_is_owed(kind) ? SEVERAL : sinks[v];
        for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
            int *sink = &sinks[ga_input(p, v, k)];
            *sink = *sink == UNSET || *sink == own ? own : SEVERAL;
        }
    }
    for (int v = p->snapshot->data_count; sinks && v < p->count; v++) {
        int base = ga_kind_of(p, v) == GA_UPDATE ? ga_input(p, v, 0) : GA_NONE;
        if (base == GA_NONE || sinks[base] != v || !has_fresh_base(p, v) || !is_edge(p, v)) continue;
        p->of[base].under_edge = true;
        p->of[base].can_dissolve = ga_kind_of(p, base) == GA_UPDATE;
        p->of[base].interior = p->of[base].can_dissolve && is_interior(p, ga_node_of(p, base));
    }
}

bool ga_has_equal_parts(const ga_planner *p, int v) {
    int count = ga_state_of(p, v)->input_count;
    bool equal = count <= GA_MAX_OUTPUTS;
    for (int k = 0; k < count && equal; k++)
        equal = ga_node_of(p, ga_input(p, v, k))->count * count == ga_node_of(p, v)->count;
    return equal;
}

void ga_simplify(ga_planner *p) {
    find_aliases(p);
    bool updates = false;
    for (int v = p->snapshot->data_count; v < p->count && !p->snapshot->frugal; v++) {
        const ga_array *x = ga_node_of(p, v);
        updates |= x->kind == GA_UPDATE;
        if (x->kind == GA_JOIN) p->of[v].can_dissolve = !ga_has(p, v, GA_ESCAPES) && ga_has_equal_parts(p, v);
        if (x->kind == GA_SLICE || (x->kind == GA_MAP && x->op == GA_MOVES))
            p->of[ga_input(p, v, 0)].stencil_input = ga_state_of(p, ga_input(p, v, 0))->consumers > 1;
    }
    if (updates) find_chains(p);
}
