// The rules of reductions.
#pragma once

#include "graph/tracking.h"

const ga_rule *ga_reduction_rule(ga_op op);
