// Shares a program's rounds among the threads.
#include "backend/cpu/program.h"

#include <math.h>

#include "backend/cpu/parallel.h"

enum {
    FEW_LANES = 64,
    MANY_ELEMENTS = 1 << 18,
    TASK_WORK = 1 << 17, // steps times elements, below which another thread is not worth waking
    // The sizes of parts are fixed, so that results do not depend on the number of threads.
    FOLDED_PART = 1 << 17, // elements
    COLUMN_PART = 256,     // rows
};

typedef struct {
    ga_program program;
    dim_t batch; // rounds of loop 0 in a task
    char *memory;
    size_t member_bytes;
} job;

static void run_task(void *data, dim_t task, int member) {
    const job *j = data;
    const ga_program *p = &j->program;
    dim_t parts = p->phase ? 1 : p->parts, first = task / parts * j->batch;
    ga_run_rounds(p, j->memory + member * j->member_bytes, first, ga_min(first + j->batch, p->rounds[0]),
                  task % parts);
}

static void cut_into_parts(ga_program *p) {
    const ga_plan *plan = p->plan;
    dim_t inner = 1;
    for (int loop = 1; loop < plan->loop_count; loop++)
        if (ga_is_top(plan, loop)) inner = ga_max(inner, p->rounds[loop]);
    p->part_rounds = inner;
    dim_t least = !p->folded                                               ? COLUMN_PART
                  : p->folded == GA_ACROSS && p->tile[0] >= GA_STRIP_LANES ? COLUMN_PART / p->tile[1]
                                                                           : FOLDED_PART / p->lanes;
    if (plan->splits) p->part_rounds = ga_min(inner, ga_max(least, (dim_t)sqrt((double)inner)));
    p->parts = ga_div_up(inner, p->part_rounds);
    p->partial_count = 0;
    for (int i = 0; i < plan->step_count && p->parts > 1; i++)
        p->partial_count += ga_accumulates(&plan->steps[i]) && ga_is_top(plan, plan->steps[i].item);
    p->partial_bytes = p->folded
                           ? GA_GROUP_LANES * sizeof(ga_value) * ga_groups(p->tile[p->folded == GA_ALONG])
                           : p->register_bytes;
}

static dim_t batch_of(const ga_program *p) {
    const ga_plan *plan = p->plan;
    if (p->rounds[0] == 1) return 1;
    dim_t work = 1;
    for (int i = 0; i < plan->step_count && work < TASK_WORK; i++) {
        dim_t share = ga_max(p->lanes, FEW_LANES);
        for (int loop = p->instructions[i].loop; loop; loop = plan->loops[loop].parent)
            share = ga_min(TASK_WORK, share * (ga_is_top(plan, loop) ? p->part_rounds : p->rounds[loop]));
        work += share;
    }
    dim_t least = ga_div_up(TASK_WORK, work);
    // Long runs of memory stream better, as long as there are enough tasks to even out the threads.
    return ga_max(least, ga_min(p->rounds[0] / (16 * (dim_t)ga_team_size()), 32 * least));
}

// Whether there are elements enough for every thread to have large blocks. Inner loops never take them.
static bool is_large(const ga_plan *plan) {
    double inner = 1;
    for (int loop = 1; loop < plan->loop_count; loop++) inner = fmax(inner, (double)ga_rounds(plan, loop, 1));
    return !ga_has_inner_loops(plan) && inner * (double)ga_rounds(plan, 0, 1) >= MANY_ELEMENTS;
}

void ga_cpu_run_plan(const ga_plan *plan) {
    job j;
    ga_program *p = &j.program;
    p->plan = plan;
    p->loops = ga_cpu_loops();
    int scale = is_large(plan) ? GA_CHAINED_SCALE : 1;
    ga_choose_block(p, scale);
    ga_make_instructions(p);
    int fitting = scale > 1 ? ga_chained_scale(p) : 1;
    if (fitting < scale) {
        ga_choose_block(p, fitting);
        ga_make_instructions(p);
    }
    ga_plan_prefetching(p);
    cut_into_parts(p);
    j.batch = batch_of(p);

    dim_t batches = ga_div_up(p->rounds[0], j.batch);
    size_t members = batches * p->parts > 1 ? (size_t)ga_team_size() : 1;
    j.member_bytes = p->registers * p->register_bytes;
    char *memory = ga_scratch(GA_LINE + members * j.member_bytes +
                              p->rounds[0] * p->parts * p->partial_count * 2 * p->partial_bytes);
    if (!memory) return;
    j.memory = memory + (GA_LINE - (uintptr_t)memory % GA_LINE);
    p->partials = j.memory + members * j.member_bytes;
    p->phase = 0;
    ga_parallel(batches * p->parts, run_task, &j);
    p->phase = 1;
    if (p->parts > 1) ga_parallel(batches, run_task, &j);
}
