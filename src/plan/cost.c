// The cost model: whether a value that could be fused should be stored instead.
#include <math.h>

#include "graph/maps.h"
#include "plan/planner.h"

enum {
    FAR_SMALLER = 16, // an input with this many times fewer elements stays in a cache, and costs nothing
    FREE_NODES = 4,   // of arithmetic on positions, which take less time than one load
    CHEAP_NODES = 16, // of plain arithmetic, which hide behind reading one array
    LARGE = 1 << 18,  // elements, from which memory is slow enough to hide one costly function too
    DEEP = 4,         // a value this far from memory, which is held while a loop goes on, is the loop's state
    LONG_RUN = 16,    // nodes of one size in a row: more than an expression over all pairs has
    MEMORY_SHARE = 8, // no value larger than this part of the device's memory is stored for speed alone
    HOARDED = 4,      // times its own size in orphans, which a pending value may not keep alive
    // A sum of so few terms is as fast in order as in any other way.
    FEW_TERMS = 7,
    // Of an array's work: more is not repeated for its edges, which would take long to compile, nor hidden
    // behind a scatter's atomics.
    LIGHT_WORK = 64,
};

// Work, in plain operations.
enum {
    LOAD_WORK = 2,
    BOUNDARY_WORK = 3,
    GATHER_WORK = 6,
    DIVISION_WORK = 10,
    COSTLY_WORK = 20,
    DRAW_WORK = 40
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
    if (input_count * FAR_SMALLER <= count) return;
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
        if (x->op == ga_op_div || x->op == ga_op_mod || x->op == ga_op_rem || x->op == ga_op_sqrt ||
            x->op == ga_op_rsqrt)
            return DIVISION_WORK;
        return ga_ops[x->op].costly ? COSTLY_WORK : 1;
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
        if (count * FAR_SMALLER <= x->count && x->kind != GA_JOIN) continue;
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
    bool in_place = x->kind == GA_APPLY || x->kind == GA_CAST || x->kind == GA_COPY || x->kind == GA_CHECK ||
                    x->kind == GA_SLICE;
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

// An edge's pieces compute it again. A sum in it would then have two values.
static bool is_light(const ga_cost *cost) { return !cost->stage && cost->work <= LIGHT_WORK; }

static bool dissolves(const ga_planner *p, int v) {
    const ga_decision *d = &p->of[v];
    if (!d->can_dissolve || d->reason) return false;
    return ga_kind_of(p, v) == GA_JOIN || (is_light(&d->cost) && (d->interior || ga_has_fused_base(p, v)));
}

bool ga_has_fused_base(const ga_planner *p, int v) {
    int base = ga_input(p, v, 0);
    return p->of[base].under_edge && !ga_is_in_memory(p, base) && is_light(&p->of[base].cost);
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
            cost.costly += x->kind == GA_APPLY && ga_ops[x->op].costly;
            cost.irregular |= x->kind == GA_REDUCE || x->kind == GA_RANDOM || x->kind == GA_GATHER ||
                              x->kind == GA_SLICE || (x->kind == GA_MAP && x->op == GA_MOVES);
            cost.repeated |= ga_has(p, v, GA_COMPUTED);
        }
        p->of[v].cost = cost;
        p->of[v].dissolved = dissolves(p, v);
    }
}

// Whether computing it takes clearly longer than reading it back would.
static bool is_dear(const ga_planner *p, int v) {
    const ga_cost *cost = &p->of[v].cost;
    return cost->irregular || cost->nodes > CHEAP_NODES || __builtin_popcountll(cost->arrays) > 1 ||
           cost->costly > (ga_node_of(p, v)->count >= LARGE);
}

static bool is_free(const ga_cost *cost) {
    return !cost->irregular && !cost->arrays && !cost->costly && cost->nodes <= FREE_NODES;
}

// False for a value that is far larger than what it is made from, such as a difference of all pairs.
static bool is_compact(const ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    const ga_cost *cost = &p->of[v].cost;
    bool small = (size_t)x->count <= cost->bytes;
    if (x->kind == GA_REDUCE || (small && cost->arrays)) return true;
    return (small || cost->run >= LONG_RUN) && ga_bytes(x) <= p->snapshot->device->memory / MEMORY_SHARE;
}

