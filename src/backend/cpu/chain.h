// A chain is a run of steps that share one loop. It takes a block's rows a *strip* at a time, and its
// *running value* stays in the processor's registers, so a step reads one operand from memory and writes
// nothing unless others need it. Operands are read where they lie: in an array, in a narrower type, or once
// for a whole row.
//
// chains.c finds them in a program, links.c lists a block's work, and isa/chains.c does it.
#pragma once

#include "backend/cpu/prefetch.h"

// Cutting a longer chain costs one write and one read of a register, which hardly shows.
enum { GA_CHAIN_STEPS = 24 };
// The most that one step adds: it reads an operand, sets it aside, reads the other, computes, and writes.
enum { GA_STEP_LINKS = 5 };
// The least that is worth a strip: the lanes in a chain, or in a row that is taken on its own.
enum { GA_STRIP_LANES = 64 };

typedef enum {
    // Each has the running value first, and is followed by its form with the running value second.
    GA_LINK_ADD,
    GA_LINK_MIN = GA_LINK_ADD + 2,
    GA_LINK_MAX = GA_LINK_MIN + 2,
    GA_LINK_MUL = GA_LINK_MAX + 2,
    GA_LINK_SUB = GA_LINK_MUL + 2,
    GA_LINK_DIV = GA_LINK_SUB + 2,
    GA_LINK_AT_LEAST = GA_LINK_DIV + 2,
    GA_LINK_AT_MOST = GA_LINK_AT_LEAST + 2,
    GA_LINK_SQUARE = GA_LINK_AT_MOST + 2,
    GA_LINK_CALL, // a function of one operand
    GA_LINK_EXP,  // these two are calls that some loops have inline
    GA_LINK_AS_F16,
    GA_LINK_STREAM, // writes whole lines past the caches
    // Add, min and max of the running value into the operand: lane by lane, or folded into one group.
    GA_LINK_ACCUMULATE,
    GA_LINK_FOLD = GA_LINK_ACCUMULATE + 3,
    // Plus the operand's type.
    GA_LINK_READ = GA_LINK_FOLD + 3,
    GA_LINK_WRITE = GA_LINK_READ + GA_TYPES,
    GA_NO_LINK = GA_LINK_WRITE + GA_TYPES,
} ga_link_action;

// Lane x of row y is at lanes + y * pitch + x * advance. With no advance, each strip uses the same memory:
// one group of equal lanes, or else room for a strip.
typedef struct {
    char *lanes;
    dim_t pitch;
    unsigned char advance, type;
    bool uniform;
} ga_strips;

typedef struct {
    int action;
    ga_strips operand;
    ga_op_loop *function;
} ga_link;

typedef struct ga_chain {
    int count, width, height;
    ga_link links[GA_STEP_LINKS * GA_CHAIN_STEPS];
} ga_chain;

// For a step of two operands.
static inline ga_link_action ga_link_for(ga_op op) {
    switch (op) {
    case ga_op_add: return GA_LINK_ADD;
    case ga_op_mul: return GA_LINK_MUL;
    case ga_op_sub: return GA_LINK_SUB;
    case ga_op_div: return GA_LINK_DIV;
    case ga_op_min: return GA_LINK_MIN;
    case ga_op_max: return GA_LINK_MAX;
    case ga_op_at_least: return GA_LINK_AT_LEAST;
    case ga_op_at_most: return GA_LINK_AT_MOST;
    default: return GA_NO_LINK;
    }
}

// Whether a step is a conversion that a chain makes as it reads.
static inline bool ga_chain_converts(const ga_step *step) {
    return (step->op == ga_op_to_f64 && step->type == f32) || (step->op == ga_op_to_f32 && step->type == s32);
}

// Those that a chain reads. A reduction's start is not among them.
static inline int ga_operands_of(const ga_step *step) {
    return step->action == GA_DO_APPLY ? ga_ops[step->op].operands : step->action != GA_DO_LOAD;
}
