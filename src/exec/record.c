// Makes a recording of what a body has built.
#include <stdlib.h>

#include "core/gate.h"
#include "core/hash.h"
#include "core/settings.h"
#include "exec/eval.h"
#include "exec/replay.h"
#include "exec/snapshot.h"
#include "graph/checks.h"
#include "graph/graph.h"
#include "graph/maps.h"
#include "graph/opaque.h"

_Thread_local ga_recorder *ga_this_recorder;
ga_recording_counts ga_recordings;

typedef struct {
    const ga_body_graph *graph;
    ga_recording *recording;
    ga_array **results; // the graph's, each with a buffer to itself
    ga_flush flush;     // for its snapshot
    int *input_of;      // for each evaluated node, the number of its placeholder, or GA_NONE
    int *port_of;       // for each of the schedule's buffers, or GA_NONE
} maker;

static void destroy(ga_object *object) {
    ga_recording *r = (ga_recording *)object;
    for (int v = 0; v < r->nodes.count; v++) {
        ga_parameter *own = &r->parameters.at[v];
        if (r->nodes.at[v].kind == GA_CUSTOM) ga_release(ga_custom_in(&own->value));
        if (r->nodes.at[v].kind != GA_OPAQUE || !own->opaque) continue;
        ga_release(own->opaque->kept);
        free(own->opaque);
    }
    for (int i = 0; i < r->outputs.count; i++) ga_release(r->outputs.at[i].frozen);
    for (int i = 0; i < r->ports.count; i++) ga_release(r->ports.at[i].frozen);
    for (int i = 0; i < r->engines.count; i++) ga_release(r->engines.at[i].engine);
    ga_forget_replays(r);
    ga_schedule_free(r->schedule);
    void *lists[] = {r->inputs.at, r->outputs.at, r->engines.at, r->offsets.at, r->parameters.at,
                     r->nodes.at,  r->fresh.at,   r->varies.at,  r->ports.at};
    for (int i = 0; i < GA_LENGTH(lists); i++) free(lists[i]);
    ga_recordings.bytes -= r->bytes;
    free(r);
}

// The graph.

// A slice may lie among other elements, so it is copied.
static ga_array *whole_result(ga_array *x) {
    const ga_array *source = x;
    while (source->recorder && source->kind == GA_RESHAPE) source = source->inputs[0];
    bool part = source->kind == GA_SLICE || source->kind == GA_STRIDED || source->kind == GA_LAID_OUT;
    return x->recorder && part ? ga_copy(x) : x;
}

static void free_phantom(ga_object *object) { free(object); }

// The planner takes it for an evaluated array. Nothing else can reach it any more.
static void give_phantom_view(ga_array *placeholder) {
    ga_buffer *buffer = placeholder->count ? ga_object_new(sizeof *buffer, free_phantom) : NULL;
    if (!buffer) return;
    buffer->context = placeholder->context;
    buffer->bytes = ga_bytes(placeholder);
    ga_region all = ga_packed_region(placeholder->type, placeholder->shape);
    ga_view *view = ga_view_new(buffer, &all, false);
    if (view) ga_publish(placeholder, view);
}

// Whether a node that is the same in every call is better computed once. Arithmetic on positions is not, nor
// is a value far larger than what it is made from.
static bool is_worth_freezing(const ga_array *x) {
    return x->kind == GA_RANDOM || x->kind == GA_REDUCE || x->kind == GA_CHECK || ga_is_owed(x->kind) ||
           ga_bytes(x) <= x->input_bytes;
}

typedef GA_LIST(ga_array *) array_list;

