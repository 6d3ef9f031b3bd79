// Chooses the nodes to store and forms them into fusion groups, in one sweep from the last node to the first.
// By the time that it reaches a node, all that node's consumers have said how they use it.
#include "graph/maps.h"
#include "graph/opaque.h"
#include "plan/planner.h"

enum {
    FEW_KEPT = 16,     // pending values: more than a loop's state is likely to be
    NEARBY_GROUPS = 8, // that a value is tried with, which keeps the sweep linear
    // A cut leaves no more than this in a kernel: about what still compiles in a tenth of a second.
    CUT_NODES = 128,
};

typedef struct {
    ga_planner *p;
    bool crowded;
    int next_group, next_writer;
} sweep;

// Uses.

static ga_uses unused(void) {
    return (ga_uses){.first = GA_FOREVER,
                     .last = GA_NONE,
                     .read_until = GA_NONE,
                     .updated_until = GA_NONE,
                     .last_slice = GA_NONE};
}

// How the kernels that compute node v use it.
static ga_uses own_uses(const ga_planner *p, int v) {
    const ga_decision *d = &p->of[v];
    if (!d->reason) return d->uses;
    ga_uses uses = unused();
    uses.first = uses.last = d->group;
    uses.first_aligned = uses.last_aligned = ga_node_of(p, v)->count == ga_node_of(p, d->group)->count;
    return uses;
}

// Turns the uses of node v into those that it makes of its input k.
static void pass_through(const ga_planner *p, int v, int k, ga_uses *uses) {
    const ga_array *x = ga_node_of(p, v), *input = ga_node_of(p, ga_input(p, v, k));
    ga_kind kind = x->kind;
    bool moves = kind == GA_SLICE || (kind == GA_MAP && x->op == GA_MOVES);
    dim_t covered = kind == GA_UPDATE && k ? ga_count(x->selection->shape) : x->count;
    bool elementwise = ga_is_arithmetic(kind) || kind == GA_CHECK || kind == GA_COPY || kind == GA_LAID_OUT ||
                       (kind == GA_GATHER && !k) || (kind == GA_UPDATE && k && p->of[v].reason);
    if (!elementwise || input->count != covered) uses->first_aligned = uses->last_aligned = false;
    uses->inside = kind == GA_REDUCE || (uses->inside && input->count >= x->count);
    uses->in_memory = ga_reads_from_memory(p, v, k);
    uses->displaced |= moves && !ga_has_few_of(x, input);
}

// Notes that something is needed until `time`. False if it was known to be needed for longer.
static bool extend(int *until, bool *aligned, int time, bool is_aligned) {
    if (time < *until) return false;
    *aligned = is_aligned && (time > *until || *aligned);
    *until = time;
    return true;
}

static void merge(ga_uses *into, const ga_uses *uses, int consumer) {
    into->frontier |= uses->frontier;
    if (uses->survives || (!into->survives && uses->last > into->last)) into->latest = consumer;
    into->survives |= uses->survives;
    if (uses->last == GA_NONE) return;
    if (uses->first <= into->first)
        into->first_aligned = uses->first_aligned && (uses->first < into->first || into->first_aligned);
    into->first = (int)ga_min(into->first, uses->first);
    extend(&into->last, &into->last_aligned, uses->last, uses->last_aligned);
    into->inside |= uses->inside;
    into->displaced |= uses->displaced;
    into->in_memory |= uses->in_memory;
}

static void tell_inputs(ga_planner *p, int v, bool needed) {
    const ga_decision *d = &p->of[v];
    bool transparent = ga_is_transparent(p, v);
    for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
        ga_uses uses = own_uses(p, v), *into = &p->of[ga_input(p, v, k)].uses;
        pass_through(p, v, k, &uses);
        merge(into, &uses, v);
        into->in_memory |= needed && !d->reason;
        if (transparent)
            into->last_slice = (int)ga_max(into->last_slice, v);
        else if (d->reason && ga_starts_from(p, v, k))
            into->updated_until = (int)ga_max(into->updated_until, v);
        else if (ga_kind_of(p, v) != GA_OUTPUT &&
                 extend(&into->read_until, &into->read_aligned, uses.survives ? GA_FOREVER : uses.last,
                        uses.last_aligned))
            into->reader = v;
    }
}

// Groups.

static bool is_writer(const ga_planner *p, int v) {
    for (int k = 0; k < ga_state_of(p, v)->input_count && ga_is_owed(ga_kind_of(p, v)); k++)
        if (ga_starts_from(p, v, k)) return true;
    return false;
}

static bool can_share_kernel(const ga_planner *p, int v) {
    ga_kind kind = ga_kind_of(p, v);
    return kind != GA_DATA && kind != GA_RESHAPE && !ga_is_owed(kind);
}

// Whether x has one element for each row of `rows` along some axis.
static bool is_one_for_each_row(const ga_array *x, const ga_array *rows) {
    int different = 0;
    for (int d = 0; d < GA_RANK; d++) different += x->dims[d] == rows->dims[d] ? 0 : x->dims[d] == 1 ? 1 : 2;
    return different == 1;
}

