// What attention is applied to.
#pragma once

#include "graph/graph.h"

// Of features, and of tokens. Kernels count both, and sums of a few, in an int.
enum { GA_LONGEST_ATTENTION = 1 << 28 };

// As afx_attention() takes them, and has checked them. The mask may be null, and the scale is positive.
typedef struct {
    ga_array *q, *k, *v, *mask;
    bool causal;
    double scale;
} ga_attention_inputs;
