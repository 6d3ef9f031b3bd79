#include "exec/issue.h"

#include "codegen/grid.h"
#include "graph/opaque.h"

void *ga_start_issuer(ga_issuer *issuer, int spare) {
    const ga_schedule *schedule = issuer->schedule;
    ga_launch_size most = schedule->largest;
    size_t pointers = (size_t)spare + schedule->buffers.count + schedule->commands.count;
    char *block = ga_scratch(pointers * sizeof(void *) + most.nests * sizeof(ga_nest) +
                             most.accesses * sizeof(ga_access) + most.values * sizeof(ga_value) +
                             most.ports * sizeof(ga_operand));
    const ga_context *context = ga_current();
    if (!block || !context) return NULL;
    memset(block, 0, pointers * sizeof(void *));
    void *own = ga_carve(&block, spare, sizeof(void *));
    issuer->memory = ga_carve(&block, schedule->buffers.count, sizeof(void *));
    issuer->launches = ga_carve(&block, schedule->commands.count, sizeof(void *));
    issuer->nests = ga_carve(&block, most.nests, sizeof(ga_nest));
    issuer->accesses = ga_carve(&block, most.accesses, sizeof(ga_access));
    issuer->values = ga_carve(&block, most.values, sizeof(ga_value));
    issuer->operands = ga_carve(&block, most.ports, sizeof(ga_operand));
    issuer->host = context->backend->host;
    return own;
}

// Binding.

static const ga_parameter *parameter_of(const ga_issuer *issuer, int v) {
    return issuer->states ? &issuer->states[v].node->parameter : &issuer->parameters[v];
}

static void bind_nest(const ga_issuer *issuer, ga_nest *bound, const ga_nest *nest) {
    for (int i = 0; i < nest->access_count; i++) {
        const ga_access *planned = &nest->accesses[i];
        ga_access *access = memcpy(&bound->accesses[i], planned,
                                   offsetof(ga_access, terms) + planned->count * sizeof(ga_term));
        access->base += issuer->offsets[access->formula];
        if (ga_in_memory(access))
            access->memory = issuer->memory[access->buffer];
        else if (access->draws)
            access->draw = parameter_of(issuer, access->source)->draw;
        if (access->next_source)
            access->advance = parameter_of(issuer, access->next_source)->draw.counter - access->draw.counter;
    }
    for (int i = 0; i < nest->value_count; i++) {
        int source = nest->value_sources[i];
        bound->values[i] = source == GA_NONE ? nest->values[i] : parameter_of(issuer, source)->value;
    }
}

// The nests of one launch, which last until the next is bound.
static const ga_nest *bind(const ga_issuer *issuer, int first, int end) {
    ga_access *accesses = issuer->accesses;
    ga_value *values = issuer->values;
    for (int i = first; i < end; i++) {
        const ga_nest *nest = &issuer->schedule->commands.at[i].nest;
        ga_nest *bound = &issuer->nests[i - first];
        *bound = *nest;
        bound->accesses = accesses;
        bound->values = values;
        if (issuer->memos) bound->memo = &issuer->memos[i];
        bind_nest(issuer, bound, nest);
        accesses += nest->access_count;
        values += nest->value_count;
    }
    return issuer->nests;
}

// Null for a kernel.
static const ga_opaque *call_of(const ga_issuer *issuer, int command) {
    const ga_command *own = &issuer->schedule->commands.at[command];
    return own->role == GA_CALL ? parameter_of(issuer, own->node)->opaque : NULL;
}

// Preparing.

static void compile_together(const ga_issuer *issuer, int count) {
    ga_orders orders = {0};
    for (int first = 0, end = 0; first < count && !ga_failed(); first = end) {
        end = ga_launch_end(issuer->schedule, first);
        if (!call_of(issuer, first)) ga_order_nests(&orders, bind(issuer, first, end), end - first);
    }
    ga_fulfil_orders(&orders);
}

void ga_prepare_launch(ga_issuer *issuer, int first, int end) {
    const ga_opaque *call = call_of(issuer, first);
    if (call && call->callee->prepare)
        call->callee->prepare(call->parameters);
    else if (!call && !issuer->host)
        issuer->launches[first] = ga_prepare_launches(bind(issuer, first, end), end - first);
}

void ga_prepare_commands(ga_issuer *issuer, int count, bool fresh) {
    if (fresh && count > 1 && ga_this_device()->compiles_in_parallel) compile_together(issuer, count);
    for (int first = 0, end = 0; first < count && !ga_failed(); first = end)
        ga_prepare_launch(issuer, first, end = ga_launch_end(issuer->schedule, first));
}

// Issuing.

static void issue_call(const ga_issuer *issuer, const ga_opaque *call, const ga_place *places) {
    ga_operand *operands = issuer->operands;
    for (int i = 0; i < call->outputs + call->inputs; i++) {
        operands[i] = (ga_operand){.type = call->ports[i].type, .shape = call->ports[i].shape};
        if (places[i].buffer == GA_NONE) continue;
        operands[i].memory = issuer->memory[places[i].buffer];
        operands[i].offset = places[i].region.offset + issuer->offsets[places[i].formula];
        memcpy(operands[i].strides, places[i].region.strides, sizeof operands[i].strides);
    }
    size_t mark = ga_scope();
    call->callee->run(&(ga_invocation){call->parameters, operands, operands + call->outputs});
    ga_scope_end(mark, NULL);
}

void ga_issue_launch(const ga_issuer *issuer, int first, int end) {
    const ga_schedule *schedule = issuer->schedule;
    const ga_opaque *call = call_of(issuer, first);
    if (ga_failed()) return;
    if (call) {
        issue_call(issuer, call, schedule->operands.at + schedule->commands.at[first].first_operand);
    } else if (issuer->host) {
        issuer->host->run_nests(bind(issuer, first, end), end - first);
        ga_count_launches(1);
    } else {
        ga_issue_launches(issuer->launches[first]);
    }
}
