// Work for the CPU that is soon worth compiling.
#pragma once

#include <time.h>

#include "threads/support.h"

enum { PATIENCE = 60 }; // seconds, for what takes a fraction of one

// Runs one kernel of each `kind`, whose results it checks.
static inline bool hot_is_right(int kind) {
    enum { COUNT = 1 << 20 };
    afx_begin();
    af_array x = afx_range(afx_dims(COUNT), 0, s32);
    for (int i = 0; i <= kind; i++) x = afx_add(x, 1);
    double sum = afx_sum_all(afx_cast(x, s64));
    return END_SCOPE() && CHECK(sum == (double)COUNT * (COUNT + 1 + 2 * kind) / 2);
}

// Keeps running it until the condition holds.
#define HOT_UNTIL(kind, condition)                                                                           \
    for (time_t end = time(NULL) + PATIENCE; !(condition) && hot_is_right(kind) && CHECK(time(NULL) < end);)
