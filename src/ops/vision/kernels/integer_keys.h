// Template: the keys of reorder_nearest.h for integers, whose distances are exact in three words.
typedef struct {
    ga_u64 low, middle;
    ga_u32 high, place;
} OP(key);

// The upper 64 bits of a square.
GA_FN ga_u64 OP(high_square)(ga_u64 x) {
    ga_u64 low = (ga_u32)x, high = x >> 32, cross = low * high;
    return high * high + 2 * (cross >> 32) + (((low * low >> 32) + 2 * (ga_u64)(ga_u32)cross) >> 32);
}

GA_FN OP(key) OP(key_of)(OP(points) p, ga_u32 place) {
    OP(key) key = {0, 0, 0, place};
    for (ga_s64 d = 0; d < p.length; d++) {
        T a = p.train[place + d * p.count], b = p.query[d * p.queries];
        ga_u64 gap = (ga_u64)OP(max)(a, b) - (ga_u64)OP(min)(a, b), low = p.squared ? gap * gap : gap;
        key.low += low;
        // No square has all its upper bits set, so there is room for the carry.
        ga_u64 middle = (p.squared && sizeof(T) == 8 ? OP(high_square)(gap) : 0) + (key.low < low);
        key.middle += middle;
        key.high += key.middle < middle;
    }
    return key;
}

GA_FN OP(key) OP(last_key)(void) {
    OP(key) key = {0, 0, ~(ga_u32)0, 0};
    return key;
}

GA_FN int OP(precedes)(OP(key) a, OP(key) b) {
    if (a.high != b.high) return a.high < b.high;
    if (a.middle != b.middle) return a.middle < b.middle;
    return a.low != b.low ? a.low < b.low : a.place < b.place;
}

// It saturates.
GA_FN T OP(distance_of)(OP(key) key) {
    ga_u64 most = ~(ga_u64)0 >> (64 - 8 * sizeof(T) + OP(is_negative)((T)-1));
    return (T)(key.high || key.middle || key.low > most ? most : key.low);
}

// A sum that has wrapped looks like any other, so the caller says whether one could.
GA_FN int OP(is_doubtful)(OP(points) p, GA_GLOBAL const T *least, GA_GLOBAL const ga_u32 *index, ga_s64 k,
                          GA_GLOBAL const ga_b8 *wraps) {
    (void)p, (void)least, (void)index, (void)k;
    return *wraps;
}
