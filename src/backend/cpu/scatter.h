// The step that scatters a block. It combines on one thread, so sums are in one order and need no atomics.
// Threads that share a scatter have copies of its target, which are merged in order afterwards.
#pragma once

#include "backend/cpu/program.h"

typedef struct {
    char *copy; // of the target, or null for that itself
    const void *places, *values;
    int count;
    char *spare; // a register
} ga_scattered;

void ga_scatter_block(const ga_program *p, const ga_step *step, ga_scattered lanes);

// A step of the nest that scatters, or null.
const ga_step *ga_scatter_of(const ga_nest *nest);
// Whether two threads may not run it on one target.
bool ga_scatters_alone(const ga_step *step);

// The targets that are worth having, the true one included. It depends on the nest alone.
int ga_scatter_targets(const ga_nest *nest);
size_t ga_copy_bytes(const ga_nest *nest);
// Fills a copy with what changes no element.
void ga_clear_copy(const ga_program *p, char *copy);
// The copies lie one after another.
void ga_merge_copies(const ga_program *p, const char *copies, int count);
