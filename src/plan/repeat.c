// Lowers the rounds of a user's loop, as rounds.h finds them, to a counted loop.
#include "plan/kernel.h"

// For each node of a round.
typedef struct {
    int carried; // the step that passes its value to the next round, and out of the last; or GA_NONE
    int value;
} slot;

// What the loop reads of the nodes before it is computed before it.
static void lower_inputs(ga_lowering *l, const ga_rounds_of_loop *loop, slot *slots) {
    const ga_planner *p = l->planner;
    for (int i = 0; i < loop->period && !ga_has_stopped(l); i++) {
        int v = loop->nodes[loop->period + i];
        for (int k = 0; k < ga_state_of(p, v)->input_count; k++)
            if (ga_position_in(loop, ga_input(p, v, k)) == GA_NONE) ga_lower_value(l, ga_input(p, v, k));
        af_dtype type = ga_node_of(p, v)->type;
        slots[i].carried = GA_NONE;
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

void ga_lower_rounds(ga_lowering *l, const ga_rounds_of_loop *loop) {
    slot *slots = ga_scratch(loop->period * sizeof *slots);
    if (!slots) return;
    lower_inputs(l, loop, slots);
    ga_start_repeating(&l->builder, loop->count);
    for (int i = 0; i < loop->period && !ga_has_stopped(l); i++)
        slots[i].value = lower_node(l, loop, slots, i);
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