// Lends the pending nodes to freeze. False if another thread is at work on a node.
static bool find_unfrozen(array_list *list, const ga_snapshot *s) {
    bool *covered = ga_scratch(s->states.count * sizeof *covered);
    // A product reads its factors as they lie, and copies of them would double a network's memory.
    bool *multiplied = ga_temp(s->states.count * sizeof *multiplied);
    if (!multiplied) return true;
    for (int v = 0; covered && v < s->states.count; v++) covered[v] = !(s->states.at[v].facts & GA_WANTED);
    for (int v = s->states.count; covered && v--;) {
        const ga_state *state = &s->states.at[v];
        ga_array *x = state->node;
        if (x->claimed || x->view != state->view) return false;
        if (covered[v] || state->view) continue;
        if (!x->recorder && is_worth_freezing(x) && !(multiplied[v] && x->kind == GA_MAP)) {
            if (ga_reserve(*list, 1) && ga_defer(ga_retain(x))) list->at[list->count++] = x;
            continue;
        }
        bool multiplies =
            x->kind == GA_REDUCE ? x->reduce.product : multiplied[v] && ga_is_arithmetic(x->kind);
        for (int k = 0; k < state->input_count; k++) {
            covered[ga_input_of_state(s, v, k)] = false;
            multiplied[ga_input_of_state(s, v, k)] |= multiplies;
        }
    }
    return true;
}

static void take_snapshot(maker *m) {
    ga_flush *f = &m->flush;
    for (int i = 0; i < m->graph->outputs; i++)
        if (m->results[i]->recorder) (void)ga_push(f->roots, (ga_root){m->results[i], true});
    array_list unfrozen = {0};
    for (ga_find_nodes(f); !ga_failed(); ga_find_nodes(f)) {
        int count = f->snapshot.states.count;
        ga_check(count <= GA_MOST_RECORDED_NODES, AF_ERR_NOT_SUPPORTED,
                 "the body makes %d operations, and the most is %d; record one round of its loop", count,
                 GA_MOST_RECORDED_NODES);
        bool quiet = find_unfrozen(&unfrozen, &f->snapshot);
        if (quiet && !unfrozen.count) break;
        ga_drop_snapshot(f);
        if (!quiet) ga_wait_a_little();
        ga_eval_many(unfrozen.count, unfrozen.at);
        unfrozen.count = 0;
    }
    free(unfrozen.at);
}

// Nothing but the results can be read afterwards, whatever handles the body has left, and nothing but a
// donated input may be written.
static void state_facts(maker *m) {
    ga_snapshot *s = &m->flush.snapshot;
    m->input_of = ga_scratch(s->data_count * sizeof(int));
    for (int v = 0; m->input_of && v < s->states.count; v++) {
        ga_state *state = &s->states.at[v];
        const ga_array *x = state->node;
        if (state->facts & GA_WANTED) state->facts |= GA_ESCAPES;
        if (!state->view) {
            state->facts |= (x->hinted ? GA_HINTED : 0) | (x->workspace ? GA_WORKSPACE : 0);
            continue;
        }
        m->input_of[v] = x->kind == GA_PLACEHOLDER ? x->op : GA_NONE;
        state->facts |= (state->view->part ? GA_PART : 0) | (state->view->region.offset ? 0 : GA_AT_START);
        if (x->kind != GA_PLACEHOLDER || !m->graph->forms[x->op].donated || state->facts & GA_WANTED)
            state->facts |= GA_ESCAPES;
        else
            state->facts |= GA_WRITABLE | (ga_bytes(x) >= GA_WORTH_REUSING ? GA_TAKEABLE : 0);
    }
}

static void plan(maker *m) {
    ga_snapshot *s = &m->flush.snapshot;
    ga_recording *r = m->recording;
    s->device = r->context->device;
    s->purpose = GA_FOR_RECORDING;
    if (!ga_failed()) ga_describe_snapshot(s);
    if (ga_failed() || !(r->schedule = ga_plan(s)) || !ga_assert(ga_bind_offsets(r->schedule, s))) return;
    ga_trace_schedule(r->schedule, s);
    if (ga_setting()->verify_schedules) ga_verify_schedule(r->schedule, s);
    r->structure = ga_hash(s->key.at, s->key.count * sizeof *s->key.at);
    int count = s->offsets.count + r->schedule->formulas.count;
    if (ga_reserve(r->offsets, count)) memcpy(r->offsets.at, s->offsets.at, count * sizeof(dim_t));
    if (!ga_failed()) r->offsets.count = count;
}