// These are stored at the same moment for the same cause, and so probably share work.
static bool belong_together(const ga_decision *a, const ga_decision *b) {
    bool results = (a->reason == GA_ASKED_FOR || a->reason == GA_STATE) &&
                   (b->reason == GA_ASKED_FOR || b->reason == GA_STATE);
    bool fields = a->reason == GA_SHARED && b->reason == GA_SHARED && a->stencil_input && b->stencil_input;
    return a->cut == b->cut && (a->cut || results || fields);
}

static bool can_join(const ga_planner *p, int v, int group) {
    const ga_decision *d = &p->of[v], *leader = &p->of[group];
    const ga_array *x = ga_node_of(p, v), *y = ga_node_of(p, group);
    if (!can_share_kernel(p, group) || leader->members == GA_MAX_OUTPUTS || d->uses.first < group)
        return false;
    bool same_shape = ga_same_shape(x->shape, y->shape);
    if (d->uses.first > group) return same_shape && belong_together(d, leader);
    if (d->uses.in_memory || (d->cut && d->cut != leader->cut)) return false;
    return same_shape ? d->uses.first_aligned
                      : x->kind == GA_REDUCE && !d->uses.displaced && is_one_for_each_row(x, y);
}

// A value moves to a later kernel only if no write comes between.
static int group_for(const sweep *s, int v) {
    const ga_planner *p = s->p;
    if (p->of[v].alone || !can_share_kernel(p, v)) return v;
    int first = p->of[v].uses.first;
    if (first < s->next_writer && can_join(p, v, first)) return first;
    int group = s->next_group;
    for (int tries = 0; tries < NEARBY_GROUPS && group < s->next_writer && group < first; tries++) {
        if (can_join(p, v, group)) return group;
        group = p->of[group].next_group;
    }
    return v;
}

static void enter_group(sweep *s, int v) {
    ga_decision *d = &s->p->of[v];
    d->group = group_for(s, v);
    if (d->group == v) {
        d->next_group = s->next_group;
        d->first_member = GA_NONE;
        d->members = 0;
        s->next_group = v;
        if (is_writer(s->p, v)) s->next_writer = v;
    }
    ga_decision *leader = &s->p->of[d->group];
    d->next_member = leader->first_member;
    leader->first_member = v;
    leader->members++;
}

// The sweep.

// A slice of a value that the user does not hold is computed alone, unless others need much of that too.
static bool stays_alias(const ga_planner *p, int v) {
    if (!p->of[v].can_alias) return false;
    if (ga_kind_of(p, v) != GA_SLICE) return true;
    int input = ga_input(p, v, 0);
    ga_kind kind = ga_kind_of(p, input);
    if (kind == GA_DATA || ga_is_owed(kind) || p->of[input].reason || p->of[input].can_alias ||
        ga_has(p, input, GA_HELD | GA_HINTED))
        return true;
    return (ga_has(p, input, GA_ESCAPES) || ga_state_of(p, input)->consumers > 1) &&
           !ga_has_few_of(ga_node_of(p, v), ga_node_of(p, input));
}

// Shifts of values that share their work leave it shared if they move the stores instead of the loads.
static bool should_shift_store(const ga_planner *p, int v) {
    if (ga_kind_of(p, v) != GA_MAP) return false;
    int input = ga_input(p, v, 0);
    return ga_is_shift(ga_node_of(p, v), ga_node_of(p, input)) && !ga_is_in_memory(p, input) &&
           p->of[input].cost.branches;
}

static void arrange_parts(ga_planner *p, int v) {
    ga_decision *d = &p->of[v];
    // Reductions side by side share a loop, and what they read.
    d->one_nest = (d->cost.branches || d->cost.stage) && !d->parts_apart && ga_has_equal_parts(p, v);
    for (int k = 0; k < ga_state_of(p, v)->input_count && d->one_nest; k++) {
        int part = ga_input(p, v, k);
        p->of[part].shifts_store = ga_state_of(p, part)->consumers == 1 && should_shift_store(p, part);
    }
}

// Overlapping slices of one value compute the same elements of it, which only their beginnings can tell.
static bool should_fix(ga_planner *p, int v) {
    int input = ga_input(p, v, 0);
    const ga_array *whole = ga_node_of(p, input);
    if (ga_is_in_memory(p, input)) return false;
    return p->of[input].cost.seam.parts ||
           (p->of[input].stencil_input && !ga_has_few_of(ga_node_of(p, v), whole) &&
            ga_lies_near_ends(p, v, whole, GA_WIDEST_HALO));
}

