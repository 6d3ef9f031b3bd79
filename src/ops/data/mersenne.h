// The third generator. Unlike Philox and Threefry it is no graph node, so its draws are evaluated at once.
#pragma once

#include "graph/node.h"

// As ga_random(), whose `threefry` it ignores.
ga_array *ga_mersenne(af_dtype type, ga_shape shape, ga_draw draw);
