// What one thread has added to the graph. exec/window.h decides by these counts when work starts.
//
// Tallies are never freed. A thread takes one when it first builds a node, and leaves it to a later thread.
#pragma once

#include "core/call.h"

typedef struct ga_tally {
    struct ga_tally *next;
    atomic_bool taken;
    uint64_t clock; // the serial number of its latest node

    long built;           // pending nodes,
    atomic_long finished; // and those of them that any thread has since evaluated or destroyed
    // Evaluated arrays whose last handle this thread gave up, and which pending nodes still keep alive.
    atomic_long orphans, orphan_bytes;

    struct ga_window *_Atomic window; // exec/window.c
} ga_tally;

extern _Thread_local ga_tally *ga_own_tally;
ga_tally *ga_take_tally(void);
// NULL on failure.
static inline ga_tally *ga_this_tally(void) { return ga_own_tally ? ga_own_tally : ga_take_tally(); }
// The first of all, in a list that only grows.
ga_tally *ga_tallies(void);
