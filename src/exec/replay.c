#include "exec/replay.h"

#include <math.h>
#include <stdlib.h>

#include "core/spin.h"
#include "exec/faults.h"
#include "exec/takes.h"
#include "graph/checks.h"
#include "graph/graph.h"
#include "graph/maps.h"
#include "graph/opaque.h"

// Takes, and what a backend keeps for each command: see ga_nest's `memo`. One thread at a time may use them,
// so a recording has as many sets as replays have ever run at once.
typedef struct ga_memos {
    struct ga_memos *next;
    ga_take *takes;
    ga_view *fault_cell; // on a GPU, if the commands check positions
    void *of[];
} memos;

// The parameters of the call.
typedef struct {
    ga_recording *recording;
    uint32_t check; // the number of all its checks
    ga_draw starts[];
} replay;

// NULL on failure.
static memos *take_memos(ga_recording *recording) {
    ga_lock(&recording->object.lock);
    memos *own = recording->idle;
    if (own) recording->idle = own->next;
    ga_unlock(&recording->object.lock);
    return own ? own : ga_alloc(sizeof *own + recording->schedule->commands.count * sizeof(void *));
}

static void return_memos(ga_recording *recording, memos *own) {
    ga_lock(&recording->object.lock);
    own->next = recording->idle;
    recording->idle = own;
    ga_unlock(&recording->object.lock);
}

void ga_forget_replays(ga_recording *recording) {
    for (memos *own = recording->idle, *next = NULL; own; own = next) {
        next = own->next;
        for (int i = 0; i < recording->schedule->commands.count; i++) ga_release(own->of[i]);
        ga_free_takes(own->takes);
        ga_release(own->fault_cell);
        free(own);
    }
}

static ga_issuer issuer_of(const ga_recording *recording) {
    return (ga_issuer){recording->schedule, recording->offsets.at, .parameters = recording->parameters.at};
}

void ga_prepare_recording(ga_recording *recording) {
    size_t mark = ga_scope();
    ga_issuer issuer = issuer_of(recording);
    if (ga_start_issuer(&issuer, 0)) ga_prepare_commands(&issuer, recording->schedule->commands.count, true);
    ga_scope_end(mark, NULL);
}

// Running.

static void *copy_of(const void *table, size_t bytes) {
    void *copy = ga_scratch(bytes);
    return copy ? memcpy(copy, table, bytes) : NULL;
}

static void renew_draws_and_checks(ga_issuer *issuer, const replay *call) {
    const ga_recording *recording = call->recording;
    ga_parameter *parameters =
        copy_of(recording->parameters.at, recording->parameters.count * sizeof *parameters);
    dim_t *offsets = copy_of(recording->offsets.at, recording->offsets.count * sizeof *offsets);
    for (int i = 0; parameters && offsets && i < recording->fresh.count; i++) {
        int v = recording->fresh.at[i];
        ga_parameter *own = &parameters[v];
        if (recording->nodes.at[v].kind == GA_CHECK) {
            if (!issuer->host) continue;
            own->value.u32 += call->check;
            offsets[recording->nodes.at[v].first_offset] = ga_fault_entry(call->check);
        } else {
            const ga_draw *start = &call->starts[own->draw.seed];
            own->draw.seed = start->seed;
            own->draw.counter += start->counter;
        }
    }
    issuer->parameters = parameters;
    issuer->offsets = offsets;
}

// Where the commands write their faults; NULL on failure.
static const ga_buffer *place_for_faults(const ga_issuer *issuer, memos *own) {
    const ga_buffer *log = ga_fault_log();
    if (issuer->host) return log;
    if (!own->fault_cell) own->fault_cell = ga_retain(ga_new_fault_cell());
    if (ga_failed()) return NULL;
    ga_order_write(&own->fault_cell->buffer->marks);
    return own->fault_cell->buffer;
}

