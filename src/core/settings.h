// The environment's settings, read once, and the counters behind afx_get_stats().
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool print_errors;     // AF_PRINT_ERRORS
    bool synchronous;      // AF_SYNCHRONOUS_CALLS
    bool single_stream;    // AF_SINGLE_STREAM
    bool memory_debug;     // AF_MEM_DEBUG
    bool verify_schedules; // AF_VERIFY_SCHEDULES
    bool check_recordings; // AF_CHECK_RECORDINGS
    bool without_cudnn;    // AF_CUDA_NO_CUDNN
    long max_buffers;      // AF_MAX_BUFFERS
    long max_kernels;      // AF_JIT_MAX_KERNELS
    unsigned trace;        // AF_TRACE
} ga_settings;

const ga_settings *ga_setting(void);
// A whole number from the environment, or `otherwise` if it is unset, not a number or below `least`.
long ga_env_number(const char *name, long least, long otherwise);

typedef enum { GA_TRACE_JIT = 1, GA_TRACE_MEM = 2, GA_TRACE_PLATFORM = 4, GA_TRACE_UNIFIED = 8 } ga_topic;
// Prints a line if AF_TRACE names the topic.
__attribute__((format(printf, 2, 3))) void ga_trace(ga_topic topic, const char *format, ...);

typedef struct {
    atomic_ullong compiled, loaded, evicted;
} ga_kernel_counts;
extern ga_kernel_counts ga_kernels;
