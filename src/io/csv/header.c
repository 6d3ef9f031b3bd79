#include "io/csv/header.h"

#define REMEDY "if the line is a header or a title, set the format's header or skip_lines"

static bool refuse_text(const ga_row *row) {
    ga_cursor c = row->start;
    ga_spelling spelling;
    ga_cell cell;
    dim_t column = 1;
    while (ga_next_cell(&c, &cell) && ga_examine_cell(&spelling, cell, c.separator, 0) != GA_TEXT) column++;
    return ga_refuse_cell(&c, cell.line, column, "\"%.*s\" is not a number; " REMEDY, GA_SHOWN(cell));
}

// The rows before the first that has only numbers.
typedef struct {
    dim_t count;
    ga_row last, second, before_last;
    ga_row with_numbers, first_with_numbers; // the first since a row with none, and the first of all
    bool last_two_touch;
} preamble;

static void add_row(preamble *p, const ga_row *row, long long previous_end) {
    if (++p->count == 2) p->second = *row;
    if (!row->numbers)
        p->with_numbers.cells = 0;
    else if (!p->with_numbers.cells)
        p->with_numbers = *row;
    if (row->numbers && !p->first_with_numbers.cells) p->first_with_numbers = *row;
    p->last_two_touch = row->start.line == previous_end;
    p->before_last = p->last;
    p->last = *row;
}

// A spreadsheet pads a title to the width of the table.
static bool is_title(const ga_row *row, const ga_row *numbers) {
    return row->filled == 1 && (row->cells == 1 || row->first_filled <= numbers->first_filled) &&
           (numbers->cells - numbers->first_filled > 1 || row->cells < numbers->cells);
}

// Whether the preamble's last row is the header of these numbers.
static bool ends_in_header(const preamble *p, const ga_row *numbers, bool or_one_column) {
    const ga_row *last = &p->last, *before = &p->before_last;
    if (last->numbers) return refuse_text(&p->with_numbers);
    if (last->numeric_look) return refuse_text(last);
    if (last->cells == 1 && or_one_column)
        return ga_refuse_cell(
            &last->start, numbers->start.line, 1,
            "the commas are ambiguous: line %lld may be a title over two columns, or the name of one "
            "with decimal commas; set the format's separator or decimal",
            last->start.line);
    if (is_title(last, numbers)) return p->first_with_numbers.cells && refuse_text(&p->first_with_numbers);
    // The second of two rows of words may be units, or values that are missing.
    bool twice = p->last_two_touch && !before->numbers && before->filled > 1 &&
                 before->filled >= last->filled && before->cells == last->cells;
    return !twice || refuse_text(last);
}

static ga_table detect(ga_cursor c, bool or_one_column) {
    preamble p = {0};
    ga_row row;
    for (ga_cursor before = c; ga_survey_row(&c, &row); before = c) {
        if (!row.texts) {
            ga_table table = {.numbers = before, .width = row.cells};
            if (p.count && ends_in_header(&p, &row, or_one_column)) table.header = p.last;
            return table;
        }
        add_row(&p, &row, before.line);
    }
    // A header alone is a table of no rows.
    if (p.first_with_numbers.cells || p.count > 1)
        refuse_text(p.with_numbers.cells         ? &p.with_numbers
                    : p.first_with_numbers.cells ? &p.first_with_numbers
                                                 : &p.second);
    else if (p.last.numeric_look)
        refuse_text(&p.last);
    return (ga_table){p.last, c, p.last.cells};
}

static ga_table as_told(ga_cursor c, bool has_header) {
    ga_table table = {0};
    if (has_header) ga_survey_row(&c, &table.header);
    table.numbers = c;
    ga_row first;
    table.width = ga_survey_row(&c, &first) ? first.cells : table.header.cells;
    return table;
}

ga_table ga_find_table(ga_cursor c, afx_csv_header header, bool or_one_column) {
    ga_table table =
        header == AFX_CSV_DETECT ? detect(c, or_one_column) : as_told(c, header == AFX_CSV_HEADER);
    if (!table.width) ga_refuse_cell(&c, c.line, 1, "the file is empty, or has only comments");
    return table;
}
