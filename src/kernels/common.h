// Template: the scalar functions that every type builds alike from its own.
GA_FN T OP(select)(int condition, T a, T b) { return condition ? a : b; }
GA_FN int OP(ne)(T a, T b) { return !OP(eq)(a, b); }
GA_FN int OP(gt)(T a, T b) { return OP(lt)(b, a); }
GA_FN int OP(ge)(T a, T b) { return OP(le)(b, a); }
GA_FN int OP(is_zero)(T x) { return OP(eq)(x, OP(zero)()); }
GA_FN int OP(is_nonzero)(T x) { return !OP(is_zero)(x); }
GA_FN int OP(both)(T a, T b) { return OP(is_nonzero)(a) & OP(is_nonzero)(b); }
GA_FN int OP(either)(T a, T b) { return OP(is_nonzero)(a) | OP(is_nonzero)(b); }
GA_FN T OP(min)(T a, T b) { return OP(lt)(b, a) | OP(is_nan)(a) ? b : a; }
GA_FN T OP(max)(T a, T b) { return OP(lt)(a, b) | OP(is_nan)(a) ? b : a; }
GA_FN T OP(at_least)(T a, T b) { return OP(lt)(a, b) | OP(is_nan)(b) ? b : a; }
GA_FN T OP(at_most)(T a, T b) { return OP(lt)(b, a) | OP(is_nan)(b) ? b : a; }
GA_FN T OP(times_or_zero)(T a, T b) { return OP(select)(OP(both)(a, b), OP(mul)(a, b), OP(zero)()); }
GA_FN T OP(over_or_zero)(T a, T b) { return OP(select)(OP(is_zero)(a), OP(zero)(), OP(div)(a, b)); }

// A search keeps the last of equal minima and the first of equal maxima. NaN never wins.
typedef struct {
    T value;
    ga_u32 place;
} OP(found);

GA_FN OP(found) OP(find)(T value, ga_u32 place) {
    OP(found) found = {value, place};
    return found;
}

GA_FN OP(found) OP(find_min)(OP(found) a, OP(found) b) {
    int wins = OP(lt)(b.value, a.value) | (OP(le)(b.value, a.value) & (b.place >= a.place));
    return OP(find)(OP(select)(wins, b.value, a.value), wins ? b.place : a.place);
}

GA_FN OP(found) OP(find_max)(OP(found) a, OP(found) b) {
    int wins = OP(lt)(a.value, b.value) | (OP(le)(a.value, b.value) & (b.place < a.place));
    return OP(find)(OP(select)(wins, b.value, a.value), wins ? b.place : a.place);
}

#undef GA_TYPE
