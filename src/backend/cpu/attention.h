// What the CPU's passes of attention share with their vector loops. kernels/attention/pass.h has the terms.
#pragma once

#include "core/primitives.h"

// The other tokens that a task takes at a time. Their weights and a task's sums fit the first-level cache.
enum { GA_HOST_TILE = 64 };

// By compute type. Each own token of a task has a lane, so that no step goes across a vector.
typedef struct ga_attention_loops {
    int lanes[2]; // of a task, where there are few own tokens and where there are many
    // `room` starts a cache line, and has ga_attention_rows() of such lanes.
    void (*run)(const ga_attention_job *job, dim_t share, bool many, void *room);
} ga_attention_loops;

// Weights, the seconds' products and the sums' decay, which is rounded up to whole groups for exp(); then
// both vectors of the own tokens, and their sums.
enum { GA_DECAY_ROWS = 8 };
static inline dim_t ga_attention_rows(dim_t features, dim_t second_features) {
    return 2 * GA_HOST_TILE + GA_DECAY_ROWS + features + second_features + ga_max(features, second_features);
}