// Returns whether the commands check positions.
static bool find_memory(const ga_issuer *issuer, const ga_recording *recording, memos *own,
                        const ga_operand *ports) {
    bool checks = false;
    for (int i = 0; i < recording->ports.count; i++)
        if (ga_assert(!ports[i].offset)) issuer->memory[recording->ports.at[i].buffer] = ports[i].memory;
    for (int i = 0; i < recording->schedule->buffers.count && !ga_failed(); i++) {
        const ga_planned_buffer *planned = &recording->schedule->buffers.at[i];
        const ga_buffer *log = planned->source == GA_FAULT_LOG ? place_for_faults(issuer, own) : NULL;
        if (log) issuer->memory[i] = log->memory, checks = true;
        if (planned->source == GA_NEW_BUFFER && !issuer->memory[i])
            issuer->memory[i] = ga_device_scratch((size_t)planned->count * ga_size(planned->type));
    }
    return checks;
}

static void run_replay(const ga_invocation *invocation) {
    const replay *call = invocation->parameters;
    ga_recording *recording = call->recording;
    ga_issuer issuer = issuer_of(recording);
    if (!ga_start_issuer(&issuer, 0)) return;
    if (recording->engines.count || (issuer.host && recording->fresh.count))
        renew_draws_and_checks(&issuer, call);
    memos *own = ga_failed() ? NULL : take_memos(recording);
    if (!own) return;
    bool checks = find_memory(&issuer, recording, own, invocation->outputs);
    issuer.memos = own->of;
    if (!ga_failed()) ga_issue_take(&own->takes, &issuer, recording->varies.at);
    if (own->fault_cell) ga_forward_fault(own->fault_cell, call->check);
    // It may not have been cleared.
    if (ga_failed()) ga_release(own->fault_cell), own->fault_cell = NULL;
    return_memos(recording, own);
    if (checks) ga_expect_faults();

    // The flush counts all of each output as written. The count is unsigned, so adding can lower it.
    size_t written = recording->schedule->bytes_written;
    for (const ga_operand *port = invocation->outputs; port < invocation->inputs; port++)
        written -= (size_t)ga_count(port->shape) * ga_size(port->type);
    ga_count_written(written);
}

// Building.

static ga_array *start_of(const ga_recording *recording, const ga_recorded_port *port,
                          ga_array *const *inputs) {
    const ga_planned_buffer *planned = &recording->schedule->buffers.at[port->buffer];
    if (port->input != GA_NONE) return ga_laid_out(inputs[port->input], GA_ALIGNED);
    if (port->frozen) return port->frozen;
    // It has the form of an output that ends there.
    const ga_recorded_output *output = recording->outputs.at;
    while (output->port != port - recording->ports.at) output++;
    ga_assert(ga_count(output->shape) * ga_size(output->type) == planned->count * ga_size(planned->type));
    return ga_new(output->type, output->shape);
}

static bool has_checks(const ga_recording *recording) {
    for (int i = 0; i < recording->fresh.count; i++)
        if (recording->nodes.at[recording->fresh.at[i]].kind == GA_CHECK) return true;
    return false;
}

void ga_replay(ga_array **outputs, ga_recording *recording, ga_array *const *inputs, const ga_draw *starts) {
    static const ga_callee callee = {.name = "a recorded function", .run = run_replay};
    size_t start_bytes = recording->engines.count * sizeof *starts;
    int count = recording->ports.count, written = recording->written_ports;
    replay *call = ga_scratch(sizeof *call + start_bytes);
    ga_array **ports = ga_scratch(count * sizeof(ga_array *));
    if (!call || !ports) return;
    bool checks = has_checks(recording);
    *call = (replay){recording, checks ? ga_new_check() : 0};
    if (start_bytes) memcpy(call->starts, starts, start_bytes);
    for (int i = 0; i < count; i++) ports[i] = start_of(recording, &recording->ports.at[i], inputs);

    // However little work it is, it starts at the call.
    ga_opaque *invoked = ga_invoke(
        (ga_opaque_call){&callee, call, sizeof *call + start_bytes, written, count - written, INFINITY},
        ports);
    if (invoked) invoked->kept = ga_retain(recording);
    for (int i = 0; i < written && checks && !ga_failed(); i++)
        ga_add_checks(&ports[i]->checks, ga_checks_numbered(call->check));

    for (int i = 0; i < recording->outputs.count; i++) {
        const ga_recorded_output *output = &recording->outputs.at[i];
        ga_array *x = output->port == GA_NONE ? ga_twin(output->frozen) : ports[output->port];
        outputs[i] = ga_reshape(x->type == output->type ? x : ga_reinterpret(x, output->type), output->shape);
    }
}
