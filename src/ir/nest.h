// A loop nest: one kernel, as loops around scalar steps. Compilers get it as text, and the CPU also
// interprets it.
//
// Loop 0 covers the outputs. Each reduction has a loop inside it, and its children are the *top* loops, which
// several threads may share. Neighbouring elements along one axis, the vector axis, are *lanes* of one
// thread: outputs in a column nest, and elements of the top loops in a row nest.
//
// A nest with no reduction is a *map*. It may repeat some of its steps in a counted loop.
//
// A schedule's nest names no memory and no number that may change from run to run. It is *bound* before it
// runs: a copy gets each access's memory, base and draw, and each value.
#pragma once

#include "core/backend.h"
#include "core/custom.h"
#include "core/ops.h"
#include "core/region.h"

// What one kernel may hold. The CPU's machine and the emitter size their tables by these.
enum {
    GA_MAX_STEPS = 768,
    GA_MAX_ACCESSES = 192,
    GA_MAX_LOOPS = 12,
    GA_MAX_AXES = 32,
    GA_MAX_OUTPUTS = 16,
    GA_MAX_ARGUMENTS = 256,
    GA_MAX_NESTS = 32,                              // in one launch
    GA_ALL_STEPS = GA_MAX_STEPS + 2 * GA_MAX_LOOPS, // with those that open and close loops
};

// Stands for no step, buffer, node or command.
enum { GA_NONE = -1 };

// The order has meaning: see the predicates below.
typedef enum {
    GA_DO_VALUE,  // values[item]
    GA_DO_PLACE,  // the place that accesses[item] stands for, as a number
    GA_DO_LOAD,   // the element there
    GA_DO_GATHER, // the element in[0] past it, clamped to the access's length
    GA_DO_CHECK,  // in[0]; if that is negative, it also writes the u32 in[1] to accesses[item]
    GA_DO_DRAW,   // the random bits for the place; `op` is a ga_slot
    GA_DO_APPLY,
    GA_DO_PASS,   // in[0], as an operand of a custom step. in[1] passes the operand before it
    GA_DO_CUSTOM, // output `op` of the custom kernel in the value in[1]. in[0] passes its last operand
    GA_DO_CARRY,  // in[0], until a GA_DO_NEXT changes it
    GA_DO_REDUCE, // accumulates in[0] by `op` over loops[item], starting from in[1]; see ga_is_shrunk()
    GA_DO_SEARCH, // the same, keeping the winner's in[2] too; by mul, an exponent: see kernels/product.h
    GA_DO_FOUND,  // what the search in[0] kept
    GA_DO_STORE,  // writes in[0] to accesses[item]; see ga_scatters()
    GA_DO_NEXT,   // in[0] becomes the value of the carried in[1]
    GA_DO_OPEN,   // starts loops[item], which step in[0] closes
    GA_DO_CLOSE,
    GA_DO_REPEAT, // the steps up to in[0] run `repeats` times. Only carried values can be read afterwards
    GA_DO_AGAIN,
    GA_ACTIONS
} ga_action;

// Which piece of a generator's call a draw takes. Normal numbers are made in pairs.
typedef enum { GA_OWN_SLOT, GA_EVEN_SLOT, GA_ODD_SLOT, GA_SLOT_PARITY } ga_slot;

// It has no padding, because steps are part of the kernel cache's key.
typedef struct {
    unsigned char action, op;
    unsigned char type;  // of the operands, or of the elements in memory
    unsigned char gives; // a compute type
    short in[3], item;   // GA_NONE where there is none
    short lanes;         // whether it differs along the vector axis
} ga_step;

// stride * boundary(coordinate + shift). A shift that wraps or mirrors lies within one cycle.
typedef struct {
    int axis;
    ga_boundary boundary;
    dim_t stride, shift, period;
} ga_term;

// A place: the base plus the terms.
typedef struct {
    int buffer;      // the schedule's; GA_NONE for positions and draws
    int formula;     // the schedule's, whose result binding adds to the base
    int source;      // the snapshot's node whose elements or draw these are
    int next_source; // of a draw in a counted loop, the node of its second round; else 0
    int count;
    int like; // the first access that differs from it only in its base and shifts, and so shares its
              // arguments
    bool draws;
    void *memory;
    dim_t base;
    dim_t length; // the elements of the array that it reads or writes
    ga_draw draw;
    uint64_t advance; // of its counter, in each round of a counted loop
    ga_term terms[GA_RANK];
} ga_access;

typedef struct {
    int parent, count, axes[GA_RANK]; // the fastest axis first
} ga_loop;

typedef struct ga_nest {
    int step_count, access_count, value_count, loop_count, axis_count;
    int top_loops;
    int repeats; // the rounds of its counted loop, or 0
    bool row;
    bool in_order;   // one thread takes each top loop's rounds from first to last
    bool splits;     // its one top loop may be cut into parts, whose results a second pass combines
    uint32_t vector; // a bit for the vector axis, or in a row nest for that of each top loop
    dim_t extents[GA_MAX_AXES];
    ga_loop loops[GA_MAX_LOOPS];
    ga_step *steps; // in the order of execution
    ga_access *accesses;
    ga_value *values;
    int *value_sources; // the snapshot's node that binding takes each value from, or GA_NONE
    // In a detached nest: a place where a backend may keep one ga_object, for what no binding changes.
    void **memo;
} ga_nest;

