// The backward pass: pulls cotangents back through a level's entries, from the last to the first.
//
// It holds the cotangent of each entry by a handle, as a program that was written by hand would. So its nodes
// fuse, and a trim stores only what is held.
#pragma once

#include "grad/history.h"

typedef struct {
    const ga_level *level;
    ga_array *value;      // see ga_begin_backward()
    int end;              // of the entries that the function made
    af_array *totals;     // for each from the level's first, or null
    GA_LIST(char) tables; // of one entry. They are no temporary, since a user's rule ends the call
    int held, fewest;     // of the totals: now, and lately
    int pulled;           // entries, since the last trim
} ga_backward;

// Closes the level. `value` is the function's one number, which the caller holds and will hand out, or null.
// ga_end_backward() must follow, after a failure too.
ga_backward ga_begin_backward(const ga_level *level, ga_array *value);
// Adds to the cotangent of an output, whose shape it has.
void ga_seed(ga_backward *pass, const ga_array *output, ga_array *cotangent);
// Goes back to the level's inputs, of which there are so many. It releases the call's temporaries.
void ga_run_backward(ga_backward *pass, int inputs);
// Lends an input's gradient, or NULL if nothing has reached it.
ga_array *ga_gradient_of(ga_backward *pass, int input);
void ga_end_backward(ga_backward *pass);
