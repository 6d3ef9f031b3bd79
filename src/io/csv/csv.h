// Tables of numbers in CSV or TSV. docs/tables.md says what is accepted.
#pragma once

#include <af/files.h>

#include "core/text.h"
#include "graph/node.h"

// The format's members are valid, and `type` is real. Adds the columns' names, if it has any: see io/names.h.
ga_array *ga_read_csv(ga_text *names, const char *path, af_dtype type, afx_csv_format format);
// x is a real matrix. `names` is null, or has one for each column.
void ga_write_csv(const char *path, ga_array *x, const char *const *names, afx_csv_format format);