bool ga_may_store_for_speed(const ga_planner *p, int v) { return !p->snapshot->frugal && is_compact(p, v); }

// A sum or product of floats rounds differently in each order, and an array has one value. So one that may be
// computed twice is either computed in order every time, or stored.
static bool must_be_stored_for_one_value(ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    ga_decision *d = &p->of[v];
    if (x->kind != GA_REDUCE || !ga_is_floating(x->type) || (x->op != ga_op_add && x->op != ga_op_mul))
        return false;
    if (!ga_is_used(p, v) || (!d->uses.survives && d->occurrences < 2)) return false;
    dim_t terms = ga_node_of(p, ga_input(p, v, 0))->count / x->count;
    d->in_order |= terms <= FEW_TERMS || (d->uses.inside && terms <= GA_INNER_ROUNDS);
    return !d->in_order;
}

// What a node's occurrences come to.
typedef struct {
    double times; // that each element is computed
    int few, many;
    int weighed;
    bool turned; // they run through it in different directions
} tally;

static bool run_alike(const ga_planner *p, const ga_occurrence *a, const ga_occurrence *b, int rank) {
    bool alike = a->route == b->route;
    for (int d = 0; d < rank && alike; d++) {
        ga_coordinate first = p->points.at[a->point].at[d], second = p->points.at[b->point].at[d];
        alike = !first.step || !second.step || (first.axis == second.axis && first.step == second.step);
    }
    return alike;
}

static tally tally_of(const ga_planner *p, int v) {
    const ga_decision *d = &p->of[v];
    tally sum = {0};
    for (int i = d->first_occurrence; i != GA_NONE; i = p->occurrences.at[i].next) {
        const ga_occurrence *o = &p->occurrences.at[i];
        // A scatter waits for its atomics, so two of them take no longer to feed than to read what one
        // stored.
        bool hidden = ga_kind_of(p, o->group) == GA_SCATTER && is_light(&d->cost);
        sum.times += (double)o->elements / (double)ga_node_of(p, v)->count / (hidden ? 2 : 1);
        sum.turned |= !run_alike(p, o, &p->occurrences.at[d->first_occurrence], ga_node_of(p, v)->rank);
        sum.weighed += o->weighed;
        ++*(o->few ? &sum.few : &sum.many);
    }
    return sum;
}

// Within one kernel, its loads come from a cache. So only their work stands against writing it and reading it
// back.
static bool is_cheaper_to_repeat(const ga_planner *p, int v, tally sum) {
    const ga_decision *d = &p->of[v];
    double storing = 2.0 * (double)ga_size(ga_node_of(p, v)->type) * p->snapshot->device->operations_per_byte;
    return sum.many > 1 && !sum.turned && d->uses.first == d->uses.last && !d->cost.stage &&
           (sum.weighed == d->occurrences || (sum.times - 1) * d->cost.work <= storing);
}

static bool is_computed_often(ga_planner *p, int v) {
    ga_decision *d = &p->of[v];
    if (is_free(&d->cost)) return false;
    tally sum = tally_of(p, v);
    d->repeated = is_cheaper_to_repeat(p, v, sum);
    int times = d->repeated ? 1 : (int)lround(sum.times);
    // Maps of maps multiply the occurrences, however few elements each needs.
    if (d->occurrences > GA_MOST_OCCURRENCES ||
        (sum.few && d->occurrences > 2 && d->cost.irregular && d->cost.depth >= DEEP))
        return true;
    // A scope's small temporary is seldom needed a third time, and storing it may take one more launch.
    bool trifling = !ga_has(p, v, GA_KEPT | GA_COMPUTED_TWICE) &&
                    ga_bytes(ga_node_of(p, v)) < p->snapshot->device->launch_bytes;
    // If its one consumer is now stored for being needed again, this was needed only for that.
    bool relieved = d->occurrences == 1 && p->of[d->uses.last].reason == GA_SHARED;
    if (ga_is_used(p, v) && ga_has(p, v, GA_ESCAPES) && !trifling && !relieved)
        times += ga_has(p, v, GA_COMPUTED) + ga_has(p, v, GA_COMPUTED_TWICE);
    // Out of order, a draw makes four numbers to use one.
    if (ga_kind_of(p, v) == GA_RANDOM && d->uses.displaced) return true;
    return times >= (is_dear(p, v) ? 2 : 3);
}

