#include <stdlib.h>
#include <string.h>

#include "exec/trim.h"
#include "io/bulk.h"
#include "io/csv/csv.h"
#include "io/csv/header.h"
#include "io/csv/text.h"
#include "io/lookahead.h"
#include "io/names.h"
#include "io/numbers.h"
#include "ops/data/layout.h"

typedef struct {
    dim_t empty;             // how many of its cells are
    long long first_missing; // the line of the first that has no number, or 0
} column;

typedef struct {
    const char *end; // of the text
    ga_table table;
    af_dtype type;
    char decimal;
    bool trusts_groups; // a doubtful mark that is not the decimal one groups thousands
    column *columns;
    dim_t rows;
    ga_text values; // row by row
} reader;

static void keep_missing(reader *r, ga_cell cell, dim_t index) {
    column *c = &r->columns[index];
    c->empty += cell.text == cell.end;
    if (!c->first_missing) c->first_missing = cell.line;
    ga_keep_real(&r->values, r->type, ga_is_floating(r->type) ? NAN : 0);
}

static bool keep_cell(reader *r, ga_cell cell, dim_t index) {
    const ga_cursor *c = &r->table.numbers;
    ga_spelling spelling;
    ga_content content = ga_examine_cell(&spelling, cell, c->separator, r->decimal);
    if (content == GA_TEXT)
        return ga_refuse_cell(c, cell.line, index + 1, "\"%.*s\" is not a number", GA_SHOWN(cell));
    if (content != GA_NUMBER) {
        keep_missing(r, cell, index);
        return true;
    }
    if (spelling.decimal && spelling.decimal != r->decimal)
        return ga_refuse_cell(c, cell.line, index + 1, "\"%.*s\" is not a number where decimals follow a %s",
                              GA_SHOWN(cell), r->decimal == '.' ? "point" : "comma");
    if (spelling.doubtful && spelling.doubtful != r->decimal && !r->trusts_groups &&
        !(r->trusts_groups = ga_has_groups(*c)))
        return ga_refuse_doubtful(c, cell, index + 1);
    long double value;
    if (ga_parse_number(spelling.plain, r->type, &value) != GA_IS_NUMBER)
        return ga_refuse_cell(c, cell.line, index + 1, "%.*s cannot be held in %s", GA_SHOWN(cell),
                              ga_types[r->type].name);
    ga_keep_number(&r->values, r->type, value, 0);
    return true;
}

static bool refuse_ragged(const reader *r, long long line, dim_t cells) {
    const ga_table *t = &r->table;
    bool or_decimals = t->numbers.separator == ',' && cells + t->width == 1 + 2;
    return ga_refuse_cell(&t->numbers, line, ga_min(cells, t->width) + 1,
                          "the row has %lld %s, but the first row of numbers has %lld%s", cells,
                          cells == 1 ? "cell" : "cells", t->width,
                          or_decimals ? "; if the commas are decimal ones, set the format's decimal" : "");
}

// A row may run on with empty cells.
static bool finish_row(const reader *r, ga_cursor *c, long long line) {
    dim_t cells = r->table.width;
    bool filled = false;
    for (bool more = true; more; cells++) {
        ga_cell cell;
        more = ga_next_cell(c, &cell);
        filled |= cell.text != cell.end;
    }
    return !filled || refuse_ragged(r, line, cells);
}

// Takes a cell that is just a number.
static inline bool scan_cell(const reader *r, ga_cursor *c, ga_text *out, bool *more) {
    // Where commas are both, a decimal one is in quotes.
    char mark = r->decimal == c->separator ? 0 : r->decimal;
    double value;
    const char *end = ga_scan_decimal(ga_skip_blanks(c, c->at), mark, &value);
    if (!end || !ga_type_holds_scanned(r->type, value) || !ga_end_cell(c, end, more)) return false;
    ga_keep_real(out, r->type, value);
    return true;
}

// For io/lookahead.h. Under a name a cell may be empty too, since that column cannot be a margin.
static const char *scan_row(const void *context, const char *line, ga_text *out) {
    const reader *r = context;
    const ga_row *header = &r->table.header;
    ga_cursor c = {.at = line, .separator = r->table.numbers.separator};
    bool more = true, filled = false;
    for (dim_t i = 0; i < r->table.width; i++) {
        if (!more) return NULL;
        if (scan_cell(r, &c, out, &more))
            filled = true;
        else if (i >= header->first_filled && i < header->after_filled && ga_is_floating(r->type) &&
                 c.separator != ' ' && ga_end_cell(&c, c.at, &more))
            ga_keep_real(out, r->type, NAN);
        else
            return NULL;
    }
    return filled && !more ? c.at : NULL;
}

static bool read_row(reader *r, ga_cursor *c) {
    long long line = c->line;
    bool more = true;
    for (dim_t i = 0; i < r->table.width; i++) {
        if (!more) return refuse_ragged(r, line, i);
        if (scan_cell(r, c, &r->values, &more)) continue;
        ga_cell cell;
        more = ga_next_cell(c, &cell);
        if (!keep_cell(r, cell, i)) return false;
    }
    return !more || finish_row(r, c, line);
}

