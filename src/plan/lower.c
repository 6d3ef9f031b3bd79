// Turns each fusion group into commands. It goes from the last group to the first, so that a value which
// turns out to need storing is lowered in its turn; the commands are reversed at the end.
#include <stdlib.h>

#include "graph/opaque.h"
#include "plan/kernel.h"

// The interior, faces, edges and corners of a grid of three dimensions, and some to spare.
enum { MOST_PIECES = GA_MAX_NESTS };
// In nodes. Storing one seldom changes the groups that are further before it.
enum { REACH_OF_A_CHANGE = 256 };

typedef struct {
    ga_planner *p;
    ga_lowering *l;
    bool settled;  // no more nodes have been stored
    bool regroups; // so much has changed that going on would mislead
} pass;

static void add_command(pass *s, ga_role_of_command role, int v, bool overwrites) {
    ga_schedule *schedule = s->p->schedule;
    if (!s->settled || ga_failed() || !ga_reserve(schedule->commands, 1)) return;
    ga_command *command = &schedule->commands.at[schedule->commands.count];
    *command =
        (ga_command){role, s->p->of[v].reason, v, overwrites, .first_operand = s->p->of[v].first_operand};
    if (role != GA_CALL) {
        command->nest = s->l->builder.nest;
        if (!ga_nest_detach(&command->nest)) return;
    }
    schedule->commands.count++;
}

// The last of the arithmetic after node v that is no larger, and that is not stored.
static int end_of_arithmetic(const ga_planner *p, int v, int group) {
    for (int next = v + 1; next < group; next++) {
        ga_kind kind = ga_kind_of(p, next);
        if (!ga_is_arithmetic(kind) || p->of[next].reason || !ga_is_used(p, next) ||
            ga_node_of(p, next)->count != ga_node_of(p, v)->count)
            continue;
        for (int k = 0; k < ga_state_of(p, next)->input_count && v != next; k++)
            if (ga_input(p, next, k) == v) v = next;
    }
    return v;
}

static void remove_obstacle(pass *s, int group) {
    ga_planner *p = s->p;
    int v = s->l->obstacle;
    s->settled = false;
    p->earliest_change = (int)ga_min(p->earliest_change, v == GA_NONE ? p->of[group].first_member : v);
    if (v != GA_NONE && !p->of[v].reason) {
        p->of[v].reason = s->l->why;
        p->of[v].alone = true;
        p->of[v].one_nest = false;
        p->of[v].group = p->of[v].first_member = v;
        p->of[v].next_member = GA_NONE;
        p->of[v].members = 1;
        ga_place_apart(p, v);
        return;
    }
    s->regroups = true;
    // A sum that leaves the kernel takes that arithmetic along, or it would be repeated for every element.
    if (v != GA_NONE && p->of[v].reason == GA_ONE_VALUE && s->l->why == GA_BROADCAST_REDUCTION) {
        ga_decision *end = &p->of[end_of_arithmetic(p, v, group)];
        if (!end->reason) {
            end->reason = GA_BROADCAST_REDUCTION;
            end->alone = true;
            return;
        }
    }
    if (v == GA_NONE && p->of[group].one_nest) {
        p->of[group].parts_apart = true;
        return;
    }
    // The leader's own reduction may find its loops taken by the other members'.
    if (v == group) v = p->of[group].first_member;
    if (v == GA_NONE || v == group)
        ga_cut_group(p, group);
    else
        p->of[v].alone = true;
}

static void add_box(pass *s, ga_role_of_command role, int group, const ga_store *stores, int count,
                    ga_shape shape, bool overwrites) {
    while (!ga_failed() && !s->regroups &&
           !ga_lower_kernel(s->l, group, stores, count, &(ga_box){.shape = shape}))
        if (!ga_failed()) remove_obstacle(s, group);
    add_command(s, role, group, overwrites);
}

// The last place's shape is the loops'.
static void add_kernel(pass *s, ga_role_of_command role, int group, const ga_store *stores, int count,
                       bool overwrites) {
    add_box(s, role, group, stores, count, stores[count - 1].to.region.shape, overwrites);
}

// A kernel that writes one of group v's inputs.
static void add_writing(pass *s, ga_role_of_command role, int v, int input, const ga_place *to,
                        bool overwrites) {
    if (ga_kind_of(s->p, input) != GA_BLANK)
        add_kernel(s, role, v, &(ga_store){input, *to, 0}, 1, overwrites);
}

