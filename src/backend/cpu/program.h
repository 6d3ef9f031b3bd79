// A plan on the CPU is a register program. A register holds a *block* of lanes that fits a near cache, and
// each step, or each chain of steps, is one vector loop over it. blocks.c shapes the block, instructions.c
// decides what each step does and where its value lives, machine.h runs them, and program.c shares the work
// among threads.
//
// A block has two *sides*: rows lie along one axis, and are stacked along another if they are short or
// transposed. A value's *shape* has a bit for each side that it varies along. Its lanes are packed row after
// row, and a value with no shape is one group of equal lanes. A step of a larger shape reads a *spread* copy.
#pragma once

#include "backend/cpu/chain.h"

enum { GA_ALL_STEPS = GA_MAX_STEPS + 2 * GA_MAX_LOOPS };
// How many times larger a block can be if chains spare its registers.
enum { GA_CHAINED_SCALE = 8 };
enum { GA_ALONG = 1, GA_ACROSS = 2 };

typedef struct {
    uint32_t axes;     // that its value depends on
    short in[3];       // places among a machine's values: twice a step's number, plus 1 for its spread copy
    short own, second; // its registers; the second has a search's places, or a chain's folded rows
    short spread;      // the register of its spread copy, or -1
    short twin;        // the step of an earlier loop that kept its value, or -1
    short store;       // the step that it can write for, or -1
    short chain_end;   // the last step of its chain, or -1
    unsigned char running;      // a bit for each operand that is the chain's running value
    bool local, unwritten;      // only its chain reads it, and only as the running value
    bool loose, loosely_spread; // only chains read it, or its spread copy, so the lanes need not be packed
    bool streams;               // it stores past the caches
    bool fetches;               // it has a footprint
    int lines;                  // that it prefetches
    unsigned char loop, shape;
    unsigned char uniform; // a bit for each operand with no shape
    bool live;
    bool once;     // it is the same in every round of every loop
    bool kept;     // it has a register for each round of its loop
    bool repeated; // it is kept, and the same in every round of the loop around its own
} ga_instruction;

typedef struct {
    const ga_plan *plan;
    const ga_loops *loops;

    uint32_t sides[2]; // their axes: one of loop 0, or one of each top loop, or none
    int tile[2];       // the most that a block takes of each
    int shape;         // of a whole block
    int folded;        // the side that lies in the top loops, as a shape
    int lanes;         // the most in a block, in whole groups
    size_t register_bytes;
    dim_t cycles[GA_MAX_AXES], rounds[GA_MAX_LOOPS];

    int registers; // the first two are spare
    dim_t kept_bytes;
    bool streams; // some step does
    ga_instruction instructions[GA_ALL_STEPS];
    ga_footprint footprints[GA_MAX_ACCESSES];

    // The one top loop may be cut into parts. Phase 0 saves their results, and phase 1 combines them.
    dim_t parts, part_rounds;
    int phase;
    size_t partial_bytes; // of a value's share of a part's results
    int partial_count;
    char *partials;
} ga_program;

// `scale` multiplies its size.
void ga_choose_block(ga_program *p, int scale);
void ga_make_instructions(ga_program *p);
void ga_find_chains(ga_program *p);
// Whether a step writes a whole block to a register.
bool ga_fills_register(const ga_program *p, int index);
void ga_plan_prefetching(ga_program *p);
// The scale that a block can take, because chains spare the registers.
int ga_chained_scale(const ga_program *p);
// Runs some rounds of loop 0.
void ga_run_rounds(const ga_program *p, char *registers, dim_t first, dim_t end, dim_t part);

static inline int ga_groups(dim_t lanes) {
    return (int)((size_t)(lanes + GA_GROUP_LANES - 1) / GA_GROUP_LANES);
}
static inline uint32_t ga_axes_of(const ga_loop *loop) {
    uint32_t axes = 0;
    for (int i = 0; i < loop->count; i++) axes |= 1U << loop->axes[i];
    return axes;
}
// The sides that these axes lie along, as a shape.
static inline int ga_shape_of(const ga_program *p, uint32_t axes) {
    return (axes & p->sides[0] ? GA_ALONG : 0) | (axes & p->sides[1] ? GA_ACROSS : 0);
}
// The side that a reduction combines its lanes along, or 0.
static inline int ga_folded_side(const ga_program *p, const ga_step *step) {
    return ga_is_top(p->plan, step->item) ? p->folded : 0;
}
// The shape of a step's operands.
static inline int ga_shape_taken(const ga_program *p, dim_t index) {
    const ga_step *step = &p->plan->steps[index];
    return ga_accumulates(step) && ga_folded_side(p, step) ? p->shape : p->instructions[index].shape;
}
// Whether a reduction keeps a whole block, whose columns are folded when its loop ends. Wide rows are instead
// combined one by one.
static inline bool ga_keeps_block(const ga_program *p, const ga_step *step) {
    return ga_folded_side(p, step) == GA_ACROSS && p->tile[0] < GA_STRIP_LANES;
}
static inline bool ga_takes_whole_rows(const ga_program *p) {
    return p->cycles[__builtin_ctz(p->sides[0])] == 1;
}
static inline dim_t ga_stride_along(const ga_access *access, uint32_t axes) {
    dim_t stride = 0;
    for (int t = 0; t < access->count; t++)
        if (axes >> access->terms[t].axis & 1) stride += access->terms[t].stride;
    return stride;
}
