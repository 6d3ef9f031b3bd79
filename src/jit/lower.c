// Walks a graph from its outputs, composing index maps on the way down, and decides what cannot be fused.
// The limits on a graph's weight bound the recursion.
#include <string.h>

#include "jit/draft.h"
#include "jit/graph.h"
#include "jit/limits.h"

enum {
    NONE = -1,
    SERIAL_LENGTH = 64, // of a loop inside another, which one thread runs alone
    LARGE = 1 << 18,    // elements, past which a launch costs less than a pass that few threads share
    FEW_NODES = 16,
    ROW_LENGTH = 16384, // of a row that stays in cache between passes
    COLUMN_LENGTH = 256,
};

typedef struct {
    ga_draft *draft;
    int count;
    ga_array *const *roots;
    int fused;         // how often the nodes above have been computed before
    ga_array *reshape; // the one that made the spot flat
    ga_array *cut;     // what to evaluate first
    const char *reason;
    bool climbing;     // the cut moves up through element-wise nodes that are no larger
    bool reused;       // the cut is for a value that is needed again
    int row_dimension; // an output dimension that would avoid the cut, if it had a loop of its own
    ga_spot outputs;
} walk;

static int cut(walk *w, ga_array *x, const char *reason) {
    if (!w->cut) w->cut = x, w->reason = reason;
    return 0;
}

static int cut_reshape(walk *w) {
    return cut(w, w->reshape, "its new shape does not follow from the old coordinates");
}

static bool is_root(const walk *w, const ga_array *x) {
    for (int i = 0; i < w->count; i++)
        if (w->roots[i] == x) return true;
    return false;
}

// Loops.

int ga_home(const ga_draft *draft, uint32_t axes) {
    int home = 0;
    for (; axes; axes &= axes - 1) {
        int loop = draft->loop_of[__builtin_ctz(axes)];
        if (draft->depths[loop] > draft->depths[home]) home = loop;
    }
    return home;
}

static int add_loop(ga_draft *draft, int parent, int stage) {
    ga_plan *plan = &draft->plan;
    int loop = plan->loop_count++;
    plan->loops[loop] = (ga_loop){.parent = parent};
    plan->top_loops += ga_is_top(plan, loop);
    draft->stages[loop] = stage;
    draft->depths[loop] = loop ? draft->depths[parent] + 1 : 0;
    return loop;
}

static int add_axis(ga_draft *draft, int loop, dim_t extent) {
    ga_plan *plan = &draft->plan;
    int axis = plan->axis_count++;
    plan->extents[axis] = extent;
    plan->loops[loop].axes[plan->loops[loop].count++] = axis;
    draft->loop_of[axis] = loop;
    return axis;
}

// The axes of a loop and of those around it that take more than one round.
static uint32_t axes_around(const ga_plan *plan, int loop) {
    uint32_t axes = loop ? axes_around(plan, plan->loops[loop].parent) : 0;
    for (int i = 0; i < plan->loops[loop].count; i++) {
        int axis = plan->loops[loop].axes[i];
        axes |= (uint32_t)(plan->extents[axis] > 1) << axis;
    }
    return axes;
}

// Nodes.

static int lower(walk *w, ga_array *x, ga_spot spot);

static int lower_data(walk *w, ga_array *x, const ga_spot *spot) {
    if (spot->flat && !ga_is_packed(x)) return cut_reshape(w);
    ga_access access = ga_access_at(spot, x->offset, x->strides);
    access.array = x;
    return ga_add_access(w->draft, GA_DO_LOAD, x->type, &access, NONE);
}

static int lower_random(walk *w, ga_array *x, const ga_spot *spot) {
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, x->dims);
    ga_access access = ga_access_at(spot, 0, strides);
    access.draw = x->draw;
    return ga_add_random(w->draft, x->type, &access);
}

