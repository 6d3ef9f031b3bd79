// Shares a program's rounds among the threads.
#include "backend/cpu/program.h"

#include <math.h>
#include <string.h>

#include "backend/cpu/parallel.h"
#include "core/call.h"

enum {
    MANY_ELEMENTS = 1 << 18, // enough for every thread to have large blocks
    TASK_WORK = 1 << 17,     // steps times elements, below which another thread is not worth waking
    // Long runs of memory stream better, as long as there are enough tasks to even out the threads.
    TASKS_EACH = 16,
    LONGEST_TASK = 32, // times TASK_WORK; a longer one streams no better
    // The least in a part, which pays for saving and combining its results. They are fixed, so that results
    // do not depend on the number of threads.
    FOLDED_PART = 1 << 17, // elements
    COLUMN_PART = 256,     // rows
    PAGE_BYTES = 4096,     // the least of any system
};

typedef struct {
    ga_program program;
    dim_t batch;    // rounds of loop 0 in a task
    dim_t task_end; // counting those of the job's earlier programs
} share;

// The programs of one launch.
typedef struct {
    share *shares;
    char *memory;
    size_t member_bytes;
    bool alone; // one thread runs all the tasks, in order
} job;

// The end of a row is read and written under a mask, in vectors that reach past it. Where one reaches into a
// page that was never written, the processor takes a slow path, and does so every time because no fault
// follows. That makes a whole reduction four times as slow.
static void touch_pages(char *memory, size_t bytes) {
    for (size_t at = 0; at < bytes; at += PAGE_BYTES) memory[at] = 0;
    memory[bytes - 1] = 0;
}

static void run_task(void *data, dim_t task, int member) {
    const job *j = data;
    const share *own = j->shares;
    while (task >= own->task_end) own++;
    if (own > j->shares) task -= own[-1].task_end;
    const ga_program *p = &own->program;
    dim_t parts = p->phase ? 1 : p->parts, first = task / parts * own->batch;
    char *memory = j->memory + member * j->member_bytes;
    touch_pages(memory, j->member_bytes);
    ga_run_rounds(p, memory, first, ga_min(first + own->batch, p->rounds[0]), task % parts);
}

static void cut_into_parts(ga_program *p) {
    const ga_nest *nest = p->nest;
    dim_t inner = 1;
    for (int loop = 1; loop < nest->loop_count; loop++)
        if (ga_is_top(nest, loop)) inner = ga_max(inner, p->rounds[loop]);
    p->part_rounds = inner;
    dim_t least = !p->folded                                               ? COLUMN_PART
                  : p->folded == GA_ACROSS && p->tile[0] >= GA_STRIP_LANES ? COLUMN_PART / p->tile[1]
                                                                           : FOLDED_PART / p->lanes;
    // The square root keeps both phases short, and so the rounding error of a sum.
    if (nest->splits) p->part_rounds = ga_min(inner, ga_max(least, (dim_t)sqrt((double)inner)));
    p->parts = ga_div_up(inner, p->part_rounds);
    p->partial_count = 0;
    for (int i = 0; i < nest->step_count && p->parts > 1; i++)
        p->partial_count += ga_accumulates(&nest->steps[i]) && ga_is_top(nest, nest->steps[i].item);
    p->partial_bytes = p->folded
                           ? GA_GROUP_LANES * sizeof(ga_value) * ga_groups(p->tile[p->folded == GA_ALONG])
                           : p->register_bytes;
}

static dim_t batch_of(const ga_program *p) {
    const ga_nest *nest = p->nest;
    if (p->rounds[0] == 1) return 1;
    dim_t work = 1;
    for (int i = 0; i < nest->step_count && work < TASK_WORK; i++) {
        dim_t own = ga_max(p->lanes, GA_FEW_LANES) * ga_max(nest->repeats, 1);
        for (int loop = p->instructions[i].loop; loop; loop = nest->loops[loop].parent)
            own = ga_min(TASK_WORK, own * (ga_is_top(nest, loop) ? p->part_rounds : p->rounds[loop]));
        work += own;
    }
    dim_t least = ga_div_up(TASK_WORK, work);
    return ga_max(least, ga_min(p->rounds[0] / (TASKS_EACH * (dim_t)ga_team_size()), LONGEST_TASK * least));
}

