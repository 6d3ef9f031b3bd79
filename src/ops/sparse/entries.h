// The entries of a sparse matrix as a list.
#pragma once

#include "graph/graph.h"

// Three columns, with an element for each entry.
typedef struct {
    ga_array *values, *rows, *columns;
} ga_entries;

static inline ga_entries ga_entries_transposed(ga_entries e) {
    return (ga_entries){e.values, e.columns, e.rows};
}

// False, with AF_ERR_SIZE, if s32 indices could not count so many.
bool ga_check_entries(dim_t count);

// Each entry's place in a dense matrix of this shape.
ga_array *ga_places_of(ga_entries e, dim_t rows, dim_t columns);
// The inverse of that.
ga_entries ga_entries_at(ga_array *values, ga_array *places, dim_t rows);

// In order of rows, and within a row as they were.
ga_entries ga_sorted_by_rows(ga_entries e);
// In order of columns and then rows, with one sum for those at each place. It waits for the device.
ga_entries ga_summed_by_place(ga_entries e, dim_t rows, dim_t columns);
