// A growing string. Start from {0} and free() `data`. Lack of memory fails the call.
#pragma once

#include <stddef.h>

typedef struct {
    char *data;
    size_t length, capacity;
} ga_text;

void ga_append(ga_text *text, const char *bytes, size_t length);
// Always in the C locale.
__attribute__((format(printf, 2, 3))) void ga_printf(ga_text *text, const char *format, ...);

// A compiler's messages from the line of the first error on, or all of them if none says so.
const char *ga_from_first_error(const char *messages);
