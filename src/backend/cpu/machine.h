// One thread's state while it runs a program. machine.c has the loops and reductions, links.c the chains, and
// values.c the rest.
#pragma once

#include "backend/cpu/prefetch.h"
#include "backend/cpu/program.h"

typedef struct {
    const ga_program *p;
    char *registers;
    dim_t part, at[GA_MAX_AXES], round[GA_MAX_LOOPS];
    int counted_round;          // that of the counted loop
    int count[2];               // along each side, in this round
    bool again[GA_MAX_LOOPS];   // the loop is past its first round
    bool shrinks[GA_MAX_LOOPS]; // it runs its shrunk sums, which otherwise follow from plain ones
    const char **values;        // where each step's value lies, and then its broadcast copy
    ga_strips *strips;          // for each step, where that lies if it is unpacked
    ga_prefetcher ahead;
    ga_chain chain;  // the steps that wait for its last
    int chain_lines; // the lines that they prefetch
    int fold_count;  // those of them that fold rows
    short folds[GA_CHAIN_STEPS];
} ga_machine;

static inline char *ga_register_at(const ga_machine *m, dim_t number) {
    return m->registers + number * m->p->register_bytes;
}
static inline int ga_width_of(const ga_machine *m, int sides) { return sides & GA_ALONG ? m->count[0] : 1; }
static inline int ga_height_of(const ga_machine *m, int sides) { return sides & GA_ACROSS ? m->count[1] : 1; }
static inline int ga_lanes_of(const ga_machine *m, int sides) {
    return ga_width_of(m, sides) * ga_height_of(m, sides);
}

static inline const char *ga_input_of(const ga_machine *m, const ga_instruction *own, int k) {
    return own->in[k] < 0 ? NULL : m->values[own->in[k]];
}

static inline ga_strips ga_packed_strips(const ga_machine *m, const char *lanes, af_dtype type, int sides) {
    size_t size = ga_size(type);
    return (ga_strips){(char *)lanes, (dim_t)size * ga_width_of(m, sides), (unsigned char)size, type, false};
}

// Puts the next block of a load or a store among those to prefetch.
void ga_expect_next(ga_machine *m, int index);
// Adds a step to the chain, and runs that if it is the last.
void ga_extend_chain(ga_machine *m, int index);
// Where a chain's load reads, or its store writes.
ga_strips ga_array_strips(const ga_machine *m, const ga_step *step, const ga_instruction *own);
// Returns where the value lies: in its register, or in an array.
const char *ga_compute_value(ga_machine *m, const ga_step *step, const ga_instruction *own);
void ga_broadcast_value(ga_machine *m, int index);
void ga_store_value(ga_machine *m, const ga_step *step, const ga_instruction *own);
void ga_scatter_values(const ga_machine *m, const ga_step *step, const ga_instruction *own);
