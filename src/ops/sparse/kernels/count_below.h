// How many of `length` ascending numbers are below first + i.
GA_FN void OP(count_below)(ga_s64 i, GA_GLOBAL ga_s32 *out, GA_GLOBAL const ga_s32 *sorted, ga_s64 length,
                           ga_s64 first) {
    ga_s64 low = 0, high = length;
    while (low < high) {
        ga_s64 middle = (low + high) >> 1;
        if (sorted[middle] < first + i)
            low = middle + 1;
        else
            high = middle;
    }
    out[i] = (ga_s32)low;
}
