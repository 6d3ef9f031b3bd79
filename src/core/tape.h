// A tape: the launches and library jobs that a thread has issued, noted with their arguments so that they can
// be issued again. It holds the kernels and the scratch memory that they use, and no other memory.
#pragma once

#include "core/call.h"
#include "core/libraries.h"
#include "core/list.h"

typedef struct {
    void *kernel;
    dim_t groups;
    const ga_argument *arguments;
    int count;
    bool awaits; // it starts with GA_AWAIT(), so a graph may launch it before the last kernel has ended
} ga_kernel_launch;

typedef struct {
    enum { GA_TAPED_LAUNCH, GA_TAPED_JOB, GA_TAPED_GAP } kind;
    ga_kernel_launch launch;
    ga_routine routine;
    const ga_job *job;
    int gap; // its owner's number for work that is different each time
} ga_tape_entry;

typedef struct ga_tape {
    GA_LIST(ga_tape_entry) entries;
    GA_LIST(void *) kernels; // references to their places in the cache
    GA_LIST(struct ga_buffer *) scratch;
    size_t bytes, scratch_bytes; // on the host, and on the device
    bool spoilt;                 // it lacks something, or would hold too much
} ga_tape;

// How a backend joins entries, so that the driver issues them all in one call. A failure calls ga_fail().
struct ga_graphs {
    bool (*takes)(ga_routine routine);
    // Issues nothing. The graph serves this stream only.
    void *(*make)(void *stream, const ga_tape_entry *entries, int count);
    bool (*launch)(void *stream, void *graph);
    void (*free)(void *graph); // even while it runs
};

// What this thread's work is noted on, or null.
extern _Thread_local ga_tape *ga_this_tape;

// These do nothing without a tape, and never fail the call.
void ga_tape_launch(const ga_kernel_launch *launch);
void ga_tape_job(ga_routine routine, const ga_job *job);
void ga_tape_gap(int gap);
void ga_tape_kernel(void *cached);
void ga_tape_scratch(struct ga_buffer *buffer, size_t bytes);

// Leaves it empty.
void ga_erase_tape(ga_tape *tape);
