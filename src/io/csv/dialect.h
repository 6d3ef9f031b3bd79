// Works out a table's separator and decimal mark from its numbers.
#pragma once

#include "io/csv/cells.h"

// What a row holds. Only the first few hundred cells count as numbers or text.
typedef struct {
    ga_cursor start;
    dim_t cells, filled, first_filled, after_filled; // the last two are columns, from 0
    dim_t numbers, texts;
    bool numeric_look; // every filled cell starts like a number
} ga_row;

// Takes the next row, if there is one.
bool ga_survey_row(ga_cursor *c, ga_row *row);

// The separator under which the first rows make most sense. `decimal` is the user's, or 0. *or_one_column
// tells whether the commas that it chose could all be decimal marks instead.
char ga_find_separator(ga_cursor c, char decimal, bool *or_one_column);

// From the first row of numbers on. It fails the call if the file leaves that open.
char ga_find_decimal(ga_cursor c);
// Whether any number from there on surely has groups of thousands.
bool ga_has_groups(ga_cursor c);
bool ga_refuse_doubtful(const ga_cursor *c, ga_cell cell, dim_t column);
