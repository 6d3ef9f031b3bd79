// Arrays as text, in ArrayFire's layout.
#pragma once

#include "ops/sparse/matrix.h"

// Enough decimals for every digit of any f64.
enum { GA_MAX_PRECISION = 1074 };

// These append a line for each row or, unless `by_rows`, each column.
void ga_print(ga_text *text, const char *name, ga_array *x, int precision, bool by_rows);
void ga_print_sparse(ga_text *text, const char *name, const ga_sparse *x, int precision, bool by_rows);
