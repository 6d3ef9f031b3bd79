#include "io/csv/dialect.h"

#include <string.h>

enum {
    EXAMINED_CELLS = 256, // of a row that is surveyed
    SAMPLE_ROWS = 200,    // instruments write up to some dozens of lines above their table
    ENOUGH_NUMERIC_ROWS = 20,
};

bool ga_survey_row(ga_cursor *c, ga_row *row) {
    if (!ga_next_row(c)) return false;
    *row = (ga_row){.start = *c, .numeric_look = true};
    ga_spelling spelling;
    for (bool more = true; more; row->cells++) {
        ga_cell cell;
        more = ga_next_cell(c, &cell);
        if (cell.text == cell.end) continue;
        if (!row->filled++) row->first_filled = row->cells;
        row->after_filled = row->cells + 1;
        if (row->filled > EXAMINED_CELLS) continue;
        ga_content content = ga_examine_cell(&spelling, cell, c->separator, 0);
        row->numbers += content == GA_NUMBER;
        row->texts += content == GA_TEXT;
        row->numeric_look &= ga_starts_like_number(cell.text);
    }
    return true;
}

typedef struct {
    dim_t numeric_rows, numbers, cells;
} score;

static score score_of(ga_cursor c, char separator) {
    c.separator = separator;
    score s = {0};
    ga_row row;
    for (int i = 0; i < SAMPLE_ROWS && s.numeric_rows < ENOUGH_NUMERIC_ROWS && ga_survey_row(&c, &row); i++) {
        // With no semicolon in sight, 1 234 is two numbers.
        if (separator == ';' && row.cells == 1) continue;
        s.numeric_rows += !row.texts;
        s.numbers += row.numbers;
        s.cells += row.cells;
    }
    return s;
}

// The count of cells decides only where there is a header and nothing else.
static bool is_better(score a, score b) {
    if (a.numeric_rows != b.numeric_rows) return a.numeric_rows > b.numeric_rows;
    return a.numbers || b.numbers ? a.numbers > b.numbers : !a.numeric_rows && a.cells > b.cells;
}

// Whether it parts the first row into several cells, all in quotes, as afx_write_csv writes a header.
static bool stands_between_quotes(ga_cursor c, char separator) {
    c.separator = separator;
    dim_t cells = 0;
    for (bool more = ga_next_row(&c); more; cells++) {
        ga_cell cell;
        more = ga_next_cell(&c, &cell);
        if (!cell.quoted) return false;
    }
    return cells > 1;
}

char ga_find_separator(ga_cursor c, char decimal, bool *or_one_column) {
    for (const char *separator = "\t;|,"; *separator; separator++)
        if (stands_between_quotes(c, *separator)) return *separator;
    // A tab comes first, since it leaves a single column whole.
    char best = '\t';
    score unsplit = score_of(c, best), most = unsplit;
    for (const char *other = decimal == ',' ? ";|" : ";|,"; *other; other++) {
        score s = score_of(c, *other);
        if (!is_better(s, most)) continue;
        best = *other;
        most = s;
    }
    // Spaces are in titles too, so they must do strictly better on whole rows, or alone find numbers.
    score spaced = score_of(c, ' ');
    if (spaced.numeric_rows > most.numeric_rows ||
        (!most.numbers && !most.numeric_rows && spaced.numbers > 1))
        return ' ';
    *or_one_column = best == ',' && !decimal && unsplit.numeric_rows == most.numeric_rows;
    return best;
}

// What the numbers show, up to the first that settles the question.
typedef struct {
    char decimal;
    bool grouped, doubtful_point, doubtful_comma;
    ga_cell doubtful; // the first, and its column
    dim_t column;
} evidence;

static evidence gather(ga_cursor c, bool until_grouped) {
    evidence e = {0};
    ga_spelling spelling;
    while (ga_next_row(&c))
        for (dim_t column = 1, more = true; more; column++) {
            ga_cell cell;
            more = ga_next_cell(&c, &cell);
            if (ga_examine_cell(&spelling, cell, c.separator, 0) != GA_NUMBER) continue;
            if (spelling.doubtful && !e.column) e.doubtful = cell, e.column = column;
            e.doubtful_point |= spelling.doubtful == '.';
            e.doubtful_comma |= spelling.doubtful == ',';
            e.decimal = spelling.decimal;
            e.grouped = spelling.grouped;
            if (until_grouped ? e.grouped : e.decimal != 0) return e;
        }
    return e;
}

bool ga_has_groups(ga_cursor c) { return gather(c, true).grouped; }

bool ga_refuse_doubtful(const ga_cursor *c, ga_cell cell, dim_t column) {
    return ga_refuse_cell(
        c, cell.line, column,
        "\"%.*s\" is ambiguous: its mark may be a decimal one, or group thousands; set the format's decimal",
        GA_SHOWN(cell));
}

char ga_find_decimal(ga_cursor c) {
    // Semicolons are used because commas are taken.
    char usual = c.separator == ';' ? ',' : '.';
    bool may_differ = strchr(c.at, c.separator == ';' ? '.' : c.separator == ',' ? '"' : ',');
    if (!may_differ) return usual;
    evidence e = gather(c, false);
    if (e.decimal) return e.decimal;
    if (usual == '.' ? e.doubtful_comma : e.doubtful_point) ga_refuse_doubtful(&c, e.doubtful, e.column);
    return usual;
}
