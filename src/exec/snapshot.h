// Takes snapshots of the graph, and claims the nodes that a schedule will change.
//
// A snapshot holds a reference to each of its nodes and a pin on each view, but no lock, so it may be out of
// date by the time that its schedule is ready. Claiming finds that out: it marks the nodes first and looks at
// the rest afterwards, so of two threads whose schedules conflict at least one sees the other.
#pragma once

#include "plan/schedule.h"

// In bytes. Reusing a smaller input's buffer is not worth a schedule of its own.
enum { GA_WORTH_REUSING = 256 << 10 };

typedef struct {
    ga_array *node;
    bool wanted; // else the planner only takes it into account
} ga_root;

// The state of one flush. Its lists keep their memory for the next.
typedef struct ga_flush {
    GA_LIST(ga_root) roots; // which the caller keeps alive
    ga_array *donated;      // see GA_DONATED; or null
    ga_snapshot snapshot;

    GA_LIST(struct ga_reference {
        ga_array *node;
        int edge;
    })
    heap, sorted;          // the walk's queue
    GA_LIST(bool) present; // for each output of a call, whether the walk has met it
    GA_LIST(int) bases;    // for each node, the evaluated one whose place it may take, or GA_NONE
    ga_owners owners;
    GA_LIST(ga_array *) claims;

    // For a forked child.
    const ga_result *_Atomic overwriting, *overwriting_end; // of the command that is being issued
    struct ga_flush *outer; // the flush that a memory manager's callback has interrupted
} ga_flush;

typedef enum {
    GA_TAKEN,
    GA_OTHER_ROOTS, // it has added views that its updates meet, or dropped arrays that are lost
    GA_BUSY,        // another thread is evaluating one of its nodes
} ga_snapshot_outcome;

// Each outcome, and a failure too, is followed by ga_drop_snapshot().
ga_snapshot_outcome ga_take_snapshot(ga_flush *f);
// Its first half, which leaves every fact but GA_WANTED to the caller.
void ga_find_nodes(ga_flush *f);
bool ga_has_pending(const ga_snapshot *s, const ga_array *x);
// The serial number of the oldest node with readers outside the snapshot that planning would do well to see;
// 0 if there is none. `all` tells whether those held only by a scope matter too.
uint64_t ga_unseen_readers(const ga_flush *f, bool *all);
// False if the snapshot no longer holds. The schedule's first `results` have their views already.
bool ga_claim(ga_flush *f, const ga_schedule *schedule, int results);
void ga_drop_snapshot(ga_flush *f);

// In a forked child, undoes the claims and pins of a thread that did not come along.
void ga_abandon_flush(ga_flush *f);
void ga_free_flush(ga_flush *f);
