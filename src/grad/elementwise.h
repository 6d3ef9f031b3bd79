// The rules of element-wise operations.
#pragma once

#include "graph/tracking.h"

// Null for one that is constant between its jumps.
const ga_rule *ga_elementwise_rule(ga_op op);
// Of a cast from complex to real.
extern const ga_rule ga_magnitude_rule;
