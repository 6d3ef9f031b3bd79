// Item kernels: one function without barriers, called for each index, on any backend.
//
// ops/AREA/kernels/items.def has a row for each: GA_ITEM(name, types, outputs, inputs, numbers). Including
// that file declares ga_item_NAME. The function is OP(NAME), in NAME.h beside it, and is made for each of
// `types`, as T. It takes its index, a pointer to each array's first element, and the numbers as ga_s64.
#pragma once

#include "core/types.h"

// A bit for each af_dtype. These are macros because #if reads them.
#define GA_F32 0x1
#define GA_C32 0x2
#define GA_F64 0x4
#define GA_C64 0x8
#define GA_S32 0x20
#define GA_U32 0x40
#define GA_S64 0x100
#define GA_U64 0x200
// These two have no scalar functions.
#define GA_S16 0x400
#define GA_S8 0x2000
#define GA_SIGNED_SIZES (GA_S8 | GA_S16 | GA_S32 | GA_S64)
#define GA_INTEGERS (GA_S32 | GA_U32 | GA_S64 | GA_U64)
#define GA_FLOATS (GA_F32 | GA_F64)
#define GA_COMPLEXES (GA_C32 | GA_C64)
// Takes any type, and T is an opaque one of the same size.
#define GA_BY_SIZE 0x10000
// Each index is long work, so even a few are shared out among the CPU's threads.
#define GA_HEAVY 0x20000

typedef void ga_item_loop(dim_t from, dim_t to, void *const *buffers, const dim_t *numbers);

typedef struct {
    const char *name, *file;
    int types, outputs, inputs, numbers;
    ga_item_loop *loops[GA_TYPES]; // for the host; null for a type that it does not take
    struct ga_custom *custom;      // that it is part of, and that has its text; or null
} ga_item;

#define GA_ITEM(name, types, outputs, inputs, numbers) extern const ga_item ga_item_##name;

// Ends with a null.
extern const ga_item *const ga_items[];

// A number that carries a real value, for OP(from_number) of f32 or f64 to read.
static inline dim_t ga_real_number(af_dtype type, double value) {
    return ga_value_from(ga_types[ga_types[type].part].compute, value, 0).s64;
}