// A kept value that has taken the place of its input, or repeats earlier work, will be built on in turn.
static bool is_state_in_use(const ga_planner *p, int v) {
    const ga_decision *d = &p->of[v];
    return ga_has(p, v, GA_KEPT) && (d->cost.costly || is_dear(p, v)) && tally_of(p, v).many &&
           (d->cost.repeated || d->cost.orphan_bytes >= ga_bytes(ga_node_of(p, v)));
}

static bool is_burden(const ga_planner *p, int v) {
    const ga_cost *cost = &p->of[v].cost;
    return cost->depth >= DEEP || __builtin_popcountll(cost->orphans) > 1 ||
           cost->orphan_bytes > HOARDED * ga_bytes(ga_node_of(p, v));
}

ga_reason ga_reason_to_store(ga_planner *p, int v, bool crowded) {
    if (must_be_stored_for_one_value(p, v)) return GA_ONE_VALUE;
    if (p->of[v].can_alias || !ga_may_store_for_speed(p, v)) return GA_FUSED;
    // Where many values are kept, most are the temporaries of code that releases them late.
    // A scope's value that has gone into a result is such a temporary too.
    bool spent = ga_has(p, v, GA_COMPUTED) && !ga_has(p, v, GA_KEPT);
    bool held = (p->of[v].uses.frontier && !spent) || (!crowded && ga_has(p, v, GA_KEPT));
    if (p->snapshot->purpose == GA_FOR_TRIM && held && is_burden(p, v)) return GA_STATE;
    ga_kind kind = ga_kind_of(p, v);
    if (kind == GA_MAP || kind == GA_SLICE || kind == GA_RESHAPE || kind == GA_LAID_OUT) return GA_FUSED;
    return is_computed_often(p, v) ? GA_SHARED : is_state_in_use(p, v) ? GA_STATE : GA_FUSED;
}

// Whether a kept value that is not needed should be stored with those that are, which read these orphans.
static bool is_sibling(const ga_planner *p, int v, uint64_t orphans) {
    const ga_decision *d = &p->of[v];
    if (!ga_has(p, v, GA_KEPT) || d->can_alias) return false;
    // It is owed in any case.
    if (ga_kind_of(p, v) == GA_UPDATE) return d->cost.related;
    // The rest of a loop's state is made from what it has replaced.
    bool replaces = d->cost.orphans & orphans && d->cost.depth >= DEEP;
    return !ga_is_in_memory(p, v) && (d->cost.shared || replaces) && is_compact(p, v);
}

bool ga_store_siblings(ga_planner *p, bool crowded) {
    bool stored = false;
    uint64_t orphans = 0;
    for (int v = 0; v < p->count; v++) {
        ga_decision *d = &p->of[v];
        if (ga_has(p, v, GA_WANTED) && !crowded) orphans |= d->cost.orphans;
        if (ga_is_used(p, v) && v < p->snapshot->data_count)
            p->of[ga_state_of(p, v)->shares].cost.related = true;
    }
    for (int v = 0; v < p->count && !p->snapshot->frugal; v++) {
        ga_decision *d = &p->of[v];
        if (v < p->snapshot->data_count) {
            d->cost.related = p->of[ga_state_of(p, v)->shares].cost.related;
        } else if (d->reason || ga_is_used(p, v)) {
            d->cost.related = ga_kind_of(p, v) != GA_CONSTANT;
            d->cost.shared = !ga_is_in_memory(p, v) && (d->cost.costly || d->cost.depth >= DEEP);
        } else {
            for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
                int input = ga_input(p, v, k);
                if (ga_node_of(p, input)->count * FAR_SMALLER <= ga_node_of(p, v)->count) continue;
                d->cost.shared |= p->of[input].cost.shared && !ga_is_in_memory(p, v);
                d->cost.related |= p->of[input].cost.related;
            }
            if (!is_sibling(p, v, orphans)) continue;
            d->reason = ga_is_owed(ga_kind_of(p, v)) ? GA_OWED : GA_STATE;
            stored = true;
        }
    }
    return stored;
}
