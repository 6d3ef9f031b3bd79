// The backend's library routines, for the `run` of an opaque call.
#pragma once

#include "core/libraries.h"
#include "graph/opaque.h"

// The current backend's; a table of none once the call has failed.
const struct ga_libraries *ga_this_libraries(void);
// Runs a job whose operands are filled in, and lends it what scratch memory it asks for.
void ga_run_routine(ga_routine routine, ga_job *job);
// For a `run` of several jobs, once one has overwritten what it read. The call cannot be repeated then, so if
// memory has run out, this makes that a runtime error.
void ga_forbid_retry(void);
