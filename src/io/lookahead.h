// Parses the plain lines of a text ahead of its reader, on several threads. The reader takes what was parsed
// from where it stands, and deals with each odd line itself. So a result never depends on how the text was
// divided.
#pragma once

#include "core/call.h"
#include "core/text.h"

// Parses one line and appends what it holds. It returns the start of the next line, or NULL if this one is
// not plain. It runs outside the call, and does not read past a null by more than GA_FILE_PADDING.
typedef const char *ga_line_scanner(const void *reader, const char *line, ga_text *out);

// Plain lines, one after another.
typedef struct {
    dim_t lines, length; // of the text
    ga_text out;
} ga_scanned;

// As much text as keeps the threads busy.
enum { GA_LOOKAHEAD_BYTES = 4 << 20 };

typedef struct ga_lookahead ga_lookahead;
// A temporary of the call, or NULL. A line appends at most `line_bytes`.
ga_lookahead *ga_lookahead_new(ga_line_scanner *scan, const void *reader, size_t line_bytes);

// The plain lines, perhaps none, from the start of `text`, which lies at `position` in the whole and has a
// null after its length. The text must stay as it is until the reader has passed it, and the result lasts
// until the next call.
ga_scanned ga_scan_ahead(ga_lookahead *ahead, const char *text, size_t length, dim_t position);
