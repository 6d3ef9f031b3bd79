// Choosing between two values by a condition.
#include "api/checks.h"
#include "api/writes.h"
#include "ops/data/layout.h"

// A b8 condition. An empty one may have any type, as empty arrays are made f32 by default.
static ga_array *condition(af_array cond) {
    ga_array *c = ga_in(cond);
    ga_check(c->type == b8 || !c->count, AF_ERR_ARG, "cond is %s; expected b8", ga_types[c->type].name);
    return ga_cast(c, b8);
}

static ga_array *from_long(af_dtype type, long long value) { return ga_cast(ga_integer(s64, value), type); }

static ga_array *from_ulong(af_dtype type, unsigned long long value) {
    return ga_cast(ga_constant(u64, GA_SHAPE(1), (ga_value){.u64 = value}), type);
}

static af_err choose(af_array *out, af_array cond, ga_array *a, ga_array *b) {
    ga_array *c = condition(cond);
    ga_in_same_type(a, "a", b, "b");
    ga_in_shapes(a, "a", b, "b", true);
    ga_in_shapes(c, "cond", a, "a", true);
    ga_in_shapes(c, "cond", b, "b", true);
    return ga_return(out, ga_select(c, a, b));
}

static af_err replace(af_array handle, ga_array *a, af_array cond, ga_array *b) {
    ga_array *c = condition(cond);
    if (!c->count) return ga_end();
    ga_in_same_type(a, "a", b, "b");
    ga_in_fills(c, "cond", a, "a");
    ga_in_fills(b, "b", a, "a");
    return ga_return_in_place(handle, ga_select(c, a, b));
}

af_err af_select(af_array *out, af_array cond, af_array a, af_array b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(a);
    return choose(out, cond, x, ga_in(b));
}

af_err af_select_scalar_l(af_array *out, af_array cond, double a, af_array b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(b);
    return choose(out, cond, ga_in_number(x->type, a), x);
}

af_err af_select_scalar_l_long(af_array *out, af_array cond, long long a, af_array b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(b);
    return choose(out, cond, from_long(x->type, a), x);
}

af_err af_select_scalar_l_ulong(af_array *out, af_array cond, unsigned long long a, af_array b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(b);
    return choose(out, cond, from_ulong(x->type, a), x);
}

af_err af_select_scalar_r(af_array *out, af_array cond, af_array a, double b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(a);
    return choose(out, cond, x, ga_in_number(x->type, b));
}

af_err af_select_scalar_r_long(af_array *out, af_array cond, af_array a, long long b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(a);
    return choose(out, cond, x, from_long(x->type, b));
}

af_err af_select_scalar_r_ulong(af_array *out, af_array cond, af_array a, unsigned long long b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(a);
    return choose(out, cond, x, from_ulong(x->type, b));
}

af_err af_replace(af_array a, af_array cond, af_array b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(a);
    return replace(a, x, cond, ga_in(b));
}

af_err af_replace_scalar(af_array a, af_array cond, double b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(a);
    return replace(a, x, cond, ga_in_number(x->type, b));
}

af_err af_replace_scalar_long(af_array a, af_array cond, long long b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(a);
    return replace(a, x, cond, from_long(x->type, b));
}

af_err af_replace_scalar_ulong(af_array a, af_array cond, unsigned long long b) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(a);
    return replace(a, x, cond, from_ulong(x->type, b));
}
