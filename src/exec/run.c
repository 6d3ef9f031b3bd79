#include "exec/run.h"

#include "codegen/grid.h"
#include "core/buffer.h"
#include "core/spin.h"
#include "exec/faults.h"
#include "graph/opaque.h"

typedef struct {
    ga_flush *flush;
    const ga_snapshot *snapshot;
    const ga_schedule *schedule;
    const ga_host *host; // if the device runs nests without compiling them
    bool checks;

    ga_buffer **buffers;
    ga_view **views;        // for each result, until it is published
    ga_launches **launches; // for each kernel that is compiled
    ga_access *accesses;    // of the nest that is bound
    ga_value *values;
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

// NULL on failure.
static ga_buffer *buffer_at(run *r, int number) {
    const ga_planned_buffer *planned = &r->schedule->buffers.at[number];
    ga_buffer **buffer = &r->buffers[number];
    if (*buffer) return *buffer;
    if (planned->source == GA_INPUT_BUFFER)
        return *buffer = r->snapshot->states.at[planned->node].view->buffer;
    if (planned->source == GA_FAULT_LOG) return r->checks = true, *buffer = ga_fault_log();
    if (planned->node != GA_NONE) *buffer = reserved_for(node_at(r, planned->node));
    if (!*buffer)
        *buffer = ga_defer(
            ga_buffer_new(planned->workspace ? GA_WORK : GA_ARRAYS, planned->count, ga_size(planned->type)));
    return *buffer;
}

// The bound nest lasts until the next is bound.
static void bind(run *r, ga_nest *bound, const ga_nest *nest) {
    *bound = *nest;
    bound->accesses = r->accesses;
    bound->values = r->values;
    for (int i = 0; i < nest->access_count; i++) {
        const ga_access *planned = &nest->accesses[i];
        ga_access *access =
            memcpy(&r->accesses[i], planned, offsetof(ga_access, terms) + planned->count * sizeof(ga_term));
        access->base += r->snapshot->offsets.at[access->formula];
        if (ga_in_memory(access))
            access->memory = r->buffers[access->buffer]->memory;
        else if (node_at(r, access->source)->kind == GA_RANDOM)
            access->draw = node_at(r, access->source)->draw;
    }
    for (int i = 0; i < nest->value_count; i++)
        r->values[i] =
            nest->value_sources[i] == GA_NONE ? nest->values[i] : node_at(r, nest->value_sources[i])->value;
}

// False on failure.
static bool allocate_for(run *r, const ga_nest *nest) {
    for (int i = 0; i < nest->access_count; i++)
        if (ga_in_memory(&nest->accesses[i])) buffer_at(r, nest->accesses[i].buffer);
    return !ga_failed();
}

static void compile_together(run *r, int commands) {
    ga_orders orders = {0};
    for (int i = 0; i < commands; i++) {
        const ga_command *command = &r->schedule->commands.at[i];
        if (command->role == GA_CALL || !allocate_for(r, &command->nest)) continue;
        ga_nest bound;
        bind(r, &bound, &command->nest);
        ga_order_nest(&orders, &bound);
    }
    ga_fulfil_orders(&orders);
}

static void prepare_kernel(run *r, int number) {
    const ga_nest *nest = &r->schedule->commands.at[number].nest;
    if (!allocate_for(r, nest) || r->host) return;
    ga_nest bound;
    bind(r, &bound, nest);
    r->launches[number] = ga_prepare_launches(&bound);
}

static void prepare_call(run *r, const ga_command *command) {
    const ga_opaque *call = node_at(r, command->node)->opaque;
    const ga_place *places = r->schedule->operands.at + command->first_operand;
    for (int i = 0; i < call->outputs + call->inputs; i++)
        if (places[i].buffer != GA_NONE) buffer_at(r, places[i].buffer);
    if (call->callee->prepare && !ga_failed()) call->callee->prepare(call->parameters);
}

static void prepare(run *r, int commands, int results) {
    const ga_schedule *schedule = r->schedule;
    for (int i = 0; i < commands && !ga_failed(); i++) {
        if (schedule->commands.at[i].role == GA_CALL)
            prepare_call(r, &schedule->commands.at[i]);
        else
            prepare_kernel(r, i);
    }
    for (int i = 0; i < results && !ga_failed(); i++) {
        const ga_result *result = &schedule->results.at[i];
        ga_region region = ga_bound_region(&result->place, r->snapshot->offsets.at);
        r->views[i] = ga_view_new(buffer_at(r, result->place.buffer), &region, result->part);
        // Dropping it may call a memory manager back, which must wait until the claims are dropped.
        reserved_for(node_at(r, result->node));
    }
}

// Issuing.

static void issue_kernel(run *r, int number) {
    const ga_nest *nest = &r->schedule->commands.at[number].nest;
    if (r->host) {
        ga_nest bound;
        bind(r, &bound, nest);
        r->host->run_nest(&bound);
        ga_count_launch();
        return;
    }
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        if (ga_reads_memory(step) || step->action == GA_DO_STORE)
            (step->action == GA_DO_STORE ? ga_order_write : ga_order_read)(
                &r->buffers[nest->accesses[step->item].buffer]->marks);
    ga_issue_launches(r->launches[number]);
}

static void issue_call(const run *r, const ga_command *command) {
    const ga_opaque *call = node_at(r, command->node)->opaque;
    ga_operand operands[GA_MAX_PORTS];
    for (int i = 0; i < call->outputs + call->inputs; i++) {
        const ga_place *place = &r->schedule->operands.at[command->first_operand + i];
        ga_operand *operand = &operands[i];
        *operand = (ga_operand){.type = call->ports[i].type, .shape = call->ports[i].shape};
        if (place->buffer == GA_NONE) continue;
        ga_buffer *buffer = r->buffers[place->buffer];
        (i < call->outputs ? ga_order_write : ga_order_read)(&buffer->marks);
        operand->memory = buffer->memory;
        operand->offset = place->region.offset + r->snapshot->offsets.at[place->formula];
        memcpy(operand->strides, place->region.strides, sizeof operand->strides);
    }
    size_t mark = ga_scope();
    if (!ga_failed())
        call->callee->run(&(ga_invocation){call->parameters, operands, operands + call->outputs});
    ga_scope_end(mark, NULL);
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
    for (int i = 0; i < commands && !ga_failed(); i++) {
        const ga_command *command = &schedule->commands.at[i];
        const ga_result *first = schedule->results.at + published,
                        *end = schedule->results.at + command->result_end;
        r->flush->overwriting_end = end;
        atomic_store_explicit(&r->flush->overwriting, command->overwrites ? first : NULL,
                              memory_order_release);
        if (command->role == GA_CALL)
            issue_call(r, command);
        else
            issue_kernel(r, i);
        if (!ga_failed()) publish(r, published, command->result_end);
        published = command->result_end;
        // Memory runs out before anything is written.
        for (; ga_failed() && ga_call.error != AF_ERR_NO_MEM && command->overwrites && first < end; first++)
            node_at(r, first->node)->lost = ga_call.error;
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

// The run's tables share one block.
static void *table(char **block, size_t count, size_t size) {
    void *start = *block;
    *block += count * size;
    return start;
}

bool ga_run(ga_flush *f, const ga_schedule *schedule, int count, bool fresh) {
    bool all = count == schedule->commands.count;
    int results = all ? schedule->results.count : schedule->commands.at[count - 1].result_end, accesses = 0,
        values = 0;
    for (int i = 0; i < count; i++) {
        accesses = (int)ga_max(accesses, schedule->commands.at[i].nest.access_count);
        values = (int)ga_max(values, schedule->commands.at[i].nest.value_count);
    }
    size_t pointers = (size_t)schedule->buffers.count + results + count;
    char *block =
        ga_scratch(pointers * sizeof(void *) + accesses * sizeof(ga_access) + values * sizeof(ga_value));
    if (!block) return true;
    memset(block, 0, pointers * sizeof(void *));
    run r = {f, &f->snapshot, schedule, ga_current()->backend->host, .checks = false};
    r.buffers = table(&block, schedule->buffers.count, sizeof(void *));
    r.views = table(&block, results, sizeof(void *));
    r.launches = table(&block, count, sizeof(void *));
    r.accesses = table(&block, accesses, sizeof(ga_access));
    r.values = table(&block, values, sizeof(ga_value));

    if (fresh && count > 1 && f->snapshot.device->compiles_in_parallel) compile_together(&r, count);
    prepare(&r, count, results);
    bool holds = ga_failed() || ga_claim(f, schedule, results);
    if (holds && !ga_failed()) {
        issue(&r, count, results);
        note_survivors(&r, all && !ga_failed());
        if (all) ga_count_written(schedule->bytes_written);
    }
    for (int i = 0; i < results; i++) ga_release(r.views[i]);
    return holds;
}
