// A flush: takes a snapshot from some roots, finds its schedule and runs it.
#pragma once

#include "exec/window.h"

typedef struct {
    ga_purpose purpose;
    int wanted_count, offered_count;
    ga_array *const *wanted, *const *offered; // on the current device, and not empty
    ga_array *donated;                        // see GA_DONATED; or null
    ga_text *explanation;                     // gets the schedule, which is then not run; or null
} ga_request;

void ga_flush_graph(const ga_request *request);
