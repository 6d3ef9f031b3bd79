// The table of element-wise operations, from kernels/ops.def.
#pragma once

#include "core/types.h"

typedef enum {
#define GA_OP(name, operands, takes, gives, cost) ga_op_##name,
#include "kernels/ops.def"
#undef GA_OP
    GA_OPS
} ga_op;

typedef struct {
    const char *name;
    int operands;
    unsigned takes; // a bit for each compute type
    int gives;
    bool costly;
} ga_op_info;

// The operation of a scatter that combines nothing. Of several values for one place, any may stay.
enum { GA_REPLACE = GA_OPS };

extern const ga_op_info ga_ops[GA_OPS];

static inline bool ga_op_takes(ga_op op, af_dtype type) {
    return ga_ops[op].takes >> ga_types[type].compute & 1;
}
af_dtype ga_op_result(ga_op op, af_dtype type);
// Whether it is eq, ne, lt, le, gt or ge.
bool ga_op_compares(ga_op op);
// Whether such a comparison holds if the first operand is less (-1), equal (0) or greater (1).
bool ga_op_holds(ga_op op, int order);

// What a reduction or scan by `op` starts from. For min or max of floats it is NaN, which numbers replace.
ga_value ga_identity(ga_op op, af_dtype type);
// The largest value of a type for min, and the smallest for max.
ga_value ga_worst(ga_op op, af_dtype type);