// Parameters.

// NULL on failure.
static ga_opaque *copy_of_call(ga_recording *r, const ga_opaque *call) {
    size_t port_bytes = (size_t)((const char *)call->parameters - (const char *)call);
    ga_opaque *copy = ga_malloc(port_bytes + call->parameter_bytes);
    if (!copy) return NULL;
    memcpy(copy, call, port_bytes + call->parameter_bytes);
    copy->parameters = (char *)copy + port_bytes;
    ga_retain(copy->kept);
    r->bytes += port_bytes + call->parameter_bytes;
    return copy;
}

static uint64_t digest_of(ga_array *x) {
    size_t mark = ga_scope();
    void *bytes = ga_scratch(ga_bytes(x));
    ga_to_host(bytes, x);
    uint64_t digest = ga_failed() ? 0 : ga_hash(bytes, ga_bytes(x));
    ga_scope_end(mark, NULL);
    return digest;
}

static void keep_parameters(maker *m) {
    const ga_snapshot *s = &m->flush.snapshot;
    ga_recording *r = m->recording;
    if (!ga_reserve(r->parameters, s->states.count) || !ga_reserve(r->nodes, s->states.count)) return;
    for (int v = 0; v < s->states.count && !ga_failed(); v++) {
        const ga_state *state = &s->states.at[v];
        ga_array *x = state->node;
        ga_parameter own = x->parameter;
        if (state->kind == GA_CUSTOM) ga_retain(x->custom);
        if (state->kind == GA_OPAQUE) own.opaque = copy_of_call(r, x->opaque);
        if (state->kind == GA_CHECK) own.value.u32 %= GA_CHECKERS;
        if (state->kind == GA_CHECK) r->offsets.at[state->first_offset] = 0;
        if (state->kind == GA_CHECK || state->kind == GA_RANDOM) (void)ga_push(r->fresh, v);
        bool digested = state->view && !x->recorder && ga_setting()->check_recordings;
        r->parameters.at[r->parameters.count++] = own;
        r->nodes.at[r->nodes.count++] =
            (struct ga_recorded_node){state->kind, x->type, state->first_offset, digested ? digest_of(x) : 0};
    }
}

static void find_varying_commands(ga_recording *r) {
    const ga_schedule *schedule = r->schedule;
    for (int i = 0; i < schedule->commands.count; i++) {
        const ga_nest *nest = &schedule->commands.at[i].nest;
        bool varies = false;
        for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
            varies |= step->action == GA_DO_DRAW;
        (void)ga_push(r->varies, varies);
    }
}

// Ports.

// The bytes of a buffer up to the last that the snapshot reads. Should a write move them, offsets still hold.
static ga_array *frozen_bytes(const ga_snapshot *s, int buffer) {
    dim_t end = 0;
    ga_checks checks = {0};
    for (const ga_state *state = s->states.at + buffer; state < s->states.at + s->data_count; state++) {
        if (state->shares != buffer) continue;
        end = ga_max(end, state->view->interval.end);
        if (state->node->checks.residues && !state->node->checked)
            ga_add_checks(&checks, state->node->checks);
    }
    ga_region span = ga_packed_region(u8, GA_SHAPE(end));
    return ga_on_checked_buffer(s->states.at[buffer].view->buffer, u8, &span, false, checks);
}

static void add_port(maker *m, int buffer) {
    const ga_snapshot *s = &m->flush.snapshot;
    ga_recording *r = m->recording;
    if (m->port_of[buffer] != GA_NONE || !ga_reserve(r->ports, 1)) return;
    // The buffer of evaluated node v has the number v.
    int input = buffer < s->data_count ? m->input_of[buffer] : GA_NONE;
    ga_array *frozen = buffer < s->data_count && input == GA_NONE ? frozen_bytes(s, buffer) : NULL;
    m->port_of[buffer] = r->ports.count;
    r->ports.at[r->ports.count++] = (ga_recorded_port){buffer, input, ga_retain(frozen)};
}

