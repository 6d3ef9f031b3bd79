// Element i of the diagonal that starts in row `first`, and lies `number` columns right of the main one.
GA_FN void OP(csr_diagonal)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *values,
                            GA_GLOBAL const ga_s32 *starts, GA_GLOBAL const ga_s32 *columns, ga_s64 first,
                            ga_s64 number) {
    ga_s64 row = first + i;
    T sum = OP(zero)();
    for (ga_s64 k = starts[row], end = starts[row + 1]; k < end; k++)
        if (columns[k] == row + number) sum = OP(add)(sum, values[k]);
    out[i] = sum;
}
