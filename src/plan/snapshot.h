// A snapshot: all that planning may know. It has part of the graph, with what was true of each node at one
// moment; the planner reads from the nodes themselves only what never changes.
//
// Evaluated nodes come first, and then the pending ones in the order in which they were built.
#pragma once

#include "graph/node.h"

typedef enum {
    GA_FOR_VALUES,    // computes the wanted nodes
    GA_FOR_OVERLAP,   // and every owed one, since a long call is among those
    GA_FOR_OWED,      // and the small products too, which af_sync() waits for
    GA_FOR_TRIM,      // and what keeps the graph, or the memory that it holds, from growing
    GA_FOR_RECORDING, // the wanted nodes, in as little memory as may be, since all of it is taken at once
} ga_purpose;

typedef enum {
    GA_WANTED = 1 << 0,
    GA_ESCAPES = 1 << 1,  // something outside the snapshot refers to it, so it may be read later
    GA_KEPT = 1 << 2,     // that is a handle which no scope is about to release
    GA_HINTED = 1 << 3,   // see ga_stored()
    GA_IN_ORDER = 1 << 4, // a reduction that must be computed from first to last, as it was before
    GA_COMPUTED = 1 << 5, // before, without being stored
    GA_COMPUTED_TWICE = 1 << 6,
    GA_WORKSPACE = 1 << 7,
    GA_HELD = 1 << 14, // by a handle of any sort
    // Of evaluated nodes.
    GA_PART = 1 << 8,      // of another array
    GA_AT_START = 1 << 9,  // of its buffer
    GA_ORPHAN = 1 << 10,   // only pending nodes keep its buffer alive
    GA_WRITABLE = 1 << 11, // the snapshot has every view of its buffer that its updates would meet
    GA_TAKEABLE = 1 << 12, // nothing outside the snapshot can read its buffer, which is worth reusing
    GA_DONATED = 1 << 13,  // its update must be in place, and is meant to be seen
} ga_fact;

typedef struct {
    ga_array *node;
    ga_view *view; // pinned, if it is evaluated
    ga_kind kind;  // GA_DATA if it is evaluated
    unsigned facts;
    int first_input, input_count; // in the list of edges
    int consumers;                // the edges that lead to it
    int first_offset;             // its own among the offsets
    int shares;                   // the node that stands for its buffer: a writable one if there is one
    // These are nothing to the planner.
    bool claimed; // by this flush
    af_err lost;  // it, or a node that it depends on
} ga_state;

typedef struct {
    const ga_device *device;
    ga_purpose purpose;
    bool frugal; // memory is short: store nothing that is not needed
    int data_count;
    GA_LIST(ga_state) states;
    GA_LIST(int) edges;

    // ga_describe_snapshot() fills these in. Snapshots with one key get one schedule, as long as its guards
    // hold for their offsets.
    GA_LIST(uint64_t) key;
    GA_LIST(dim_t) offsets; // of views and selections; the first is 0
} ga_snapshot;

static inline int ga_input_of_state(const ga_snapshot *s, int v, int k) {
    return s->edges.at[s->states.at[v].first_input + k];
}

void ga_describe_snapshot(ga_snapshot *s);
