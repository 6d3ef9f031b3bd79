// safetensors files: the length of a header, that header in JSON, and the tensors in C's order.
#pragma once

#include "core/text.h"
#include "graph/node.h"

// Adds the tensors' names: see io/names.h.
void ga_list_safetensors(ga_text *names, const char *path);
void ga_read_safetensors(ga_array **arrays, const char *path, size_t count, const char *const *names);
// `ranks` may be null. Each is at least its array's rank, or 0 for one element.
void ga_write_safetensors(const char *path, size_t count, const char *const *names, ga_array *const *arrays,
                          const unsigned *ranks);
