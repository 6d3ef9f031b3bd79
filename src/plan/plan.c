// Runs the passes.
#include <stdlib.h>

#include "plan/planner.h"

static void drop_commands(ga_schedule *schedule) {
    for (int i = 0; i < schedule->commands.count; i++) ga_nest_free(&schedule->commands.at[i].nest);
    schedule->commands.count = schedule->operands.count = 0;
    schedule->bytes = schedule->bytes_written = 0;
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

// False if it has stored one more node. Nothing is ever unstored, so the rounds end.
static bool plan_one_round(ga_planner *p) {
    ga_schedule *schedule = p->schedule;
    drop_commands(schedule);
    schedule->guards.count = p->lasting_guards;
    schedule->guarded.count = p->lasting_guarded;
    ga_partition(p);
    if (ga_place_values(p)) return ga_failed() || ga_lower(p);
    p->lasting_guards = schedule->guards.count;
    p->lasting_guarded = schedule->guarded.count;
    return false;
}

static void list_survivors(ga_planner *p) {
    for (int v = p->snapshot->data_count; v < p->count; v++) {
        const ga_decision *d = &p->of[v];
        if (d->reason || d->loaded || (!d->uses.survives && !d->in_order) || !ga_is_used(p, v) ||
            ga_kind_of(p, v) == GA_CONSTANT)
            continue;
        (void)ga_push(p->schedule->survivors,
                      (ga_survivor){v, d->in_order && !ga_has(p, v, GA_IN_ORDER), d->uses.elements});
    }
}

ga_schedule *ga_plan(const ga_snapshot *s) {
    size_t mark = ga_scope();
    ga_planner p = {.snapshot = s, .count = s->states.count};
    if (start(&p)) {
        ga_simplify(&p);
        while (!ga_failed() && !plan_one_round(&p)) continue;
    }
    if (!ga_failed()) {
        ga_schedule *done = p.schedule;
        ga_assign_buffers(&p);
        list_survivors(&p);
        done->bytes += sizeof *done + ga_bytes_of(done->commands) + ga_bytes_of(done->buffers) +
                       ga_bytes_of(done->operands) + ga_bytes_of(done->results) +
                       ga_bytes_of(done->survivors) + ga_bytes_of(done->formulas) +
                       ga_bytes_of(done->guarded) + ga_bytes_of(done->guards);
    }
    free(p.buffers.at);
    free(p.offsets.at);
    free(p.scaled.at);
    ga_scope_end(mark, NULL);
    if (!ga_failed()) return p.schedule;
    ga_schedule_free(p.schedule);
    return NULL;
}
