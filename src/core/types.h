// Element types.
#pragma once

#include <af/defines.h>
#include <stdint.h>

#define GA_TYPES (afx_bf16 + 1)

#define GA_LENGTH(array) ((int)(sizeof(array) / sizeof(__typeof__(*(array)))))

typedef enum { GA_BOOLEAN, GA_SIGNED, GA_UNSIGNED, GA_REAL, GA_COMPLEX } ga_family;

typedef struct {
    const char *name;
    int size;
    ga_family family;
    int order;        // the later of two types wins a promotion
    af_dtype compute; // what arithmetic runs in: s32, u32, s64, u64, f32, f64, c32 or c64
    af_dtype part;    // a complex type's component, else the type itself
} ga_type;

extern const ga_type ga_types[GA_TYPES];

static inline bool ga_is_type(af_dtype type) { return (unsigned)type < GA_TYPES; }
static inline size_t ga_size(af_dtype type) { return (size_t)ga_types[type].size; }
static inline bool ga_is_complex(af_dtype type) { return ga_types[type].family == GA_COMPLEX; }
static inline bool ga_is_floating(af_dtype type) { return ga_types[type].family >= GA_REAL; }
static inline bool ga_is_integer(af_dtype type) { return type != b8 && !ga_is_floating(type); }
// The floats of 16 bits, which are computed in f32.
static inline bool ga_is_half(af_dtype type) { return type == f16 || type == afx_bf16; }
af_dtype ga_promote(af_dtype a, af_dtype b);

// One element on the host, in the member that its type computes in. Zero bits are zero in every type.
typedef union {
    double c64[2];
    float c32[2];
    double f64;
    float f32;
    int64_t s64;
    uint64_t u64;
    int32_t s32;
    uint32_t u32;
} ga_value;

// Converts as a cast in a kernel does; real types ignore `imag`.
ga_value ga_value_from(af_dtype type, double real, double imag);
// Reads one element as arrays store it.
ga_value ga_value_load(af_dtype type, const void *element);
void ga_value_parts(af_dtype type, ga_value value, double parts[2]);

// Where a run of counter-based random numbers starts.
typedef struct {
    uint64_t seed, counter;
    bool threefry, normal;
} ga_draw;

static inline dim_t ga_min(dim_t a, dim_t b) { return a < b ? a : b; }
static inline dim_t ga_max(dim_t a, dim_t b) { return a > b ? a : b; }
static inline dim_t ga_div_up(dim_t a, dim_t b) { return (a + b - 1) / b; }
static inline dim_t ga_gcd(dim_t a, dim_t b) { return b ? ga_gcd(b, a % b) : a; }
