// The row that LAPACK's swaps bring to a place, found by undoing them from the last that can touch it.
GA_FN void OP(row_order)(ga_s64 i, GA_GLOBAL ga_s32 *out, GA_GLOBAL const ga_s32 *swaps, ga_s64 rows,
                         ga_s64 count) {
    swaps += i / rows * count;
    ga_s32 row = (ga_s32)(i % rows);
    for (ga_s32 j = row < count ? row : (ga_s32)count - 1; j >= 0; j--)
        row = row == j ? swaps[j] - 1 : row == swaps[j] - 1 ? j : row;
    out[i] = row;
}
