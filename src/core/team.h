// The host's one team of threads. It runs the CPU's kernels, and parses long files for every backend.
#pragma once

#include "core/types.h"

// The most threads that work on one job, the caller included.
int ga_team_size(void);

// How many of `count` things make a good task, if each takes so many operations on an element.
dim_t ga_task_size(dim_t count, double work);

// Calls task(data, i, member) for i in 0..count-1 and returns when all have ended. `member`, below
// ga_team_size(), is held by one thread at a time within the job, for indexing scratch memory.
// The caller works too, and does it all if the team is busy. Tasks must not use the call's state (ga_fail,
// ga_temp), nor let results depend on which member ran them.
void ga_parallel(dim_t count, void (*task)(void *data, dim_t i, int member), void *data);
// While this is on, the calling thread does all the tasks of its jobs itself.
void ga_work_alone(bool on);
