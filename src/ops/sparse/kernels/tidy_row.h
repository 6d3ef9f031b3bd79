// Sorts one row by insertion, and adds up the entries at one place. The result starts where the row did, and
// `lengths` gets 0 and then each row's new length.
GA_FN void OP(tidy_row)(ga_s64 row, GA_GLOBAL T *out_values, GA_GLOBAL ga_s32 *lengths,
                        GA_GLOBAL ga_s32 *out_columns, GA_GLOBAL const T *values,
                        GA_GLOBAL const ga_s32 *starts, GA_GLOBAL const ga_s32 *columns) {
    ga_s64 begin = starts[row], end = starts[row + 1], filled = begin;
    for (ga_s64 k = begin; k < end; k++) {
        ga_s32 column = columns[k];
        ga_s64 at = filled;
        while (at > begin && out_columns[at - 1] > column) at--;
        if (at > begin && out_columns[at - 1] == column) {
            out_values[at - 1] = OP(add)(out_values[at - 1], values[k]);
            continue;
        }
        T value = values[k];
        for (; at < filled; at++) {
            ga_s32 next_column = out_columns[at];
            T next_value = out_values[at];
            out_columns[at] = column, out_values[at] = value;
            column = next_column, value = next_value;
        }
        out_columns[filled] = column, out_values[filled++] = value;
    }
    lengths[row + 1] = (ga_s32)(filled - begin);
    if (!row) lengths[0] = 0;
}
