// A schedule: a list of commands over numbered buffers. It holds no reference and no address, so it serves
// every snapshot with the same key.
//
// Offsets are not part of the key. A schedule has *formulas*, which give its own offsets from the snapshot's,
// and *guards*: what planning assumed of them, which is checked before each run.
#pragma once

#include "ir/nest.h"
#include "plan/snapshot.h"

// The offsets of a run are the snapshot's, followed by a + factor * b for each formula, of earlier ones.
typedef struct {
    int a, b;
    dim_t factor;
} ga_formula;

// A region of a buffer, whose offset is yet to be increased by that of the run with the number `formula`.
typedef struct {
    int buffer, formula;
    ga_region region;
} ga_place;

typedef enum { GA_DISJOINT, GA_IDENTICAL, GA_OVERLAPPING } ga_relation;

typedef enum {
    GA_WITHIN,  // offset a less offset b lies from `low` to `high`
    GA_WITHOUT, // it does not
    GA_RELATED, // the schedule's `guarded` places a and b stand in the relation `low`
    GA_REPEATS, // node b follows node a, which follows node `low`: see ga_repeats()
} ga_assumption;

typedef struct {
    ga_assumption assumes;
    int a, b;
    dim_t low, high;
} ga_guard;

// Why a node has a command.
typedef enum {
    GA_FUSED, // it has none
    GA_ASKED_FOR,
    GA_OWED,
    GA_OPERAND,
    GA_SHARED,
    GA_ONE_VALUE,
    GA_STATE,
    GA_SAVED,
    GA_TOO_LARGE,
    GA_BROADCAST_REDUCTION,
    GA_LONG_REDUCTION,
    GA_TWO_BOUNDARIES,
    GA_RESHAPED,
    GA_REASONS
} ga_reason;

typedef enum {
    GA_COMPUTE, // a kernel for a fusion group, or for parts of a join
    GA_CALL,    // an opaque call
    GA_START,   // a kernel that fills a new buffer with what an update or a call starts from
    GA_STAGE,   // a kernel that computes an update's values apart, since they read what it overwrites
    GA_WRITE,   // a kernel that writes an update's or a scatter's values, or one piece of an update
} ga_role_of_command;

typedef struct {
    ga_role_of_command role;
    ga_reason reason;
    int node;          // the last that it works for
    bool overwrites;   // memory that it also reads, or that holds its node's other elements
    bool beside;       // it shares the launch of the command before it
    int first_operand; // of a call: its ports' places, of which an empty one has no buffer
    // Of a launch's last command: the last node, and the end of the results, that are then ready.
    int finished, result_end;
    ga_nest nest;
} ga_command;

// A node that gets a view.
typedef struct {
    int node;
    bool part;
    ga_place place;
} ga_result;

typedef enum { GA_NEW_BUFFER, GA_INPUT_BUFFER, GA_FAULT_LOG } ga_buffer_source;

typedef struct {
    ga_buffer_source source;
    int node; // whose buffer it is, or the first whose values a new one holds; GA_NONE for a temporary
    af_dtype type;
    dim_t count;
    bool workspace;
    bool overwritten; // an input's
} ga_planned_buffer;

// A node that is computed without being stored, and may be again.
typedef struct {
    int node;
    bool in_order; // for the first time
    dim_t elements;
} ga_survivor;

// The tables that binding a launch takes.
typedef struct {
    int nests, accesses, values, ports;
} ga_launch_size;

typedef struct {
    GA_LIST(ga_command) commands;
    GA_LIST(ga_planned_buffer) buffers;
    GA_LIST(ga_place) operands;
    GA_LIST(ga_result) results; // those past the last command's only share another's memory
    GA_LIST(ga_survivor) survivors;
    GA_LIST(ga_formula) formulas;
    GA_LIST(ga_place) guarded;
    GA_LIST(ga_guard) guards;
    ga_launch_size largest;
    bool overwrites_inputs;
    int repeated_nodes;   // that its counted loops stand for
    size_t bytes_written; // by its commands
    size_t bytes;         // that it takes itself
    uint64_t serial;      // among those that its thread has cached
} ga_schedule;

// The end of the commands that share a launch with the one at `first`.
static inline int ga_launch_end(const ga_schedule *schedule, int first) {
    while (++first < schedule->commands.count && schedule->commands.at[first].beside) continue;
    return first;
}

// The planner. It touches no device, handle or count of references. NULL on failure.
ga_schedule *ga_plan(const ga_snapshot *s);
void ga_schedule_free(ga_schedule *schedule);

// Puts the results of the formulas just past the end of the snapshot's offsets, and checks the guards.
bool ga_bind_offsets(const ga_schedule *schedule, ga_snapshot *s);
static inline ga_region ga_bound_region(const ga_place *place, const dim_t *offsets) {
    ga_region region = place->region;
    region.offset += offsets[place->formula];
    return region;
}
ga_relation ga_relation_of(const ga_place *a, const ga_place *b, const dim_t *offsets);

void ga_print_schedule(ga_text *text, const ga_schedule *schedule, const ga_snapshot *s);
// Prints that if AF_TRACE asks for it.
void ga_trace_schedule(const ga_schedule *schedule, const ga_snapshot *s);
// Fails the call, with AF_ERR_INTERNAL, unless running the schedule at the snapshot's bound offsets stays
// inside its buffers and leaves every array that can still be read with its values.
void ga_verify_schedule(const ga_schedule *schedule, const ga_snapshot *s);
