#include "plan/rounds.h"

enum {
    LEAST_NODES = 48,    // fewer compile quickly as they are
    LEAST_DEPTH = 6,     // of the rounds together
    LONGEST_ROUND = 256, // nodes; it must fit a kernel, with room for what comes before and after
    // A loop that its kernel cannot hold is worth a pass over memory from so much work on.
    WORTH_A_KERNEL = 256,
};

// The nodes that a group's kernel computes.
typedef struct {
    ga_planner *p;
    int count;
    int *nodes;       // in order
    int *positions;   // for each node of the snapshot up to the group's, 1 more than its position; or 0
    int *last_reader; // for each position, the last that reads it; GA_FOREVER if it is stored
} cone;

static int position_of(const cone *c, int v) { return c->positions[v] - 1; }
static const ga_array *node_at(const cone *c, int position) { return ga_node_of(c->p, c->nodes[position]); }

static bool find_cone(cone *c, int group) {
    const ga_planner *p = c->p;
    int *all = ga_scratch(2 * (group + 1) * sizeof *all), waiting = 0;
    c->positions = ga_temp((group + 1) * sizeof *c->positions);
    if (ga_failed()) return false;
    c->nodes = c->last_reader = all + group + 1;
    for (int v = p->of[group].first_member; v != GA_NONE; v = p->of[v].next_member)
        if (v <= group) c->positions[v] = 1, waiting++;
    for (int v = group; waiting; v--) {
        if (!c->positions[v]) continue;
        waiting--;
        *--c->nodes = v;
        for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
            int input = ga_input(p, v, k);
            if (!c->positions[input] && !p->of[input].loaded) c->positions[input] = 1, waiting++;
        }
    }
    c->count = (int)(c->last_reader - c->nodes);
    for (int i = 0; i < c->count; i++) {
        int v = c->nodes[i];
        c->positions[v] = i + 1;
        c->last_reader[i] = p->of[v].reason ? GA_FOREVER : i;
        for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
            int input = position_of(c, ga_input(p, v, k));
            if (input != GA_NONE) c->last_reader[input] = (int)ga_max(c->last_reader[input], i);
        }
    }
    return true;
}

// Matching.

static bool can_repeat(ga_kind kind) {
    return ga_is_arithmetic(kind) || kind == GA_CONSTANT || kind == GA_RANDOM;
}

// Leaving their inputs aside.
static bool are_alike(const cone *c, int first, int second) {
    const ga_array *a = node_at(c, first), *b = node_at(c, second);
    return can_repeat(a->kind) && a->kind == b->kind && a->op == b->op && a->type == b->type &&
           ga_same_shape(a->shape, b->shape) && ga_repeats(a, b, NULL);
}

static bool broadcasts_to(const ga_array *x, const ga_array *whole) {
    bool does = true;
    for (int d = 0; d < x->rank; d++) does &= x->dims[d] == 1 || x->dims[d] == whole->dims[d];
    return does;
}

// Whether a round reads its inputs as the one before does. The second also tells what the state starts as.
static bool follows(const cone *c, ga_rounds_of_loop *loop, int first, int round) {
    const ga_planner *p = c->p;
    int period = loop->period, start = first + round * period;
    for (int i = start; i < start + period; i++) {
        if (round > 1 && !ga_repeats(node_at(c, i - 2 * period), node_at(c, i - period), node_at(c, i)))
            return false;
        for (int k = 0; k < ga_state_of(p, c->nodes[i])->input_count; k++) {
            int own = ga_input(p, c->nodes[i], k), before = ga_input(p, c->nodes[i - period], k),
                at = position_of(c, own);
            if (at < first ? own != before : at < start - period) return false;
            if (at >= first + period && before != c->nodes[at - period]) return false;
            if (at < first || at >= first + period) continue;
            int *initial = &loop->initial[at - first];
            if (position_of(c, before) >= first || (*initial != GA_NONE && *initial != before) ||
                ga_node_of(p, before)->type != node_at(c, at)->type ||
                !broadcasts_to(ga_node_of(p, before), node_at(c, at)))
                return false;
            *initial = before;
        }
    }
    return true;
}

