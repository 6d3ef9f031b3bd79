// Lowers the rounds of a user's loop, as rounds.h finds them, to a counted loop.
#include "plan/kernel.h"

// For each node of a round.
typedef struct {
    int carried; // the step that passes its value to the next round, and out of the last; or GA_NONE
    int value;   // or GA_NONE, until it is lowered
} slot;

// What the loop reads of the nodes before it is computed before it.
static void lower_inputs(ga_lowering *l, const ga_rounds_of_loop *loop, slot *slots) {
    const ga_planner *p = l->planner;
    for (int i = 0; i < loop->period && !ga_has_stopped(l); i++) {
        int v = loop->nodes[loop->period + i];
        for (int k = 0; k < ga_state_of(p, v)->input_count; k++)
            if (ga_position_in(loop, ga_input(p, v, k)) == GA_NONE) ga_lower_value(l, ga_input(p, v, k));
        af_dtype type = ga_node_of(p, v)->type;
        slots[i] = (slot){GA_NONE, GA_NONE};
        if (loop->initial[i] == GA_NONE && !loop->outlives[i]) continue;
        int start = loop->initial[i] != GA_NONE ? ga_lower_value(l, loop->initial[i])
                                                : ga_add_value(&l->builder, type, (ga_value){.c64 = {0, 0}});
        if (!ga_has_stopped(l)) slots[i].carried = ga_add_carried(&l->builder, type, start);
    }
}

// The first round has the parameters, and the second tells where each input comes from.
static int lower_node(ga_lowering *l, const ga_rounds_of_loop *loop, const slot *slots, int i) {
    const ga_planner *p = l->planner;
    int v = loop->nodes[i], second = loop->nodes[loop->period + i], accesses = l->builder.nest.access_count;
    ga_visit visit = {.node = v, .point = ga_point_in(l, v, l->outputs)};
    for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
        int input = ga_input(p, second, k), at = ga_position_in(loop, input);
        visit.steps[k] = at == GA_NONE       ? ga_lower_value(l, input)
                         : at < loop->period ? slots[at].carried
                                             : slots[at - loop->period].value;
    }
    int step = ga_kinds[ga_kind_of(p, v)].lower(l, &visit);
    while (accesses < l->builder.nest.access_count) l->builder.accesses[accesses++].next_source = second;
    for (int round = 1; round < loop->count && !ga_state_of(p, v)->input_count; round++) {
        const int *own = loop->nodes + (ptrdiff_t)round * loop->period + i;
        ga_assume_repeats(l->planner, round > 1 ? own[-2 * (ptrdiff_t)loop->period] : GA_NONE,
                          own[-loop->period], *own);
    }
    return step;
}

// The first input of a round's node that lies in the same round and has yet to be lowered, or GA_NONE.
static int missing_input(const ga_planner *p, const ga_rounds_of_loop *loop, const slot *slots, int i) {
    int v = loop->nodes[loop->period + i];
    for (int k = 0; k < ga_state_of(p, v)->input_count; k++) {
        int at = ga_position_in(loop, ga_input(p, v, k)) - loop->period;
        if (at >= 0 && slots[at].value == GA_NONE) return at;
    }
    return GA_NONE;
}

// Depth first, as other kernels are, so that most values are used as soon as they are made.
static void lower_body(ga_lowering *l, const ga_rounds_of_loop *loop, slot *slots) {
    int *stack = ga_scratch(loop->period * sizeof *stack);
    for (int root = 0; root < loop->period && !ga_has_stopped(l); root++) {
        if (slots[root].carried == GA_NONE || slots[root].value != GA_NONE) continue;
        stack[0] = root;
        for (int top = 0; top >= 0 && !ga_has_stopped(l);) {
            int i = stack[top], input = missing_input(l->planner, loop, slots, i);
            if (input != GA_NONE)
                stack[++top] = input;
            else
                slots[i].value = lower_node(l, loop, slots, i), top--;
        }
    }
}

void ga_lower_rounds(ga_lowering *l, const ga_rounds_of_loop *loop) {
    slot *slots = ga_scratch(loop->period * sizeof *slots);
    if (!slots) return;
    lower_inputs(l, loop, slots);
    ga_start_repeating(&l->builder, loop->count);
    lower_body(l, loop, slots);
    for (int i = 0; i < loop->period && !ga_has_stopped(l); i++)
        if (slots[i].carried != GA_NONE) slots[i].value = ga_apart_from_carried(&l->builder, slots[i].value);
    for (int i = 0; i < loop->period && !ga_has_stopped(l); i++) {
        if (slots[i].carried == GA_NONE) continue;
        int last = loop->nodes[(loop->count - 1) * loop->period + i];
        ga_add_next(&l->builder, slots[i].carried, slots[i].value);
        ga_remember(l, last, ga_point_in(l, last, l->outputs), slots[i].carried);
    }
    ga_end_repeating(&l->builder);
}
