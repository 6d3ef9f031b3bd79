#include "exec/run.h"

#include "core/buffer.h"
#include "core/spin.h"
#include "exec/faults.h"
#include "exec/issue.h"
#include "graph/opaque.h"

typedef struct {
    ga_flush *flush;
    const ga_snapshot *snapshot;
    const ga_schedule *schedule;
    ga_issuer issuer;
    bool checks;
    ga_buffer **buffers;
    ga_view **views; // for each result, until it is published
    ga_take *take;   // that issues all the commands at once, or null
} run;

static ga_array *node_at(const run *r, int v) { return r->snapshot->states.at[v].node; }

// Preparing.

// Lends the node's reserved buffer, or null.
static ga_buffer *reserved_for(ga_array *x) {
    if (!x->reserved) return NULL;
    ga_lock(&x->object.lock);
    ga_buffer *buffer = ga_retain(x->reserved);
    ga_unlock(&x->object.lock);
    return ga_defer(buffer);
}

static ga_buffer *find_buffer(run *r, const ga_planned_buffer *planned) {
    if (planned->source == GA_INPUT_BUFFER) return r->snapshot->states.at[planned->node].view->buffer;
    if (planned->source == GA_FAULT_LOG) return r->checks = true, ga_fault_log();
    ga_buffer *reserved = planned->node == GA_NONE ? NULL : reserved_for(node_at(r, planned->node));
    if (reserved) return reserved;
    return ga_defer(
        ga_buffer_new(planned->workspace ? GA_WORK : GA_ARRAYS, planned->count, ga_size(planned->type)));
}

// NULL on failure.
static ga_buffer *buffer_at(run *r, int number) {
    ga_buffer **buffer = &r->buffers[number];
    if (!*buffer && (*buffer = find_buffer(r, &r->schedule->buffers.at[number])))
        r->issuer.memory[number] = (*buffer)->memory;
    return *buffer;
}

static int ports_of(const run *r, const ga_command *command) {
    const ga_opaque *call = command->role == GA_CALL ? node_at(r, command->node)->opaque : NULL;
    return call ? call->outputs + call->inputs : 0;
}

static void allocate_for(run *r, const ga_command *command) {
    for (int i = 0; i < command->nest.access_count; i++)
        if (ga_in_memory(&command->nest.accesses[i])) buffer_at(r, command->nest.accesses[i].buffer);
    for (int i = 0; i < ports_of(r, command); i++) {
        int number = r->schedule->operands.at[command->first_operand + i].buffer;
        if (number != GA_NONE) buffer_at(r, number);
    }
}

static void prepare(run *r, ga_habits *habits, int commands, int results, bool fresh) {
    const ga_schedule *schedule = r->schedule;
    for (int i = 0; i < commands && !ga_failed(); i++) allocate_for(r, &schedule->commands.at[i]);
    for (int i = 0; i < results && !ga_failed(); i++) {
        const ga_result *result = &schedule->results.at[i];
        ga_region region = ga_bound_region(&result->place, r->snapshot->offsets.at);
        r->views[i] = ga_view_new(buffer_at(r, result->place.buffer), &region, result->part);
        // Dropping it may call a memory manager back, which must wait until the claims are dropped.
        reserved_for(node_at(r, result->node));
    }
    // No callback, which might flush, comes after this.
    if (habits) r->take = ga_take_of_habit(habits, &r->issuer, r->snapshot);
    if (!r->take) ga_prepare_commands(&r->issuer, commands, fresh);
}

// Issuing.

// Has the stream follow the work of others on the command's buffers.
static void order(const run *r, const ga_command *command) {
    const ga_nest *nest = &command->nest;
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        if (ga_moves_memory(step) && nest->accesses[step->item].like == step->item)
            (step->action == GA_DO_STORE ? ga_order_write : ga_order_read)(
                &r->buffers[nest->accesses[step->item].buffer]->marks);
    for (int i = 0; i < ports_of(r, command); i++) {
        int number = r->schedule->operands.at[command->first_operand + i].buffer;
        bool output = i < node_at(r, command->node)->opaque->outputs;
        if (number != GA_NONE) (output ? ga_order_write : ga_order_read)(&r->buffers[number]->marks);
    }
}

static void publish(run *r, int first, int end) {
    for (int i = first; i < end; i++) {
        ga_publish(node_at(r, r->schedule->results.at[i].node), r->views[i]);
        r->views[i] = NULL;
    }
}

static void issue(run *r, int commands, int results) {
    const ga_schedule *schedule = r->schedule;
    int published = 0;
    for (int first = 0, end = 0; first < commands && !ga_failed(); first = end) {
        end = r->take ? commands : ga_launch_end(schedule, first);
        const ga_command *last = &schedule->commands.at[end - 1];
        const ga_result *result = schedule->results.at + published,
                        *result_end = schedule->results.at + last->result_end;
        bool overwrites = false;
        for (int i = first; i < end; i++) overwrites |= schedule->commands.at[i].overwrites;
        r->flush->overwriting_end = result_end;
        atomic_store_explicit(&r->flush->overwriting, overwrites ? result : NULL, memory_order_release);
        for (int i = first; i < end && !r->issuer.host; i++) order(r, &schedule->commands.at[i]);
        if (r->take)
            ga_run_take(r->take, &r->issuer, NULL);
        else
            ga_issue_launch(&r->issuer, first, end);
        if (!ga_failed()) publish(r, published, last->result_end);
        published = last->result_end;
        // Memory runs out before anything is written.
        for (; ga_failed() && ga_call.error != AF_ERR_NO_MEM && overwrites && result < result_end; result++)
            node_at(r, result->node)->lost = ga_call.error;
    }
    atomic_store_explicit(&r->flush->overwriting, NULL, memory_order_release);
    if (r->checks) ga_expect_faults();
    if (!ga_failed()) publish(r, published, results);
}

// What later snapshots will want to know of the nodes that stay pending.
static void note_survivors(const run *r, bool all_computed) {
    for (int i = 0; i < r->schedule->survivors.count; i++) {
        const ga_survivor *survivor = &r->schedule->survivors.at[i];
        ga_array *x = node_at(r, survivor->node);
        if (survivor->in_order) x->in_order = true;
        if (all_computed)
            atomic_store_explicit(&x->computed, ga_min(x->computed + survivor->elements, 2 * x->count),
                                  memory_order_relaxed);
    }
}

bool ga_run(ga_flush *f, ga_habits *habits, const ga_schedule *schedule, int count, bool fresh) {
    bool all = count == schedule->commands.count;
    int results = all ? schedule->results.count : schedule->commands.at[count - 1].result_end;
    run r = {f, &f->snapshot, schedule,
             .issuer = {schedule, f->snapshot.offsets.at, .states = f->snapshot.states.at}};
    r.buffers = ga_start_issuer(&r.issuer, schedule->buffers.count + results);
    if (!r.buffers) return true;
    r.views = (ga_view **)(r.buffers + schedule->buffers.count);
    prepare(&r, all && !fresh ? habits : NULL, count, results, fresh);
    bool holds = ga_failed() || ga_claim(f, schedule, results);
    if (holds && !ga_failed()) {
        issue(&r, count, results);
        note_survivors(&r, all && !ga_failed());
        if (all) ga_count_written(schedule->bytes_written);
    }
    for (int i = 0; i < results; i++) ga_release(r.views[i]);
    return holds;
}
