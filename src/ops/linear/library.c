#include "ops/linear/library.h"

#include "core/pool.h"

const struct ga_libraries *ga_this_libraries(void) {
    static const struct ga_libraries none;
    ga_context *context = ga_current();
    return context ? context->backend->libraries : &none;
}

void ga_run_routine(ga_routine routine, ga_job job, ga_array *out, int count, ga_array *const *inputs) {
    job.out = ga_writes(out);
    for (int i = 0; i < count; i++) job.in[i] = ga_reads(inputs[i]);
    bool collected = false;
    for (void *stream = ga_enter(); stream; stream = ga_enter()) {
        size_t wanted = routine(stream, &job);
        ga_leave();
        if (wanted) {
            job.scratch = ga_writes(ga_workspace(u8, (dim_t)wanted)).memory;
            job.scratch_bytes = wanted;
        } else if (!collected && ga_recover_from(AF_ERR_NO_MEM)) {
            // Handles and plans take memory that the pool does not see, before any work is done.
            ga_pool_collect(ga_current());
            collected = true;
        } else {
            return;
        }
    }
}
