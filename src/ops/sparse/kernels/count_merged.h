#include "ops/sparse/kernels/merge.h"

// How many entries one piece of a merge gives.
GA_FN void OP(count_merged)(ga_s64 i, GA_GLOBAL ga_u32 *counts, GA_GLOBAL const ga_s32 *a_starts,
                            GA_GLOBAL const ga_s32 *a_columns, GA_GLOBAL const ga_s32 *b_starts,
                            GA_GLOBAL const ga_s32 *b_columns, ga_s64 rows, ga_s64 each) {
    ga_merge_point p = ga_merge_point_after(i * each, a_starts, a_columns, b_starts, b_columns, rows);
    ga_merge_point last =
        ga_merge_point_after((i + 1) * each, a_starts, a_columns, b_starts, b_columns, rows);
    ga_s64 count = last.a - p.a + last.b - p.b;
    for (; p.row <= last.row; p.row++) {
        ga_merge_point stop = ga_merge_stop(p, last, a_starts, b_starts);
        for (; p.a < stop.a; p.a++) {
            ga_s32 column = a_columns[p.a];
            while (p.b < stop.b && b_columns[p.b] < column) p.b++;
            if (p.b < stop.b && b_columns[p.b] == column) count--, p.b++;
        }
        p.b = stop.b;
    }
    counts[i] = (ga_u32)count;
}
