// The matrices of a batch that need more work than the others.
#pragma once

#include "graph/graph.h"

typedef struct {
    dim_t count;
    // Null if they are all or none. Each one's place in the batch; each matrix's place among them, or -1.
    ga_array *places, *slots;
} ga_subset;

// Those whose b8 flag is set. It waits for the device.
ga_subset ga_subset_where(ga_array *flags);
// x's matrices for the subset, or x if it is one matrix.
ga_array *ga_of_subset(ga_subset subset, ga_array *x);
// x with these results in the subset's places.
ga_array *ga_with_subset(ga_subset subset, ga_array *x, ga_array *results);
