// Lists the marked places in a block of `length`. `counts` has how many there are up to the end of
// each block. Every place is written, and an unmarked one is written over, so that no branch is mispredicted.
GA_FN void OP(locate)(ga_s64 block, GA_GLOBAL ga_u32 *out, GA_GLOBAL const ga_u32 *counts,
                      GA_GLOBAL const ga_u8 *marks, ga_s64 length) {
    ga_s64 at = block ? counts[block - 1] : 0, end = counts[block];
    for (ga_s64 place = block * length; at < end; place++) {
        out[at] = (ga_u32)place;
        at += length == 1 || marks[place];
    }
}