// Going by the first row, with an eighth to spare.
static size_t likely_rows(const reader *r) {
    ga_cursor c = r->table.numbers;
    if (!ga_next_row(&c)) return 0;
    const char *first = c.at;
    ga_skip_line(&c);
    size_t rows = (size_t)((r->end - first) / ga_max(c.at - first, r->table.width));
    return rows + rows / 8 + 1;
}

static void read_rows(reader *r) {
    ga_cursor c = r->table.numbers;
    size_t row_bytes = (size_t)r->table.width * ga_host_size(r->type);
    ga_lookahead *ahead = ga_lookahead_new(scan_row, r, row_bytes);
    ga_expect_bytes(&r->values, likely_rows(r) * row_bytes);
    while (!ga_failed() && ga_next_row(&c)) {
        ga_scanned plain = ga_scan_ahead(ahead, c.at, (size_t)(r->end - c.at), c.at - r->table.numbers.at);
        ga_append(&r->values, plain.out.data, plain.out.length);
        c.at += plain.length;
        c.line += plain.lines;
        r->rows += plain.lines ? plain.lines : read_row(r, &c);
    }
}

// Columns at either side that have no name and nothing in them are a spreadsheet's margins.
static void find_margins(const reader *r, dim_t *first, dim_t *end) {
    const ga_row *header = &r->table.header;
    *first = 0;
    *end = r->table.width;
    while (*end > ga_max(header->after_filled, 1) && r->columns[*end - 1].empty == r->rows) --*end;
    while (*first < *end - 1 && (!header->cells || *first < header->first_filled) &&
           r->columns[*first].empty == r->rows)
        ++*first;
}

static bool header_fits(const ga_table *t, dim_t columns) {
    const ga_row *header = &t->header;
    if (!header->cells || (header->after_filled <= t->width && header->cells >= columns)) return true;
    return ga_refuse_cell(&header->start, header->start.line, ga_min(header->cells, columns) + 1,
                          "the header has %lld cells, but the first row of numbers has %lld; if the line is "
                          "a title, set the format's skip_lines",
                          header->cells, t->width);
}

static void add_name(ga_text *names, ga_cell cell) {
    ga_cell rest = {cell.text + 1, cell.end, cell.quoted, cell.line};
    if (cell.text < cell.end && *cell.text == '\'' && ga_needs_apostrophe(rest)) cell = rest;
    for (const char *at = cell.text; at < cell.end; at += cell.quoted && *at == '"' ? 2 : 1)
        ga_append(names, at, 1);
    ga_add_name(names, "", 0);
}

static void add_names(ga_text *names, const ga_row *header, dim_t first, dim_t end) {
    ga_cursor c = header->start;
    for (dim_t i = 0; header->cells && i < end; i++) {
        ga_cell cell;
        ga_next_cell(&c, &cell);
        if (i >= first) add_name(names, cell);
    }
}

static ga_array *read_table(reader *r, ga_text *names) {
    r->columns = ga_temp((size_t)r->table.width * sizeof *r->columns);
    if (!r->columns) return ga_none();
    read_rows(r);
    if (ga_failed()) return ga_none();
    dim_t first, end;
    find_margins(r, &first, &end);
    if (!header_fits(&r->table, end)) return ga_none();
    for (dim_t i = first; i < end && !ga_is_floating(r->type); i++)
        if (r->columns[i].first_missing)
            ga_refuse_cell(&r->table.numbers, r->columns[i].first_missing, i + 1,
                           "the cell has no number, and %s has no NaN", ga_types[r->type].name);
    add_names(names, &r->table.header, first, end);
    ga_array *x = ga_from_host(ga_types[r->type].compute, GA_SHAPE(r->table.width, r->rows), r->values.data);
    if (ga_failed()) return ga_none();
    return ga_stored(ga_packed(ga_cast(ga_swap_axes(ga_part(x, 0, first, end - first), 0, 1), r->type)));
}

ga_array *ga_read_csv(ga_text *names, const char *path, af_dtype type, afx_csv_format format) {
    size_t length = 0;
    ga_cursor c = {.path = path, .at = ga_read_text(path, &length), .line = 1, .separator = format.separator};
    if (!c.at) return ga_none();
    const char *end = c.at + length;
    ga_allow_long_double();
    for (unsigned i = 0; i < format.skip_lines && *c.at; i++) ga_skip_line(&c);
    bool or_one_column = false;
    if (!c.separator) c.separator = ga_find_separator(c, format.decimal, &or_one_column);
    reader r = {.end = end,
                .table = ga_find_table(c, format.header, or_one_column),
                .type = type,
                .decimal = format.decimal,
                .trusts_groups = format.decimal != 0};
    if (!r.decimal && !ga_failed()) r.decimal = ga_find_decimal(r.table.numbers);
    r.table.numbers.keeps_empty_rows = format.keep_empty_rows;
    ga_array *x = read_table(&r, names);
    free(r.values.data);
    return x;
}
