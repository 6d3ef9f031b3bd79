// Text files in bounded memory: read as lines of words, for messages that name the line, and written in
// batches.
#pragma once

#include <stdarg.h>

#include "core/files.h"
#include "core/text.h"

enum { GA_MAX_WORDS = 8, GA_MAX_WORD_BYTES = 4096 };

typedef struct {
    ga_file *source;
    char comment;   // starts a comment, unless it is 0
    long long line; // the last that was read, from 1
    int count;      // of its words; those past GA_MAX_WORDS are dropped
    char *words[GA_MAX_WORDS];
    char bytes[GA_MAX_WORD_BYTES + 1];
} ga_words;

// Reads the next line that has words. LF, CRLF and CR all end a line. False at the end or on failure.
bool ga_next_line(ga_words *file);
// As ga_fail(), with the path and the line before the text.
__attribute__((format(printf, 3, 4))) bool ga_fail_line(const ga_words *file, af_err code, const char *format,
                                                        ...);
// The same for any text file. The column is left out if it is 0.
__attribute__((format(printf, 5, 0))) void ga_fail_in_text(af_err code, const char *path, long long line,
                                                           dim_t column, const char *format,
                                                           va_list arguments);

// Writes the text out, and empties it, if it is long enough to be worth a system call.
void ga_write_batch(ga_file *file, ga_text *text);
// Writes the rest, frees it and commits the file.
void ga_commit_text(ga_file *file, ga_text *text);
