// Checks a schedule against its snapshot, by replaying what each command reads and writes. It shares none of
// the planner's reasoning. A launch goes by the number of its last command.
#include <stdlib.h>

#include "graph/maps.h"
#include "graph/opaque.h"
#include "plan/schedule.h"

typedef struct {
    int command, buffer;
    ga_region region;
} write;

typedef struct {
    const ga_schedule *schedule;
    const ga_snapshot *snapshot;
    GA_LIST(write) writes;
    int *ready;                // for each node, the first command that may read it from memory, or GA_NONE
    const ga_result **results; // for each node, or null
} verifier;

static const ga_state *state_of(const verifier *v, int node) { return &v->snapshot->states.at[node]; }

// Whether a command from `first` on has written to a region.
static bool is_overwritten(const verifier *v, int buffer, const ga_region *region, int first) {
    for (int i = v->writes.count; i-- && v->writes.at[i].command >= first;)
        if (v->writes.at[i].buffer == buffer && ga_regions_meet(&v->writes.at[i].region, region)) return true;
    return false;
}

static bool has_written(const verifier *v, int command, int buffer) {
    for (int i = v->writes.count; i-- && v->writes.at[i].command >= command;)
        if (v->writes.at[i].command == command && v->writes.at[i].buffer == buffer) return true;
    return false;
}

static void verify_bounds(const verifier *v, int number, const ga_region *region) {
    if (!ga_assert(number >= 0 && number < v->schedule->buffers.count)) return;
    const ga_planned_buffer *buffer = &v->schedule->buffers.at[number];
    size_t bytes = buffer->source == GA_INPUT_BUFFER ? state_of(v, buffer->node)->view->buffer->bytes
                                                     : (size_t)buffer->count * ga_size(buffer->type);
    ga_interval interval = ga_interval_of(region);
    ga_assert(interval.begin >= 0 && (size_t)interval.end <= bytes);
}

// A node's elements lie in its own result, or in that of the first node beneath it that has a command.
static int origin_of(const verifier *v, int node) {
    while (v->ready[node] == GA_NONE && state_of(v, node)->input_count)
        node = ga_input_of_state(v->snapshot, node, 0);
    return node;
}

static void verify_read(const verifier *v, int command, int node, int buffer, const ga_region *region) {
    verify_bounds(v, buffer, region);
    if (node == GA_NONE) return;
    // An evaluated node that is saved is read first where it was.
    bool saving = state_of(v, node)->kind == GA_DATA && v->ready[node] > command;
    const ga_result *result = saving ? NULL : v->results[node];
    int ready = saving ? 0 : v->ready[node];
    ga_assert(buffer == (result ? result->place.buffer : state_of(v, node)->shares));
    ga_assert(ready != GA_NONE && ready <= command && !is_overwritten(v, buffer, region, ready));
}

static void note_write(verifier *v, int command, int number, const ga_region *region) {
    verify_bounds(v, number, region);
    if (ga_failed()) return;
    const ga_planned_buffer *buffer = &v->schedule->buffers.at[number];
    if (buffer->source == GA_INPUT_BUFFER)
        ga_assert(state_of(v, buffer->node)->facts & (GA_WRITABLE | GA_TAKEABLE));
    (void)ga_push(v->writes, (write){command, number, *region});
}

static ga_region region_of(const verifier *v, const ga_nest *nest, const ga_step *step) {
    ga_region region = ga_reached_region(nest, step);
    region.offset += v->snapshot->offsets.at[nest->accesses[step->item].formula];
    return region;
}

// A kernel may read what it writes only at the same place in the same round.
static void verify_overlap(const verifier *v, const ga_nest *nest, const ga_step *load,
                           const ga_step *store) {
    ga_access read = nest->accesses[load->item], written = nest->accesses[store->item];
    ga_region from = region_of(v, nest, load), to = region_of(v, nest, store);
    if (read.buffer != written.buffer || !ga_regions_meet(&from, &to)) return;
    read.base = from.offset, written.base = to.offset;
    read.formula = written.formula;
    ga_assert(load->action == GA_DO_LOAD && !ga_scatters(store) && from.size == to.size &&
              ga_same_places(&read, &written));
}

// What one nest writes, no other of its launch may touch.
static void verify_independent(const verifier *v, const ga_nest *nest, const ga_nest *other) {
    for (const ga_step *store = nest->steps; store < nest->steps + nest->step_count; store++)
        for (int i = 0; store->action == GA_DO_STORE && i < other->step_count; i++) {
            const ga_step *step = &other->steps[i];
            if (!ga_moves_memory(step) ||
                other->accesses[step->item].buffer != nest->accesses[store->item].buffer)
                continue;
            ga_region written = region_of(v, nest, store), touched = region_of(v, other, step);
            ga_assert(!ga_regions_meet(&written, &touched));
        }
}

