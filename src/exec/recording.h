// Recordings: the schedule of a function's body, kept so that calls can replay it.
//
// The body builds symbolic nodes on placeholders. Whatever else those read is *frozen*: it is evaluated once,
// and the recording keeps its memory. The graph is then planned as one snapshot, and dropped.
//
// A replay is one opaque call, whose ports are the schedule's buffers but for its temporaries. So the planner
// decides whether an input may be overwritten, and claims, streams and late errors work as for any call.
#pragma once

#include "plan/schedule.h"

// A symbolic draw has the number of its engine for a seed, and counts from the first of a replay's counters.
typedef struct {
    void *engine; // a reference, or null for the calling thread's default
    af_random_engine_type type;
    uint64_t counters; // that a replay takes
} ga_engine_use;
typedef GA_LIST(ga_engine_use) ga_engine_uses;

// A thread's state while it runs a body.
typedef struct {
    uint64_t number; // that of the outermost body, since the functions that it calls become part of it
    ga_engine_uses engines;
} ga_recorder;
extern _Thread_local ga_recorder *ga_this_recorder;

// What a recording serves.
typedef struct {
    af_dtype type;
    bool donated; // the caller gives up its handle, so a replay may overwrite it
    bool wanted;  // of an adjoint's input: its gradient is an output
    ga_shape shape;
} ga_input_form;

// What a replay passes for one of the schedule's buffers.
typedef struct {
    int buffer;
    int input;        // the function's, that it holds at the start; or GA_NONE
    ga_array *frozen; // else a reference to the bytes that it holds, or null if it is new
} ga_recorded_port;

typedef struct {
    int port;         // all of whose elements it has; or GA_NONE
    ga_array *frozen; // else a reference to its value
    af_dtype type;
    ga_shape shape;
} ga_recorded_output;

// Planning takes time and memory in proportion to these. The largest steps have a few thousand.
enum { GA_MOST_RECORDED_NODES = 1 << 17 };

typedef struct ga_recording {
    ga_object object; // its lock guards `idle`
    ga_context *context;
    GA_LIST(ga_input_form) inputs;
    GA_LIST(ga_recorded_output) outputs;
    ga_engine_uses engines;

    ga_schedule *schedule;
    GA_LIST(dim_t) offsets;
    GA_LIST(ga_parameter) parameters; // for each node of the snapshot. It owns those of calls and kernels
    GA_LIST(struct ga_recorded_node {
        ga_kind kind;
        af_dtype type;
        int first_offset;
        uint64_t digest; // of its values if it is frozen, and AF_CHECK_RECORDINGS is set
    })
    nodes;
    GA_LIST(int) fresh;   // the draws and checks, whose parameters each replay changes
    GA_LIST(bool) varies; // for each command, whether it draws
    uint64_t structure;   // a hash of the snapshot's key

    GA_LIST(ga_recorded_port) ports; // those that a replay writes come first
    int written_ports;
    struct ga_memos *idle; // exec/replay.c
    size_t bytes;          // of host memory
} ga_recording;

// What a body has built.
typedef struct {
    int inputs, outputs;
    const ga_input_form *forms;
    ga_array *const *placeholders, *const *results;
    ga_engine_uses *engines; // which the recording takes over
} ga_body_graph;

// Plans the graph and compiles its kernels. The recording is a temporary of the call; NULL on failure.
ga_recording *ga_record(const ga_body_graph *graph);
// Fails the call if a later recording of one body, for the same inputs, would do something else.
void ga_compare_recordings(const ga_recording *kept, const ga_recording *later);

typedef struct {
    atomic_ullong made, bytes;
} ga_recording_counts;
extern ga_recording_counts ga_recordings;
