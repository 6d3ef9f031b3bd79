// Calls of item kernels, as opaque nodes.
//
// `arrays` has the outputs and then the inputs, as for ga_invoke(): each output is replaced by what it holds
// after the call. A kernel sees every array packed, and an empty one as a null pointer.
#pragma once

#include "codegen/handwritten.h"
#include "graph/opaque.h"

// Calls an item kernel for 0..count-1, on any backend. The type is one of the item's.
void ga_call_item(const ga_item *item, af_dtype type, dim_t count, ga_array **arrays, const dim_t *numbers);
