// Multiplies entry i of A by the row of B that its column names. The products go to the places from
// firsts[i].
GA_FN void OP(expand_products)(ga_s64 i, GA_GLOBAL T *values, GA_GLOBAL ga_s32 *columns,
                               GA_GLOBAL const ga_s64 *firsts, GA_GLOBAL const T *a_values,
                               GA_GLOBAL const ga_s32 *a_columns, GA_GLOBAL const T *b_values,
                               GA_GLOBAL const ga_s32 *b_starts, GA_GLOBAL const ga_s32 *b_columns) {
    T factor = a_values[i];
    for (ga_s64 to = firsts[i], end = firsts[i + 1], from = b_starts[a_columns[i]]; to < end; to++, from++) {
        values[to] = OP(mul)(factor, b_values[from]);
        columns[to] = b_columns[from];
    }
}
