// What a cell of a table holds.
#pragma once

#include "io/csv/rows.h"

// A double in fixed notation may take 309 digits before the point.
enum { GA_LONGEST_NUMBER = 1024 };

typedef enum { GA_EMPTY, GA_MISSING, GA_NUMBER, GA_TEXT } ga_content;

// How a number is written.
typedef struct {
    char decimal;  // the mark that it shows to be the file's decimal one, or 0
    char doubtful; // or its one mark, if that may just as well group thousands, as in 1,234
    bool grouped;  // it surely has groups of thousands
    char plain[GA_LONGEST_NUMBER + 1]; // as C spells it
} ga_spelling;

// A doubtful mark is taken for a decimal one, unless `decimal` names the other.
ga_content ga_examine_cell(ga_spelling *spelling, ga_cell cell, char separator, char decimal);

// Whether a spreadsheet, or we, could take a column's name for a formula, a number or nothing, unless an
// apostrophe comes first.
bool ga_needs_apostrophe(ga_cell name);
