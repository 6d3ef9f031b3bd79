// Runs a function of the user's on arrays. It runs between API calls, as their other code does, so the call
// that asked for it ends and begins again. Whatever must last across that is held by a reference.
#pragma once

#include "api/entry.h"

// Inputs, or outputs: more than a large network and its optimiser have.
enum { GA_MOST_BODY_ARRAYS = 4096 };

typedef struct {
    afx_body run;
    void *user;
    int inputs, outputs;
    const char *name; // for messages
    bool may_omit;    // an output
} ga_body;

// False, with an error, if the numbers are out of range.
bool ga_in_body(ga_body *body, afx_body run, void *user, unsigned inputs, unsigned outputs);

// Greater than the number of any body that has begun: see core/handle.h.
uint64_t ga_new_body_number(void);
// That of the innermost recorded function that this thread is in, or 0.
extern _Thread_local uint64_t ga_this_function;

// The inputs are lent. `results`, which is zeroed, gets references.
void ga_run_body(const ga_body *body, ga_array *const *inputs, ga_array **results);
// Releases references, and leaves nulls.
void ga_drop_arrays(ga_array **arrays, int count);