// The buffer that a symbolic result fills.
static int buffer_of(const maker *m, const ga_array *x) {
    const ga_snapshot *s = &m->flush.snapshot;
    const ga_schedule *schedule = m->recording->schedule;
    for (int v = 0; x->kind == GA_PLACEHOLDER && v < s->data_count; v++)
        if (s->states.at[v].node == x) return v;
    for (int i = schedule->results.count; i--;) {
        const ga_result *result = &schedule->results.at[i];
        if (s->states.at[result->node].node != x) continue;
        ga_region region = ga_bound_region(&result->place, m->recording->offsets.at);
        ga_assert(!region.offset && ga_is_packed(&region));
        return result->place.buffer;
    }
    ga_assert(!"a result has no place");
    return 0;
}

static void find_ports(maker *m) {
    const ga_snapshot *s = &m->flush.snapshot;
    ga_recording *r = m->recording;
    int *buffers = ga_scratch(m->graph->outputs * sizeof *buffers);
    m->port_of = ga_scratch(r->schedule->buffers.count * sizeof(int));
    if (!buffers || !m->port_of || !ga_reserve(r->outputs, m->graph->outputs)) return;
    for (int i = 0; i < r->schedule->buffers.count; i++) m->port_of[i] = GA_NONE;
    for (int i = 0; i < m->graph->outputs; i++) {
        buffers[i] = m->results[i]->recorder ? buffer_of(m, m->results[i]) : GA_NONE;
        if (buffers[i] >= s->data_count) add_port(m, buffers[i]);
    }
    for (int v = 0; v < s->data_count; v++)
        if (r->schedule->buffers.at[v].overwritten) add_port(m, v);
    r->written_ports = r->ports.count;
    for (int v = 0; v < s->data_count; v++) add_port(m, s->states.at[v].shares);
    for (int i = 0; i < m->graph->outputs && !ga_failed(); i++) {
        ga_array *x = m->results[i];
        bool frozen = buffers[i] == GA_NONE;
        r->outputs.at[r->outputs.count++] =
            (ga_recorded_output){frozen ? GA_NONE : m->port_of[buffers[i]],
                                 frozen ? ga_retain(ga_twin(ga_eval(x))) : NULL, x->type, x->shape};
    }
}

static size_t bytes_of(const ga_recording *r) {
    return sizeof *r + r->schedule->bytes + ga_bytes_of(r->inputs) + ga_bytes_of(r->outputs) +
           ga_bytes_of(r->offsets) + ga_bytes_of(r->parameters) + ga_bytes_of(r->nodes) +
           ga_bytes_of(r->fresh) + ga_bytes_of(r->varies) + ga_bytes_of(r->ports);
}

ga_recording *ga_record(const ga_body_graph *graph) {
    ga_context *context = ga_current();
    size_t mark = ga_scope();
    ga_recording *r = ga_object_new(sizeof *r, destroy);
    maker m = {graph, r, ga_scratch(graph->outputs * sizeof(ga_array *)), .input_of = NULL};
    if (!r || !m.results || !ga_reserve(r->inputs, graph->inputs)) return NULL;
    r->context = context;
    r->engines = *graph->engines;
    *graph->engines = (ga_engine_uses){0};
    for (int i = 0; i < graph->inputs; i++) r->inputs.at[r->inputs.count++] = graph->forms[i];
    for (int i = 0; i < graph->outputs; i++) m.results[i] = whole_result(graph->results[i]);
    for (int i = 0; i < graph->inputs; i++) give_phantom_view(graph->placeholders[i]);
    take_snapshot(&m);
    state_facts(&m);
    plan(&m);
    if (!ga_failed()) keep_parameters(&m);
    if (!ga_failed()) find_varying_commands(r);
    if (!ga_failed()) find_ports(&m);
    ga_drop_snapshot(&m.flush);
    ga_free_flush(&m.flush);
    if (!ga_failed()) {
        r->bytes += bytes_of(r);
        ga_recordings.made++;
        ga_prepare_recording(r);
    }
    ga_recordings.bytes += r->bytes;
    return ga_scope_end(mark, ga_failed() ? NULL : r);
}