static int lower_apply(walk *w, ga_array *x, ga_array **inputs, const ga_spot *spot) {
    int steps[3] = {NONE, NONE, NONE}, last = ga_ops[x->op].operands - 1;
    for (int i = 0; i <= last; i++) {
        if (spot->flat && inputs[i]->count != x->count && inputs[i]->count != 1) return cut_reshape(w);
        steps[i] = lower(w, inputs[i], *spot);
    }
    return w->cut ? 0 : ga_add_op(w->draft, x->op, inputs[last]->type, steps[0], steps[1], steps[2]);
}

static int lower_map(walk *w, ga_array *x, ga_array *input, const ga_spot *spot) {
    ga_spot inner = {.flat = 0};
    for (int d = 0; d < GA_RANK; d++)
        if (input->dims[d] > 1 && !ga_compose(&inner.at[d], x->map[d], spot->at[x->map[d].axis]))
            return cut(w, x, "its shift, tiling or padding does not combine with the one after it");
    return lower(w, input, inner);
}

static int lower_reshape(walk *w, ga_array *x, ga_array *input, const ga_spot *spot) {
    if (spot->flat) return lower(w, input, *spot);
    // If only lengths of 1 come and go, coordinates carry over.
    ga_spot inner = {.flat = 0};
    for (int d = 0, from = 0; d < GA_RANK; d++) {
        if (input->dims[d] == 1) continue;
        while (from < GA_RANK && x->dims[from] == 1) from++;
        inner.flat = inner.flat || from == GA_RANK || x->dims[from] != input->dims[d];
        if (!inner.flat) inner.at[d] = spot->at[from++];
    }
    dim_t stride = 1;
    for (int d = 0; d < GA_RANK && inner.flat; stride *= x->dims[d++]) {
        inner.at[d] = spot->at[d];
        inner.at[d].base *= stride;
        inner.at[d].step *= stride;
    }
    if (inner.flat) w->reshape = x;
    return lower(w, input, inner);
}

static int lower_gather(walk *w, ga_array **inputs, const ga_spot *spot) {
    int places = lower(w, inputs[0], *spot);
    ga_access access = {.array = inputs[1], .base = inputs[1]->offset};
    return w->cut ? 0 : ga_add_access(w->draft, GA_DO_GATHER, inputs[1]->type, &access, places);
}

// A host's thread has a larger cache to itself.
static dim_t longest_line(bool row) { return (row ? ROW_LENGTH : COLUMN_LENGTH) * (ga_this_host() ? 4 : 1); }

// A reduction that would be repeated along the `missing` axes is stored, unless a row can be kept instead.
static int cut_repeated(walk *w, ga_array *x, uint32_t missing, dim_t length) {
    for (int d = 0; d < GA_RANK && w->draft->plan.loops[0].count > 1 && !w->draft->store_loop; d++) {
        ga_coordinate c = w->outputs.at[d];
        dim_t most = longest_line(c.axis == 0);
        if (c.step && missing == 1U << c.axis && ga_max(length, w->draft->plan.extents[c.axis]) <= most)
            w->row_dimension = d;
    }
    w->climbing = true;
    return cut(w, x, "it holds a reduction that is broadcast, and not along short rows");
}

// Reductions side by side share a loop, and so their loads. NONE if the plan cannot take another.
static int loop_for(ga_draft *draft, int parent, const ga_array *x, const dim_t *extents, int count,
                    dim_t length) {
    ga_plan *plan = &draft->plan;
    int stage = x->stage;
    dim_t longest = length, most = longest_line(x->reduce.axes & 1 || x->count * length < LARGE);
    for (int loop = 1; loop < plan->loop_count; loop++) {
        const ga_loop *other = &plan->loops[loop];
        bool same = other->parent == parent && draft->stages[loop] == stage && other->count == count;
        for (int i = 0; i < count && same; i++) same = plan->extents[other->axes[i]] == extents[i];
        if (same) return loop;
        if (ga_is_top(plan, loop)) longest = ga_max(longest, ga_rounds(plan, loop, 1));
    }
    if (parent ? length > SERIAL_LENGTH : plan->top_loops && longest > most) return NONE;
    if (plan->loop_count == GA_MAX_LOOPS || plan->axis_count + count > GA_MAX_AXES) return NONE;
    int loop = add_loop(draft, parent, stage);
    for (int i = 0; i < count; i++) add_axis(draft, loop, extents[i]);
    return loop;
}

