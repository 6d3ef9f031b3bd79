// Issues a recording's commands on a GPU, from a tape where it can.
//
// In a loop, the pool gives each replay the same few sets of buffers in turn. A *take* is the replay for one
// such set. When a set comes for the second time its take is taped, and from then on nothing is bound or laid
// out: the tape is played, as graphs where the backend has them. Commands that draw differ each time, so they
// are gaps in the tape, which are issued in the ordinary way.
#pragma once

#include "exec/issue.h"

// A recording's takes, the latest first, for one thread at a time. Start from null.
typedef struct ga_take ga_take;

// Prepares and issues all of the schedule, whose memory has been filled in. `varies` has a flag for each
// command.
void ga_issue_take(ga_take **takes, ga_issuer *issuer, const bool *varies);

// For a caller that keeps takes one by one.

// Entries. A graph's launch takes the host no longer than one of a kernel.
enum { GA_LEAST_JOINED = 2 };
// What tells a take from others on its stream.
typedef struct {
    const void *data;
    size_t bytes;
} ga_take_key;
// NULL, with no error, if memory is short. An `unasked` take is one that the user cannot release, and does
// not expect. So it keeps no scratch memory, and captures no library's job, which would disturb other
// threads.
ga_take *ga_new_take(ga_take_key key, bool unasked);
bool ga_take_serves(const ga_take *take, ga_take_key key);
// Whether it may have a tape, now or after its next run.
bool ga_is_fit(const ga_take *take);
// As ga_issue_take(). It is taped the first time, and `varies` may be null.
void ga_run_take(ga_take *take, ga_issuer *issuer, const bool *varies);

void ga_free_takes(ga_take *takes);
// Of host memory, in all of the process's recordings.
size_t ga_bytes_of_takes(void);
