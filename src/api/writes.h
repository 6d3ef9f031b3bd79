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
//
// Both kinds of write run at the call. First, whatever else would see them is moved to a copy. Threads take
// turns at that: see exec/turns.h.
#pragma once

#include "api/entry.h"

// These end the call. `make` builds a view of what `parent` stands for, which has elements, or else a new
// array. It is called again if another thread's write comes between.
typedef ga_array *ga_view_maker(ga_array *whole, const void *how);
af_err ga_return_view(af_array *out, af_array parent, ga_view_maker *make, const void *how);
af_err ga_return_retained(af_array *out, af_array original, ga_array *x);
// Makes an existing handle stand for x's values. The second also hands out another result.
af_err ga_return_in_place(af_array handle, ga_array *x);
af_err ga_return_beside(af_array *out, ga_array *other, af_array handle, ga_array *x);
// The same as the first, for a call that goes on.
void ga_rebind(af_array handle, ga_array *x);
// And its end, once the call's temporaries have gone. The handle has changed, so it fails no call: whoever
// needs the values will hear of any trouble.
void ga_hold_changed(af_array handle, bool new_handle);
// For the _v2 functions. As ga_return() if *out is null; else writes into it.
af_err ga_return_into(af_array *out, ga_array *x);

// The array behind an output argument, which must be on the active device, with this type and shape.
ga_array *ga_in_output(af_array handle, const char *name, af_dtype type, ga_shape shape);

// These prepare a write through a handle whose array is x, and return the evaluated target for
// ga_overwrite(). Build the new values from other arrays before, and from the target only afterwards. For the
// handle's whole family to see:
ga_array *ga_family_target(af_array handle, ga_array *x);
// For an anchored handle, and only the selected elements unless `selection` is null:
ga_array *ga_anchored_target(af_array handle, ga_array *x, const ga_selection *selection);
// For the user's own writes anywhere in its buffer, which every handle on that sees:
ga_array *ga_exposed_target(af_array handle, ga_array *x);

// False, with an error, if a recorded function's body has captured the handle: replays would not change it.
bool ga_may_change(af_array handle);

// Whether x is evaluated, and nothing but one handle shares its buffer.
bool ga_is_unshared(ga_array *x);

// The number of the handle's family, for an array that is to belong to it: see ga_array's `family`.
uint64_t ga_family_of(af_array handle);
void ga_anchor(af_array handle);
// Whether the handle is anchored, and the user can still reach the memory of its array, x.
bool ga_is_anchored(af_array handle, ga_array *x);
