// Finds where a table's numbers start, and the header above them.
#pragma once

#include <af/files.h>

#include "io/csv/dialect.h"

typedef struct {
    ga_row header;     // with no cells if there is none
    ga_cursor numbers; // just after the header or the titles
    dim_t width;       // the cells of the first row of numbers, or else of the header
} ga_table;

// It passes over titles, but fails the call rather than pass over what may be a damaged row of numbers.
ga_table ga_find_table(ga_cursor c, afx_csv_header header, bool or_one_column);
