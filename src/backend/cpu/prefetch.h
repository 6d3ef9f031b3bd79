// Fetches the memory of the next block while this one is computed. The processor would not: a block reads
// one array at a time, in bursts that end with their page. footprints.c decides what to ask for.
#pragma once

#include <stdlib.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/loops.h"

// That may wait. More streams than this are beyond the memory system anyway.
enum { GA_PREFETCH_BLOCKS = 32 };

// The memory that an access takes in one block, in bytes from the array's: evenly spaced runs.
typedef struct {
    dim_t start, bytes, pitch;
    int runs;
} ga_footprint;

// What is left of one. Its address is a number, because the last block may reach past its array.
typedef struct {
    uintptr_t at;
    dim_t pitch;
    int lines, runs, done; // lines of the first run
} ga_wanted;

typedef struct ga_prefetcher {
    unsigned first, end;
    ga_wanted blocks[GA_PREFETCH_BLOCKS];
} ga_prefetcher;

// Asks for some of the lines that wait. Many at once would stall until the first had come.
static inline void ga_prefetch_lines(ga_prefetcher *f, dim_t most) {
    while (most > 0 && f->first != f->end) {
        ga_wanted *w = &f->blocks[f->first % GA_PREFETCH_BLOCKS];
        int i = w->done, end = (int)ga_min(w->lines, i + most);
        most -= end - i;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        for (uintptr_t at = w->at; i < end; i++)
            __builtin_prefetch((const void *)(at + (uintptr_t)i * GA_LINE), 0, 2);
        w->done = end;
        if (end < w->lines) return;
        w->at += (uintptr_t)w->pitch, w->done = 0;
        f->first += !--w->runs;
    }
}
