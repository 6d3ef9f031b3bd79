// Lowers one kernel: walks the graph from the values to be stored, composing index maps on the way down, and
// adds the steps to a loop nest. kernel.c has the walk, and kinds.c what each kind of node does in it.
#pragma once

#include "ir/builder.h"
#include "plan/rounds.h"

// Where to divide a kernel's outputs in two: after so many elements along an axis, unless that is GA_NONE.
typedef struct {
    int axis;
    dim_t before;
} ga_division;

// A node at a point, whose operands are being lowered.
typedef struct {
    int node, point;
    int next, steps[GA_MAX_OUTPUTS];
    int terms; // of a reduction that is written out, with one operand for each; else 0
    int loop;  // a reduction's, with the point in its input and the axes that its result depends on
    int inner;
    uint32_t axes;
} ga_visit;

typedef struct {
    ga_planner *planner;
    int group;
    const ga_rounds_of_loop *loop; // among its nodes, or null
    bool overlaps;                 // the group's other nests may compute the same elements
    GA_LIST(ga_point) points;      // the first is all zeros
    int parts;                     // of an axis, that each round stores
    int outputs;                   // the point of the stores
    unsigned directions;           // of its large reductions: see reduction.c
    GA_LIST(ga_visit) stack;

    // The step of each node at each point so far, in a list for each node.
    GA_LIST(struct ga_lowered { int node, point, step, next; }) lowered;
    int *first_lowered;

    int obstacle; // a node that must be stored first, or GA_NONE
    ga_reason why;
    // Ways round the obstacle, each by an axis of the outputs unless that is GA_NONE.
    int row_axis;         // to give it a loop of its own
    ga_seam unrolling;    // to store each of its parts in every round
    ga_division division; // to make two nests, which is up to the caller
    ga_builder builder;
} ga_lowering;

typedef struct {
    int node;
    ga_place to;
    int scatter; // the node whose places and operation it goes by, or 0
} ga_store;

// Some of an array's elements.
typedef struct {
    dim_t begin[GA_RANK];
    GA_SHAPED;
} ga_box;

// Builds the nest that writes a box of some nodes to the same box of their places, in l->builder. A node or a
// place with a length of 1 is broadcast. False if there is an obstacle, or else if it is too large.
bool ga_lower_kernel(ga_lowering *l, int group, const ga_store *stores, int count, const ga_box *box);
// Builds the nest that copies one place to another of the same shape. `source` is the node that lies there.
void ga_lower_copy(ga_lowering *l, af_dtype type, const ga_place *to, const ga_place *from, int source);

// For the kinds. These two return 0.
int ga_obstruct(ga_lowering *l, int node, ga_reason why);
int ga_obstruct_reshape(ga_lowering *l, int point);
int ga_add_point(ga_lowering *l, const ga_point *point);
// The point without what node v does not vary along, so that a broadcast value is computed once.
int ga_point_in(ga_lowering *l, int v, int point);
// The step of a node at the point of the stores, which means nothing if lowering has stopped.
int ga_lower_value(ga_lowering *l, int root);
bool ga_has_stopped(const ga_lowering *l);
// Notes the step of a node at a point, and returns it.
int ga_remember(ga_lowering *l, int v, int point, int step);
ga_access ga_access_at(ga_lowering *l, int point, const ga_place *place, int source);

// What each kind of node means to the planner.
typedef struct {
    const char *name;
    // Adds what is not in its inputs' and its own shape and type to the snapshot's key, and to its offsets.
    void (*describe)(ga_snapshot *s, const ga_state *state);
    // The one input that it stands for at the visit's point. Without this, it needs them all.
    int (*choose)(ga_lowering *l, const ga_visit *visit);
    // The point in input k. Without this, it has the node's own.
    int (*enter)(ga_lowering *l, ga_visit *visit, int k);
    // Adds its steps, given those of the inputs that are fused. Without this, its value is its input's.
    int (*lower)(ga_lowering *l, const ga_visit *visit);
} ga_rules;

extern const ga_rules ga_kinds[GA_KINDS];

// reduction.c
int ga_enter_reduction(ga_lowering *l, ga_visit *visit, int k);
int ga_lower_reduction(ga_lowering *l, const ga_visit *visit);

// pieces.c
int ga_choose_of_update(ga_lowering *l, const ga_visit *visit);
int ga_enter_update(ga_lowering *l, ga_visit *visit, int k);
int ga_choose_of_join(ga_lowering *l, const ga_visit *visit);
int ga_enter_join(ga_lowering *l, ga_visit *visit, int k);
// The axis of the outputs that has one of the nest's axes, or GA_NONE.
int ga_output_axis(const ga_lowering *l, int axis);

// repeat.c
void ga_lower_rounds(ga_lowering *l, const ga_rounds_of_loop *loop);
