// Assigns buffers. Until here each value has had its own; now one that is dead hands its buffer to a later
// value of the same size, or to the one that its last reader makes of it.
#include <stdlib.h>

#include "graph/opaque.h"
#include "plan/planner.h"

typedef struct {
    ga_planner *p;
    GA_LIST(int) free; // among the schedule's buffers
    int first, end;    // the commands of one launch
} assigner;

typedef void visitor(assigner *a, int *buffer);

static void visit_buffers(assigner *a, ga_command *command, visitor *visit) {
    for (int i = 0; i < command->nest.access_count; i++)
        if (ga_in_memory(&command->nest.accesses[i])) visit(a, &command->nest.accesses[i].buffer);
    const ga_opaque *call = command->role == GA_CALL ? ga_node_of(a->p, command->node)->opaque : NULL;
    for (int i = 0; call && i < call->outputs + call->inputs; i++) {
        int *buffer = &a->p->schedule->operands.at[command->first_operand + i].buffer;
        if (*buffer != GA_NONE) visit(a, buffer);
    }
}

static void for_each_buffer(assigner *a, visitor *visit) {
    for (int i = a->first; i < a->end; i++) visit_buffers(a, &a->p->schedule->commands.at[i], visit);
}

// False after the last.
static bool next_launch(assigner *a) {
    a->first = a->end;
    a->end = ga_launch_end(a->p->schedule, a->first);
    return a->first < a->p->schedule->commands.count && !ga_failed();
}

static size_t bytes_of(const ga_planned_buffer *buffer) {
    return (size_t)buffer->count * ga_size(buffer->type);
}

static bool can_serve(const ga_planned_buffer *buffer, const ga_planned_buffer *wanted) {
    return bytes_of(buffer) == bytes_of(wanted) && buffer->workspace == wanted->workspace;
}

static void note_use(assigner *a, int *buffer) { a->p->buffers.at[*buffer].last_launch = a->first; }

static void find_lifetimes(assigner *a) {
    ga_planner *p = a->p;
    for (a->end = 0; next_launch(a);) for_each_buffer(a, note_use);
    for (int v = 0; v < p->count; v++) {
        const ga_decision *d = &p->of[v];
        bool held = ga_has(p, v, GA_ESCAPES) || d->uses.read_until == GA_FOREVER;
        if (d->place.buffer != GA_NONE) p->buffers.at[d->place.buffer].survives |= held;
    }
    for (ga_value_buffer *buffer = p->buffers.at; buffer < p->buffers.at + p->buffers.count; buffer++) {
        ga_planned_buffer *planned = &buffer->planned;
        buffer->survives |= planned->source == GA_FAULT_LOG ||
                            (planned->source == GA_INPUT_BUFFER && !ga_has(p, planned->node, GA_TAKEABLE));
    }
}

static void hand_over(assigner *a, ga_value_buffer *to, int assigned) {
    to->assigned = assigned;
    a->p->schedule->buffers.at[assigned].overwritten = true;
}

// A map may write over an array that it reads only where it writes. It takes the oldest such array, so that
// each of a loop's state arrays stays in its own buffer.
static void reuse_in_place(assigner *a, ga_command *command, const ga_step *store) {
    const ga_nest *nest = &command->nest;
    const ga_step *end = nest->steps + nest->step_count;
    const ga_access *written = &nest->accesses[store->item];
    ga_value_buffer *target = &a->p->buffers.at[written->buffer];
    if (target->assigned != GA_NONE || target->planned.source != GA_NEW_BUFFER || ga_scatters(store) ||
        ga_rounds(nest, 0, 1) != target->planned.count)
        return;
    ga_value_buffer *oldest = NULL;
    for (const ga_step *step = nest->steps; step < store; step++) {
        int buffer = ga_reads_memory(step) ? nest->accesses[step->item].buffer : GA_NONE;
        ga_value_buffer *source = buffer == GA_NONE ? NULL : &a->p->buffers.at[buffer];
        bool fits = source && (!oldest || source < oldest) && !source->survives &&
                    source->last_launch == a->first && can_serve(&source->planned, &target->planned) &&
                    (!target->survives || source->assigned == GA_NONE ||
                     can_serve(&a->p->schedule->buffers.at[source->assigned], &target->planned));
        for (const ga_step *other = nest->steps; fits && other < end; other++)
            if (ga_moves_memory(other) && nest->accesses[other->item].buffer == buffer)
                fits = other->action == GA_DO_LOAD && ga_size(other->type) == ga_size(store->type) &&
                       ga_same_places(&nest->accesses[other->item], written);
        if (fits) oldest = source;
    }
    if (!oldest) return;
    hand_over(a, target, oldest->assigned);
    oldest->last_launch = GA_NONE;
    command->overwrites = true;
}

