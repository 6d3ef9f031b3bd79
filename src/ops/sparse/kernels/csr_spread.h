// Adds one row of a CSR matrix to a dense one.
GA_FN void OP(csr_spread)(ga_s64 row, GA_GLOBAL T *out, GA_GLOBAL const T *values,
                          GA_GLOBAL const ga_s32 *starts, GA_GLOBAL const ga_s32 *columns, ga_s64 rows) {
    for (ga_s64 k = starts[row]; k < starts[row + 1]; k++) {
        GA_GLOBAL T *element = out + row + columns[k] * rows;
        *element = OP(add)(*element, values[k]);
    }
}
