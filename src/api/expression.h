// Entry points that return their results, which the thread's scope then owns: see af/scope.h.
//
//     af_array afx_repeat(af_array in, dim_t repeats, int axis) {
//         GA_BEGIN_EXPRESSION();
//         ga_array *x = ga_in(in);
//         ...
//         return GA_GIVE(ga_repeat(x, axis, repeats));
//     }
#pragma once

#include "api/checks.h"
#include "ops/data/layout.h"

// The call takes any array and any axis. If the scope has an error, it has failed already.
#define GA_BEGIN_EXPRESSION() ga_begin_expression(__func__)
void ga_begin_expression(const char *function);

// These end the call. The macro's operation runs only if the checks have passed.
#define GA_GIVE(operation) ga_give(ga_failed() ? ga_none() : (operation))
af_array ga_give(ga_array *x);
// Each output is null after a failure.
void ga_give_many(int count, af_array *const *outs, ga_array *const *arrays);

// As ga_in(), but null for a null handle.
#define ga_in_optional(handle) ((handle) ? ga_in(handle) : NULL)
// An array, or a number as one element of its own type. A double counts as a float on a device that has none.
ga_array *ga_in_operand(afx_operand operand, const char *name);
// A vector along any axis, as a column.
#define ga_in_vector(handle) ga_argument_vector(handle, #handle)
ga_array *ga_argument_vector(af_array handle, const char *name);
// An array of an integer type, or an empty one.
bool ga_in_integers(const ga_array *x, const char *name);

// An axis, else AF_ERR_ARG and 0.
int ga_in_any_axis(int axis);
// The same, but AFX_FLAT gives 0 and makes `*x` a column.
int ga_in_axis_or_flat(int axis, ga_array **x);
// A bit for each of a list of axes, which must not repeat.
unsigned ga_in_axes(unsigned count, const int *axes);
// From `least` to GA_MAX_ELEMENTS, else AF_ERR_ARG.
bool ga_in_count(dim_t count, const char *name, dim_t least);
