// A cotangent of 0 gives 0 whatever the slope, and so does a slope of 0. So the NaN or infinity of a branch
// that a select has left out does not reach the gradient.
#include "grad/elementwise.h"

#include <math.h>

#include "ops/data/formula.h"

// The cotangent, the operands and the result. Halves have been widened, and what is not needed is empty.
typedef struct {
    ga_array *g, *a, *b, *y;
} values;

static ga_array *widened(ga_array *x) { return x ? ga_cast(x, ga_types[x->type].compute) : ga_none(); }

// False unless x is a real constant.
static bool read_constant(double *number, const ga_array *x) {
    double parts[2] = {0, 1};
    if (ga_is_constant(x)) ga_value_parts(x->type, x->value, parts);
    *number = parts[0];
    return parts[1] == 0;
}

static bool is_plain_factor(const ga_array *x) {
    double number;
    return read_constant(&number, x) && isfinite(number) && number != 0;
}

// g times a derivative, and g times the inverse of one.
static ga_array *times(ga_array *g, ga_array *slope) {
    if (is_plain_factor(slope) || is_plain_factor(g)) return ga_mul(g, ga_conjugate(slope));
    return ga_binary(ga_op_times_or_zero, g, ga_conjugate(slope));
}

static ga_array *over(ga_array *g, ga_array *x) {
    return is_plain_factor(x) ? ga_div(g, x) : ga_binary(ga_op_over_or_zero, g, ga_conjugate(x));
}

static ga_array *negated(ga_array *x) { return ga_times(x, -1); }
static ga_array *one_minus(ga_array *x) { return ga_sub(ga_number(x->type, 1), x); }
static ga_array *root_of(ga_array *x) { return ga_unary(ga_op_sqrt, x); }
static ga_array *log_of(ga_array *x) { return ga_unary(ga_op_log, x); }

// The derivative of lgamma: reflected to above a half, moved up by the recurrence, and then Stirling's
// series, whose first term left out is below 2^-55 there.
static ga_array *digamma(ga_array *x) {
    enum { MOVES = 10 };
    static const double series[] = {1. / 12,  -691. / 32760, 1. / 132, -1. / 240,
                                    1. / 252, -1. / 120,     1. / 12};
    ga_array *low = ga_with(ga_op_lt, x, 0.5), *z = ga_select(low, one_minus(x), x),
             *one = ga_number(x->type, 1);
    ga_array *turn = ga_unary(ga_op_tan, ga_times(ga_sub(x, ga_unary(ga_op_round, x)), M_PI));
    ga_array *sum = ga_only(low, ga_div(ga_number(x->type, M_PI), turn));
    for (int i = 0; i < MOVES; i++) sum = ga_add(sum, ga_div(one, ga_plus(z, i)));
    ga_array *far = ga_plus(z, MOVES), *inverse = ga_div(one, far), *square = ga_square(inverse);
    ga_array *tail = ga_times(square, series[0]);
    for (int i = 1; i < GA_LENGTH(series); i++) tail = ga_mul(ga_plus(tail, series[i]), square);
    return ga_sub(log_of(far), ga_add(ga_add(ga_times(inverse, 0.5), tail), sum));
}

