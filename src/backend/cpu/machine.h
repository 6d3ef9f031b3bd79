// One thread's state while it interprets a program. machine.c has the loops and reductions, and values.c the
// rest.
#pragma once

#include "backend/cpu/program.h"

typedef struct {
    const ga_program *p;
    const ga_task *task;
    dim_t at[GA_MAX_AXES], round[GA_MAX_LOOPS];
    int counted_round;          // that of the counted loop
    int count[2];               // along each side, in this round
    bool again[GA_MAX_LOOPS];   // the loop is past its first round
    bool shrinks[GA_MAX_LOOPS]; // it runs its shrunk sums, which otherwise follow from plain ones
    const char **values;        // where each step's value lies, and then its broadcast copy
} ga_machine;

static inline char *ga_register_at(const ga_machine *m, dim_t number) {
    return m->task->memory + number * m->p->register_bytes;
}
static inline int ga_width_of(const ga_machine *m, int sides) { return sides & GA_ALONG ? m->count[0] : 1; }
static inline int ga_height_of(const ga_machine *m, int sides) { return sides & GA_ACROSS ? m->count[1] : 1; }
static inline int ga_lanes_of(const ga_machine *m, int sides) {
    return ga_width_of(m, sides) * ga_height_of(m, sides);
}

static inline const char *ga_input_of(const ga_machine *m, const ga_instruction *own, int k) {
    return own->in[k] < 0 ? NULL : m->values[own->in[k]];
}

// Returns where the value lies: in its register, or in an array.
const char *ga_compute_value(ga_machine *m, const ga_step *step, const ga_instruction *own);
void ga_broadcast_value(ga_machine *m, int index);
void ga_store_value(ga_machine *m, const ga_step *step, const ga_instruction *own);