// An extreme and its place are two nodes, and one search.
static int accumulate(ga_draft *draft, ga_step step, uint32_t axes, ga_value start, const ga_access *place) {
    for (int i = 0; i < draft->note_count; i++) {
        const ga_step *other = &draft->notes[i].step;
        if (other->action == step.action && other->op == step.op && other->item == step.item &&
            other->in[0] == step.in[0])
            return i;
    }
    step.in[1] = (short)ga_add_value(draft, step.type, start);
    step.in[2] =
        (short)(step.action == GA_DO_SEARCH ? ga_add_access(draft, GA_DO_PLACE, u32, place, NONE) : NONE);
    return ga_add_step(draft, step, axes);
}

// A search of floats counts places from 1, so that 0 tells it met only NaN. Starting from NaN, as other
// reductions do, would cost a test for every element.
static int add_search(ga_draft *draft, const ga_array *x, af_dtype type, ga_step step, uint32_t axes,
                      ga_access place) {
    bool floats = ga_is_floating(type);
    place.base += floats;
    int value = accumulate(draft, step, axes, ga_worst(x->op, type), &place);
    if (!x->reduce.index && !floats) return ga_add_rounding(draft, type, value);
    step = (ga_step){
        .action = GA_DO_FOUND, .type = u32, .gives = u32, .in = {(short)value, NONE, NONE}, .item = NONE};
    int found = ga_add_step(draft, step, 0);
    if (!floats) return found;
    if (x->reduce.index) {
        int one = ga_add_value(draft, u32, (ga_value){.u32 = 1});
        return ga_add_op(draft, ga_op_sub, u32, ga_add_op(draft, ga_op_max, u32, found, one, NONE), one,
                         NONE);
    }
    return ga_add_op(draft, ga_op_select, type, found, value,
                     ga_add_value(draft, type, ga_identity(x->op, type)));
}

static int lower_reduction(walk *w, ga_array *x, ga_array *input, const ga_spot *spot) {
    ga_draft *draft = w->draft;
    uint32_t axes = 0, repeating = 0;
    dim_t extents[GA_RANK], length = 1, strides[GA_RANK] = {0};
    int count = 0;
    for (int d = 0; d < GA_RANK; d++) {
        if (spot->at[d].step) axes |= 1U << spot->at[d].axis;
        if (spot->at[d].fold) repeating = UINT32_MAX;
        if (!(x->reduce.axes >> d & 1)) continue;
        strides[d] = length;
        length *= extents[count++] = input->dims[d];
    }
    int parent = ga_home(draft, axes);
    uint32_t missing = (axes_around(&draft->plan, parent) & ~axes) | repeating;
    if (missing) return cut_repeated(w, x, missing, length);
    int loop = loop_for(draft, parent, x, extents, count, length);
    if (loop == NONE) return cut(w, x, "it is a long reduction inside or beside another");

    ga_spot inner = *spot;
    for (int d = 0, i = 0; d < GA_RANK; d++)
        if (strides[d]) inner.at[d] = (ga_coordinate){.axis = draft->plan.loops[loop].axes[i++], .step = 1};
    af_dtype type = ga_types[input->type].compute;
    ga_step step = {.action = x->reduce.search ? GA_DO_SEARCH : GA_DO_FOLD,
                    .op = x->op,
                    .type = type,
                    .gives = type,
                    .in = {(short)lower(w, input, inner)},
                    .item = (short)loop};
    if (w->cut) return 0;
    if (x->reduce.search)
        return add_search(draft, x, input->type, step, axes, ga_access_at(&inner, 0, strides));
    return ga_add_rounding(draft, x->type,
                           accumulate(draft, step, axes, ga_identity(x->op, input->type), NULL));
}

