#include "core/ops.h"

#include <math.h>

enum { SAME = GA_TYPES, TRUTH, PART, PAIR };

#define TAKES_s32 (1U << s32)
#define TAKES_f32 (1U << f32)
#define TAKES_f64 (1U << f64)
#define TAKES_INTEGER (TAKES_s32 | 1U << u32 | 1U << s64 | 1U << u64)
#define TAKES_REAL (TAKES_f32 | TAKES_f64)
#define TAKES_COMPLEX (1U << c32 | 1U << c64)
#define TAKES_FLOATING (TAKES_REAL | TAKES_COMPLEX)
#define TAKES_ORDERED (TAKES_INTEGER | TAKES_REAL)
#define TAKES_ANY (TAKES_INTEGER | TAKES_FLOATING)

const ga_op_info ga_ops[GA_OPS] = {
#define GA_OP(name, operands, takes, gives, cost) {#name, operands, TAKES_##takes, gives, cost},
#include "kernels/ops.def"
#undef GA_OP
};

af_dtype ga_op_result(ga_op op, af_dtype type) {
    switch (ga_ops[op].gives) {
    case SAME: return type;
    case TRUTH: return b8;
    case PART: return ga_types[type].part;
    case PAIR: return type == f64 ? c64 : c32;
    default: return (af_dtype)ga_ops[op].gives;
    }
}

bool ga_op_holds(ga_op op, int order) {
    switch (op) {
    case ga_op_eq: return order == 0;
    case ga_op_ne: return order != 0;
    case ga_op_lt: return order < 0;
    case ga_op_le: return order <= 0;
    case ga_op_gt: return order > 0;
    case ga_op_ge: return order >= 0;
    default: return false;
    }
}

bool ga_op_compares(ga_op op) { return ga_op_holds(op, -1) || ga_op_holds(op, 0) || ga_op_holds(op, 1); }

ga_value ga_identity(ga_op op, af_dtype type) {
    if (op == ga_op_add || op == ga_op_mul) return ga_value_from(type, op == ga_op_mul, 0);
    return ga_is_floating(type) ? ga_value_from(type, NAN, 0) : ga_worst(op, type);
}

ga_value ga_worst(ga_op op, af_dtype type) {
    bool least = op == ga_op_max;
    if (ga_is_complex(type)) return ga_value_from(type, least ? 0 : INFINITY, 0);
    // A b8 may hold any byte.
    return ga_value_from(type == b8 ? s8 : type, least ? -INFINITY : INFINITY, 0);
}
