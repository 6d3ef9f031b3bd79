// Template: the keys of reorder_nearest.h for floats. A distance that is too small or large for its type is
// added up again in other units.
#ifndef GA_REAL_KEYS
#define GA_REAL_KEYS
enum { GA_CLOSE, GA_ORDINARY, GA_FAR, GA_UNDEFINED, GA_NO_POINT };
// A sum is taken in runs of this many terms, which keeps the rounding of a long one small.
enum { GA_RUN_TERMS = 256 };
#endif

typedef struct {
    T value;
    ga_u32 range, place;
} OP(key);

// An exponent of f64 reaches eight times as far.
GA_FN T OP(range_power)(int exponent) { return OP(power_of_two)(sizeof(T) == 4 ? exponent : 8 * exponent); }
// Below this a sum of squares may have lost terms to underflow, and differences divided by it cannot.
GA_FN T OP(tiny)(void) { return OP(range_power)(-100); }
// No distance overflows between coordinates times this.
GA_FN T OP(shrink)(void) { return OP(range_power)(-80); }

// Coordinates are multiplied by `before`, and their differences by `after`.
GA_FN T OP(scaled_distance)(OP(points) p, ga_u32 place, T before, T after) {
    T sum = 0;
    for (ga_s64 d = 0; d < p.length;) {
        T run = 0;
        for (ga_s64 end = p.length - d > GA_RUN_TERMS ? d + GA_RUN_TERMS : p.length; d < end; d++) {
            T gap = (p.train[place + d * p.count] * before - p.query[d * p.queries] * before) * after;
            run += p.squared ? gap * gap : OP(abs)(gap);
        }
        sum += run;
    }
    return sum;
}

GA_FN OP(key) OP(key_of)(OP(points) p, ga_u32 place) {
    OP(key) key = {OP(scaled_distance)(p, place, 1, 1), GA_ORDINARY, place};
    if (OP(is_nan)(key.value)) {
        key.range = GA_UNDEFINED;
    } else if (OP(is_inf)(key.value)) {
        key.range = GA_FAR;
        key.value = OP(scaled_distance)(p, place, OP(shrink)(), 1);
    } else if (p.squared && key.value < OP(tiny)()) {
        key.range = GA_CLOSE;
        key.value = OP(scaled_distance)(p, place, 1, 1 / OP(tiny)());
    }
    return key;
}

GA_FN OP(key) OP(last_key)(void) {
    OP(key) key = {0, GA_NO_POINT, 0};
    return key;
}

GA_FN int OP(precedes)(OP(key) a, OP(key) b) {
    if (a.range != b.range) return a.range < b.range;
    return a.value < b.value || (!(b.value < a.value) && a.place < b.place);
}

GA_FN T OP(distance_of)(OP(key) key) {
    if (key.range == GA_CLOSE) return key.value * OP(tiny)() * OP(tiny)();
    return key.range == GA_FAR ? (T)INFINITY : key.value;
}

// NaN has been counted as infinity. A tiny distance is sure only if it is that of a point from itself.
GA_FN int OP(is_doubtful)(OP(points) p, GA_GLOBAL const T *least, GA_GLOBAL const ga_u32 *index, ga_s64 k,
                          GA_GLOBAL const ga_b8 *wraps) {
    (void)wraps;
    int doubt = OP(is_inf)(least[k - 1]);
    for (ga_s64 j = 0; p.squared && j < k && least[j] < OP(tiny)() && !doubt; j++)
        for (ga_s64 d = 0; d < p.length; d++)
            doubt |= p.train[index[j] + d * p.count] != p.query[d * p.queries];
    return doubt;
}