static ga_array *pull_unary(ga_op op, values v) {
    ga_array *g = v.g, *a = v.a, *y = v.y;
    switch (op) {
    case ga_op_abs:
        if (ga_is_complex(a->type)) return times(g, over(ga_conjugate(a), ga_unary(ga_op_abs, a)));
        return ga_select(ga_with(ga_op_lt, a, 0), negated(g), ga_only(a, g));
    case ga_op_arg:
        return ga_is_complex(a->type) ? over(ga_binary(ga_op_complex, ga_number(g->type, 0), g), a) : NULL;
    case ga_op_conj: return ga_conjugate(g);
    case ga_op_real: return g;
    case ga_op_imag: return ga_binary(ga_op_complex, ga_number(g->type, 0), g);
    case ga_op_sqrt:
    case ga_op_half_power: return over(ga_times(g, 0.5), y);
    case ga_op_rsqrt: return times(g, ga_mul(ga_times(y, -0.5), ga_square(y)));
    case ga_op_cbrt: return over(g, ga_times(ga_square(y), 3));
    case ga_op_exp: return times(g, y);
    case ga_op_exp2: return times(g, ga_times(y, M_LN2));
    case ga_op_expm1: return times(g, ga_unary(ga_op_exp, a));
    case ga_op_sigmoid: return times(g, ga_mul(y, one_minus(y)));
    case ga_op_log: return over(g, a);
    case ga_op_log1p: return over(g, ga_plus(a, 1));
    case ga_op_log2: return over(ga_times(g, M_LOG2E), a);
    case ga_op_log10: return over(ga_times(g, M_LOG10E), a);
    case ga_op_erf:
    case ga_op_erfc:
        return times(ga_times(g, op == ga_op_erf ? M_2_SQRTPI : -M_2_SQRTPI),
                     ga_unary(ga_op_exp, negated(ga_square(a))));
    case ga_op_tgamma: return times(g, ga_mul(y, digamma(a)));
    case ga_op_lgamma: return times(g, digamma(a));
    case ga_op_sin: return times(g, ga_unary(ga_op_cos, a));
    case ga_op_cos: return times(negated(g), ga_unary(ga_op_sin, a));
    case ga_op_tan: return times(g, ga_plus(ga_square(y), 1));
    case ga_op_asin:
    case ga_op_acos:
        return over(op == ga_op_asin ? g : negated(g), ga_mul(root_of(one_minus(a)), root_of(ga_plus(a, 1))));
    case ga_op_atan: return over(g, ga_plus(ga_square(a), 1));
    case ga_op_sinh: return times(g, ga_unary(ga_op_cosh, a));
    case ga_op_cosh: return times(g, ga_unary(ga_op_sinh, a));
    case ga_op_tanh: return times(g, one_minus(ga_square(y)));
    case ga_op_asinh:
        return over(g,
                    ga_is_complex(a->type) ? root_of(ga_plus(ga_square(a), 1)) : ga_with(ga_op_hypot, a, 1));
    case ga_op_acosh: return over(g, ga_mul(root_of(ga_plus(a, -1)), root_of(ga_plus(a, 1))));
    case ga_op_atanh: return over(g, ga_mul(one_minus(a), ga_plus(a, 1)));
    default: return ga_assert(!"an operation has no derivative"), NULL;
    }
}

// Operand k's share of a minimum or maximum. They skip NaN and share a tie; a clamp keeps NaN, and leaves a
// value that lies on its bound as it is.
static ga_array *share_of_extreme(ga_op op, int k, values v) {
    bool rises = op == ga_op_max || op == ga_op_at_least,
         clamps = op == ga_op_at_least || op == ga_op_at_most;
    ga_array *second = ga_binary(rises ? ga_op_lt : ga_op_gt, v.a, v.b), *zero = ga_number(v.g->type, 0);
    second = ga_binary(ga_op_either, second, ga_unary(ga_op_is_nan, clamps ? v.b : v.a));
    ga_array *share = ga_select(second, k ? v.g : zero, k ? zero : v.g);
    return clamps ? share : ga_select(ga_binary(ga_op_eq, v.a, v.b), ga_times(v.g, 0.5), share);
}

// Of a^b, along a. A constant exponent stays one, which may be cheaper.
static ga_array *slope_of_power(ga_array *a, ga_array *b) {
    double number;
    ga_array *lower = read_constant(&number, b) ? ga_number(b->type, number - 1) : ga_plus(b, -1);
    return ga_conjugate(times(ga_conjugate(b), ga_binary(ga_op_pow, a, lower)));
}

// y is the a-th root of b. An odd root of a negative number is that of its magnitude, negated.
static ga_array *pull_root(int k, values v) {
    ga_array *base = ga_is_complex(v.b->type) ? v.b : ga_unary(ga_op_abs, v.b);
    if (k) return times(v.g, slope_of_power(base, ga_div(ga_number(v.a->type, 1), v.a)));
    return times(times(v.g, v.y), negated(ga_div(log_of(base), ga_square(v.a))));
}

