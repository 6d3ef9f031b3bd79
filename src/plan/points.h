// Points: where in a node a kernel's loops are. Partitioning and lowering both follow them down the graph.
#pragma once

#include "graph/node.h"

// A coordinate for each of the node's axes, in terms of the nest's axes, to whose base the offset with the
// number formulas[d] is added.
typedef struct {
    ga_coordinate at[GA_RANK];
    int formulas[GA_RANK];
    int flat;    // nonzero if they are to be added up, into a place in the node read flat
    int reshape; // the node that made them so
} ga_point;

struct ga_planner;

// Drops what x does not vary along. False if there was nothing to drop.
bool ga_project(ga_point *point, const ga_array *x);
// The point in the input of map or slice v, from that in v. False if that would take two boundaries.
bool ga_point_through(struct ga_planner *p, ga_point *inner, const ga_point *outer, int v);
// The other way, for a shift: where the input's element at a point goes.
void ga_point_after_shift(struct ga_planner *p, ga_point *outer, const ga_point *inner, int v);
// Whether a map only moves its input's elements round, so that each has one place.
bool ga_is_shift(const ga_array *x, const ga_array *input);
