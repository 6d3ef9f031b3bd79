// Lists the places where a running count, which rises by at most one at a time, has risen.
GA_FN void OP(locate)(ga_s64 i, GA_GLOBAL ga_u32 *out, GA_GLOBAL const ga_u32 *counts) {
    ga_u32 before = i ? counts[i - 1] : 0;
    if (counts[i] != before) out[before] = (ga_u32)i;
}
