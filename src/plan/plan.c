// Runs the passes.
#include <stdlib.h>

#include "graph/ports.h"
#include "plan/planner.h"

static void drop_commands(ga_schedule *schedule) {
    for (int i = 0; i < schedule->commands.count; i++) ga_nest_free(&schedule->commands.at[i].nest);
    schedule->commands.count = schedule->operands.count = 0;
}

void ga_schedule_free(ga_schedule *schedule) {
    if (!schedule) return;
    drop_commands(schedule);
    void *lists[] = {schedule->commands.at, schedule->buffers.at,   schedule->operands.at,
                     schedule->results.at,  schedule->survivors.at, schedule->formulas.at,
                     schedule->guarded.at,  schedule->guards.at};
    for (int i = 0; i < GA_LENGTH(lists); i++) free(lists[i]);
    free(schedule);
}

static bool start(ga_planner *p) {
    int offsets = p->snapshot->offsets.count;
    p->of = ga_temp(p->count * sizeof *p->of);
    p->schedule = ga_alloc(sizeof *p->schedule);
    if (ga_failed() || !ga_reserve(p->offsets, offsets) || !ga_reserve(p->scaled, offsets)) return false;
    p->offsets.count = p->scaled.count = offsets;
    if (offsets > 0) { // else the lists are null
        memcpy(p->offsets.at, p->snapshot->offsets.at, offsets * sizeof *p->offsets.at);
        memset(p->scaled.at, 0, offsets * sizeof *p->scaled.at);
    }
    return true;
}

static void keep_guards(ga_planner *p) {
    p->lasting_guards = p->schedule->guards.count;
    p->lasting_guarded = p->schedule->guarded.count;
}

// False if it has stored one more node. Nothing is ever unstored, so the rounds end.
static bool plan_one_round(ga_planner *p) {
    ga_schedule *schedule = p->schedule;
    drop_commands(schedule);
    schedule->guards.count = p->lasting_guards;
    schedule->guarded.count = p->lasting_guarded;
    ga_partition(p);
    if (ga_failed()) return true;
    if (ga_place_values(p)) return ga_failed() || ga_lower(p);
    keep_guards(p);
    return false;
}

static void list_survivors(ga_planner *p) {
    for (int v = p->snapshot->data_count; v < p->count; v++) {
        const ga_decision *d = &p->of[v];
        if (d->reason || d->loaded || (!d->uses.survives && !d->in_order) || !ga_is_used(p, v) ||
            ga_kind_of(p, v) == GA_CONSTANT)
            continue;
        dim_t elements = 0;
        for (int i = d->first_occurrence; i != GA_NONE; i = p->occurrences.at[i].next)
            elements += p->occurrences.at[i].elements;
        (void)ga_push(p->schedule->survivors,
                      (ga_survivor){v, d->in_order && !ga_has(p, v, GA_IN_ORDER), elements});
    }
}

static ga_launch_size largest_launch(const ga_planner *p) {
    ga_launch_size most = {0}, own = {0};
    for (int i = 0; i < p->schedule->commands.count; i++) {
        const ga_command *c = &p->schedule->commands.at[i];
        const ga_opaque *call = c->role == GA_CALL ? ga_node_of(p, c->node)->opaque : NULL;
        if (!c->beside) own = (ga_launch_size){0};
        most.nests = (int)ga_max(most.nests, ++own.nests);
        most.accesses = (int)ga_max(most.accesses, own.accesses += c->nest.access_count);
        most.values = (int)ga_max(most.values, own.values += c->nest.value_count);
        if (call) most.ports = (int)ga_max(most.ports, call->outputs + call->inputs);
    }
    return most;
}

static size_t bytes_of(const ga_schedule *s) {
    size_t bytes = sizeof *s + ga_bytes_of(s->commands) + ga_bytes_of(s->buffers) + ga_bytes_of(s->operands) +
                   ga_bytes_of(s->results) + ga_bytes_of(s->survivors) + ga_bytes_of(s->formulas) +
                   ga_bytes_of(s->guarded) + ga_bytes_of(s->guards);
    for (int i = 0; i < s->commands.count; i++) bytes += ga_nest_bytes(&s->commands.at[i].nest);
    return bytes;
}

ga_schedule *ga_plan(const ga_snapshot *s) {
    size_t mark = ga_scope();
    ga_planner p = {.snapshot = s, .count = s->states.count};
    if (start(&p)) {
        ga_simplify(&p);
        keep_guards(&p);
        while (!ga_failed() && !plan_one_round(&p)) continue;
    }
    if (!ga_failed()) ga_combine_launches(&p);
    if (!ga_failed()) {
        ga_assign_buffers(&p);
        list_survivors(&p);
        p.schedule->largest = largest_launch(&p);
        p.schedule->bytes = bytes_of(p.schedule);
    }
    free(p.occurrences.at);
    free(p.points.at);
    free(p.buffers.at);
    free(p.offsets.at);
    free(p.scaled.at);
    ga_scope_end(mark, NULL);
    if (!ga_failed()) return p.schedule;
    ga_schedule_free(p.schedule);
    return NULL;
}
