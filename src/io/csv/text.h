// A text file, whole.
#pragma once

#include <stddef.h>

#define GA_UTF8_MARK "\xef\xbb\xbf"

// Inflated if it is gzip, as UTF-8 if it is marked as UTF-16, and without a byte-order mark. It has no null
// before the GA_FILE_PADDING that end it, and lasts until the call ends. NULL on failure.
const char *ga_read_text(const char *path, size_t *length);
