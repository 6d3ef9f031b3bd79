// Asks a CPU for the memory that a loop will need GA_AHEAD entries later. A device has other threads to run
// while one waits.
#ifndef GA_AHEAD
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#define GA_AHEAD 0
#define GA_FETCH(pointer) (void)0
#else
#define GA_AHEAD 64
#define GA_FETCH(pointer) __builtin_prefetch(pointer)
#endif
#endif
