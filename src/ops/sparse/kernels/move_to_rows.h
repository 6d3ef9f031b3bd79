#include "ops/sparse/kernels/fetch.h"

// Moves each entry of one share to the next place that the share has in the entry's row.
GA_FN void OP(move_to_rows)(ga_s64 share, GA_GLOBAL T *out_values, GA_GLOBAL ga_s32 *out_columns,
                            GA_GLOBAL ga_s32 *next, GA_GLOBAL const T *values, GA_GLOBAL const ga_s32 *rows,
                            GA_GLOBAL const ga_s32 *columns, ga_s64 count, ga_s64 each, ga_s64 length) {
    ga_s64 end = (share + 1) * each < count ? (share + 1) * each : count;
    next += share * length;
    for (ga_s64 k = share * each; k < end; k++) {
        if (k + GA_AHEAD < end) {
            GA_FETCH(next + rows[k + GA_AHEAD]);
            GA_FETCH(out_values + next[rows[k + GA_AHEAD / 2]]);
            GA_FETCH(out_columns + next[rows[k + GA_AHEAD / 2]]);
        }
        ga_s32 place = next[rows[k]]++;
        out_values[place] = values[k];
        out_columns[place] = columns[k];
    }
}
