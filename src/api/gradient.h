// Differentiates a function of the user's.
#pragma once

#include "api/body.h"

// The caller holds a reference to each array that it gives. It gets references in the last two, which it has
// zeroed.
typedef struct {
    ga_array *const *inputs;
    const bool *wanted;          // for each input; null for all
    ga_array *const *cotangents; // for each output, or null where it has none; null for one real number's 1
    ga_array **values;           // of the outputs
    ga_array **gradients;        // where they are wanted
} ga_vjp;

// It runs the body, so the call ends and begins again.
void ga_differentiate(const ga_body *body, const ga_vjp *vjp);

// As ga_enter_operation(), for a body's results, which are references.
void ga_enter_results(const ga_operation *operation, int count, ga_array **results);