static inline bool ga_is_vector(const ga_nest *nest, int axis) { return nest->vector >> axis & 1; }
static inline bool ga_is_top(const ga_nest *nest, int loop) { return loop && !nest->loops[loop].parent; }
static inline bool ga_has_inner_loops(const ga_nest *nest) { return nest->loop_count > nest->top_loops + 1; }
static inline bool ga_in_memory(const ga_access *access) { return access->buffer != GA_NONE; }
static inline bool ga_accumulates(const ga_step *step) {
    return step->action == GA_DO_REDUCE || step->action == GA_DO_SEARCH;
}
// A sum of real floats whose terms are multiplied by in[2], a value that is a power of two.
static inline bool ga_is_shrunk(const ga_step *step) {
    return step->action == GA_DO_REDUCE && step->in[2] != GA_NONE;
}
// A store that goes in[1] elements past its access's base, unless that is outside its length, and combines by
// `op` with what is there. Its access has a term for each axis of the outputs, with a stride of 0.
static inline bool ga_scatters(const ga_step *step) {
    return step->action == GA_DO_STORE && step->in[1] != GA_NONE;
}
// Whether it may reach any element within its access's length.
static inline bool ga_is_indirect(const ga_step *step) {
    return step->action == GA_DO_GATHER || ga_scatters(step);
}
static inline bool ga_has_access(const ga_step *step) {
    return (step->action >= GA_DO_PLACE && step->action <= GA_DO_DRAW) || step->action == GA_DO_STORE;
}
// The pieces of a normal number have one access, that of the odd one, so that the generator is called once.
static inline bool ga_shares_draw(const ga_step *step) {
    return step->action == GA_DO_DRAW && (step->op == GA_EVEN_SLOT || step->op == GA_SLOT_PARITY);
}
static inline bool ga_reads_memory(const ga_step *step) {
    return step->action == GA_DO_LOAD || step->action == GA_DO_GATHER;
}
static inline bool ga_moves_memory(const ga_step *step) {
    return ga_reads_memory(step) || step->action == GA_DO_STORE;
}
static inline ga_draw ga_draw_in_round(const ga_access *access, int round) {
    ga_draw draw = access->draw;
    draw.counter += (uint64_t)round * access->advance;
    return draw;
}
// The place that a search starts from, which loses every tie.
static inline uint32_t ga_no_place(const ga_step *step) { return step->op == ga_op_max ? UINT32_MAX : 0; }

// The accumulations of the loop that step `close` ends come just before it.
static inline int ga_first_accumulation(const ga_nest *nest, int close) {
    while (ga_accumulates(&nest->steps[close - 1])) close--;
    return close;
}
// Of a bound nest's custom step.
static inline ga_custom *ga_custom_of(const ga_nest *nest, const ga_step *step) {
    return ga_custom_in(&nest->values[nest->steps[step->in[1]].item]);
}
// Lists the steps that pass it its operands, and returns their number.
int ga_passes_to(const ga_nest *nest, const ga_step *step, int passes[GA_MAX_CUSTOM_ARRAYS]);
// For a shrunk sum, the plain sum of the same terms in its loop; else GA_NONE.
int ga_plain_sum_of(const ga_nest *nest, int index);

// A loop's rounds, when each takes `lanes` of the vector axis.
dim_t ga_rounds(const ga_nest *nest, int loop, dim_t lanes);
// The elements that a step's access may reach, leaving out its formula.
ga_region ga_reached_region(const ga_nest *nest, const ga_step *step);
// Whether two accesses have the same place in every round.
bool ga_same_places(const ga_access *a, const ga_access *b);
// Whether they would, given one base.
bool ga_same_terms(const ga_access *a, const ga_access *b);
// The words of 8 bytes that its kernel's arguments may take, however it is bound, and the most for a launch.
int ga_argument_words(const ga_nest *nest);
int ga_most_argument_words(const ga_device *device);

// Gives a nest its own copy of its tables, in one block of ga_nest_bytes(). False on failure.
bool ga_nest_detach(ga_nest *nest);
size_t ga_nest_bytes(const ga_nest *nest);
void ga_nest_free(ga_nest *nest);

// The functions of kernels/prelude.h that turn an element into what it computes in, and back; or "".
static inline const char *ga_widening(af_dtype type) {
    return type == f16 ? "ga_half_to_float" : type == afx_bf16 ? "ga_bfloat_to_float" : "";
}
static inline const char *ga_narrowing(af_dtype type) {
    return type == f16 ? "ga_float_to_half" : type == afx_bf16 ? "ga_float_to_bfloat" : "";
}
// Adds the first few to a kernel's name.
void ga_name_operations(ga_text *name, const ga_nest *nest);
// A line for each loop, for people.
void ga_print_nest(ga_text *text, const ga_nest *nest);
// Fails the call, with AF_ERR_INTERNAL, unless the nest is well formed.
void ga_verify_nest(const ga_nest *nest);
