// An array's elements as a binary file holds them.
#pragma once

#include "core/files.h"
#include "graph/node.h"

typedef struct {
    af_dtype type;
    bool swapped;   // the bytes of each number are not in the host's order
    bool row_major; // the last of the `rank` axes varies fastest
    int rank;
    GA_SHAPED;
} ga_file_layout;

// Reads them from the file's position on. If it ends too soon, the message calls it a damaged file of
// `format`.
ga_array *ga_read_elements(ga_file *file, const ga_file_layout *layout, const char *format);

// x's elements on the host, with every b8 as 0 or 1. They last until the call or the scope ends. NULL if
// there are none.
const void *ga_elements_on_host(ga_array *x);
