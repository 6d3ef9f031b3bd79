// Files of saved arrays, in ArrayFire's format. docs/files.md describes it.
#pragma once

#include "graph/node.h"

// Returns the array's position in the file. Whatever stops it, the arrays that were there stay readable.
int ga_save(const char *path, const char *key, ga_array *x, bool append);
// The position of the first array with this key, or -1.
int ga_find_saved(const char *path, const char *key);
// The first array with this key or, if that is null, the one at `index`.
ga_array *ga_read_saved(const char *path, const char *key, unsigned index);
