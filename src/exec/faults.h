// Late errors: positions out of range, which only a kernel can find. See graph/checks.h.
#pragma once

#include "graph/node.h"

// The current device's log, for kernels that are about to be issued; NULL on failure.
ga_buffer *ga_fault_log(void);
// After they have been.
void ga_expect_faults(void);
// Fails the call if a check that an evaluated array depends on has, unless that has been reported already. It
// waits for the array, if it has checks.
void ga_report_faults_of(ga_array *x);
// The same for every check of a device that has been waited for.
void ga_report_faults(ga_context *context);
// For a context that no call is working on.
void ga_drop_fault_log(ga_context *context);

// A tape's launches are the same each time, so they cannot have a new check's number. They write only their
// checker, to a *cell* that holds 0, and one more launch gives the fault its number and clears the cell.
// The first lends a new cell, and compiles that launch; NULL on failure.
ga_view *ga_new_fault_cell(void);
void ga_forward_fault(const ga_view *cell, uint32_t check);
