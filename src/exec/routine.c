#include "exec/routine.h"

#include "core/stack.h"
#include "core/tape.h"

const struct ga_libraries *ga_this_libraries(void) {
    static const struct ga_libraries none;
    ga_context *context = ga_current();
    return context ? context->backend->libraries : &none;
}

typedef struct {
    ga_routine routine;
    void *stream;
    const ga_job *job;
    size_t wanted;
} attempt;

static void call(void *data) {
    attempt *a = data;
    a->wanted = a->routine(a->stream, a->job);
}

void ga_run_routine(ga_routine routine, ga_job *job) {
    size_t mark = ga_scope();
    bool collected = false;
    job->scratch = NULL;
    job->scratch_bytes = 0;
    for (void *stream = ga_enter(); stream; stream = ga_enter()) {
        attempt a = {routine, stream, job, 0};
        ga_with_stack(GA_VENDOR_STACK, call, &a);
        ga_leave();
        if (a.wanted) {
            job->scratch = ga_device_scratch(a.wanted);
            job->scratch_bytes = a.wanted;
        } else if (!collected && ga_recover_from(AF_ERR_NO_MEM)) {
            // Handles and plans take memory that the pool does not see, before any work is done.
            ga_pool_collect(ga_current());
            collected = true;
        } else {
            ga_tape_job(routine, job);
            break;
        }
    }
    ga_scope_end(mark, NULL);
}

void ga_forbid_retry(void) {
    if (ga_recover_from(AF_ERR_NO_MEM))
        ga_fail(AF_ERR_RUNTIME, "memory ran out when an array had been partly overwritten");
}