static void add_copy(pass *s, ga_role_of_command role, int v, const ga_place *to, const ga_place *from,
                     int source) {
    ga_lower_copy(s->l, ga_node_of(s->p, v)->type, to, from, source);
    add_command(s, role, v, role == GA_WRITE);
}

static ga_place narrowed(ga_place place, int axis, dim_t begin, dim_t length) {
    place.region.offset += begin * place.region.strides[axis];
    place.region.dims[axis] = length;
    return place;
}

// Writes all of an update's elements, in boxes over which it and those dissolved in it stand for one input
// each.
static void add_pieces(pass *s, int v) {
    ga_lowering *l = s->l;
    ga_store store = {v, s->p->of[v].place, 0};
    ga_box *boxes = ga_scratch(MOST_PIECES * sizeof *boxes);
    int base = ga_input(s->p, v, 0);
    l->overlaps = !s->p->of[base].loaded && ga_kind_of(s->p, base) != GA_CONSTANT;
    if (boxes) boxes[0] = (ga_box){.shape = ga_node_of(s->p, v)->shape};
    for (int done = 0, count = boxes ? 1 : 0; done < count && !ga_failed() && !s->regroups;) {
        ga_box *box = &boxes[done];
        if (ga_lower_kernel(l, v, &store, 1, box)) {
            add_command(s, GA_WRITE, v, false);
            done++;
        } else if (l->division.axis != GA_NONE && count < MOST_PIECES) {
            ga_box *rest = &boxes[count++];
            *rest = *box;
            rest->begin[l->division.axis] += l->division.before;
            rest->dims[l->division.axis] -= l->division.before;
            box->dims[l->division.axis] = l->division.before;
        } else if (!ga_failed()) {
            // Only the updates that are dissolved in it can make so many.
            if (l->obstacle == v) l->obstacle = base;
            remove_obstacle(s, v);
        }
    }
    l->overlaps = false;
}

static void lower_update(pass *s, int v) {
    ga_planner *p = s->p;
    const ga_decision *d = &p->of[v];
    const ga_array *x = ga_node_of(p, v);
    ga_place written = ga_selected_place(p, &d->place, v);
    if (d->mode == GA_STAGED) {
        ga_place staged = ga_new_place(p, GA_NONE, x->type, x->selection->shape, true);
        add_copy(s, GA_WRITE, v, &written, &staged, GA_NONE);
        add_writing(s, GA_STAGE, v, ga_input(p, v, 1), &staged, false);
        return;
    }
    if (d->mode == GA_ELSEWHERE && ga_is_piecewise(p, v)) {
        add_pieces(s, v);
        return;
    }
    add_kernel(s, GA_WRITE, v, &(ga_store){ga_input(p, v, 1), written, 0}, 1, d->mode == GA_IN_PLACE);
    if (d->mode == GA_ELSEWHERE && ga_count(x->selection->shape) < x->count)
        add_writing(s, GA_START, v, ga_input(p, v, 0), &d->place, false);
}

static void lower_scatter(pass *s, int v) {
    const ga_planner *p = s->p;
    const ga_decision *d = &p->of[v];
    int values = ga_input(p, v, 2);
    add_box(s, GA_WRITE, v, &(ga_store){values, d->place, v}, 1, ga_node_of(p, values)->shape,
            d->mode == GA_IN_PLACE);
    if (d->mode == GA_ELSEWHERE) add_writing(s, GA_START, v, ga_input(p, v, 0), &d->place, false);
}

static void lower_join(pass *s, int v) {
    const ga_array *x = ga_node_of(s->p, v);
    ga_store stores[GA_MAX_OUTPUTS];
    int count = 0;
    dim_t end = x->dims[x->op];
    for (int k = ga_state_of(s->p, v)->input_count; k--;) {
        int part = ga_input(s->p, v, k);
        dim_t length = ga_node_of(s->p, part)->dims[x->op];
        end -= length;
        stores[count++] = (ga_store){part, narrowed(s->p->of[v].place, x->op, end, length), 0};
        if (k && s->p->of[v].one_nest) continue;
        add_kernel(s, GA_COMPUTE, v, stores, count, false);
        count = 0;
    }
}

static void lower_call(pass *s, int v) {
    const ga_opaque *call = ga_node_of(s->p, v)->opaque;
    const ga_decision *d = &s->p->of[v];
    bool overwrites = false;
    for (int i = 0; i < call->outputs; i++) overwrites |= ga_is_port_in_place(s->p, v, i);
    add_command(s, GA_CALL, v, overwrites);
    for (int i = 0; i < call->outputs; i++)
        if (call->ports[i].input != GA_NONE && !ga_is_port_in_place(s->p, v, i))
            add_writing(s, GA_START, v, ga_input(s->p, v, call->ports[i].input),
                        &s->p->schedule->operands.at[d->first_operand + i], false);
}

