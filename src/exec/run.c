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
    ga_launches **launches; // at the first command of each kernel that is compiled
    ga_nest *nests;         // of the launch that is bound,
    ga_access *accesses;    // and their tables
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

static void bind_nest(const run *r, ga_nest *bound, const ga_nest *nest) {
    for (int i = 0; i < nest->access_count; i++) {
        const ga_access *planned = &nest->accesses[i];
        ga_access *access = memcpy(&bound->accesses[i], planned,
                                   offsetof(ga_access, terms) + planned->count * sizeof(ga_term));
        access->base += r->snapshot->offsets.at[access->formula];
        if (ga_in_memory(access))
            access->memory = r->buffers[access->buffer]->memory;
        else if (node_at(r, access->source)->kind == GA_RANDOM)
            access->draw = node_at(r, access->source)->draw;
        if (access->next_source)
            access->advance = node_at(r, access->next_source)->draw.counter - access->draw.counter;
    }
    for (int i = 0; i < nest->value_count; i++)
        bound->values[i] =
            nest->value_sources[i] == GA_NONE ? nest->values[i] : node_at(r, nest->value_sources[i])->value;
}

// The nests of one launch, which last until the next is bound.
static const ga_nest *bind(const run *r, int first, int end) {
    ga_access *accesses = r->accesses;
    ga_value *values = r->values;
    for (int i = first; i < end; i++) {
        const ga_nest *nest = &r->schedule->commands.at[i].nest;
        ga_nest *bound = &r->nests[i - first];
        *bound = *nest;
        bound->accesses = accesses;
        bound->values = values;
        bind_nest(r, bound, nest);
        accesses += nest->access_count;
        values += nest->value_count;
    }
    return r->nests;
}

// False on failure.
static bool allocate_for(run *r, int first, int end) {
    for (const ga_command *own = r->schedule->commands.at + first; own < r->schedule->commands.at + end;
         own++)
        for (int i = 0; i < own->nest.access_count; i++)
            if (ga_in_memory(&own->nest.accesses[i])) buffer_at(r, own->nest.accesses[i].buffer);
    return !ga_failed();
}

static void compile_together(run *r, int commands) {
    ga_orders orders = {0};
    for (int first = 0, end = 0; first < commands; first = end) {
        end = ga_launch_end(r->schedule, first);
        if (r->schedule->commands.at[first].role != GA_CALL && allocate_for(r, first, end))
            ga_order_nests(&orders, bind(r, first, end), end - first);
    }
    ga_fulfil_orders(&orders);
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
    for (int first = 0, end = 0; first < commands && !ga_failed(); first = end) {
        end = ga_launch_end(schedule, first);
        if (schedule->commands.at[first].role == GA_CALL)
            prepare_call(r, &schedule->commands.at[first]);
        else if (allocate_for(r, first, end) && !r->host)
            r->launches[first] = ga_prepare_launches(bind(r, first, end), end - first);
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

static void issue_kernel(run *r, int first, int end) {
    if (r->host) {
        r->host->run_nests(bind(r, first, end), end - first);
        ga_count_launch();
        return;
    }
    for (int i = first; i < end; i++) {
        const ga_nest *nest = &r->schedule->commands.at[i].nest;
        for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
            if (ga_moves_memory(step) && nest->accesses[step->item].like == step->item)
                (step->action == GA_DO_STORE ? ga_order_write : ga_order_read)(
                    &r->buffers[nest->accesses[step->item].buffer]->marks);
    }
    ga_issue_launches(r->launches[first]);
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
    for (int first = 0, end = 0; first < commands && !ga_failed(); first = end) {
        end = ga_launch_end(schedule, first);
        const ga_command *last = &schedule->commands.at[end - 1];
        const ga_result *result = schedule->results.at + published,
                        *result_end = schedule->results.at + last->result_end;
        bool overwrites = false;
        for (int i = first; i < end; i++) overwrites |= schedule->commands.at[i].overwrites;
        r->flush->overwriting_end = result_end;
        atomic_store_explicit(&r->flush->overwriting, overwrites ? result : NULL, memory_order_release);
        if (last->role == GA_CALL)
            issue_call(r, last);
        else
            issue_kernel(r, first, end);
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

typedef struct {
    dim_t nests, accesses, values;
} launch_size;

static launch_size largest_launch(const ga_schedule *schedule) {
    launch_size most = {0}, own = {0};
    for (const ga_command *c = schedule->commands.at; c < schedule->commands.at + schedule->commands.count;
         c++) {
        if (!c->beside) own = (launch_size){0};
        most.nests = ga_max(most.nests, ++own.nests);
        most.accesses = ga_max(most.accesses, own.accesses += c->nest.access_count);
        most.values = ga_max(most.values, own.values += c->nest.value_count);
    }
    return most;
}

// The run's tables share one block.
static void *table(char **block, size_t count, size_t size) {
    void *start = *block;
    *block += count * size;
    return start;
}

bool ga_run(ga_flush *f, const ga_schedule *schedule, int count, bool fresh) {
    bool all = count == schedule->commands.count;
    int results = all ? schedule->results.count : schedule->commands.at[count - 1].result_end;
    launch_size most = largest_launch(schedule);
    size_t pointers = (size_t)schedule->buffers.count + results + count;
    char *block = ga_scratch(pointers * sizeof(void *) + most.nests * sizeof(ga_nest) +
                             most.accesses * sizeof(ga_access) + most.values * sizeof(ga_value));
    if (!block) return true;
    memset(block, 0, pointers * sizeof(void *));
    run r = {f, &f->snapshot, schedule, ga_current()->backend->host, .checks = false};
    r.buffers = table(&block, schedule->buffers.count, sizeof(void *));
    r.views = table(&block, results, sizeof(void *));
    r.launches = table(&block, count, sizeof(void *));
    r.nests = table(&block, most.nests, sizeof(ga_nest));
    r.accesses = table(&block, most.accesses, sizeof(ga_access));
    r.values = table(&block, most.values, sizeof(ga_value));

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
