// Splits a text file into lines of words, in bounded memory, for messages that name the line.
#pragma once

#include "core/files.h"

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
