// Estimates what computing each node takes, from the first node to the last, given what is stored so far.
#include "core/custom.h"
#include "graph/maps.h"
#include "plan/planner.h"

// Work, in plain operations. They are about the instructions that each takes on a GPU.
enum {
    LOAD_WORK = 2,
    BOUNDARY_WORK = 3,
    GATHER_WORK = 6,
    DIVISION_WORK = 10,
    COSTLY_WORK = 20,
    DRAW_WORK = 40,
    // More is not computed again for an array's edges, which would take long to compile, nor hidden behind a
    // scatter's atomics.
    LIGHT_WORK = 64,
};

static int saturated_sum(int a, int b) { return (int)ga_min((dim_t)a + b, INT16_MAX); }
static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

bool ga_is_in_memory(const ga_planner *p, int v) {
    ga_kind kind = ga_kind_of(p, v);
    return kind == GA_DATA || kind == GA_STRIDED || p->of[v].reason ||
           (ga_is_owed(kind) && !p->of[v].dissolved) || ga_has(p, v, GA_HINTED);
}

// What reading input v adds to the cost of its consumer.
static ga_cost cost_as_input(const ga_planner *p, int v) {
    if (!ga_is_in_memory(p, v)) return p->of[v].cost;
    const ga_state *state = ga_state_of(p, v);
    ga_cost cost = {.arrays = 1ULL << v % 64, .bytes = ga_bytes(state->node)};
    // A stored reduction may still share its consumers' kernel, where it must come before theirs.
    if (state->kind == GA_REDUCE && !p->of[v].alone) cost.stage = p->of[v].cost.stage;
    if (state->facts & GA_ORPHAN) {
        cost.orphans = cost.arrays;
        cost.orphan_bytes = state->view->buffer->bytes;
    }
    return cost;
}

static void add_input(ga_cost *cost, ga_cost input, dim_t count, dim_t input_count) {
    cost->depth = (int)ga_max(cost->depth, input.depth);
    cost->stage = (int)ga_max(cost->stage, input.stage);
    cost->orphans |= input.orphans;
    cost->bytes = larger(cost->bytes, input.bytes);
    cost->orphan_bytes = larger(cost->orphan_bytes, input.orphan_bytes);
    if (input_count * GA_FAR_SMALLER <= count) return;
    if (input_count >= count) cost->run = (int)ga_max(cost->run, input.run);
    cost->nodes = saturated_sum(cost->nodes, input.nodes);
    cost->costly = saturated_sum(cost->costly, input.costly);
    cost->arrays |= input.arrays;
    cost->irregular |= input.irregular;
    cost->repeated |= input.repeated;
}

float ga_own_work(const ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    float work = 0;
    switch (x->kind) {
    case GA_APPLY:
        if (x->op == ga_op_div || x->op == ga_op_over_or_zero || x->op == ga_op_mod || x->op == ga_op_rem ||
            x->op == ga_op_sqrt || x->op == ga_op_rsqrt)
            return DIVISION_WORK;
        return ga_ops[x->op].costly ? COSTLY_WORK : 1;
    case GA_CUSTOM: return 1 + (float)x->custom->operations;
    case GA_CAST:
    case GA_POSITION: return 1;
    case GA_RANDOM: return DRAW_WORK;
    case GA_GATHER: return GATHER_WORK;
    case GA_MAP:
        for (int d = 0; d < ga_node_of(p, ga_input(p, v, 0))->rank; d++)
            work += x->map[d].boundary ? BOUNDARY_WORK : 0;
        return work;
    default: return 0;
    }
}

// A value's work is divided among its consumers. A stencil's input counts as a load, and is weighed itself.
static float work_of(const ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    float work = 0;
    for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
        int input = ga_input(p, v, k);
        dim_t count = ga_node_of(p, input)->count;
        if (count * GA_FAR_SMALLER <= x->count && x->kind != GA_JOIN) continue;
        float each = ga_is_in_memory(p, input) || p->of[input].stencil_input
                         ? LOAD_WORK
                         : p->of[input].cost.work / (float)ga_state_of(p, input)->consumers;
        if (x->kind == GA_REDUCE) each += 1;
        work += x->kind == GA_REDUCE || x->kind == GA_JOIN ? each * (float)count / (float)x->count : each;
    }
    return work + ga_own_work(p, v);
}

static ga_seam seam_of(const ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    if (x->kind == GA_JOIN) return (ga_seam){x->op, ga_state_of(p, v)->input_count};
    bool in_place =
        ga_is_arithmetic(x->kind) || x->kind == GA_COPY || x->kind == GA_CHECK || x->kind == GA_SLICE;
    for (int k = 0; k < ga_state_of(p, v)->input_count && in_place; k++) {
        int input = ga_input(p, v, k);
        ga_seam seam = p->of[input].cost.seam;
        if (seam.parts && !ga_is_in_memory(p, input) &&
            ga_node_of(p, input)->dims[seam.axis] == x->dims[seam.axis])
            return seam;
    }
    return (ga_seam){0};
}

static bool branches_at(const ga_planner *p, int v) {
    const ga_decision *d = &p->of[v];
    return !ga_is_in_memory(p, v) &&
           (d->cost.branches || (d->cost.nodes && ga_state_of(p, v)->consumers > 1));
}

// A sum that is computed twice would have two values.
bool ga_is_light(const ga_cost *cost) { return !cost->stage && cost->work <= LIGHT_WORK; }

static bool dissolves(const ga_planner *p, int v) {
    const ga_decision *d = &p->of[v];
    if (!d->can_dissolve || d->reason) return false;
    return ga_kind_of(p, v) == GA_JOIN || (ga_is_light(&d->cost) && (d->interior || ga_has_fused_base(p, v)));
}

bool ga_has_fused_base(const ga_planner *p, int v) {
    int base = ga_input(p, v, 0);
    return p->of[base].under_edge && !ga_is_in_memory(p, base) && ga_is_light(&p->of[base].cost);
}

void ga_estimate_costs(ga_planner *p) {
    for (int v = p->snapshot->data_count; v < p->count; v++) {
        const ga_state *state = ga_state_of(p, v);
        const ga_array *x = state->node;
        ga_cost cost = {0};
        for (int k = 0; k < state->input_count; k++) {
            int input = ga_input(p, v, k);
            if (!k || input != ga_input(p, v, k - 1))
                add_input(&cost, cost_as_input(p, input), x->count, ga_node_of(p, input)->count);
            cost.branches |= branches_at(p, input);
        }
        cost.work = work_of(p, v);
        cost.seam = seam_of(p, v);
        bool layout = ga_is_transparent(p, v) && !cost.nodes;
        if (layout && cost.arrays) cost.arrays = 1ULL << v % 64;
        if (x->kind == GA_POSITION || x->kind == GA_RANDOM) cost.bytes = ga_bytes(x);
        if (!layout && x->kind != GA_CONSTANT) {
            cost.nodes = saturated_sum(cost.nodes, 1);
            cost.depth++;
            cost.run++;
            cost.stage += x->kind == GA_REDUCE;
            cost.costly += ga_is_arithmetic(x->kind) && ga_own_work(p, v) >= COSTLY_WORK;
            cost.irregular |= x->kind == GA_REDUCE || x->kind == GA_RANDOM || x->kind == GA_GATHER ||
                              x->kind == GA_SLICE || (x->kind == GA_MAP && x->op == GA_MOVES);
            cost.repeated |= ga_has(p, v, GA_COMPUTED);
        }
        p->of[v].cost = cost;
        p->of[v].dissolved = dissolves(p, v);
    }
}
