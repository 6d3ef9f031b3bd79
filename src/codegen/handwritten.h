// Launches the kernels that are written by hand. Operands are packed, the outputs first.
#pragma once

#include "core/backend.h"

enum { GA_MAX_NUMBERS = 32, GA_DEFINES_BYTES = 192 };

// A cooperative kernel. Its text follows kernels/prelude.h, the scalar functions of `type` (T and OP(add)
// name them) and `defines`. Its parameters are GA_BUFFER(type, name) for each array, whose first element is
// GA_FIRST(name), and then a ga_s64 for each number.
typedef struct {
    const char *file; // under src/kernels
    af_dtype type;    // a compute type
    int outputs, inputs, numbers;
    char defines[GA_DEFINES_BYTES];
} ga_primitive;

// These compile the kernel, if it is not at hand.
void ga_prepare_item(const ga_item *item, af_dtype type);
void ga_prepare_primitive(const ga_primitive *kernel);

void ga_launch_item(const ga_item *item, af_dtype type, dim_t count, const ga_operand *operands,
                    const dim_t *numbers);
void ga_launch_primitive(const ga_primitive *kernel, dim_t groups, const ga_operand *operands,
                         const dim_t *numbers);

// Their whole source, for checking that it compiles where it cannot run.
void ga_item_source(ga_text *text, const ga_device *device, const ga_item *item, af_dtype type);
void ga_primitive_source(ga_text *text, const ga_device *device, const ga_primitive *kernel);
