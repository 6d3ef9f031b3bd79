// Template: the division of the complex type GA_TYPE. Its rare cases would double the time of a loop without
// branches, so only a group that has one pays for them.
static void OP(quotients)(void *out, const void *a, const void *b, const void *c, int groups,
                          unsigned uniform) {
    (void)c;
    for (long first = 0; first < (long)groups * GROUP; first += GROUP) {
        T *quotient = (T *)out + first;
        const T *above = (const T *)a + (uniform & 1 ? 0 : first),
                *below = (const T *)b + (uniform & 2 ? 0 : first);
        int extreme = 0;
        // Unrolled, it would not become vectors.
#pragma GCC unroll 1
        for (int i = 0; i < GROUP; i++) extreme |= OP(is_extreme)(above[i]) | OP(is_extreme)(below[i]);
        if (extreme)
            EACH_LANE quotient[i] = OP(div)(above[i], below[i]);
        else
            EACH_LANE quotient[i] = OP(plain_div)(above[i], below[i]);
    }
}
