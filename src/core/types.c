#include "core/types.h"

#include <string.h>

#include "kernels/scalars.h"

const ga_type ga_types[GA_TYPES] = {
    [b8] = {"b8", 1, GA_BOOLEAN, 0, s32, b8},
    [s8] = {"s8", 1, GA_SIGNED, 1, s32, s8},
    [u8] = {"u8", 1, GA_UNSIGNED, 2, s32, u8},
    [s16] = {"s16", 2, GA_SIGNED, 3, s32, s16},
    [u16] = {"u16", 2, GA_UNSIGNED, 4, s32, u16},
    [s32] = {"s32", 4, GA_SIGNED, 5, s32, s32},
    [u32] = {"u32", 4, GA_UNSIGNED, 6, u32, u32},
    [s64] = {"s64", 8, GA_SIGNED, 7, s64, s64},
    [u64] = {"u64", 8, GA_UNSIGNED, 8, u64, u64},
    [f16] = {"f16", 2, GA_REAL, 9, f32, f16},
    [f32] = {"f32", 4, GA_REAL, 10, f32, f32},
    [f64] = {"f64", 8, GA_REAL, 11, f64, f64},
    [c32] = {"c32", 8, GA_COMPLEX, 12, c32, f32},
    [c64] = {"c64", 16, GA_COMPLEX, 13, c64, f64},
    [afx_bf16] = {"bf16", 2, GA_REAL, 9, f32, afx_bf16},
};

af_dtype ga_promote(af_dtype a, af_dtype b) {
    if ((a == c32 && b == f64) || (a == f64 && b == c32)) return c64;
    if (a != b && ga_is_half(a) && ga_is_half(b)) return f32;
    return ga_types[a].order > ga_types[b].order ? a : b;
}

ga_value ga_value_from(af_dtype type, double real, double imag) {
    ga_value value = {.c64 = {0, 0}};
    switch (type) {
    case b8: value.s32 = real != 0; break;
    case s8: value.s32 = ga_to_s8_f64(real); break;
    case u8: value.s32 = ga_to_u8_f64(real); break;
    case s16: value.s32 = ga_to_s16_f64(real); break;
    case u16: value.s32 = ga_to_u16_f64(real); break;
    case s32: value.s32 = ga_to_s32_f64(real); break;
    case u32: value.u32 = ga_to_u32_f64(real); break;
    case s64: value.s64 = ga_to_s64_f64(real); break;
    case u64: value.u64 = ga_to_u64_f64(real); break;
    case f16: value.f32 = ga_as_f16_f32(ga_to_odd_f32_f64(real)); break;
    case afx_bf16: value.f32 = ga_as_bf16_f32(ga_to_odd_f32_f64(real)); break;
    case f32: value.f32 = (float)real; break;
    case f64: value.f64 = real; break;
    case c32: value.c32[0] = (float)real, value.c32[1] = (float)imag; break;
    case c64: value.c64[0] = real, value.c64[1] = imag; break;
    }
    return value;
}

ga_value ga_value_load(af_dtype type, const void *element) {
    ga_value value = {.c64 = {0, 0}};
    memcpy(&value, element, ga_size(type));
    switch (type) {
    case b8:
    case s8: value.s32 = ga_as_s8_s32(value.s32); break;
    case s16: value.s32 = ga_as_s16_s32(value.s32); break;
    case f16: value.f32 = ga_half_to_float((ga_f16)value.u32); break;
    case afx_bf16: value.f32 = ga_bfloat_to_float((ga_bf16)value.u32); break;
    default: break;
    }
    return value;
}

void ga_value_parts(af_dtype type, ga_value value, double parts[2]) {
    parts[1] = 0;
    switch (ga_types[type].compute) {
    case s32: parts[0] = value.s32; break;
    case u32: parts[0] = value.u32; break;
    case s64: parts[0] = (double)value.s64; break;
    case u64: parts[0] = (double)value.u64; break;
    case f32: parts[0] = value.f32; break;
    case f64: parts[0] = value.f64; break;
    case c32: parts[0] = value.c32[0], parts[1] = value.c32[1]; break;
    default: parts[0] = value.c64[0], parts[1] = value.c64[1]; break;
    }
}
