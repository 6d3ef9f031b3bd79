// Who sees a write.
//
// Arrays are values: a write through one handle changes no other, whatever memory they happen to share. There
// are two exceptions, and each handle's role (core/handle.h) records its part in them.
//
// - A handle and the views that the user indexed from it are a *family*. A write into an output argument, or
//   through an exported tensor, reaches the target's whole family.
// - A handle through which the user locked, lent or brought memory is *anchored*: that memory stays its own,
//   and every write through the handle goes there.
//
// A retained handle is a copy while the original lives, and takes over the original's role afterwards.
#pragma once

#include "api/entry.h"

// These end the call. `x` is a view of what `parent` stands for, or else a new array.
af_err ga_return_view(af_array *out, af_array parent, ga_array *x);
af_err ga_return_retained(af_array *out, af_array original, ga_array *x);

// Makes an existing handle stand for x.
void ga_rebind(af_array handle, ga_array *x);
af_err ga_return_in_place(af_array handle, ga_array *x);

// What to write into for the handle's whole family to see it. `x` is the handle's array.
ga_array *ga_family_target(af_array handle, ga_array *x);
// The array behind an output argument, which must be on the active device, with this type and shape.
ga_array *ga_in_output(af_array handle, const char *name, af_dtype type, const dim_t dims[GA_RANK]);
// For the _v2 functions. As ga_return() if *out is null; else writes into it.
af_err ga_return_into(af_array *out, ga_array *x);

void ga_anchor(af_array handle);
// Whether the handle is anchored, and the user can still reach the memory of its array, x.
bool ga_is_anchored(af_array handle, const ga_array *x);
