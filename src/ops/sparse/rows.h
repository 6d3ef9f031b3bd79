// The entries of a sparse matrix in rows, as CSR has them. CSC has those of the transpose.
//
// Rows are *tidy* if the columns rise within each, so that no place has two entries.
#pragma once

#include "ops/sparse/entries.h"

typedef struct {
    ga_array *values, *starts, *columns;
} ga_rows;

// For each k below `count`, how many of an ascending s32 column are less than first + k.
ga_array *ga_count_below(ga_array *sorted, dim_t first, dim_t count);
// For entries that are in order of rows.
ga_rows ga_rows_from_sorted(ga_entries e, dim_t rows);
// For any, with values of any type. Within a row they stay in their order.
ga_rows ga_rows_from(ga_entries e, dim_t rows);
ga_entries ga_entries_in(ga_rows x);
// Whether ga_rows_from() would count such entries into their rows. Else it sorts them, and the starts are
// extra work, and may take far more memory than the entries.
bool ga_counts_into_rows(dim_t rows, dim_t entries);

// These wait for the device.
bool ga_are_tidy(ga_rows x);
// Sorts each row, and adds up the entries at one place.
ga_rows ga_tidied(ga_rows x, dim_t columns);
// a + b, with one entry for each place of either. All three are tidy, and have one type and shape.
ga_rows ga_merged_rows(ga_rows a, ga_rows b);
// a b, which is tidy. They have one type, and b has so many columns.
ga_rows ga_multiplied_rows(ga_rows a, ga_rows b, dim_t columns);
