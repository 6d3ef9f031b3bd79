// On the CPU, a loop nest becomes a register program. A register holds a *block* of lanes that fits a near
// cache, and each step, or each chain of steps, is one vector loop over it. blocks.c lays the block over the
// nest, instructions.c decides what each step does and where its value lives, machine.h runs them, and
// program.c shares the work among threads.
//
// A block has two *sides*: rows lie along one axis, and are stacked along another if they are short or
// transposed. A value has the sides that it varies along, and its lanes are packed row after row; one with no
// side is one group of equal lanes. A step with more sides than its operand reads a *broadcast* copy of it.
// To *fold* is to combine the lanes along one side into one: a horizontal reduction.
#pragma once

#include "backend/cpu/chain.h"

// How many times larger a block can be if chains spare its registers.
enum { GA_CHAINED_SCALE = 8 };
// Fewer hardly pay for starting a vector loop.
enum { GA_FEW_LANES = 64 };
// The sides, as bits.
enum { GA_ALONG = 1, GA_ACROSS = 2 };

// How many operands read a value: all of them, and those of chains.
typedef struct {
    short all, as_strips, in_its_chain, while_running;
} ga_readers;

// How one step is carried out. A register or a step that it lacks is GA_NONE.
typedef struct {
    uint32_t axes;     // that its value depends on
    short in[3];       // entries of a machine's values: twice a step's number, plus 1 for its broadcast copy
    short own, second; // its registers; the second has a search's places, shrunk terms or folded rows
    short broadcast;   // the register of its broadcast copy
    short original;    // the step of an earlier top loop that holds the same values
    short store;       // the step that it can write for
    short chain_end;   // the last step of its chain
    ga_readers readers[2];             // of its value, and of its broadcast copy
    unsigned char running;             // a bit for each operand that is the chain's running value
    bool local, unwritten;             // only its chain reads it, and only as the running value
    bool unpacked, unpacked_broadcast; // only chains read it, or its copy, so the lanes may lie anywhere
    bool contested;                    // it loads what one of several stores overwrites, or is that store
    bool streams;                      // it stores past the caches
    bool prefetches;                   // its access has a footprint
    int lines;                         // that it prefetches, for whichever access is waiting
    unsigned char element;             // the type that it reads or writes memory as: see element_type()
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
    int lanes;             // the most in a block, in whole groups
    size_t register_bytes;
    dim_t cycles[GA_MAX_AXES], rounds[GA_MAX_LOOPS]; // the blocks along each axis, and in each loop

    int registers; // the first two are spare
    dim_t held_bytes;
    bool streams;                 // some step does
    ga_instruction *instructions; // one for each step
    ga_footprint *footprints;     // one for each access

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
void ga_arrange_prefetching(ga_program *p);
// The scale that a block can take, because chains spare the registers.
int ga_chained_scale(const ga_program *p);
// Whether a step is a scatter that only one thread may run.
bool ga_scatters_alone(const ga_step *step);
// What one thread needs, in whole cache lines.
size_t ga_machine_bytes(const ga_program *p);
// Runs some rounds of loop 0, in that much memory.
void ga_run_rounds(const ga_program *p, char *memory, dim_t first, dim_t end, dim_t part);

static inline int ga_groups(dim_t lanes) {
    return (int)((size_t)(lanes + GA_GROUP_LANES - 1) / GA_GROUP_LANES);
}
static inline uint32_t ga_axes_of(const ga_loop *loop) {
    uint32_t axes = 0;
    for (int i = 0; i < loop->count; i++) axes |= 1U << loop->axes[i];
    return axes;
}
// The sides that these axes lie along.
static inline int ga_sides_of(const ga_program *p, uint32_t axes) {
    return (axes & p->side_axes[0] ? GA_ALONG : 0) | (axes & p->side_axes[1] ? GA_ACROSS : 0);
}
// The side that a reduction folds, or 0.
static inline int ga_folded_side(const ga_program *p, const ga_step *step) {
    return ga_is_top(p->nest, step->item) ? p->folded : 0;
}
static inline int ga_operand_sides(const ga_program *p, dim_t index) {
    const ga_step *step = &p->nest->steps[index];
    return ga_accumulates(step) && ga_folded_side(p, step) ? p->sides : p->instructions[index].sides;
}
// Whether a reduction accumulates a whole block, whose columns are folded when its loop ends. Wide rows are
// instead combined one by one.
static inline bool ga_accumulates_block(const ga_program *p, const ga_step *step) {
    return ga_folded_side(p, step) == GA_ACROSS && p->tile[0] < GA_STRIP_LANES;
}
static inline bool ga_takes_whole_rows(const ga_program *p) {
    return p->cycles[__builtin_ctz(p->side_axes[0])] == 1;
}
static inline dim_t ga_stride_along(const ga_access *access, uint32_t axes) {
    dim_t stride = 0;
    for (int t = 0; t < access->count; t++)
        if (axes >> access->terms[t].axis & 1) stride += access->terms[t].stride;
    return stride;
}
