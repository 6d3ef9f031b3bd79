#include "core/boundary.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/gate.h"
#include "core/lease.h"
#include "core/settings.h"

enum { MAX_NESTING = 16 };

// The calls that the innermost one interrupts. Outside all calls a thread owns nothing but its leases, so it
// may end, or call in from any of its destructors, at any time.
typedef struct {
    ga_frame outer[MAX_NESTING];
    int depth;
} nesting;

static _Thread_local nesting calls;

void ga_begin(const char *function) {
    nesting *own = GA_PINNED(calls);
    ga_frame *call = &ga_call;
    const ga_temporaries *held = &ga_own_calls()->temporaries;
    ga_gate_call_begin();
    if (own->depth++ >= MAX_NESTING) {
        ga_fail(AF_ERR_RUNTIME, "callbacks are nested more than %d deep", MAX_NESTING);
        return;
    }
    own->outer[own->depth - 1] = *call;
    // A callback works on the device that it was called for.
    *call = (ga_frame){function, AF_SUCCESS, 0, AF_MAX_DIMS, held->count, call->context, ga_fp_set_default()};
}

af_err ga_end(void) {
    nesting *own = GA_PINNED(calls);
    ga_frame *call = &ga_call;
    ga_temporaries *held = &ga_own_calls()->temporaries;
    const ga_thread *self = GA_PINNED(ga_self);
    if (own->depth == 1 && self->busy) ga_lease_end_call();
    af_err error = call->error;
    if (own->depth <= MAX_NESTING) {
        if (held->count > call->mark) ga_release_to(held, call->mark);
        ga_fp_restore(call->callers_env);
        *call = own->outer[own->depth - 1];
    }
    if (error && ga_setting()->print_errors) fprintf(stderr, "%s\n", ga_last_error());
    if (!--own->depth && held->more) {
        free(held->more);
        held->more = NULL;
        held->room = 0;
    }
    ga_gate_call_end();
    return error;
}

bool ga_in_callback(void) { return calls.depth > 1; }
