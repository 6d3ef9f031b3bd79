// Finds the elements that are not zero. The result's length is read from the device, so these wait for it.
// Positions are u32: 2^32 elements or more are AF_ERR_SIZE.
#pragma once

#include "graph/graph.h"

// A column of their flat positions, ascending.
ga_array *ga_where(ga_array *x);
// A column of the elements of x, read flat, where `keep`, which has as many, is not zero.
ga_array *ga_compress(ga_array *x, ga_array *keep);
