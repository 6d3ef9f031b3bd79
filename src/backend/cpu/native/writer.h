// Writing a nest as C: emit.c writes its loops, and emit_runs.c the steps in them.
//
// Step N's value is vN or, if it has an array, aN; a search's places are wN or bN, and an access points to
// pN. Axis N's coordinate is iN, which for a strip is that of its first lane. A strip of outputs has the
// lanes x up to xs, and one along the folded axis the lanes l up to ls.
#pragma once

#include "backend/cpu/native/form.h"

typedef struct {
    ga_text *text;
    const ga_native_form *form;
    const ga_nest *nest;
    bool repeating; // in the counted loop
    bool hoisting;  // only hoisted steps are written, and otherwise only the others
} ga_c_writer;

static inline bool ga_is_written(const ga_c_writer *w, int index) {
    return w->form->steps[index].live && w->form->steps[index].hoisted == w->hoisting;
}

#define put(...) ga_printf(w->text, __VA_ARGS__)

// A variable, which lasts to the end of the expression that made it.
typedef struct {
    char s[24];
} ga_c_name;

ga_c_name ga_value_name(const ga_c_writer *w, int index);
ga_c_name ga_place_name(const ga_c_writer *w, int index);

// Those of a strip's first lane, without the terms of unrolled axes.
void ga_put_address(const ga_c_writer *w, int index);
// The arrays of a step, if it has any.
void ga_put_arrays(const ga_c_writer *w, int index);
// The type of a long row's lanes, which is narrower than the accumulation's if that loses nothing.
af_dtype ga_row_type(const ga_c_writer *w, int index);
// Starts an accumulation, or makes a shrunk sum follow from the plain one, in one lane.
void ga_put_start(const ga_c_writer *w, int index);
void ga_put_finish(const ga_c_writer *w, int index);

void ga_put_run(const ga_c_writer *w, int from, int to);
// An operation that the library does.
void ga_put_call(const ga_c_writer *w, int index);
// Gathers the preloaded steps of the loop that a step opens.
void ga_put_preloads(const ga_c_writer *w, int open);
