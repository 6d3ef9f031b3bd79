// Lists the marked places in a block of `length`, of `total` in all. `counts` has how many there are up to
// the end of each block. A stretch without marks is skipped. In another every place is written, and an
// unmarked one is written over, so that no branch is mispredicted.
GA_FN void OP(locate)(ga_s64 block, GA_GLOBAL ga_u32 *out, GA_GLOBAL const ga_u32 *counts,
                      GA_GLOBAL const ga_u8 *marks, ga_s64 length, ga_s64 total) {
    enum { STRETCH = 32 };
    ga_s64 at = block ? counts[block - 1] : 0, end = counts[block];
    for (ga_s64 first = block * length; at < end; first += STRETCH) {
        ga_u8 any = length == 1 || first + STRETCH > total;
        if (!any)
            for (int k = 0; k < STRETCH; k++) any |= marks[first + k];
        for (ga_s64 place = first; any && place < first + STRETCH && at < end; place++) {
            out[at] = (ga_u32)place;
            at += length == 1 || marks[place];
        }
    }
}
