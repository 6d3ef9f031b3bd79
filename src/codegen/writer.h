// Writing a nest as a kernel: emit.c writes its loops, and emit_steps.c the steps in them. Step N's value is
// vN, an array if it has lanes, and axis N's coordinate is iN.
#pragma once

#include "codegen/grid.h"

typedef struct {
    ga_text *text;
    const ga_grid *grid;
    const ga_nest *nest;
    // Where rows are held: the first step that computes the same as each, whose values for all the rounds are
    // in heldN; or GA_NONE.
    short originals[GA_ALL_STEPS];
    int preloaded; // the step before which loads are held already
} ga_writer;

#define put(...) ga_printf(w->text, __VA_ARGS__)

// The longest phrase is a place. This is room for one of its terms, and for its base.
enum { GA_TERM_BYTES = 80 };

// A short piece of text, which lasts to the end of the expression that made it.
typedef struct {
    char s[GA_TERM_BYTES * GA_RANK];
} ga_phrase;

ga_phrase ga_accumulator_type(const ga_step *step);
ga_phrase ga_combiner(const ga_step *step);

// These take a range of steps within one loop. With `preloading`, only the loads to be held are written.
void ga_put_values(const ga_writer *w, int from, int to, int loop, bool preloading);
void ga_put_stores(const ga_writer *w, int from, int to, int loop);
void ga_put_accumulations(const ga_writer *w, int from, int to, int loop);
void ga_put_next(const ga_writer *w, int index);
