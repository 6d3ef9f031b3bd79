// Runs one of the backend's library routines on arrays.
#pragma once

#include "core/array.h"
#include "core/libraries.h"

// The current backend's; a table of none once the call has failed.
const struct ga_libraries *ga_this_libraries(void);
// Fills in the job's operands from evaluated arrays, and lends it what scratch memory it asks for.
void ga_run_routine(ga_routine routine, ga_job job, ga_array *out, int count, ga_array *const *inputs);
