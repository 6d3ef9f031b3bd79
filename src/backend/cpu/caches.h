// What is assumed of the processor's caches.
#pragma once

enum {
    GA_LINE = 64,
    GA_STREAMED_BYTES = 1 << 24, // of an output that would not stay in any cache, and is written past them
};

// Streamed stores are not ordered with others, so a thread calls this before it hands their results over.
static inline void ga_end_streaming(void) {
#ifdef __SSE2__
    __builtin_ia32_sfence();
#endif
}
