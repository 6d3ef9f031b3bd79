#include "core/tape.h"

#include <stdlib.h>
#include <string.h>

// Work that needs more scratch memory takes far longer than issuing it does.
enum { MOST_SCRATCH_BYTES = 16 << 20 };

_Thread_local ga_tape *ga_this_tape;

static ga_tape *running_tape(void) {
    ga_tape *tape = ga_this_tape;
    return tape && !tape->spoilt && !ga_failed() ? tape : NULL;
}

// The work goes on without the tape.
static void spoil_unless(ga_tape *tape, bool noted) {
    if (noted) return;
    ga_recover();
    tape->spoilt = true;
}

// NULL on failure.
static void *kept_copy(ga_tape *tape, const void *data, size_t bytes) {
    void *copy = ga_reserve(tape->entries, 1) ? ga_malloc(bytes) : NULL;
    spoil_unless(tape, copy);
    tape->bytes += sizeof(ga_tape_entry) + bytes;
    return copy ? memcpy(copy, data, bytes) : NULL;
}

void ga_tape_launch(const ga_kernel_launch *launch) {
    ga_tape *tape = running_tape();
    if (!tape) return;
    ga_tape_entry entry = {GA_TAPED_LAUNCH, .launch = *launch};
    entry.launch.arguments = kept_copy(tape, launch->arguments, launch->count * sizeof(ga_argument));
    if (entry.launch.arguments) tape->entries.at[tape->entries.count++] = entry;
}

void ga_tape_job(ga_routine routine, const ga_job *job) {
    ga_tape *tape = running_tape();
    const ga_job *copy = tape ? kept_copy(tape, job, sizeof *job) : NULL;
    if (copy)
        tape->entries.at[tape->entries.count++] = (ga_tape_entry){GA_TAPED_JOB, .routine = routine, copy};
}

void ga_tape_gap(int gap) {
    ga_tape *tape = running_tape();
    if (tape) spoil_unless(tape, ga_push(tape->entries, (ga_tape_entry){GA_TAPED_GAP, .gap = gap}));
}

void ga_tape_kernel(void *cached) {
    ga_tape *tape = running_tape();
    if (tape) spoil_unless(tape, ga_push(tape->kernels, ga_retain(cached)));
}

void ga_tape_scratch(struct ga_buffer *buffer, size_t bytes) {
    ga_tape *tape = running_tape();
    if (!tape) return;
    tape->scratch_bytes += bytes;
    spoil_unless(tape,
                 tape->scratch_bytes <= MOST_SCRATCH_BYTES && ga_push(tape->scratch, ga_retain(buffer)));
}

void ga_erase_tape(ga_tape *tape) {
    for (int i = 0; i < tape->entries.count; i++) {
        free((void *)tape->entries.at[i].launch.arguments);
        free((void *)tape->entries.at[i].job);
    }
    for (int i = 0; i < tape->kernels.count; i++) ga_release(tape->kernels.at[i]);
    for (int i = 0; i < tape->scratch.count; i++) ga_release(tape->scratch.at[i]);
    free(tape->entries.at);
    free(tape->kernels.at);
    free(tape->scratch.at);
    *tape = (ga_tape){0};
}
