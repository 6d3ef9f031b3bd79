// Finds the rounds of a user's loop among the nodes that one kernel computes. They become a counted loop,
// with the state in registers, so the kernel is as short as one round.
#pragma once

#include "plan/planner.h"

typedef struct {
    const int *nodes; // round after round, in the order in which they were built
    int period, count;
    // For each node of a round, by its position there.
    int *initial;   // what the first round has in place of the round before's, or GA_NONE if none reads that
    bool *outlives; // the last round's is needed afterwards
    bool fits;      // the kernel can hold the loop; else its results are better stored first
} ga_rounds_of_loop;

// False if there are none. The tables are temporaries of the call.
bool ga_find_rounds(ga_planner *p, int group, ga_rounds_of_loop *loop);
// The position of a node among the first two rounds, or GA_NONE if it comes before the loop.
int ga_position_in(const ga_rounds_of_loop *loop, int v);