static bool is_read_after(const cone *c, int start, int period, int end) {
    for (int i = start; i < start + period; i++)
        if (c->last_reader[i] >= end) return true;
    return false;
}

// The rounds from `first` on, among nodes that are alike up to `end`.
static int count_rounds(const cone *c, ga_rounds_of_loop *loop, int first, int end) {
    int period = loop->period, count = 1;
    for (int i = 0; i < period; i++) loop->initial[i] = GA_NONE;
    while (first + (count + 1) * period <= end && follows(c, loop, first, count)) count++;
    for (int round = 0; round < count - 1; round++)
        if (is_read_after(c, first + round * period, period, first + count * period)) return round + 1;
    return count;
}

// Looks for rounds of this length around the middle of the cone, and returns where they start, or GA_NONE.
static int try_period(const cone *c, ga_rounds_of_loop *loop) {
    int period = loop->period, begin = (c->count - period) / 2, end = begin + period;
    while (end < c->count && are_alike(c, end - period, end)) end++;
    while (begin && are_alike(c, begin - 1, begin - 1 + period)) begin--;
    int least = (int)ga_max(ga_max(LEAST_NODES, 2 * (dim_t)period), c->count / 2);
    // What comes before may look like the end of a round.
    for (int first = begin; first <= begin + period && first + least <= end; first++) {
        loop->count = count_rounds(c, loop, first, end);
        if (loop->count * period >= least) return first;
    }
    return GA_NONE;
}

// Whether the kernel is a map that needs the loop's results only at its own position.
static bool can_hold(const cone *c, int group, int first, int end) {
    for (int i = 0; i < c->count; i++) {
        ga_kind kind = node_at(c, i)->kind;
        bool leaf = !ga_state_of(c->p, c->nodes[i])->input_count;
        if (kind == GA_REDUCE || ga_is_owed(kind) || c->p->of[c->nodes[i]].shifts_store) return false;
        if (i >= end && !leaf && !can_repeat(kind) && kind != GA_COPY) return false;
        if (i >= first && !broadcasts_to(node_at(c, i), ga_node_of(c->p, group))) return false;
    }
    return true;
}

static bool may_have_rounds(const ga_planner *p, int group) {
    for (int v = p->of[group].first_member; v != GA_NONE; v = p->of[v].next_member)
        if (p->of[v].cost.depth >= LEAST_DEPTH &&
            p->of[v].cost.nodes * p->of[group].members >= LEAST_NODES / 2)
            return true;
    return false;
}

bool ga_find_rounds(ga_planner *p, int group, ga_rounds_of_loop *loop) {
    cone c = {.p = p};
    if (!may_have_rounds(p, group) || !find_cone(&c, group) || c.count < LEAST_NODES) return false;
    *loop = (ga_rounds_of_loop){.initial = ga_scratch(LONGEST_ROUND * sizeof(int)),
                                .outlives = ga_scratch(LONGEST_ROUND)};
    int first = GA_NONE;
    while (first == GA_NONE && !ga_failed() && ++loop->period <= ga_min(LONGEST_ROUND, c.count / 2))
        first = try_period(&c, loop);
    if (first == GA_NONE) return false;
    int period = loop->period, end = first + loop->count * period;
    float work = 0;
    loop->nodes = c.nodes + first;
    loop->fits = can_hold(&c, group, first, end);
    for (int i = 0; i < period; i++) {
        loop->outlives[i] = c.last_reader[end - period + i] >= end;
        work += ga_own_work(p, loop->nodes[i]);
    }
    return loop->fits || work * (float)loop->count >= WORTH_A_KERNEL;
}

int ga_position_in(const ga_rounds_of_loop *loop, int v) {
    for (int i = 0; i < 2 * loop->period && loop->nodes[i] <= v; i++)
        if (loop->nodes[i] == v) return i;
    return GA_NONE;
}
