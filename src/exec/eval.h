// Evaluates arrays, and reads their values. An op calls these only where a size or a branch depends on data.
#pragma once

#include "graph/node.h"

// Returns x, which now has a view unless it is empty.
ga_array *ga_eval(ga_array *x);
// x's values as they are now: an evaluated copy if the user may write its memory, and else x, which may be
// null.
ga_array *ga_taken_now(ga_array *x);
// In one schedule for each device.
void ga_eval_many(int count, ga_array *const *arrays);
// The same for arrays whose values nothing is about to read, so it passes over symbolic ones.
void ga_eval_if_possible(int count, ga_array *const *arrays);
// Whether x is a few elements of a large pending array that the user holds, which are better computed alone,
// and into a copy.
bool ga_is_glimpse(ga_array *x);

// Lends the view of x's values, packed, for the host to read; NULL if there are none. It reports late errors.
const ga_view *ga_readable(ga_array *x);
// All the elements, in order. After a failure `data` is untouched.
void ga_to_host(void *data, ga_array *x);
// Copies the first element, as arrays store it.
void ga_read_first(void *element, ga_array *x);
// The first element; zero after a failure.
ga_value ga_first(ga_array *x);
// The first element of an array of integers.
dim_t ga_first_integer(ga_array *x);

// Describes the schedule that evaluating x would run.
void ga_explain(ga_text *text, ga_array *x);

// These change what an evaluated array is, and only api/writes.c knows when they may.
// Gives arrays on one buffer a copy of their elements, so that those can be overwritten. Several go on
// sharing memory. `views` are theirs, pinned. False, with none moved, if another thread is at work on one.
// Otherwise they stay claimed, while the caller sorts out their handles, until ga_end_move().
bool ga_move_to_copy(int count, ga_array *const *arrays, const ga_view *const *views);
void ga_end_move(int count, ga_array *const *arrays);
// Puts `result` into the target's memory. An update or call that starts from the target runs there.
void ga_overwrite(ga_array *target, ga_array *result);