// What computing a value of `count` elements again may take: about as long as reading it back.
typedef struct {
    dim_t count;
    int nodes, large_arrays, costly_steps;
} allowance;

// The reductions that it was made from may have been stored since, so its own flags do not tell.
static bool is_within(allowance *left, ga_rehearsal *rehearsal, ga_array *x) {
    ga_array *inputs[3];
    const ga_outcome *outcome = rehearsal ? ga_outcome_of(rehearsal, x, false) : NULL;
    if ((outcome && outcome->stored) || !ga_inputs(x, inputs))
        return x->count * FEW_NODES <= left->count || left->large_arrays-- > 0;
    if (!left->nodes-- || x->kind == GA_REDUCE || x->kind == GA_RANDOM || x->kind == GA_GATHER) return false;
    if (x->kind == GA_APPLY && ga_ops[x->op].costly && !left->costly_steps--) return false;
    for (int i = 0; i < 3 && inputs[i]; i++)
        if (!is_within(left, rehearsal, inputs[i])) return false;
    return true;
}

static bool is_cheap(const walk *w, ga_array *x) {
    if (!x->costly && x->bulk.leaves <= 1) return true;
    return x->count >= LARGE && is_within(&(allowance){x->count, FEW_NODES, 1, 1}, w->draft->rehearsal, x);
}

// A value is stored when it is computed for the second time, or the third if it is cheap.
// Times that it was computed only as a part of the nodes above it do not count, nor does a value that only
// this graph refers to.
static bool is_reused(const walk *w, ga_array *x, int fused) {
    return fused > w->fused && x->kind != GA_MAP && ga_is_worth_storing(x) && !is_root(w, x) &&
           x->object.refs - ga_deferred(x) > 1 && (fused - w->fused > 1 || !is_cheap(w, x));
}

static int lower_node(walk *w, ga_array *x, const ga_spot *spot) {
    ga_array *inputs[3];
    const ga_outcome *outcome = w->draft->rehearsal ? ga_outcome_of(w->draft->rehearsal, x, false) : NULL;
    if (outcome && outcome->stored) return lower_data(w, outcome->stored, spot);
    if (x->buffer || !ga_inputs(x, inputs)) return lower_data(w, x, spot);
    if (ga_failed()) return cut(w, x, "the call failed");
    int fused = x->fused + (outcome ? outcome->fused : 0);
    if (is_reused(w, x, fused)) {
        w->reused = true;
        return cut(w, x, "it has been computed before, and is needed again");
    }
    w->fused = (int)ga_max(w->fused, fused);
    if (spot->flat && (x->kind == GA_MAP || x->kind == GA_REDUCE || x->kind == GA_POSITION))
        return cut_reshape(w);
    switch (x->kind) {
    case GA_CONSTANT: return ga_add_value(w->draft, x->type, x->value);
    case GA_RANDOM: return lower_random(w, x, spot);
    case GA_APPLY: return lower_apply(w, x, inputs, spot);
    case GA_MAP: return lower_map(w, x, inputs[0], spot);
    case GA_RESHAPE: return lower_reshape(w, x, inputs[0], spot);
    case GA_GATHER: return lower_gather(w, inputs, spot);
    case GA_REDUCE: return lower_reduction(w, x, inputs[0], spot);
    case GA_CAST: {
        int step = lower(w, inputs[0], *spot);
        return w->cut ? 0 : ga_add_cast(w->draft, inputs[0]->type, x->type, step);
    }
    default: {
        ga_access access = ga_access_at(spot, x->position.base, x->position.steps);
        return ga_add_access(w->draft, GA_DO_PLACE, x->type, &access, NONE);
    }
    }
}

