// How many entries of one share lie in each of `length` rows.
GA_FN void OP(count_in_rows)(ga_s64 share, GA_GLOBAL ga_s32 *counts, GA_GLOBAL const ga_s32 *rows,
                             ga_s64 count, ga_s64 each, ga_s64 length) {
    ga_s64 end = (share + 1) * each < count ? (share + 1) * each : count;
    counts += share * length;
    for (ga_s64 row = 0; row < length; row++) counts[row] = 0;
    for (ga_s64 k = share * each; k < end; k++) counts[rows[k]]++;
}
