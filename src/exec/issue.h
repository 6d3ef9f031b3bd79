// Binds a schedule's commands to memory and parameters, and issues them on the current stream. A flush does
// so once, and a recording at each replay. The caller allocates, and orders the stream behind other work.
#pragma once

#include "plan/schedule.h"

typedef struct {
    const ga_schedule *schedule;
    const dim_t *offsets; // with the results of the formulas
    // The nodes' parameters come from a snapshot's states or, if that is null, from a table.
    const ga_state *states;
    const ga_parameter *parameters;
    void **memos; // for each command, in place of its nest's own; or null

    void **memory;       // of each buffer, which the caller fills in
    const ga_host *host; // if the device runs nests without compiling them

    struct ga_launches **launches; // at the first command of each kernel that is compiled
    ga_nest *nests;                // of the launch that is bound,
    ga_access *accesses;           // and their tables
    ga_value *values;
    ga_operand *operands; // of a call
} ga_issuer;

// Given the members before `memory`, fills in the rest, which last until the call or its scope ends. Returns
// so many `spare` null pointers for the caller; NULL on failure.
void *ga_start_issuer(ga_issuer *issuer, int spare);
// Compiles what the first `count` commands need, several kernels at once if the schedule is `fresh`. It
// writes to no buffer.
void ga_prepare_commands(ga_issuer *issuer, int count, bool fresh);
// These take the commands of one launch: see ga_launch_end().
void ga_prepare_launch(ga_issuer *issuer, int first, int end);
void ga_issue_launch(const ga_issuer *issuer, int first, int end);
