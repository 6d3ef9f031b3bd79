// Template: products of the floating type GA_TYPE, whose parts are GA_PART, that overflow or underflow only
// if the result does. In an order of its own, a plain product of [10, 0.1, 10, 0.1, ...] may gather the tens
// in one lane and the tenths in another.
//
// A partial product is an OP(found) that stands for value * 2^(UNIT * place), with the place read as signed.
// That stays 0, and the value is the plain product, until this would leave the range.
#define R GA_JOIN(ga_, GA_PART)
#define PART(name) GA_JOIN(ga_##name##_, GA_PART)
#define UNIT GA_PRODUCT_UNIT(sizeof(R))
// Between this and its inverse, no term of a complex product has lost a digit that matters.
#define SAFE (sizeof(R) == 4 ? (R)0x1p100f : PART(power_of_two)(960))
// So many units take any value out of the range, and a number with a lower exponent than this rounds to 0.
#define FAR 10
#define VANISHING (sizeof(R) == 4 ? -151 : -1076)

GA_FN int OP(is_safe_size)(R size) {
    R most = SAFE;
    return (size >= 1 / most) & (size <= most);
}

// Whether a * b is right as it is. It has no branch, for vector loops.
GA_FN int OP(multiplies_safely)(T a, T b) {
    return OP(is_safe_size)(OP(larger_part)(OP(mul)(a, b))) | OP(is_zero)(a);
}

// Places saturate, which takes hundreds of millions of the largest or smallest factors.
GA_FN OP(found) OP(plain_mul)(OP(found) a, OP(found) b) {
    int most = (1 << 30) - 64, sum = (int)(a.place + b.place), raised = sum > -most ? sum : -most;
    return OP(find)(OP(mul)(a.value, b.value), (ga_u32)(raised < most ? raised : most));
}

// The same number, with a value that is within a unit of 1 unless it is 0, infinite or NaN.
GA_FN OP(found) OP(centred)(OP(found) x) {
    int units = (int)PART(nearest_exponent)(OP(larger_part)(x.value)) / UNIT;
    R root = PART(power_of_two)(-units * (UNIT / 2));
    return OP(find)(OP(scaled)(OP(scaled)(x.value, root), root), x.place + (ga_u32)units);
}

// It is called, and not inlined, to keep unrolled loops short.
GA_RARE_FN OP(found) OP(careful_mul)(OP(found) a, OP(found) b) {
    return OP(plain_mul)(OP(centred)(a), OP(centred)(b));
}

GA_FN OP(found) OP(find_mul)(OP(found) a, OP(found) b) {
    if (OP(multiplies_safely)(a.value, b.value)) return OP(plain_mul)(a, b);
    return OP(careful_mul)(a, b);
}

GA_RARE_FN T OP(with_exponent)(T value, int units) {
    units = units > FAR ? FAR : units < -FAR ? -FAR : units;
    R size = OP(larger_part)(value), root = PART(power_of_two)(units * (UNIT / 4));
    // Processors are slow to underflow.
    if (size < (R)INFINITY && (int)PART(nearest_exponent)(size) + units * UNIT < VANISHING) root = 0;
    return OP(scaled)(OP(scaled)(OP(scaled)(OP(scaled)(value, root), root), root), root);
}

// The number that a partial product stands for.
GA_FN T OP(rounded_product)(OP(found) x) {
    if (!x.place) return x.value;
    if ((int)x.place <= -FAR && OP(larger_part)(x.value) < (R)INFINITY) return OP(scaled)(x.value, 0);
    return OP(with_exponent)(x.value, (int)x.place);
}

#undef R
#undef PART
#undef UNIT
#undef SAFE
#undef FAR
#undef VANISHING
#undef GA_PART
#undef GA_TYPE
