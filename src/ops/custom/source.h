// The text of a user's kernel, in the common subset of C11, OpenCL C and CUDA.
#pragma once

#include "core/text.h"
#include "ops/custom/signature.h"

typedef struct {
    char name[GA_NAME_BYTES];
    ga_signature signature;
    ga_text body;   // as ga_read_body() left it
    int operations; // in it, roughly
} ga_kernel_text;

// Copies a body without its comments, and sees that it cannot reach outside its function. Lines and columns
// stay, but on a line that calls min, max or abs. A mistake fails the call with AF_ERR_ARG.
void ga_read_body(ga_kernel_text *kernel, const char *body);

// The type that the body sees: f32 for f16. `letters` has the types of the generic ones.
af_dtype ga_type_in_body(const ga_kernel_parameter *parameter, const af_dtype letters[GA_LETTERS]);
// Fills in a custom kernel's text, its names and its item's counts.
void ga_write_custom(ga_custom *custom, const ga_kernel_text *kernel, const af_dtype letters[GA_LETTERS]);
