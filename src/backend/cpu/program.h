// On the CPU, a loop nest becomes a register program. A register holds a *block* of lanes that fits a near
// cache, and each step is one vector loop over it. blocks.c lays the block over the nest, instructions.c
// decides what each step does and where its value lives, and machine.h interprets them. launch.c shares the
// work among threads, and native/ compiles the programs that take long.
//
// A block has two *sides*: rows lie along one axis, and are stacked along another if they are short or
// transposed. A value has the sides that it varies along, and its lanes are packed row after row; one with no
// side is one group of equal lanes. A step with more sides than its operand reads a *broadcast* copy of it.
// To *fold* is to combine the lanes along one side into one: a horizontal reduction.
#pragma once

#include "backend/cpu/loops.h"

// Fewer hardly pay for starting a vector loop.
enum { GA_FEW_LANES = 64 };
// The sides, as bits.
enum { GA_ALONG = 1, GA_ACROSS = 2 };

// How one step is carried out. A register or a step that it lacks is GA_NONE.
typedef struct {
    uint32_t axes;     // that its value depends on
    short in[3];       // entries of a machine's values: twice a step's number, plus 1 for its broadcast copy
    short own, second; // its registers; the second has a search's places, shrunk terms or folded rows
    short broadcast;   // the register of its broadcast copy
    short original;    // the step of an earlier top loop that holds the same values
    short store;       // the step that it can write for
    bool contested;    // it loads what one of several stores overwrites, or is that store
    unsigned char element; // the type that it reads or writes memory as: see element_type()
    unsigned char loop, sides;
    unsigned char uniform; // a bit for each operand with no side
    bool live;
    bool once;     // it is the same in every round of every loop
    bool held;     // it has a register for each round of its loop
    bool repeated; // it is held, and the same in every round of the loop around its own
} ga_instruction;

typedef struct {
    const ga_nest *nest;
    const ga_loops *loops;

    uint32_t side_axes[2]; // one axis of loop 0, or one of each top loop, or none
    int tile[2];           // the most that a block takes of each side
    int sides;             // those of a whole block
    int folded;            // the side that lies in the top loops, or 0
    bool transposed;       // it is a map, and an array lies along the second side
    int lanes;             // the most in a block, in whole groups
    size_t register_bytes;
    dim_t cycles[GA_MAX_AXES], rounds[GA_MAX_LOOPS]; // the blocks along each axis, and in each loop

    int registers; // the first two are spare
    dim_t held_bytes;
    ga_instruction *instructions; // one for each step

    // The one top loop may be cut into parts. Phase 0 saves their results, and phase 1 combines them.
    dim_t parts, part_rounds;
    int phase;
    size_t partial_bytes; // of a value's share of a part's results
    int partial_count;
    char *partials;
} ga_program;

void ga_choose_block(ga_program *p);
void ga_make_instructions(ga_program *p);
// A step's time, where that of an addition is 1. The nest is bound.
int ga_weight_of(const ga_nest *nest, int index);
// What one thread needs, in whole cache lines.
size_t ga_machine_bytes(const ga_program *p);

// One thread's piece of a program.
typedef struct {
    char *memory;     // of its own
    dim_t first, end; // rounds of loop 0
    dim_t part;
    char *scattered; // a copy of the elements that the nest scatters to, or null for those themselves
} ga_task;

void ga_interpret(const ga_program *p, const ga_task *task);

// Where a part saves the result of its loop's accumulation with that number, in one round of loop 0. A
// search's places lie `partial_bytes` further on.
static inline char *ga_partial(const ga_program *p, dim_t round, dim_t part, int number) {
    return p->partials + ((round * p->parts + part) * p->partial_count + number) * 2 * p->partial_bytes;
}
static inline int ga_groups(dim_t lanes) {
    return (int)((size_t)(lanes + GA_GROUP_LANES - 1) / GA_GROUP_LANES);
}
static inline uint32_t ga_axes_of(const ga_loop *loop) {
    uint32_t axes = 0;
    for (int i = 0; i < loop->count; i++) axes |= 1U << loop->axes[i];
    return axes;
}
// Of the stores that end loop 0.
static inline int ga_first_store(const ga_nest *nest) {
    int first = nest->step_count;
    while (first && nest->steps[first - 1].action == GA_DO_STORE) first--;
    return first;
}
// The sides that these axes lie along.
static inline int ga_sides_of(const ga_program *p, uint32_t axes) {
    return (axes & p->side_axes[0] ? GA_ALONG : 0) | (axes & p->side_axes[1] ? GA_ACROSS : 0);
}
// The side that a reduction folds, or 0.
static inline int ga_folded_side(const ga_program *p, const ga_step *step) {
    return ga_is_top(p->nest, step->item) ? p->folded : 0;
}
// Whether a reduction accumulates a whole block, whose columns are folded when its loop ends. Wide rows are
// instead combined one by one.
static inline bool ga_accumulates_block(const ga_program *p, const ga_step *step) {
    return ga_folded_side(p, step) == GA_ACROSS && p->tile[0] < GA_FEW_LANES;
}
static inline dim_t ga_stride_along(const ga_access *access, uint32_t axes) {
    dim_t stride = 0;
    for (int t = 0; t < access->count; t++)
        if (axes >> access->terms[t].axis & 1) stride += access->terms[t].stride;
    return stride;
}
