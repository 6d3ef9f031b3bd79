// Runs another program, with no shell, a time limit, and nothing of this one's but a few variables.
#pragma once

#include <stdbool.h>

#include "core/text.h"

// The name by which the program reaches a file for its result.
#define GA_RESULT_PATH "/proc/self/fd/3"

typedef struct {
    bool failed; // as far as is known: the host program may have taken the exit status, or may ignore it
    bool timed_out;
    ga_text result, messages;
} ga_outcome;

// Copies the variables, which the host program may change later. It comes first, and once.
void ga_keep_environment(void);
// `words` starts with the program's path, and ends with a null. It fails the call if that cannot be started.
void ga_run_process(ga_outcome *outcome, char *const *words, const char *input, long seconds);

// A file in memory that holds these bytes; -1 on failure.
int ga_memory_file(const void *data, size_t bytes);
