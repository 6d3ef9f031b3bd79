// Nested loops over evaluated arrays, run as expressions over views. There may be more than GA_RANK of them,
// and the elements that they read may overlap.
#pragma once

#include "jit/graph.h"

enum { GA_TARGET, GA_SOURCE, GA_WEIGHTS, GA_NESTED_ARRAYS };

typedef struct {
    dim_t length, strides[GA_NESTED_ARRAYS];
} ga_nested_loop;

// Sets the target to the source or, with weights, to the sum of their products over the loops that do not
// move in the target.
typedef struct {
    ga_array *arrays[GA_NESTED_ARRAYS];
    dim_t offsets[GA_NESTED_ARRAYS];
    ga_nested_loop loops[2 * GA_RANK];
    int count;
} ga_nest;

// The fastest loop comes first. Its length is at least 1.
void ga_nest_add(ga_nest *nest, ga_nested_loop loop);
void ga_nest_run(const ga_nest *nest);
