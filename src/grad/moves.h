// The rules of nodes that move elements. Each is linear, so its rule is its transpose: what repeats an
// element becomes a sum, and a gather becomes a scatter.
#pragma once

#include "graph/tracking.h"

extern const ga_rule ga_map_rule, ga_slice_rule, ga_reshape_rule, ga_strided_rule, ga_gather_rule,
    ga_update_rule, ga_join_rule;
const ga_rule *ga_scatter_rule(int op);
