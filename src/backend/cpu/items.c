// Shares an item kernel's indices out among the team.
#include "backend/cpu/loops.h"
#include "core/stack.h"
#include "core/team.h"

enum {
    ALONE = 2048,     // items that take less time than waking another thread
    LEAST_TASK = 256, // items that pay for taking a task
    TASKS_EACH = 8,   // so that threads end together, though items differ in cost
};

typedef struct {
    ga_item_loop *loop;
    dim_t count, each;
    void *const *buffers;
    const dim_t *numbers;
} job;

static void run_task(void *data, dim_t task, int member) {
    (void)member;
    const job *work = data;
    work->loop(task * work->each, ga_min(work->count, (task + 1) * work->each), work->buffers, work->numbers);
}

static void run_job(void *data) {
    const job *work = data;
    ga_parallel(ga_div_up(work->count, work->each), run_task, data);
}

void ga_cpu_run_item(const ga_item *item, af_dtype type, dim_t count, void *const *buffers,
                     const dim_t *numbers) {
    dim_t least = item->types & GA_HEAVY ? 1 : count <= ALONE ? count : LEAST_TASK;
    job work = {item->loops[type], count, ga_max(least, count / (TASKS_EACH * ga_team_size())), buffers,
                numbers};
    // A user's kernel may have large arrays of its own.
    if (item->custom)
        ga_with_stack(GA_VENDOR_STACK, run_job, &work);
    else
        run_job(&work);
}