static void visit(sweep *s, int v) {
    ga_planner *p = s->p;
    ga_decision *d = &p->of[v];
    ga_kind kind = ga_kind_of(p, v);
    bool wanted = ga_has(p, v, GA_WANTED), used = ga_is_used(p, v);
    d->dissolved &= used && !d->uses.survives;
    ga_purpose purpose = p->snapshot->purpose;
    bool owed = ga_is_owed(kind) && !d->dissolved &&
                (used || purpose == GA_FOR_OVERLAP || purpose == GA_FOR_OWED || purpose == GA_FOR_TRIM);
    owed |= kind == GA_REDUCE && ga_waits_for_sync(ga_node_of(p, v)) && !used && purpose == GA_FOR_OWED;
    bool needed = wanted || owed || d->uses.in_memory || (used && ga_has(p, v, GA_HINTED));
    d->uses.survives |= ga_has(p, v, GA_ESCAPES);
    d->uses.frontier |= !ga_state_of(p, v)->consumers;
    d->in_order = ga_has(p, v, GA_IN_ORDER);
    if (kind == GA_OUTPUT) {
        // It is stored if its call is, which placing sees.
        d->reason = GA_FUSED;
    } else if (kind != GA_DATA && !d->reason) {
        if (!needed)
            d->reason = ga_is_owed(kind) && !(d->dissolved && kind == GA_JOIN)
                            ? GA_FUSED
                            : ga_reason_to_store(p, v, s->crowded);
        else if (!stays_alias(p, v))
            d->reason = wanted ? GA_ASKED_FOR : owed || ga_is_owed(kind) ? GA_OWED : GA_OPERAND;
    }
    if (d->reason) enter_group(s, v);
    if (d->reason) d->shifts_store = d->uses.first > d->group && should_shift_store(p, v);
    if (d->reason && kind == GA_JOIN) arrange_parts(p, v);
    d->fixed = kind == GA_SLICE && should_fix(p, v);
    ga_pass_occurrences(p, v);
    tell_inputs(p, v, needed);
}

static void sweep_nodes(ga_planner *p, bool crowded) {
    for (int v = 0; v < p->count; v++) {
        ga_decision *d = &p->of[v];
        d->uses = unused();
        d->first_occurrence = GA_NONE;
        d->occurrences = 0;
        d->shifts_store = d->recomputed = false;
    }
    ga_estimate_costs(p);
    ga_start_occurrences(p);
    if (ga_failed()) return;
    sweep s = {p, crowded, GA_FOREVER, GA_FOREVER};
    for (int v = p->count; v--;) visit(&s, v);
}

void ga_partition(ga_planner *p) {
    int kept = 0;
    for (int v = 0; v < p->count; v++) kept += ga_has(p, v, GA_KEPT);
    bool crowded = kept > FEW_KEPT;
    sweep_nodes(p, crowded);
    if (p->snapshot->purpose != GA_FOR_TRIM && !ga_failed() && ga_store_siblings(p, crowded))
        sweep_nodes(p, crowded);
}

// Cutting.

// Whether a group's kernel would compute node v, which a cut could store instead.
static bool is_computed_in(const ga_planner *p, int v, int group) {
    const ga_decision *d = &p->of[v];
    return d->reason ? d->group == group : !d->loaded && ga_state_of(p, v)->input_count;
}

// Stored alone, a view would no longer be one.
void ga_store_at_cut(ga_planner *p, int v) {
    while (ga_kind_of(p, v) == GA_SLICE && p->of[v].can_alias && !p->of[v].reason && ga_has(p, v, GA_ESCAPES))
        v = ga_input(p, v, 0);
    if (!p->of[v].reason) p->of[v].reason = GA_TOO_LARGE;
    p->of[v].cut = p->cuts;
    p->earliest_change = (int)ga_min(p->earliest_change, v);
}

// The nodes are in the order of the program, so the cut goes where the fewest bytes are live.
void ga_cut_group(ga_planner *p, int group) {
    // For each node, how many of the group's have been passed when the first that reads it has been.
    int *reached = ga_temp((group + 1) * sizeof *reached), *order = ga_scratch((group + 1) * sizeof *order),
        count = 0;
    double *live = ga_scratch((group + 2) * sizeof *live);
    if (ga_failed()) return;
    live[0] = 0;
    for (int v = group; v >= 0; v--) {
        if (!is_computed_in(p, v, group) || (!reached[v] && !p->of[v].reason)) continue;
        order[count++] = v;
        live[count] = live[count - 1] - (reached[v] ? (double)ga_bytes(ga_node_of(p, v)) : 0);
        for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
            int input = ga_input(p, v, k);
            if (reached[input] || !is_computed_in(p, input, group)) continue;
            reached[input] = count;
            live[count] += (double)ga_bytes(ga_node_of(p, input));
        }
    }
    if (!ga_check(count > 1, AF_ERR_INTERNAL, "one operation does not fit in a kernel")) return;
    // A very long group is first cut into pieces, which later rounds cut further, all at once.
    int piece = count > GA_LONG_SNAPSHOT ? GA_LONG_SNAPSHOT / 4 : (int)ga_min(CUT_NODES, count * 2 / 3),
        start = 0;
    do {
        int best = start + piece;
        for (int passed = best; passed > start + piece / 2; passed--)
            if (live[passed] < live[best]) best = passed;
        p->cuts++;
        for (int i = best; i < count; i++) {
            int v = order[i];
            if ((p->of[v].reason && !start) || reached[v] <= best) ga_store_at_cut(p, v);
        }
        start = best;
    } while (count > GA_LONG_SNAPSHOT && start + piece < count);
}
