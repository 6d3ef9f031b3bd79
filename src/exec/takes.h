// Issues a recording's commands on a GPU, from a tape where it can.
//
// In a loop, the pool gives each replay the same few sets of buffers in turn. A *take* is the replay for one
// such set. When a set comes for the second time its take is taped, and from then on nothing is bound or laid
// out: the tape is played, as graphs where the backend has them. Commands that draw or check positions differ
// each time, so they are gaps in the tape, which are issued in the ordinary way.
#pragma once

#include "exec/issue.h"

// A recording's takes, the latest first, for one thread at a time. Start from null.
typedef struct ga_take ga_take;

// Prepares and issues all of the schedule, whose memory has been filled in. `varies` has a flag for each
// command.
void ga_issue_take(ga_take **takes, ga_issuer *issuer, const bool *varies);
void ga_free_takes(ga_take *takes);
// Of host memory, in all of the process's.
size_t ga_bytes_of_takes(void);
