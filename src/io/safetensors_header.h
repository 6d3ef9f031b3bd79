// The header of a safetensors file, through Jansson.
#pragma once

#include "core/files.h"
#include "core/shape.h"

typedef struct {
    const char *name, *dtype;
    int rank;
    GA_SHAPED;        // the first GA_RANK lengths
    dim_t begin, end; // in bytes, from the end of the header
} ga_tensor_entry;

typedef struct {
    size_t count;
    ga_tensor_entry *entries; // in the header's order
} ga_tensor_list;

// Checks that the tensors fill the rest of the file, and leaves it at their start. The list lasts until the
// call ends.
ga_tensor_list ga_read_safetensors_header(ga_file *file);
void ga_write_safetensors_header(ga_file *file, ga_tensor_list tensors);
