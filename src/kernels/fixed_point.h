// Sums of f32 as sums of s64, which are the same in any order. Each term proposes a unit, the largest
// proposal is the sum's, and each term is rounded to a whole number of it. A unit is given by its exponent,
// or is one of these, which lie beyond all exponents.
enum {
    GA_UNIT_OF_NEGATIVE_ZERO = -1000,
    GA_UNIT_OF_NEGATIVE_INFINITY = 1000,
    GA_UNIT_OF_INFINITY,
    GA_UNIT_OF_NAN
};

// The unit of which x is less than 2^bits. Zero and subnormal numbers propose that of the least normal one.
GA_FN ga_s32 ga_unit_f32(float x, float bits) {
    ga_u32 word = GA_FLOAT_BITS(x);
    ga_s32 field = (ga_s32)(word >> 23 & 0xff);
    ga_s32 special = x != x ? GA_UNIT_OF_NAN : x > 0 ? GA_UNIT_OF_INFINITY : GA_UNIT_OF_NEGATIVE_INFINITY;
    ga_s32 ordinary = ga_to_s32_f32((float)((field ? field : 1) - 126) - bits);
    return field == 0xff ? special : word == 0x80000000U ? GA_UNIT_OF_NEGATIVE_ZERO : ordinary;
}

// Beside an infinity every finite number comes to 0, so the sum is free to count the negative infinities.
GA_FN ga_s64 ga_to_units_f32(float x, float unit) {
    return ga_to_s64_f32(x - x == 0 ? ga_round_f32(ga_scale_f32(x, -unit)) : ga_sign_f32(x));
}

GA_FN float ga_from_units_f32(float units, float unit) {
    float infinite = unit == GA_UNIT_OF_NEGATIVE_INFINITY ? -INFINITY : units == 0 ? INFINITY : NAN;
    float finite = unit == GA_UNIT_OF_NEGATIVE_ZERO ? -0.0f : ga_scale_f32(units, unit);
    return unit < GA_UNIT_OF_NEGATIVE_INFINITY ? finite : unit < GA_UNIT_OF_NAN ? infinite : NAN;
}
