// The rule of each kind of node. A rule builds ordinary nodes, so its work fuses, can be recorded, and can be
// differentiated in turn. The rules of opaque calls stand beside their algorithms, in src/ops.
#pragma once

#include "graph/tracking.h"

// For an operation that is one node, with the floating result y. Null if its derivative is 0.
const ga_rule *ga_rule_of(const ga_operation *operation, const ga_array *y);