// It has its input's elements in their order, so it is written in its input's shape.
static void lower_reshape(pass *s, int v) {
    int input = ga_input(s->p, v, 0);
    ga_store store = {input, s->p->of[v].place, 0};
    store.to.region = ga_packed_region(ga_node_of(s->p, v)->type, ga_node_of(s->p, input)->shape);
    add_kernel(s, GA_COMPUTE, v, &store, 1, false);
}

static void lower_group(pass *s, int group) {
    ga_store stores[GA_MAX_OUTPUTS];
    int count = 0;
    for (int v = s->p->of[group].first_member; v != GA_NONE; v = s->p->of[v].next_member)
        stores[count++] = (ga_store){v, s->p->of[v].place, 0};
    add_kernel(s, GA_COMPUTE, group, stores, count, false);
}

static void lower_saved_data(pass *s, int v) {
    ga_place from = ga_input_place(s->p, v);
    add_copy(s, GA_COMPUTE, v, &s->p->of[v].place, &from, v);
}

static void lower_by_kind(pass *s, int v) {
    switch (ga_kind_of(s->p, v)) {
    case GA_DATA: lower_saved_data(s, v); break;
    case GA_RESHAPE: lower_reshape(s, v); break;
    case GA_UPDATE: lower_update(s, v); break;
    case GA_SCATTER: lower_scatter(s, v); break;
    case GA_JOIN: lower_join(s, v); break;
    case GA_OPAQUE: lower_call(s, v); break;
    default: lower_group(s, v); break;
    }
}

// Stores what is needed of a loop's last round. False if all of it was stored already, or it must stay fused.
static bool store_results(ga_planner *p, const ga_rounds_of_loop *loop) {
    const int *last = loop->nodes + (ptrdiff_t)(loop->count - 1) * loop->period;
    for (int i = 0; i < loop->period; i++)
        if (loop->outlives[i] && !ga_may_store_for_speed(p, last[i])) return false;
    bool stored = false;
    p->cuts++;
    for (int i = 0; i < loop->period; i++) {
        int v = last[i];
        if (!loop->outlives[i] || ga_kind_of(p, v) == GA_CONSTANT) continue;
        stored |= !p->of[v].reason;
        ga_store_at_cut(p, v);
    }
    return stored;
}

static void lower_node(pass *s, int v) {
    size_t mark = ga_scope();
    ga_rounds_of_loop loop;
    bool found = ga_find_rounds(s->p, v, &loop);
    s->l->loop = found && loop.fits ? &loop : NULL;
    if (s->l->loop) s->p->schedule->repeated_nodes += loop.count * loop.period;
    if (found && !loop.fits && store_results(s->p, &loop))
        s->regroups = true, s->settled = false;
    else
        lower_by_kind(s, v);
    s->l->loop = NULL;
    ga_scope_end(mark, NULL);
}

static void reverse(ga_schedule *schedule) {
    for (int first = 0, last = schedule->commands.count - 1; first < last; first++, last--) {
        ga_command command = schedule->commands.at[first];
        schedule->commands.at[first] = schedule->commands.at[last];
        schedule->commands.at[last] = command;
    }
}

bool ga_lower(ga_planner *p) {
    size_t mark = ga_scope();
    ga_lowering *l = ga_scratch(sizeof *l);
    int *first_lowered = ga_temp(p->count * sizeof *first_lowered);
    if (ga_failed()) return true;
    memset(l, 0, offsetof(ga_lowering, builder));
    l->planner = p;
    l->first_lowered = first_lowered;

    pass s = {p, l, true, false};
    p->schedule->repeated_nodes = 0;
    for (int v = p->count; v-- > 0 && !ga_failed();) {
        p->earliest_change = v;
        if (p->of[v].reason && p->of[v].group == v) lower_node(&s, v);
        if (!s.regroups) continue;
        // With one change a round, a long recording would take quadratic time.
        if (p->count <= GA_LONG_SNAPSHOT) break;
        v = p->earliest_change - REACH_OF_A_CHANGE;
        s.regroups = false;
    }
    reverse(p->schedule);
    free(l->points.at);
    free(l->stack.at);
    free(l->lowered.at);
    ga_scope_end(mark, NULL);
    return s.settled;
}
