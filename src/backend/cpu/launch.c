// Runs the nests of a launch: shares their rounds among the threads, as native code where there is some.
#include <math.h>
#include <string.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/native/tiers.h"
#include "backend/cpu/scatter.h"
#include "core/clock.h"
#include "core/stack.h"
#include "core/team.h"

// The least in a part, which pays for saving and combining its results. They are fixed, so that results do
// not depend on the number of threads.
enum {
    FOLDED_PART = 1 << 17, // elements
    COLUMN_PART = 256,     // rows
};

// What is the same for every binding of a nest.
typedef struct {
    ga_object object;
    ga_program program;
    ga_tier tier;
    dim_t batch; // rounds of loop 0 in a task
    int targets; // of its scatter, with a task for each; or 1
    bool custom; // it calls a custom kernel
    bool alone;  // one thread must run all the tasks of a target, in order
    ga_instruction instructions[];
} memo;

typedef struct {
    memo *memo;
    ga_program program;
    ga_box_function *native; // or null
    dim_t rounds, batch;     // blocks, or the boxes of native code
    dim_t task_end;          // counting those of the job's earlier programs
} share;

// The programs of one launch.
typedef struct {
    int count;
    char *memory;
    size_t member_bytes;
    bool alone;
    // If the one program's scatter has several targets: all but the first.
    char *copies;
    size_t copy_bytes;
    share shares[];
} job;

// Programs.

static void cut_into_parts(ga_program *p) {
    const ga_nest *nest = p->nest;
    dim_t inner = 1;
    for (int loop = 1; loop < nest->loop_count; loop++)
        if (ga_is_top(nest, loop)) inner = ga_max(inner, p->rounds[loop]);
    p->part_rounds = inner;
    dim_t least = !p->folded                                             ? COLUMN_PART
                  : p->folded == GA_ACROSS && p->tile[0] >= GA_FEW_LANES ? COLUMN_PART / p->tile[1]
                                                                         : FOLDED_PART / p->lanes;
    // The square root keeps both phases short, and so the rounding error of a sum.
    if (nest->splits) p->part_rounds = ga_min(inner, ga_max(least, (dim_t)sqrt((double)inner)));
    p->parts = ga_div_up(inner, p->part_rounds);
    for (int i = 0; i < nest->step_count && p->parts > 1; i++)
        p->partial_count += ga_accumulates(&nest->steps[i]) && ga_is_top(nest, nest->steps[i].item);
    p->partial_bytes = p->folded
                           ? GA_GROUP_LANES * sizeof(ga_value) * ga_groups(p->tile[p->folded == GA_ALONG])
                           : p->register_bytes;
}

// Steps times elements, in one part of one round of loop 0.
static double work_of_a_round(const ga_program *p) {
    const ga_nest *nest = p->nest;
    double work = 0;
    for (int i = 0; i < nest->step_count; i++) {
        double own =
            (double)ga_max(p->lanes, GA_FEW_LANES) * (double)ga_max(nest->repeats, 1) * ga_weight_of(nest, i);
        for (int loop = p->instructions[i].loop; loop; loop = nest->loops[loop].parent)
            own *= (double)(ga_is_top(nest, loop) ? p->part_rounds : p->rounds[loop]);
        work += own;
    }
    return work;
}

static void destroy_memo(ga_object *object) {
    ga_release(((memo *)object)->tier.cached);
    free(object);
}

// NULL on failure.
static memo *make_memo(const ga_nest *nest) {
    memo *m = ga_malloc(sizeof *m + nest->step_count * sizeof(ga_instruction));
    if (!m) return NULL;
    *m = (memo){GA_OBJECT(destroy_memo), .program = {nest, ga_cpu_loops(), .instructions = m->instructions}};
    ga_program *p = &m->program;
    ga_choose_block(p);
    ga_make_instructions(p);
    cut_into_parts(p);
    double work = work_of_a_round(p);
    m->tier.work = work * (double)p->rounds[0] * (double)p->parts;
    m->batch = ga_task_size(p->rounds[0], work);
    m->targets = ga_scatter_targets(nest);
    for (int i = 0; i < nest->step_count; i++) m->custom |= nest->steps[i].action == GA_DO_CUSTOM;
    const ga_step *scatter = ga_scatter_of(nest);
    m->alone = scatter && ga_scatters_alone(scatter);
    return m;
}

