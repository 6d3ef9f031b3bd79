// Lowers one kernel: walks the graph from the values to be stored, composing index maps on the way down, and
// adds the steps to a loop nest. kernel.c has the walk, and kinds.c what each kind of node does in it.
#pragma once

#include "ir/builder.h"
#include "plan/planner.h"

// Where in a node the loops are: a coordinate for each of its axes, in terms of the nest's axes, to whose
// base the offset with the number formulas[d] is added.
typedef struct {
    ga_coordinate at[GA_RANK];
    int formulas[GA_RANK];
    int flat;    // nonzero if they are to be added up, into a place in the node read flat
    int reshape; // the node that made them so
} ga_point;

// A node at a point, whose operands are being lowered.
typedef struct {
    int node, point;
    int next, steps[3];
    int loop; // a reduction's, with the point in its input and the axes that its result depends on
    int inner;
    uint32_t axes;
} ga_visit;

typedef struct {
    ga_planner *planner;
    int group;
    GA_LIST(ga_point) points; // the first is all zeros
    int outputs;              // the point of the stores
    GA_LIST(ga_visit) stack;

    // The step of each node at each point so far, in a list for each node.
    GA_LIST(struct ga_lowered { int node, point, step, next; }) lowered;
    int *first_lowered;

    int obstacle; // a node that must be stored first, or GA_NONE
    ga_reason why;
    int row_axis; // an axis of the outputs that would avoid the obstacle, if it had a loop of its own
    ga_builder builder;
} ga_lowering;

typedef struct {
    int node;
    ga_place to;
} ga_store;

// Builds the nest that writes nodes to places, in l->builder. The last place's shape is the loops', and a
// node is broadcast to its place's. False if there is an obstacle, or else if it is too large.
bool ga_lower_kernel(ga_lowering *l, int group, const ga_store *stores, int count);
// Builds the nest that copies one place to another of the same shape. `source` is the node that lies there.
void ga_lower_copy(ga_lowering *l, af_dtype type, const ga_place *to, const ga_place *from, int source);

// For the kinds. These two return 0.
int ga_obstruct(ga_lowering *l, int node, ga_reason why);
int ga_obstruct_reshape(ga_lowering *l, int point);
int ga_add_point(ga_lowering *l, const ga_point *point);
// The point in a map's input from that in the map, or 0 with an obstacle. `formulas` may be null.
int ga_point_through(ga_lowering *l, const ga_visit *visit, const ga_coordinate *map, const int *formulas);
ga_access ga_access_at(ga_lowering *l, int point, const ga_place *place, int source);

// What each kind of node means to the planner.
typedef struct {
    const char *name;
    // Adds what is not in its inputs' and its own shape and type to the snapshot's key, and to its offsets.
    void (*describe)(ga_snapshot *s, const ga_state *state);
    // The point in input k. Without this, it has the node's own.
    int (*enter)(ga_lowering *l, ga_visit *visit, int k);
    // Adds its steps, given those of the inputs that are fused. Without this, its value is its input's.
    int (*lower)(ga_lowering *l, const ga_visit *visit);
} ga_rules;

extern const ga_rules ga_kinds[GA_KINDS];

// reduction.c
int ga_enter_reduction(ga_lowering *l, ga_visit *visit, int k);
int ga_lower_reduction(ga_lowering *l, const ga_visit *visit);
