// Splits the text of a table into rows and cells.
#pragma once

#include "core/call.h"

// The text ends in GA_FILE_PADDING nulls, and has no other. Copy a cursor to look ahead.
typedef struct {
    const char *path, *at;
    long long line;        // from 1
    char separator;        // a space stands for any run of spaces and tabs
    bool keeps_empty_rows; // those that have separators
} ga_cursor;

// Without its quotes, or the blanks around it. A quote inside quotes is still doubled.
typedef struct {
    const char *text, *end;
    bool quoted;
    long long line;
} ga_cell;

// Passes comments and empty rows. False at the end of the text.
bool ga_next_row(ga_cursor *c);
// Takes a cell, and tells whether its row has another.
bool ga_next_cell(ga_cursor *c, ga_cell *cell);
// Drops the blanks that quotes have kept around it.
void ga_trim_cell(ga_cell *cell);
// Moves to the start of the next line. LF, CRLF and CR all end one.
void ga_skip_line(ga_cursor *c);

bool ga_is_comment(const ga_cursor *c, const char *at);

static inline bool ga_is_digit(char c) { return c >= '0' && c <= '9'; }
// With a digit, perhaps after a sign and a decimal mark.
bool ga_starts_like_number(const char *text);

static inline const char *ga_skip_blanks(const ga_cursor *c, const char *at) {
    while (*at == ' ' || (*at == '\t' && c->separator != '\t')) at++;
    return at;
}

// If a cell may end at `end`, moves past that and says in *more whether its row has another.
static inline bool ga_end_cell(ga_cursor *c, const char *end, bool *more) {
    const char *at = ga_skip_blanks(c, end);
    bool spaced = at != end;
    *more = *at != '\n' && *at != '\r' && *at && !(spaced && *at == '#' && ga_is_comment(c, at));
    if (*more && *at != c->separator && !(spaced && c->separator == ' ')) return false;
    c->at = at + (*at == c->separator);
    if (!*more) ga_skip_line(c);
    return true;
}

// Fails the call with AF_ERR_ARG, and the path, line and column before the text. Columns count from 1.
__attribute__((format(printf, 4, 5))) bool ga_refuse_cell(const ga_cursor *c, long long line, dim_t column,
                                                          const char *format, ...);
// The arguments for "%.*s", which show the start of a cell.
#define GA_SHOWN(cell) (int)ga_min((cell).end - (cell).text, 40), (cell).text
