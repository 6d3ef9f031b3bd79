#include "ops/sparse/kernels/merge.h"

// One piece of a + b. `ends` has where each piece's entries end.
GA_FN void OP(merge_rows)(ga_s64 i, GA_GLOBAL T *values, GA_GLOBAL ga_s32 *starts, GA_GLOBAL ga_s32 *columns,
                          GA_GLOBAL const ga_u32 *ends, GA_GLOBAL const T *a_values,
                          GA_GLOBAL const ga_s32 *a_starts, GA_GLOBAL const ga_s32 *a_columns,
                          GA_GLOBAL const T *b_values, GA_GLOBAL const ga_s32 *b_starts,
                          GA_GLOBAL const ga_s32 *b_columns, ga_s64 rows, ga_s64 each) {
    ga_merge_point p = ga_merge_point_after(i * each, a_starts, a_columns, b_starts, b_columns, rows);
    ga_merge_point last =
        ga_merge_point_after((i + 1) * each, a_starts, a_columns, b_starts, b_columns, rows);
    ga_s64 k = i ? ends[i - 1] : 0;
    if (!i) starts[0] = 0;
    for (; p.row <= last.row; p.row++) {
        ga_merge_point stop = ga_merge_stop(p, last, a_starts, b_starts);
        for (; p.a < stop.a && p.b < stop.b; k++) {
            ga_s32 a_column = a_columns[p.a], b_column = b_columns[p.b];
            if (a_column == b_column) {
                columns[k] = a_column;
                values[k] = OP(add)(a_values[p.a++], b_values[p.b++]);
                continue;
            }
            // Which comes first is hard to predict, so nothing branches on it.
            int from_a = a_column < b_column;
            T both[2] = {b_values[p.b], a_values[p.a]};
            columns[k] = from_a ? a_column : b_column;
            values[k] = both[from_a];
            p.a += from_a, p.b += 1 - from_a;
        }
        for (; p.a < stop.a; p.a++, k++) columns[k] = a_columns[p.a], values[k] = a_values[p.a];
        for (; p.b < stop.b; p.b++, k++) columns[k] = b_columns[p.b], values[k] = b_values[p.b];
        if (p.row < last.row) starts[p.row + 1] = (ga_s32)k;
    }
}
