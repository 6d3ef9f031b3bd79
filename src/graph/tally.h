// What one thread has added to the graph. exec/window.h decides by these counts when work starts.
//
// Tallies are never freed. A thread takes one when it first builds a node, and leaves it to a later thread.
#pragma once

#include "core/records.h"

// Blocks for nodes come in so many sizes, each a step larger than the last.
enum { GA_NODE_SIZES = 16, GA_NODE_STEP = 64 };

typedef struct ga_tally {
    ga_thread_record record;
    uint64_t clock; // the serial number of its latest node

    long built;           // pending nodes, less those that it has since evaluated or destroyed,
    atomic_long finished; // and those that other threads have
    // Evaluated arrays whose last handle this thread gave up, and which pending nodes still keep alive.
    atomic_long orphans, orphan_bytes;

    // The blocks of dead nodes: graph/node.c
    struct ga_array *spares[GA_NODE_SIZES];
    size_t spare_bytes;

    struct ga_window *_Atomic window; // exec/window.c
} ga_tally;

extern _Thread_local ga_tally *ga_own_tally;
ga_tally *ga_take_tally(void);
// NULL on failure.
static inline ga_tally *ga_this_tally(void) { return ga_own_tally ? ga_own_tally : ga_take_tally(); }
// The first of all, in a list that only grows.
ga_tally *ga_tallies(void);
static inline ga_tally *ga_next_tally(const ga_tally *tally) { return (ga_tally *)tally->record.next; }
