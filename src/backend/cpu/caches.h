// What is assumed of the processor's caches.
#pragma once

#include <stdint.h>

enum {
    GA_LINE = 64,
    GA_UNCACHED_BYTES = 1 << 21,  // a smaller array is likely to be in a cache already
    GA_STREAMED_BYTES = 24 << 20, // of an output that would not stay in a cache, and is written past them
};

// The start of the next cache line, which is at most GA_LINE bytes on.
static inline char *ga_next_line(char *memory) { return memory + (GA_LINE - (uintptr_t)memory % GA_LINE); }

// Streamed stores are not ordered with others, so a thread calls this before it hands their results over.
static inline void ga_end_streaming(void) {
#ifdef __SSE2__
    __builtin_ia32_sfence();
#endif
}
