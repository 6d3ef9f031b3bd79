// Fetches the memory of the next block while this one is computed. The processor would not: a block reads
// one array at a time, in bursts that end with their page.
#pragma once

#include <stdlib.h>

#include "backend/cpu/loops.h"

enum { GA_LINE = 64, GA_PREFETCH_RUNS = 256, GA_UNCACHED_BYTES = 1 << 21 };

// A queue of runs of cache lines. Addresses are numbers, because a guess may lie outside every array.
typedef struct ga_prefetcher {
    unsigned first, end;
    dim_t lines, rate; // that wait, and that a round adds
    struct {
        uintptr_t at;
        dim_t lines;
    } runs[GA_PREFETCH_RUNS], accesses[GA_MAX_ACCESSES]; // where each was before, or 0, and what it added
} ga_prefetcher;

// Guesses that an access will move as it did last time.
static inline void ga_expect_next(ga_prefetcher *f, int access, const void *start, dim_t size,
                                  const ga_patch *patch) {
    uintptr_t last = f->accesses[access].at, now = (uintptr_t)start;
    // A loop along short rows returns to the same lines.
    if (now - last < GA_LINE) return;
    f->accesses[access].at = now;
    int along = llabs(patch->stride[0]) != 1 && patch->count[1] > 1 &&
                llabs(patch->stride[1]) < llabs(patch->stride[0]);
    dim_t step = patch->stride[along] * size, bytes = patch->count[along] * llabs(step);
    if (!last || llabs(step) > GA_LINE || bytes < GA_LINE) return;
    dim_t before = f->lines;
    for (int k = 0; k < patch->count[!along] && f->end - f->first < GA_PREFETCH_RUNS; k++, f->end++) {
        uintptr_t at =
            2 * now - last + (uintptr_t)(k * patch->stride[!along] * size - (step < 0 ? bytes : 0));
        f->runs[f->end % GA_PREFETCH_RUNS].at = at;
        f->lines += f->runs[f->end % GA_PREFETCH_RUNS].lines =
            ((dim_t)(at % GA_LINE) + bytes + GA_LINE - 1) / GA_LINE;
    }
    f->rate += f->lines - before - f->accesses[access].lines;
    f->accesses[access].lines = f->lines - before;
}

// Asks for some of the lines that wait. Many at once would stall until the first had come.
static inline void ga_prefetch_lines(ga_prefetcher *f, dim_t most) {
    for (dim_t left = ga_min(most, f->lines), lines; left > 0; left -= lines) {
        unsigned run = f->first % GA_PREFETCH_RUNS;
        uintptr_t at = f->runs[run].at;
        lines = ga_min(left, f->runs[run].lines);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        for (dim_t i = 0; i < lines; i++, at += GA_LINE) __builtin_prefetch((const void *)at, 0, 2);
        f->runs[run].at = at;
        f->lines -= lines;
        f->first += !(f->runs[run].lines -= lines);
    }
}
