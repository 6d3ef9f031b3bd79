// After each `longest` terms of a row, their sum moves on to the row's total, and this gives 1. The count
// then goes round from `longest` to twice that, so it fits 16 bits and tells that the row has a total.
GA_FN int OP(add_term)(GA_GLOBAL T *sums, GA_GLOBAL T *totals, GA_GLOBAL ga_u16 *counts, ga_s64 row, T term,
                       ga_s64 longest) {
    sums[row] = OP(add)(sums[row], term);
    if (++counts[row] & (longest - 1)) return 0;
    totals[row] = OP(add)(counts[row] == longest ? OP(zero)() : totals[row], sums[row]);
    sums[row] = OP(zero)();
    counts[row] = (ga_u16)longest;
    return 1;
}

// A whole CSC matrix, or with no starts a COO one, times a vector. It adds each row's terms in the order that
// csr_product would after a stable sort, and so gives the same bits. `longest` is a power of two.
GA_FN void OP(unsorted_product)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL T *totals, GA_GLOBAL ga_u16 *counts,
                                GA_GLOBAL const T *values, GA_GLOBAL const ga_s32 *rows,
                                GA_GLOBAL const ga_s32 *starts, GA_GLOBAL const ga_s32 *columns,
                                GA_GLOBAL const T *dense, ga_s64 height, ga_s64 width, ga_s64 count,
                                ga_s64 longest) {
    (void)i;
    for (ga_s64 row = 0; row < height; row++) out[row] = OP(zero)();
    for (ga_s64 row = 0; row < height; row++) counts[row] = 0;
    int any_total = 0;
    if (starts) {
        for (ga_s64 column = 0, k = 0; column < width; column++) {
            T x = dense[column];
            for (ga_s64 end = starts[column + 1]; k < end; k++) {
                any_total |= OP(add_term)(out, totals, counts, rows[k], OP(mul)(values[k], x), longest);
            }
        }
    } else {
        for (ga_s64 k = 0; k < count; k++) {
            any_total |=
                OP(add_term)(out, totals, counts, rows[k], OP(mul)(values[k], dense[columns[k]]), longest);
        }
    }
    for (ga_s64 row = 0; any_total && row < height; row++)
        if (counts[row] >= longest) out[row] = OP(add)(totals[row], out[row]);
}
