// When work starts without a value being asked for: so that a loop which never asks runs in bounded memory
// and linear time, that long calls overlap the host's work, and that af_sync() waits for what it should.
#pragma once

#include "graph/node.h"

// An entry point calls this for each array that it hands out, once its temporaries have gone. The handle is
// new, unless it has been given another array.
void ga_hold(af_array handle, ga_array *x, bool new_handle);
// The same for a new handle, where the caller knows better when to call ga_trim().
void ga_hold_without_trim(af_array handle, ga_array *x);
void ga_trim(void);
// Takes the reference of a handle that the user has given up.
void ga_let_go(ga_array *x);

// Issues the owed nodes on the current device, of this thread or of all, and frees what small pending results
// alone keep alive. After exit began, a fork or a reset, it does nothing on a GPU. Nor does it in a
// callback, where its allocations would re-enter the memory manager.
void ga_issue_owed(ga_context *context, bool of_all_threads);

// x, which is stored when it is next computed. It is for what the cost model cannot know: that a value will
// be read many times over. In a long loop inside one call, it also evaluates x now and then.
ga_array *ga_stored(ga_array *x);

// The height that forces evaluation, for this thread and backend.
int *ga_max_height(void);