// Inner loops never take large blocks.
static bool is_large(const ga_nest *nest) {
    double inner = 1;
    for (int loop = 1; loop < nest->loop_count; loop++) inner = fmax(inner, (double)ga_rounds(nest, loop, 1));
    return !ga_has_inner_loops(nest) && inner * (double)ga_rounds(nest, 0, 1) >= MANY_ELEMENTS;
}

// As far as it is the same for every binding of the nest, with its instructions after it. NULL on failure.
static ga_program *make_program(const ga_nest *nest) {
    ga_program *p = ga_malloc(sizeof *p + nest->step_count * sizeof(ga_instruction));
    if (!p) return NULL;
    *p = (ga_program){nest, ga_cpu_loops(), .instructions = (ga_instruction *)(p + 1)};
    int scale = is_large(nest) ? GA_CHAINED_SCALE : 1;
    ga_choose_block(p, scale);
    ga_make_instructions(p);
    int fitting = scale > 1 ? ga_chained_scale(p) : 1;
    if (fitting < scale) {
        ga_choose_block(p, fitting);
        ga_make_instructions(p);
    }
    cut_into_parts(p);
    return p;
}

static size_t table_bytes(const ga_nest *nest) {
    size_t bytes = nest->access_count * sizeof(ga_footprint) + nest->step_count * sizeof(ga_instruction);
    return (size_t)ga_div_up((dim_t)bytes, sizeof(dim_t)) * sizeof(dim_t);
}

// Fits a nest's program to its binding. False on failure.
static bool bind_program(ga_program *p, const ga_nest *nest, char *tables) {
    const ga_program *made = *nest->memo ? *nest->memo : (*nest->memo = make_program(nest));
    if (!made) return false;
    *p = *made;
    p->nest = nest;
    p->phase = 0;
    p->footprints = (ga_footprint *)tables;
    p->instructions = memcpy(p->footprints + nest->access_count, made->instructions,
                             nest->step_count * sizeof(ga_instruction));
    ga_arrange_prefetching(p);
    return true;
}

static void run_tasks(job *j, dim_t count) {
    for (dim_t task = 0; task < count && j->alone; task++) run_task(j, task, 0);
    if (!j->alone) ga_parallel(count, run_task, j);
}

// Only a program that has its launch to itself is cut into parts.
static void run_job(job *j, int count) {
    dim_t tasks = 0;
    for (share *own = j->shares; own < j->shares + count; own++) {
        const ga_program *p = &own->program;
        own->batch = batch_of(p);
        own->task_end = tasks += ga_div_up(p->rounds[0], own->batch) * p->parts;
        j->member_bytes = (size_t)ga_max((dim_t)j->member_bytes, (dim_t)ga_machine_bytes(p));
        for (int i = 0; i < p->nest->step_count; i++) j->alone |= ga_scatters_alone(&p->nest->steps[i]);
    }
    j->alone |= tasks == count;
    ga_program *first = &j->shares->program;
    size_t members = j->alone ? 1 : (size_t)ga_team_size();
    char *memory =
        ga_malloc(GA_LINE + members * j->member_bytes +
                  first->rounds[0] * first->parts * first->partial_count * 2 * first->partial_bytes);
    if (!memory) return;
    j->memory = ga_next_line(memory);
    first->partials = j->memory + members * j->member_bytes;
    run_tasks(j, tasks);
    first->phase = 1;
    if (first->parts > 1) run_tasks(j, tasks / first->parts);
    free(memory);
}

void ga_cpu_run_nests(const ga_nest *nests, int count) {
    size_t bytes = count * sizeof(share);
    for (int i = 0; i < count; i++) bytes += table_bytes(&nests[i]);
    job j = {.shares = ga_malloc(bytes)};
    bool bound = j.shares;
    char *tables = bound ? (char *)(j.shares + count) : NULL;
    for (int i = 0; i < count && bound; tables += table_bytes(&nests[i++]))
        bound = bind_program(&j.shares[i].program, &nests[i], tables);
    if (bound) run_job(&j, count);
    free(j.shares);
}
