// The cost model: whether a value that could be fused should be stored instead.
#include <math.h>

#include "graph/maps.h"
#include "plan/planner.h"

enum {
    FREE_NODES = 4,   // of arithmetic on positions, which take less time than one load
    CHEAP_NODES = 16, // of plain arithmetic, which hide behind reading one array
    LARGE = 1 << 18,  // elements, from which memory is slow enough to hide one costly function too
    DEEP = 4,         // a value this far from memory, which is held while a loop goes on, is the loop's state
    LONG_RUN = 16,    // nodes of one size in a row: more than an expression over all pairs has
    MEMORY_SHARE = 8, // no value larger than this part of the device's memory is stored for speed alone
    HOARDED = 4,      // times its own size in orphans, which a pending value may not keep alive
    // A sum of so few terms is as fast in order as in any other way.
    FEW_TERMS = 7,
    GPU_OCCURRENCES =
        15, // of one value in a kernel, past which their loads take longer than storing it would
};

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
    double times;  // that each element is computed
    int few, many; // those that need few elements, and the others
    int weighed;
    bool turned; // they run through it in different directions
} totals;

static bool run_alike(const ga_planner *p, const ga_occurrence *a, const ga_occurrence *b, int rank) {
    bool alike = a->route == b->route;
    for (int d = 0; d < rank && alike; d++) {
        ga_coordinate first = p->points.at[a->point].at[d], second = p->points.at[b->point].at[d];
        alike = !first.step || !second.step || (first.axis == second.axis && first.step == second.step);
    }
    return alike;
}

static totals totals_of(const ga_planner *p, int v) {
    const ga_decision *d = &p->of[v];
    totals sum = {0};
    for (int i = d->first_occurrence; i != GA_NONE; i = p->occurrences.at[i].next) {
        const ga_occurrence *o = &p->occurrences.at[i];
        // A scatter waits for its atomics, so two of them take no longer to feed than to read what one
        // stored.
        bool hidden = ga_kind_of(p, o->group) == GA_SCATTER && ga_is_light(&d->cost);
        sum.times += (double)o->elements / (double)ga_node_of(p, v)->count / (hidden ? 2 : 1);
        sum.turned |= !run_alike(p, o, &p->occurrences.at[d->first_occurrence], ga_node_of(p, v)->rank);
        sum.weighed += o->weighed;
        ++*(o->few ? &sum.few : &sum.many);
    }
    return sum;
}

// Within one kernel, its loads come from a cache. So only their work stands against writing it and reading it
// back.
static bool is_cheaper_to_recompute(const ga_planner *p, int v, totals sum) {
    const ga_decision *d = &p->of[v];
    double storing = 2.0 * (double)ga_size(ga_node_of(p, v)->type) * p->snapshot->device->operations_per_byte;
    return sum.many > 1 && !sum.turned && d->uses.first == d->uses.last && !d->cost.stage &&
           (sum.weighed == d->occurrences || (sum.times - 1) * d->cost.work <= storing);
}

static bool is_computed_often(ga_planner *p, int v) {
    ga_decision *d = &p->of[v];
    if (is_free(&d->cost)) return false;
    totals sum = totals_of(p, v);
    d->recomputed = is_cheaper_to_recompute(p, v, sum);
    int times = d->recomputed ? 1 : (int)lround(sum.times);
    // Maps of maps multiply the occurrences, however few elements each needs. A core computes those few once
    // for a whole row, but each of a GPU's threads does so for itself.
    if (d->occurrences > (sum.few && p->snapshot->device->gpu ? GPU_OCCURRENCES : GA_MOST_OCCURRENCES) ||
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
    return ga_has(p, v, GA_KEPT) && (d->cost.costly || is_dear(p, v)) && totals_of(p, v).many &&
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
                if (ga_node_of(p, input)->count * GA_FAR_SMALLER <= ga_node_of(p, v)->count) continue;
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