static ga_array *pull_binary(ga_op op, int k, values v) {
    ga_array *g = v.g, *own = k ? v.b : v.a, *other = k ? v.a : v.b;
    switch (op) {
    case ga_op_sub: return k ? negated(g) : g;
    case ga_op_mul:
    case ga_op_times_or_zero: return times(g, other);
    case ga_op_div:
    case ga_op_over_or_zero: return k ? times(over(negated(g), v.b), v.y) : over(g, v.b);
    case ga_op_pow: return k ? times(times(g, v.y), log_of(v.a)) : times(g, slope_of_power(v.a, v.b));
    case ga_op_root: return pull_root(k, v);
    case ga_op_mod:
    case ga_op_rem: return k ? times(g, ga_unary(ga_op_round, ga_div(ga_sub(v.y, v.a), v.b))) : g;
    case ga_op_atan2: {
        ga_array *length = ga_binary(ga_op_hypot, v.a, v.b);
        return times(k ? negated(g) : g, over(over(other, length), length));
    }
    case ga_op_hypot: return times(g, over(own, v.y));
    case ga_op_complex: return ga_unary(k ? ga_op_imag : ga_op_real, g);
    case ga_op_scale: return k ? NULL : ga_binary(ga_op_scale, g, v.b);
    default: return share_of_extreme(op, k, v);
    }
}

static void pull(const ga_pullback *p) {
    values v = {widened(p->cotangents[0]), widened(p->inputs[0]), widened(p->count > 1 ? p->inputs[1] : NULL),
                widened(p->outputs[0])};
    for (int k = 0; k < p->count; k++) {
        if (!p->wanted[k] || ga_failed()) continue;
        // A square has the same share twice.
        bool repeats = k && p->op == ga_op_mul && p->wanted[0] && p->inputs[0] == p->inputs[1];
        p->gradients[k] = repeats         ? p->gradients[0]
                          : p->count == 1 ? pull_unary(p->op, v)
                                          : pull_binary(p->op, k, v);
    }
}

static void pull_select(const ga_pullback *p) {
    ga_array *g = p->cotangents[0], *zero = ga_number(g->type, 0);
    if (p->wanted[1]) p->gradients[1] = ga_select(p->inputs[0], g, zero);
    if (p->wanted[2]) p->gradients[2] = ga_select(p->inputs[0], zero, g);
}

static void pull_magnitude(const ga_pullback *p) {
    p->gradients[0] =
        pull_unary(ga_op_abs, (values){widened(p->cotangents[0]), p->inputs[0], ga_none(), ga_none()});
}

enum { A = 1, B = 2, Y = GA_NEEDS_OUTPUTS };

const ga_rule ga_magnitude_rule = {.pull = pull_magnitude, {A}};

const ga_rule *ga_elementwise_rule(ga_op op) {
    static const ga_rule linear = {.pull = pull}, of_operand = {.pull = pull, {A}},
                         of_result = {.pull = pull, {Y}}, of_both = {.pull = pull, {A | B, A | B}},
                         of_all = {.pull = pull, {A | B | Y, A | B | Y}}, product = {.pull = pull, {B, A}},
                         quotient = {.pull = pull, {B, B | Y}}, power = {.pull = pull, {A | B, A | Y}},
                         remainder = {.pull = pull, {0, A | B | Y}},
                         select = {.pull = pull_select, {0, A, A}};
    switch (op) {
    case ga_op_sign:
    case ga_op_round:
    case ga_op_trunc:
    case ga_op_floor:
    case ga_op_ceil:
    case ga_op_nearest_exponent: return NULL;
    case ga_op_add: return &ga_identity_rule;
    case ga_op_select: return &select;
    case ga_op_sub:
    case ga_op_conj:
    case ga_op_real:
    case ga_op_imag:
    case ga_op_complex: return &linear;
    case ga_op_mul:
    case ga_op_times_or_zero:
    case ga_op_scale: return &product;
    case ga_op_div:
    case ga_op_over_or_zero: return &quotient;
    case ga_op_pow: return &power;
    case ga_op_mod:
    case ga_op_rem: return &remainder;
    case ga_op_min:
    case ga_op_max:
    case ga_op_at_least:
    case ga_op_at_most:
    case ga_op_atan2: return &of_both;
    case ga_op_root:
    case ga_op_hypot:
    case ga_op_tgamma: return &of_all;
    case ga_op_sqrt:
    case ga_op_half_power:
    case ga_op_rsqrt:
    case ga_op_cbrt:
    case ga_op_exp:
    case ga_op_exp2:
    case ga_op_sigmoid:
    case ga_op_tan:
    case ga_op_tanh: return &of_result;
    case ga_op_sin_turns:
    case ga_op_from_units: return &ga_missing_rule;
    default: return &of_operand;
    }
}
