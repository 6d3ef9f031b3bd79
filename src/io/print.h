// Arrays as text, in ArrayFire's layout.
#pragma once

#include "core/array.h"

// Enough decimals for every digit of any f64.
enum { GA_MAX_PRECISION = 1074 };

// Appends a dense or sparse array, with a line for each row or, unless `by_rows`, each column.
void ga_print(ga_text *text, const char *name, ga_array *x, int precision, bool by_rows);