static int lower(walk *w, ga_array *x, ga_spot spot) {
    ga_draft *draft = w->draft;
    if (w->cut || draft->full) return 0;
    if (x->count == 1 || ga_is_constant(x)) {
        // Should another thread evaluate the constant just now, its first element will do.
        spot = (ga_spot){.flat = 0};
    }
    for (int d = 0; d < GA_RANK && !spot.flat; d++)
        if (x->dims[d] == 1) spot.at[d] = (ga_coordinate){0};
    for (int i = 0; i < draft->visit_count; i++)
        if (draft->visits[i].node == x && !memcmp(&draft->visits[i].spot, &spot, sizeof spot))
            return draft->visits[i].step;

    ga_array *reshape = w->reshape;
    int fused = w->fused, step = lower_node(w, x, &spot);
    w->fused = fused;
    w->reshape = reshape;
    if (w->climbing && w->cut && w->cut != x) {
        w->climbing =
            (x->kind == GA_APPLY || x->kind == GA_CAST) && x->count <= w->cut->count && !is_root(w, x);
        if (w->climbing) w->cut = x;
    }
    draft->full |= draft->visit_count == GA_LENGTH(draft->visits);
    if (!draft->full) draft->visits[draft->visit_count++] = (ga_visit){x, spot, step};
    return step;
}

static walk attempt(ga_draft *draft, int count, ga_array *const *values, ga_array *const *targets,
                    int row_dimension) {
    ga_plan *plan = &draft->plan;
    plan->access_count = plan->value_count = plan->loop_count = plan->axis_count = plan->top_loops = 0;
    draft->note_count = draft->visit_count = 0;
    draft->full = false;
    add_loop(draft, 0, 0);
    draft->store_loop = row_dimension == NONE ? 0 : add_loop(draft, 0, INT32_MAX);

    walk w = {.draft = draft, .count = count, .roots = values, .row_dimension = NONE};
    for (int d = 0; d < GA_RANK; d++) {
        dim_t extent = targets[0]->dims[d];
        if (extent > 1)
            w.outputs.at[d] = (ga_coordinate){
                .axis = add_axis(draft, d == row_dimension ? draft->store_loop : 0, extent), .step = 1};
    }
    if (!plan->axis_count) add_axis(draft, 0, 1);
    int steps[GA_MAX_OUTPUTS];

    for (int i = 0; i < count; i++) steps[i] = lower(&w, values[i], w.outputs);
    for (int i = 0; i < count && !w.cut; i++) {
        ga_access access = ga_access_at(&w.outputs, targets[i]->offset, targets[i]->strides);
        access.array = targets[i];
        ga_add_access(draft, GA_DO_STORE, targets[i]->type, &access, steps[i]);
    }
    return w;
}

ga_array *ga_lower(ga_draft *draft, int count, ga_array *const *values, ga_array *const *targets) {
    walk w = attempt(draft, count, values, targets, NONE);
    if (w.row_dimension != NONE) {
        walk by_rows = attempt(draft, count, values, targets, w.row_dimension);
        if (!by_rows.cut || by_rows.reused) w = by_rows;
    }
    draft->reason = w.cut ? w.reason : "the whole is too large for one kernel";
    return w.cut;
}

void ga_count_visits(ga_draft *draft) {
    for (int i = 0; i < draft->visit_count; i++) {
        ga_array *node = draft->visits[i].node;
        if (node->buffer || node->kind == GA_CONSTANT) continue;
        int first = 0;
        while (draft->visits[first].node != node) first++;
        if (first < i) continue;
        ga_outcome *outcome = ga_outcome_of(draft->rehearsal, node, true);
        if (outcome) outcome->fused++;
        if (!draft->rehearsal) node->fused++;
    }
}

ga_array *ga_layout_for(const ga_array *x) {
    ga_array *layout = ga_node(GA_DATA, x->type, x->dims, 0, NULL);
    if (layout->count) ga_packed_strides(layout->strides, x->dims);
    return layout;
}
