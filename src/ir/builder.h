// Builds a loop nest. Loops, axes and steps are added in any order that has operands first, and
// ga_finish_nest() puts each step in the outermost loop that it can run in.
//
// Reductions that depend on each other run one after another, in *stages*: a reduction's stage is greater
// than that of every reduction it needs.
#pragma once

#include "ir/nest.h"

typedef struct {
    ga_step step;
    uint32_t axes; // those that its value depends on
    int stage;     // of the last reduction that it needs
} ga_added_step;

// It is large: keep it off the stack.
typedef struct {
    ga_nest nest; // its tables are those below
    bool full;    // a table has overflowed, and from then on every step is step 0
    int added_count;
    int stages[GA_MAX_LOOPS], depths[GA_MAX_LOOPS], loop_of[GA_MAX_AXES];
    int store_loop; // a top loop over one axis of the outputs, after every reduction; or 0
    ga_added_step added[GA_MAX_STEPS];

    ga_step steps[GA_ALL_STEPS];
    ga_access accesses[GA_MAX_ACCESSES];
    ga_value values[GA_MAX_ACCESSES];
    int value_sources[GA_MAX_ACCESSES];
} ga_builder;

// Starts again, with only loop 0.
void ga_start_nest(ga_builder *builder);
// The same, over the loop of a finished nest that has no other.
void ga_start_map_like(ga_builder *builder, const ga_nest *model);
// Merges axes, picks the vector axis, and orders the steps.
void ga_finish_nest(ga_builder *builder);

// The caller sees that there is room for these two.
int ga_add_loop(ga_builder *builder, int parent, int stage);
int ga_add_axis(ga_builder *builder, int loop, dim_t extent);
// The innermost loop over any of these axes.
int ga_innermost_loop(const ga_builder *builder, uint32_t axes);

// These add steps, and return the last.
int ga_add_step(ga_builder *builder, ga_step step, uint32_t axes);
int ga_add_value(ga_builder *builder, af_dtype type, ga_value value);
// A value that is bound from one of the snapshot's nodes.
int ga_add_parameter(ga_builder *builder, af_dtype type, int source);
int ga_add_access(ga_builder *builder, ga_action action, af_dtype type, const ga_access *access, int input);
// A step of a nest with the same loop. `numbers` says what that nest's earlier steps have become.
int ga_add_copy(ga_builder *builder, const ga_nest *nest, const ga_step *step, const short *numbers);
// `op` is add, min, max or GA_REPLACE.
int ga_add_scatter(ga_builder *builder, int op, af_dtype type, const ga_access *access, int value, int place);
// The result is rounded or wrapped to what `op` gives for `type`.
int ga_add_op(ga_builder *builder, ga_op op, af_dtype type, int a, int b, int c);
// One output of the custom kernel of one of the snapshot's nodes.
int ga_add_custom(ga_builder *builder, int source, int output, af_dtype type, int count, const int *operands);
int ga_add_rounding(ga_builder *builder, af_dtype type, int step);
int ga_add_cast(ga_builder *builder, af_dtype from, af_dtype to, int step);
// The access counts real numbers, of which a complex element has two.
int ga_add_random(ga_builder *builder, af_dtype type, const ga_access *access);

// A map's counted loop. Its carried values come before it, and their next values last in it.
int ga_add_carried(ga_builder *builder, af_dtype type, int start);
void ga_start_repeating(ga_builder *builder, int rounds);
// The same value, in a step that no next value changes, as each of those must be.
int ga_apart_from_carried(ga_builder *builder, int step);
void ga_add_next(ga_builder *builder, int carried, int value);
void ga_end_repeating(ga_builder *builder);
