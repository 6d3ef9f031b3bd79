#include "core/settings.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ga_kernel_counts ga_kernels;

static ga_settings settings;
static const char *const topics[] = {"jit", "mem", "platform", "unified"};

long ga_env_number(const char *name, long least, long otherwise) {
    const char *text = getenv(name);
    if (!text) return otherwise;
    char *end = NULL;
    long number = strtol(text, &end, 10);
    return end != text && !end[strspn(end, " \t\r\n")] && number >= least ? number : otherwise;
}

static bool is_on(const char *name) {
    const char *text = getenv(name);
    return text && *text && strcmp(text, "0") != 0;
}

static void read_settings(void) {
    settings = (ga_settings){
        .print_errors = is_on("AF_PRINT_ERRORS"),
        .synchronous = is_on("AF_SYNCHRONOUS_CALLS"),
        .single_stream = is_on("AF_SINGLE_STREAM"),
        .memory_debug = is_on("AF_MEM_DEBUG"),
        .verify_schedules = is_on("AF_VERIFY_SCHEDULES"),
        .check_recordings = is_on("AF_CHECK_RECORDINGS"),
        .without_cudnn = is_on("AF_CUDA_NO_CUDNN"),
        .max_buffers = ga_env_number("AF_MAX_BUFFERS", 1, 1000),
        .max_kernels = ga_env_number("AF_JIT_MAX_KERNELS", 1, 2048),
    };
    const char *trace = getenv("AF_TRACE");
    for (unsigned i = 0; trace && i < sizeof topics / sizeof *topics; i++)
        if (strcasestr(trace, topics[i]) || strcasestr(trace, "all")) settings.trace |= 1U << i;
}

const ga_settings *ga_setting(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

void ga_trace(ga_topic topic, const char *format, ...) {
    if (!(ga_setting()->trace & topic)) return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    printf("[%s] %s\n", topics[__builtin_ctz(topic)], line);
}
