// The executor: runs a schedule in two phases.
//
// *Preparing* allocates and compiles, and changes no array, so after a failure the next call works. *Issuing*
// publishes each command's results as it goes, so a failure leaves the graph whole, but for what the failing
// command had begun to overwrite.
#pragma once

#include "exec/habits.h"
#include "exec/snapshot.h"

// Runs the first `count` commands, and with the last also publishes the results that only share memory.
// False, with nothing changed, if the snapshot no longer holds.
// A `fresh` schedule has just been planned, and may need kernels that are not yet compiled.
bool ga_run(ga_flush *f, ga_habits *habits, const ga_schedule *schedule, int count, bool fresh);
