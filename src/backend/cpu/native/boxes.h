// Cuts a nest's outputs into the boxes that its native code takes, and runs that: see kernels/native.h.
#pragma once

#include "backend/cpu/program.h"
#include "kernels/native.h"

typedef struct {
    // Where the order of work shows in the results, a box is one of the interpreter's blocks.
    bool are_blocks;
    bool streams;
    dim_t count;
    dim_t tile[GA_RANK], cycles[GA_RANK]; // by the position of an axis in loop 0
    size_t task_bytes;
} ga_boxes;

struct ga_native_form;
void ga_choose_boxes(ga_boxes *boxes, const struct ga_native_form *form);
// The task's rounds are boxes.
void ga_run_boxes(ga_box_function *function, const ga_boxes *boxes, const ga_program *p, const ga_task *task);
