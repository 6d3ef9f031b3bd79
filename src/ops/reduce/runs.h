// Works on runs of equal elements: reductions by key, and sets. NaN equals nothing, itself included.
// They have the limit of ops/reduce/where.h.
#pragma once

#include "graph/graph.h"

// True where a run starts along an axis.
ga_array *ga_run_heads(ga_array *x, int axis);
// Reduces x along an axis over each run of `keys`, a vector of that length. x's type is kept, and `run_keys`
// gets a column of one key for each run.
ga_array *ga_reduce_by_key(ga_op op, ga_array *keys, ga_array *x, int axis, ga_array **run_keys);

// These read their operands flat, and give ascending columns. A sorted x keeps its own order. As in NumPy,
// the first two keep one NaN of many, and an intersection has none.
ga_array *ga_unique(ga_array *x, bool sorted);
// The same, with the s64 arrays of afx_unique_result. `inverse` has x's shape.
typedef struct {
    ga_array *values, *indices, *inverse, *counts;
} ga_distinct;
ga_distinct ga_unique_all(ga_array *x);
ga_array *ga_union(ga_array *a, ga_array *b);
// `unique` promises that neither repeats an element.
ga_array *ga_intersection(ga_array *a, ga_array *b, bool unique);
