// How many of `length` ascending numbers are below first + k, for each k in one run of those below `count`.
GA_FN void OP(count_below)(ga_s64 i, GA_GLOBAL ga_s32 *out, GA_GLOBAL const ga_s32 *sorted, ga_s64 length,
                           ga_s64 first, ga_s64 count, ga_s64 run) {
    ga_s64 k = i * run, end = k + run < count ? k + run : count, low = 0, high = length;
    while (low < high) {
        ga_s64 middle = (low + high) >> 1;
        if (sorted[middle] < first + k)
            low = middle + 1;
        else
            high = middle;
    }
    for (; k < end; k++) {
        while (low < length && sorted[low] < first + k) low++;
        out[k] = (ga_s32)low;
    }
}
