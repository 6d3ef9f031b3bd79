// Canny's edge detector (1986), for each matrix of a real array.
#pragma once

#include "graph/graph.h"

// A b8 image. `high` and `low` are fractions of the strongest edge; or with `otsu`, the high threshold is
// found, and `low` is a fraction of that. `fast` measures the gradient as |dx| + |dy|.
ga_array *ga_canny(ga_array *x, bool otsu, double low, double high, bool fast);
