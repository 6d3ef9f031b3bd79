// The CPU backend's team of threads, for work on the host that is no kernel. It is there on every backend.
#pragma once

#include "core/types.h"

// See backend/cpu/parallel.h. Tasks are outside the call, and must not fail it or allocate for it.
void ga_parallel(dim_t count, void (*task)(void *data, dim_t i, int member), void *data);
