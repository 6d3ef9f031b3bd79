// Small computations whose results plain loops give too: one for each kind of kernel and each vendor's
// library.
#pragma once

#include <gpuarray.h>

// The input has whole numbers, so most results are exact. It is large enough for several groups of threads.
enum { ROWS = 200, COLUMNS = 100, ELEMENTS = ROWS * COLUMNS };

typedef struct {
    const char *name;
    // Inside a scope. `x` is the input as f32, and `in` its elements. The result has at most as many.
    af_array (*run)(af_array x, const float *in, double *expected);
    double tolerance; // as a part of the largest expected value
    bool needs_doubles;
} check;

extern const check checks[]; // a null name ends it

// Runs a check on the active device. False, with the reason in `fault`, on an error or a wrong result.
bool run_check(const check *c, char *fault, size_t fault_bytes);
