#include "io/csv/rows.h"

#include <string.h>

#include "io/words.h"

#define NO_BREAK_SPACE "\xc2\xa0"

bool ga_refuse_cell(const ga_cursor *c, long long line, dim_t column, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ga_fail_in_text(AF_ERR_ARG, c->path, line, column, format, arguments);
    va_end(arguments);
    return false;
}

static bool ends_line(char c) { return c == '\n' || c == '\r' || !c; }

void ga_skip_line(ga_cursor *c) {
    while (!ends_line(*c->at)) c->at++;
    if (!*c->at) return;
    c->at += c->at[0] == '\r' && c->at[1] == '\n' ? 2 : 1;
    c->line++;
}

bool ga_starts_like_number(const char *text) {
    text += *text == '-' || *text == '+';
    return ga_is_digit(text[*text == '.' || *text == ',']);
}

// Such as #N/A or #DIV/0!, in the spreadsheet's language. A row that starts with one must not vanish as a
// comment.
static bool is_spreadsheet_error(const ga_cursor *c, const char *at) {
    const char *word = at + 1, *end = word;
    while ((*end >= 'A' && *end <= 'Z') || *end == '/' || *end == '0' || (unsigned char)*end > '~') end++;
    bool marked = end > word && (*end == '!' || *end == '?');
    bool not_available = *word == 'N' && end - word >= 2 && end - word <= 3; // N/A, NV, N/D and the like
    end += marked;
    const char *next = ga_skip_blanks(c, end);
    return (marked || not_available) &&
           (ends_line(*next) || *next == c->separator || *end == c->separator || *end == '\t');
}

// A spreadsheet that saves one with a separator in it adds quotes.
bool ga_is_comment(const ga_cursor *c, const char *at) {
    return (*at == '#' && !is_spreadsheet_error(c, at)) || strncmp(at, "\"# ", 3) == 0;
}

// A lone "" is not: it is how a table of one column shows a missing value.
static bool is_empty_row(const ga_cursor *c, const char *at) {
    bool quoted = false, separated = false;
    for (; !ends_line(*at); at++) {
        bool quotes = at[0] == '"' && at[1] == '"' && at[2] != '"';
        if (quotes || strncmp(at, NO_BREAK_SPACE, 2) == 0)
            at++;
        else if (*at != c->separator && *at != ' ' && *at != '\t')
            return false;
        quoted |= quotes;
        separated |= *at == c->separator;
    }
    return separated && c->separator != ' ' ? !c->keeps_empty_rows : separated || !quoted;
}

bool ga_next_row(ga_cursor *c) {
    for (; *c->at; ga_skip_line(c)) {
        const char *first = c->at + strspn(c->at, " \t");
        if (!ga_is_comment(c, first) && !is_empty_row(c, c->at)) return true;
    }
    return false;
}

void ga_trim_cell(ga_cell *cell) {
    for (int step = 1; step && cell->text < cell->end; cell->text += step)
        step = strchr(" \t", *cell->text) ? 1 : strncmp(cell->text, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
    for (int step = 1; step && cell->text < cell->end; cell->end -= step)
        step = strchr(" \t", cell->end[-1])                                                   ? 1
               : cell->end - cell->text > 1 && strncmp(cell->end - 2, NO_BREAK_SPACE, 2) == 0 ? 2
                                                                                              : 0;
}

// False if the quote is not closed where a cell ends, and is just text.
static bool take_quoted(ga_cursor *c, ga_cell *cell, bool *more) {
    const char *start = cell->text + 1, *close = strchr(start, '"');
    while (close && close[1] == '"') close = strchr(close + 2, '"');
    if (!close || !ga_end_cell(c, close + 1, more)) return false;
    for (const char *at = start; at < close; at++) c->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    *cell = (ga_cell){start, close, true, cell->line};
    return true;
}

bool ga_next_cell(ga_cursor *c, ga_cell *cell) {
    *cell = (ga_cell){.text = ga_skip_blanks(c, c->at), .line = c->line};
    bool more;
    if (*cell->text != '"' || !take_quoted(c, cell, &more)) {
        // A comment may follow a number, but a name may have a # in it.
        bool numeric = ga_starts_like_number(cell->text);
        const char *at = cell->text;
        for (; !ends_line(*at) && *at != c->separator; at++) {
            if (*at != ' ' && *at != '\t') continue;
            if (c->separator == ' ' || (numeric && at[1] == '#' && ga_is_comment(c, at + 1))) break;
        }
        cell->end = at;
        ga_end_cell(c, at, &more);
    }
    ga_cell bare = *cell;
    ga_trim_cell(&bare);
    if (!cell->quoted || bare.text == bare.end) *cell = bare;
    return more;
}
