// Plans a graph for any device, even one that is absent, and runs nothing. It is for tests of the inner
// parts, inside a call:
//
//     test_plan plan;
//     if (test_plan_values(&plan, device, 1, &x)) look_at(plan.schedule);
//     test_drop_plan(&plan);
#pragma once

#include "exec/snapshot.h"

typedef struct {
    ga_flush flush; // has the snapshot
    ga_schedule *schedule;
} test_plan;

// The values are pending and not empty. The schedule is verified; false, with the call failed, if there is
// none.
static inline bool test_plan_values(test_plan *plan, const ga_device *device, int count,
                                    ga_array *const *values) {
    *plan = (test_plan){.flush.snapshot = {.device = device, .purpose = GA_FOR_VALUES}};
    ga_snapshot *s = &plan->flush.snapshot;
    for (int i = 0; i < count && !ga_failed(); i++)
        (void)ga_push(plan->flush.roots, (ga_root){values[i], true});
    ga_snapshot_outcome outcome = GA_OTHER_ROOTS;
    while (outcome == GA_OTHER_ROOTS && !ga_failed()) {
        ga_drop_snapshot(&plan->flush);
        outcome = ga_take_snapshot(&plan->flush);
    }
    if (ga_assert(outcome == GA_TAKEN)) ga_describe_snapshot(s);
    if (!ga_failed()) plan->schedule = ga_plan(s);
    if (plan->schedule && ga_assert(ga_bind_offsets(plan->schedule, s)))
        ga_verify_schedule(plan->schedule, s);
    return !ga_failed();
}

static inline void test_drop_plan(test_plan *plan) {
    if (plan->schedule) ga_schedule_free(plan->schedule);
    ga_drop_snapshot(&plan->flush);
    ga_free_flush(&plan->flush);
}