// False on failure.
static bool bind(share *own, const ga_nest *nest) {
    if (!*nest->memo) *nest->memo = make_memo(nest);
    memo *m = own->memo = *nest->memo;
    if (!m) return false;
    own->program = m->program;
    own->program.nest = nest;
    own->native = ga_native_code(&m->tier, &own->program);
    bool own_boxes = own->native && !m->tier.boxes.are_blocks;
    own->rounds = own_boxes ? m->tier.boxes.count : m->program.rounds[0];
    own->batch = own_boxes ? 1 : m->batch;
    return !ga_failed();
}

// Jobs.

static void run_task(void *data, dim_t number, int member) {
    const job *j = data;
    const share *own = j->shares;
    while (number >= own->task_end) own++;
    if (own > j->shares) number -= own[-1].task_end;
    const ga_program *p = &own->program;
    dim_t parts = p->phase ? 1 : p->parts, first = number / parts * own->batch;
    ga_task task = {j->memory + member * j->member_bytes, first, ga_min(first + own->batch, own->rounds),
                    number % parts, j->copies && number ? j->copies + (number - 1) * j->copy_bytes : NULL};
    if (task.scattered) ga_clear_copy(p, task.scattered);
    if (own->native && !p->phase)
        ga_run_boxes(own->native, &own->memo->tier.boxes, p, &task);
    else
        ga_interpret(p, &task);
}

static void run_tasks(job *j, dim_t count) {
    for (dim_t task = 0; task < count && j->alone; task++) run_task(j, task, 0);
    if (!j->alone) ga_parallel(count, run_task, j);
}

// Only a program that has its launch to itself is cut into parts, or has copies of a target.
static void run_job(void *data) {
    job *j = data;
    ga_program *first = &j->shares->program;
    int targets = j->count == 1 ? j->shares->memo->targets : 1;
    if (targets > 1) j->shares->batch = ga_div_up(j->shares->rounds, targets);
    dim_t tasks = 0;
    for (share *own = j->shares; own < j->shares + j->count; own++) {
        const ga_program *p = &own->program;
        own->task_end = tasks += ga_div_up(own->rounds, own->batch) * p->parts;
        size_t bytes = own->native ? own->memo->tier.boxes.task_bytes : ga_machine_bytes(p);
        j->member_bytes = (size_t)ga_max((dim_t)j->member_bytes, (dim_t)bytes);
        j->alone |= own->memo->alone && targets == 1;
    }
    j->alone |= tasks == j->count;
    j->copy_bytes = targets > 1 ? ga_copy_bytes(first->nest) : 0;
    size_t machines = (j->alone ? 1 : (size_t)ga_team_size()) * j->member_bytes;
    size_t partials = first->rounds[0] * first->parts * first->partial_count * 2 * first->partial_bytes;
    char *memory = ga_malloc(GA_LINE + machines + partials + (tasks - 1) * j->copy_bytes);
    if (!memory) return;
    j->memory = ga_next_line(memory);
    first->partials = j->memory + machines;
    j->copies = targets > 1 ? first->partials + partials : NULL;
    run_tasks(j, tasks);
    if (j->copies) ga_merge_copies(first, j->copies, (int)tasks - 1);
    first->phase = 1;
    if (first->parts > 1) run_tasks(j, tasks / first->parts);
    free(memory);
}

// Each program that was interpreted is charged its share of the time.
static void charge(job *j, int64_t nanoseconds) {
    double work = 0;
    for (const share *own = j->shares; own < j->shares + j->count; own++) work += own->memo->tier.work;
    for (const share *own = j->shares; own < j->shares + j->count; own++)
        if (!own->native)
            ga_charge_tier(&own->memo->tier, (int64_t)((double)nanoseconds * own->memo->tier.work / work));
}

void ga_cpu_run_nests(const ga_nest *nests, int count) {
    job *j = ga_malloc(sizeof *j + count * sizeof(share));
    if (!j) return;
    *j = (job){.count = count};
    bool bound = true, deep = false, timed = false;
    for (int i = 0; i < count && (bound = bind(&j->shares[i], &nests[i])); i++) {
        deep |= j->shares[i].native || j->shares[i].memo->custom;
        timed |= !j->shares[i].native && !j->shares[i].memo->tier.final;
    }
    int64_t start = timed ? ga_nanoseconds() : 0;
    // Compiled code keeps its arrays on the stack.
    if (bound && deep) ga_with_stack(GA_VENDOR_STACK, run_job, j);
    if (bound && !deep) run_job(j);
    if (bound && timed) charge(j, ga_nanoseconds() - start);
    free(j);
}
