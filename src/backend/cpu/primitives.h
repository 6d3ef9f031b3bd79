// The CPU's loops for core/primitives.h.
#pragma once

#include "core/primitives.h"

void ga_cpu_scan(const ga_scan_job *job);
void ga_cpu_sort(const ga_sort_job *job);
void ga_cpu_attend(const ga_attention_job *job);

// An operand's element at `place`, or NULL if it has no memory.
static inline void *ga_element(const ga_operand *operand, dim_t place) {
    return operand->memory ? (char *)operand->memory + (operand->offset + place) * ga_size(operand->type)
                           : NULL;
}
