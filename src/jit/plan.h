// A plan: one kernel, as a nest of loops around scalar steps. The GPUs turn it into text, and the CPU runs
// it.
//
// Loop 0 covers the outputs. Each reduction has a loop inside it, and its children are the *top* loops, which
// several threads may share. Neighbouring elements along one axis, the vector axis, are *lanes* of one
// thread: outputs in a column plan, and elements of the top loops in a row plan.
#pragma once

#include "core/array.h"
#include "jit/ops.h"

enum { GA_MAX_STEPS = 768, GA_MAX_ACCESSES = 192, GA_MAX_LOOPS = 12, GA_MAX_AXES = 32, GA_MAX_OUTPUTS = 16 };

typedef enum {
    GA_DO_VALUE,  // values[item]
    GA_DO_PLACE,  // the place that accesses[item] stands for, as a number
    GA_DO_LOAD,   // the element there
    GA_DO_GATHER, // the element in[0] past it
    GA_DO_DRAW,   // the random bits for it; `op` is a ga_slot
    GA_DO_APPLY,
    GA_DO_FOLD,   // accumulates in[0] by `op` over loops[item], starting from in[1]
    GA_DO_SEARCH, // the same, keeping the winner's in[2] too
    GA_DO_FOUND,  // what the search in[0] kept
    GA_DO_STORE,  // writes in[0] to accesses[item]
    GA_DO_OPEN,   // starts loops[item], which step in[0] closes
    GA_DO_CLOSE,
} ga_action;

// Which piece of a generator's call a draw takes. Normal numbers are made in pairs.
typedef enum { GA_OWN_SLOT, GA_EVEN_SLOT, GA_ODD_SLOT, GA_SLOT_PARITY } ga_slot;

// It has no padding, because steps are part of the kernel cache's key.
typedef struct {
    unsigned char action, op;
    unsigned char type;  // of the operands, or of the elements in memory
    unsigned char gives; // a compute type
    short in[3], item;   // -1 where there is none
    short lanes;         // whether it differs along the vector axis
    short invariant;     // whether it is the same throughout the kernel
} ga_step;

// stride * fold(coordinate + shift). A shift that wraps or mirrors lies within one cycle.
typedef struct {
    int axis;
    ga_fold fold;
    dim_t stride, shift, period;
} ga_term;

// A place: the base plus the terms.
typedef struct {
    const ga_array *array; // null for positions and draws
    void *memory;
    ga_draw draw;
    dim_t base;
    int count;
    ga_term terms[GA_RANK];
} ga_access;

typedef struct {
    int parent, count, axes[GA_RANK]; // the fastest axis first
} ga_loop;

typedef struct ga_plan {
    int step_count, access_count, value_count, loop_count, axis_count;
    int top_loops;
    bool row;
    bool splits;     // its one top loop may be cut into parts, whose results a second pass combines
    uint32_t vector; // a bit for the vector axis, or in a row plan for that of each top loop
    dim_t extents[GA_MAX_AXES];
    ga_loop loops[GA_MAX_LOOPS];
    ga_step steps[GA_MAX_STEPS + 2 * GA_MAX_LOOPS]; // in the order of execution
    ga_access accesses[GA_MAX_ACCESSES];
    ga_value values[GA_MAX_ACCESSES];
} ga_plan;

static inline bool ga_is_vector(const ga_plan *plan, int axis) { return plan->vector >> axis & 1; }
static inline bool ga_is_top(const ga_plan *plan, int loop) { return loop && !plan->loops[loop].parent; }
static inline bool ga_has_inner_loops(const ga_plan *plan) { return plan->loop_count > plan->top_loops + 1; }
static inline bool ga_accumulates(const ga_step *step) {
    return step->action == GA_DO_FOLD || step->action == GA_DO_SEARCH;
}
static inline bool ga_has_access(const ga_step *step) {
    return (step->action >= GA_DO_PLACE && step->action <= GA_DO_DRAW) || step->action == GA_DO_STORE;
}
// The place that a search starts from, which loses every tie.
static inline uint32_t ga_no_place(const ga_step *step) { return step->op == ga_op_max ? UINT32_MAX : 0; }

// A loop's rounds, when each takes `lanes` of the vector axis.
dim_t ga_rounds(const ga_plan *plan, int loop, dim_t lanes);
