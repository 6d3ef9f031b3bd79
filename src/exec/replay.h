// Replays a recording, as an opaque call.
#pragma once

#include "exec/recording.h"

// Builds the call on `inputs`, which have the recorded forms, and gives its outputs. `starts` has the seed
// and the first counter of each engine.
void ga_replay(ga_array **outputs, ga_recording *recording, ga_array *const *inputs, const ga_draw *starts);
// Compiles its kernels, so that a failure comes before a replay could lose an input.
void ga_prepare_recording(ga_recording *recording);
// Frees what replays have left in it.
void ga_forget_replays(ga_recording *recording);
