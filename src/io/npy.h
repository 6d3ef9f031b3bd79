// NumPy's .npy files.
#pragma once

#include "graph/node.h"

ga_array *ga_read_npy(const char *path);
void ga_write_npy(ga_array *x, const char *path);