static void verify_reads(verifier *v, const ga_nest *nest, int command) {
    const ga_step *end = nest->steps + nest->step_count;
    ga_verify_nest(nest);
    for (const ga_step *step = nest->steps; step < end && !ga_failed(); step++) {
        if (!ga_reads_memory(step)) continue;
        ga_region region = region_of(v, nest, step);
        verify_read(v, command, nest->accesses[step->item].source, nest->accesses[step->item].buffer,
                    &region);
        for (const ga_step *store = step; store < end; store++)
            if (store->action == GA_DO_STORE) verify_overlap(v, nest, step, store);
    }
}

static void verify_launch(verifier *v, int first, int end) {
    const ga_command *commands = v->schedule->commands.at;
    for (int i = first; i < end; i++) verify_reads(v, &commands[i].nest, end - 1);
    for (int i = first; i < end && !ga_failed(); i++) {
        const ga_nest *nest = &commands[i].nest;
        ga_assert(end == first + 1 || nest->loop_count == 1);
        for (int other = first; other < end; other++)
            if (other != i) verify_independent(v, nest, &commands[other].nest);
        for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
            if (step->action != GA_DO_STORE) continue;
            ga_region region = region_of(v, nest, step);
            note_write(v, end - 1, nest->accesses[step->item].buffer, &region);
        }
    }
}

static void verify_call(verifier *v, int command) {
    int node = v->schedule->commands.at[command].node;
    const ga_opaque *call = state_of(v, node)->node->opaque;
    const ga_place *places = v->schedule->operands.at + v->schedule->commands.at[command].first_operand;
    // The outputs come first, so that an input which meets one is seen to be overwritten.
    for (int i = 0; i < call->outputs + call->inputs; i++) {
        if (places[i].buffer == GA_NONE) continue;
        ga_region region = ga_bound_region(&places[i], v->snapshot->offsets.at);
        if (i < call->outputs)
            note_write(v, command, places[i].buffer, &region);
        else
            verify_read(v, command, origin_of(v, ga_input_of_state(v->snapshot, node, call->ports[i].input)),
                        places[i].buffer, &region);
    }
}

// Whether an array that can still be read afterwards has kept its values.
static void verify_survivor(const verifier *v, int node) {
    const ga_state *state = state_of(v, node);
    const ga_result *result = v->results[node];
    if (result) {
        ga_region region = ga_bound_region(&result->place, v->snapshot->offsets.at);
        verify_bounds(v, result->place.buffer, &region);
        int ready = v->ready[origin_of(v, node)];
        ga_assert(ready != GA_NONE && !is_overwritten(v, result->place.buffer, &region, ready));
        if (ready > 0) ga_assert(has_written(v, ready - 1, result->place.buffer));
    } else if (state->kind == GA_DATA && !(state_of(v, state->shares)->facts & GA_DONATED)) {
        ga_assert(!is_overwritten(v, state->shares, &state->view->region, 0));
    }
}

static void verify_survivors(const verifier *v) {
    bool *survives = ga_temp(v->snapshot->states.count * sizeof *survives);
    for (int node = v->snapshot->states.count; node-- && !ga_failed();) {
        const ga_state *state = state_of(v, node);
        if (state->facts & GA_WANTED) ga_assert(v->results[node] || state->kind == GA_DATA);
        if (!survives[node] && !(state->facts & GA_ESCAPES)) continue;
        verify_survivor(v, node);
        for (int k = 0; k < state->input_count && !v->results[node]; k++)
            survives[ga_input_of_state(v->snapshot, node, k)] = true;
    }
}

void ga_verify_schedule(const ga_schedule *schedule, const ga_snapshot *s) {
    size_t mark = ga_scope();
    verifier v = {schedule, s, .ready = ga_scratch(s->states.count * sizeof(int)),
                  .results = ga_temp(s->states.count * sizeof(ga_result *))};
    if (ga_failed()) return;
    for (int node = 0; node < s->states.count; node++) v.ready[node] = node < s->data_count ? 0 : GA_NONE;
    for (int i = 0, command = 0; i < schedule->results.count; i++) {
        while (command < schedule->commands.count && i >= schedule->commands.at[command].result_end)
            command++;
        int node = schedule->results.at[i].node;
        ga_assert(!v.results[node]);
        v.results[node] = &schedule->results.at[i];
        if (command < schedule->commands.count) v.ready[node] = command + 1;
    }
    for (int first = 0; first < schedule->commands.count && !ga_failed();
         first = ga_launch_end(schedule, first))
        if (schedule->commands.at[first].role == GA_CALL)
            verify_call(&v, first);
        else
            verify_launch(&v, first, ga_launch_end(schedule, first));
    if (!ga_failed()) verify_survivors(&v);
    free(v.writes.at);
    ga_scope_end(mark, NULL);
}
