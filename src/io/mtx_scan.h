// The quick way to read an entry of a Matrix Market file.
#pragma once

#include "io/triplets.h"

typedef struct {
    af_dtype type;
    dim_t rows, columns;
    bool coordinate;
    int numbers;       // in a value: 0 for a pattern, and 2 for a complex one
    bool whole;        // they must be integers
    bool odd_diagonal; // its entries must be checked, and so are not plain
} ga_mtx_rules;

// A ga_line_scanner, given the rules. It appends a ga_triplet, followed by any imaginary part.
const char *ga_scan_mtx_entry(const void *rules, const char *line, ga_text *out);
