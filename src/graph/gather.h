// Gathers: reading an array at places that another holds.
#pragma once

#include "graph/node.h"

// Whether so many of x's elements are better computed alone than x stored: they are a sixteenth of it at
// most, and storing it takes longer than a launch.
static inline bool ga_is_glimpse_of(dim_t elements, const ga_array *x) {
    return x->count >= 1 << 16 && elements <= x->count / 16;
}

// The elements of x, read flat, at integer `places`, whose shape the result has. Places are clamped into x.
ga_array *ga_gather(ga_array *x, ga_array *places);
