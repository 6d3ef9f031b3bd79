// How a nest becomes C. form.c decides, and emit.c writes the loops around the runs of emit_runs.c.
//
// A kernel takes its box a *strip* at a time: some outputs along the *lane axis*. Within a top loop that the
// interpreter folds, it takes those outputs one by one, and strips lie along the folded axis instead.
//
// A *run* is the steps that share one loop over a strip's lanes, which the compiler turns into vectors. Their
// values stay in registers, and only one that is read outside its run has an array. A run takes in short
// loops, which are *unrolled*. It ends at a longer, *rolled* one, and at an operation that the library must
// do because another compiler might round it differently.
//
// Every sum has the interpreter's order, so the two tiers agree to the bit.
#pragma once

#include "backend/cpu/program.h"

// For each step. It has no padding, because it is part of the kernel cache's key.
typedef struct {
    short in[3];
    short original; // the held step of an earlier top loop that it reads back, or GA_NONE
    short run;
    unsigned char loop;
    bool live;
    bool folded;     // its lanes lie along the folded axis
    bool varies;     // between lanes, or it is a step of a run for some other reason
    bool by_library; // it is computed, loaded or stored by a call
    bool array, held;
    bool streams;    // it stores past the caches
    bool preloaded;  // it loads the same in each round of a rolled loop, so all its lanes are gathered first
    bool unrolled;   // it lies in such a loop, or opens one
    bool hoisted;    // it is the same in each row of a box, and is computed once for them all
    bool prefetches; // it asks for the lines that it will load later
} ga_native_step;

typedef struct ga_native_form {
    const ga_program *p;
    const ga_nest *nest;
    ga_native_step *steps;
    // From here on it is part of the key too, and has no padding.
    int lane_axis;
    int lanes;              // the most in a strip of outputs
    int widest;             // the bytes of a real number or an integer in a lane
    int folded_lanes;       // and in one along the folded axis
    int row_axis;           // that steps are hoisted out of, or GA_NONE
    uint32_t unrolled_axes; // of those loops, and a short first axis of the outputs
    uint32_t tiled_axes;    // one of each top loop, if the interpreter's blocks lie along it
    uint32_t row_lengths;   // a bit for the rounds of each unrolled loop, less one
    int folds, has_short_rows, splits, has_rolled_loop;
    int calls;       // the library
    int keeps_state; // the counted loop's, in registers
} ga_native_form;

// Lends it. NULL if the nest is better interpreted, and on failure.
ga_native_form *ga_native_form_of(const ga_program *p);

// Whether a kernel's text has this stride as a number, so that the compiler can move whole vectors.
bool ga_is_constant_stride(const ga_native_form *form, const ga_term *term);
// Whether a step comes between two runs.
bool ga_ends_run(const ga_native_form *form, int index);

// For a ga_recipe.
void ga_native_key(ga_text *key, const ga_native_form *form);
void ga_name_native(ga_text *name, const void *form);
void ga_emit_native(ga_text *text, const void *form);