// A whole step may have temporaries of many sizes, as when its slices shrink. So there one takes any free
// buffer but an input's: the smallest that holds it, or else the largest, which grows.
static void take_any_size(assigner *a, ga_value_buffer *buffer) {
    ga_planned_buffer *assigned = a->p->schedule->buffers.at;
    size_t wanted = bytes_of(&buffer->planned), best_bytes = 0;
    int best = GA_NONE;
    for (int i = 0; i < a->free.count; i++) {
        size_t bytes = bytes_of(&assigned[a->free.at[i]]);
        bool better = best_bytes < wanted ? bytes > best_bytes : bytes >= wanted && bytes < best_bytes;
        if (better && assigned[a->free.at[i]].source == GA_NEW_BUFFER) best = i, best_bytes = bytes;
    }
    if (best == GA_NONE) return;
    if (best_bytes < wanted) assigned[a->free.at[best]] = buffer->planned;
    hand_over(a, buffer, a->free.at[best]);
    a->free.at[best] = a->free.at[--a->free.count];
}

static void assign(assigner *a, int *number) {
    ga_value_buffer *buffer = &a->p->buffers.at[*number];
    ga_schedule *schedule = a->p->schedule;
    for (int i = a->free.count;
         i-- && buffer->assigned == GA_NONE && buffer->planned.source == GA_NEW_BUFFER;) {
        if (!can_serve(&schedule->buffers.at[a->free.at[i]], &buffer->planned)) continue;
        hand_over(a, buffer, a->free.at[i]);
        a->free.at[i] = a->free.at[--a->free.count];
    }
    if (buffer->assigned == GA_NONE && !buffer->survives && a->p->snapshot->purpose == GA_FOR_RECORDING)
        take_any_size(a, buffer);
    if (buffer->assigned == GA_NONE && ga_push(schedule->buffers, buffer->planned))
        buffer->assigned = schedule->buffers.count - 1;
}

static void retire(assigner *a, int *number) {
    ga_value_buffer *buffer = &a->p->buffers.at[*number];
    if (!buffer->survives && buffer->last_launch == a->first && ga_push(a->free, buffer->assigned))
        buffer->last_launch = GA_NONE;
    *number = buffer->assigned;
}

static void add_result(ga_planner *p, int v) {
    ga_result result = {v, p->of[v].part, p->of[v].place};
    result.place.buffer = p->buffers.at[result.place.buffer].assigned;
    (void)ga_push(p->schedule->results, result);
}

// Notes what a command writes.
static void account(ga_planner *p, const ga_command *command) {
    ga_schedule *schedule = p->schedule;
    const ga_opaque *call = command->role == GA_CALL ? ga_node_of(p, command->node)->opaque : NULL;
    int count = call ? call->outputs : command->nest.step_count;
    for (int i = 0; i < count; i++) {
        const ga_step *step = call ? NULL : &command->nest.steps[i];
        if (call ? !call->ports[i].count : step->action != GA_DO_STORE) continue;
        ga_place place = call ? schedule->operands.at[command->first_operand + i]
                              : (ga_place){command->nest.accesses[step->item].buffer, 0,
                                           ga_reached_region(&command->nest, step)};
        dim_t written =
            call || !ga_scatters(step) ? ga_count(place.region.shape) : ga_rounds(&command->nest, 0, 1);
        schedule->bytes_written += (size_t)written * place.region.size;
        ga_planned_buffer *buffer = &schedule->buffers.at[place.buffer];
        buffer->overwritten |= buffer->source == GA_INPUT_BUFFER;
        schedule->overwrites_inputs |= buffer->source == GA_INPUT_BUFFER;
    }
}

static void add_results_of(ga_planner *p, int group) {
    if (!p->of[group].reason || p->of[group].group != group) return;
    for (int v = p->of[group].first_member; v != GA_NONE; v = p->of[v].next_member)
        if (!p->of[v].elided) add_result(p, v);
}

void ga_assign_buffers(ga_planner *p) {
    ga_schedule *schedule = p->schedule;
    assigner a = {.p = p};
    find_lifetimes(&a);
    for (int v = 0; v < p->snapshot->data_count && !ga_failed(); v++) {
        assign(&a, &v);
        // No element of it is needed, as when a chain of updates replaces them all.
        if (!p->buffers.at[v].survives && p->buffers.at[v].last_launch == GA_NONE) (void)ga_push(a.free, v);
    }
    int group = 0;
    for (a.end = 0; next_launch(&a);) {
        ga_command *last = &schedule->commands.at[a.end - 1];
        bool lone_map = !last->beside && last->nest.loop_count == 1 && last->finished >= last->node;
        for (int i = 0; lone_map && i < last->nest.step_count; i++)
            if (last->nest.steps[i].action == GA_DO_STORE) reuse_in_place(&a, last, &last->nest.steps[i]);
        for_each_buffer(&a, assign);
        if (ga_failed()) break;
        for_each_buffer(&a, retire);
        for (int i = a.first; i < a.end; i++) account(p, &schedule->commands.at[i]);
        while (group <= last->finished) add_results_of(p, group++);
        last->result_end = schedule->results.count;
    }
    for (int v = p->snapshot->data_count; v < p->count && !ga_failed(); v++)
        if (!p->of[v].reason && p->of[v].loaded && p->of[v].uses.survives) add_result(p, v);
    free(a.free.at);
}
