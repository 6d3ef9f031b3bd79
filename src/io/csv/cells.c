#include "io/csv/cells.h"

#include <string.h>

#include "io/numbers.h"

#define MINUS_SIGN "\xe2\x88\x92"

static bool is_one_of(ga_cell cell, const char *const *words) {
    size_t length = (size_t)(cell.end - cell.text);
    while (*words && (strlen(*words) != length || memcmp(*words, cell.text, length) != 0)) words++;
    return *words != NULL;
}

static bool take(ga_cell *cell, const char *word) {
    size_t length = strlen(word);
    bool found = (size_t)(cell->end - cell->text) >= length && memcmp(cell->text, word, length) == 0;
    if (found) cell->text += length;
    return found;
}

// A mark between digits, or 0. Apostrophes and spaces only group, and come back as one.
static char take_mark(ga_cell *cell, char separator) {
    static const char *const groupers[] = {"'", "\xe2\x80\x99", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89"};
    if (take(cell, ".") || take(cell, ",")) return cell->text[-1];
    for (int i = 0; i < GA_LENGTH(groupers); i++)
        if (take(cell, groupers[i])) return '\'';
    // Elsewhere a plain space may stand between columns.
    return separator == ';' && take(cell, " ") ? '\'' : 0;
}

static dim_t take_digits(ga_cell *cell, char **to) {
    const char *start = cell->text;
    while (cell->text < cell->end && ga_is_digit(*cell->text)) *(*to)++ = *cell->text++;
    return cell->text - start;
}

static char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

// Copies the digits and the decimal mark, and leaves the cell at the exponent. False if the marks make no
// sense.
static bool take_significand(ga_spelling *s, ga_cell *cell, char **to, char separator, char decimal) {
    enum { GROUP = 3 };
    bool leading_zero = cell->text < cell->end && *cell->text == '0';
    dim_t first = take_digits(cell, to), last = 0;
    char group = 0, mark = take_mark(cell, separator);
    bool may_group = first >= 1 && first <= GROUP && !leading_zero;
    while (mark) {
        last = take_digits(cell, to);
        char next = take_mark(cell, separator);
        if (!next && mark != group && mark != '\'') break;
        if (!may_group || last != GROUP || (group && mark != group)) return false;
        group = mark;
        mark = next;
    }
    s->grouped = group;
    if (group && group != '\'') s->decimal = other_mark(group);
    if (!mark) return true;
    if (mark == ',' && !last) return false;
    if (may_group && !group && last == GROUP && cell->text == cell->end)
        s->doubtful = mark;
    else
        s->decimal = mark;
    if (s->doubtful && decimal == other_mark(mark)) return true;
    memmove(*to - last + 1, *to - last, (size_t)last);
    (*to)++ [-last] = '.';
    return true;
}

ga_content ga_examine_cell(ga_spelling *s, ga_cell cell, char separator, char decimal) {
    // From R, spreadsheets and databases. Other cases are not among them: Na is sodium.
    static const char *const missing[] = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", NULL};
    s->decimal = s->doubtful = 0;
    s->grouped = false;
    ga_trim_cell(&cell);
    if (cell.text == cell.end) return GA_EMPTY;
    if (is_one_of(cell, missing)) return GA_MISSING;
    if (cell.end - cell.text > GA_LONGEST_NUMBER) return GA_TEXT;

    char *to = s->plain;
    if (take(&cell, "-") || take(&cell, MINUS_SIGN))
        *to++ = '-';
    else
        take(&cell, "+");
    const char *significand = to;
    if (!take_significand(s, &cell, &to, separator, decimal)) return GA_TEXT;
    // An exponent follows digits, and without any there is inf or nan. strtod() would take hexadecimal too.
    if (cell.text < cell.end && !strchr(to > significand ? "eEdD" : "iInN", *cell.text)) return GA_TEXT;
    memcpy(to, cell.text, (size_t)(cell.end - cell.text));
    to[cell.end - cell.text] = 0;
    long double value;
    if (ga_parse_number(s->plain, f64, &value) == GA_NOT_NUMBER) return GA_TEXT;
    return isnan(value) ? GA_MISSING : GA_NUMBER;
}

bool ga_needs_apostrophe(ga_cell name) {
    static const char *const truths[] = {"TRUE", "True", "true", "FALSE", "False", "false", NULL};
    // The full-width forms of = + - and @, at which some spreadsheets start a formula too, and a no-break
    // space.
    static const char *const other_starts[] = {"\xef\xbc\x9d", "\xef\xbc\x8b", "\xef\xbc\x8d", "\xef\xbc\xa0",
                                               "\xc2\xa0"};
    if (name.text == name.end || (unsigned char)*name.text <= ' ' ||
        strchr("=+-@#'.,($0123456789", *name.text))
        return true;
    for (int i = 0; i < GA_LENGTH(other_starts); i++)
        if (take(&name, other_starts[i])) return true;
    ga_spelling spelling;
    return is_one_of(name, truths) || ga_examine_cell(&spelling, name, 0, 0) != GA_TEXT;
}
