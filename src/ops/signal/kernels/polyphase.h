// One sample of a column that is stretched `up` times with zeros, filtered, and read at every `down`-th
// place. Only every up-th tap meets a sample: column p of `phases` has `each` of those, from tap p on, in
// reverse.
GA_FN void OP(polyphase)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *x, GA_GLOBAL const T *phases,
                         ga_s64 length, ga_s64 results, ga_s64 up, ga_s64 down, ga_s64 each, ga_s64 delay) {
    enum { SUMS = 4 }; // that need not wait for each other
    ga_s64 column = i < results ? 0 : i / results, place = (i - column * results) * down + delay;
    ga_s64 latest = place / up, first = latest + 1 - each;
    ga_s64 k = first < 0 ? -first : 0, end = first + each > length ? length - first : each;
    GA_GLOBAL const T *taps = phases + (place - latest * up) * each;
    first += column * length;
    T sums[SUMS] = {OP(zero)(), OP(zero)(), OP(zero)(), OP(zero)()};
    for (; k + SUMS <= end; k += SUMS)
        GA_UNROLL for (int j = 0; j < SUMS; j++) sums[j] =
            OP(add)(sums[j], OP(mul)(taps[k + j], x[first + k + j]));
    T sum = OP(add)(OP(add)(sums[0], sums[1]), OP(add)(sums[2], sums[3]));
    for (; k < end; k++) sum = OP(add)(sum, OP(mul)(taps[k], x[first + k]));
    out[i] = sum;
}
