// Moves a row that has become shorter from its old start to its new one.
GA_FN void OP(close_gaps)(ga_s64 row, GA_GLOBAL T *out_values, GA_GLOBAL ga_s32 *out_columns,
                          GA_GLOBAL const ga_s32 *out_starts, GA_GLOBAL const T *values,
                          GA_GLOBAL const ga_s32 *starts, GA_GLOBAL const ga_s32 *columns) {
    for (ga_s64 to = out_starts[row], end = out_starts[row + 1], from = starts[row]; to < end; to++, from++) {
        out_values[to] = values[from];
        out_columns[to] = columns[from];
    }
}
