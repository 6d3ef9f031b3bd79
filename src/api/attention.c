#include <af/attention.h>
#include <float.h>

#include "api/expression.h"
#include "ops/network/attention_rule.h"

static bool is_real_float(af_dtype type) { return ga_types[type].family == GA_REAL; }

static void check_tokens(const ga_array *x, const char *name) {
    ga_check(x->rank <= AF_MAX_DIMS, AF_ERR_SIZE, "%s is %s; expected features x tokens x heads x batch",
             name, GA_TEXT_OF(x->shape));
    ga_check(ga_max(x->dims[0], x->dims[1]) <= GA_LONGEST_ATTENTION, AF_ERR_SIZE,
             "%s is %s; expected at most 2^28 features and tokens", name, GA_TEXT_OF(x->shape));
}

static void check_operands(const ga_array *q, const ga_array *k, const ga_array *v) {
    ga_in_takes(q, "q", is_real_float(q->type), "f16, bf16, f32 or f64");
    ga_in_same_type(q, "q", k, "k");
    ga_in_same_type(q, "q", v, "v");
    check_tokens(q, "q"), check_tokens(k, "k"), check_tokens(v, "v");
    ga_check(q->dims[0] && q->dims[0] == k->dims[0], AF_ERR_SIZE,
             "q has %lld features and k has %lld; expected one positive number", q->dims[0], k->dims[0]);
    ga_check(ga_same_shape(ga_shape_with(v->shape, 0, k->dims[0]), k->shape), AF_ERR_SIZE,
             "k is %s and v is %s; only their first lengths may differ", GA_TEXT_OF(k->shape),
             GA_TEXT_OF(v->shape));
    ga_check(k->dims[2] ? q->dims[2] % k->dims[2] == 0 : !q->dims[2], AF_ERR_SIZE,
             "q has %lld heads and k has %lld; expected k's to divide q's", q->dims[2], k->dims[2]);
    ga_check(k->dims[3] == q->dims[3] || k->dims[3] == 1, AF_ERR_SIZE,
             "q has a batch of %lld and k of %lld; expected k's to match or be 1", q->dims[3], k->dims[3]);
}

static void check_mask(const ga_array *mask, ga_shape scores) {
    ga_in_takes(mask, "mask", mask->type == b8 || is_real_float(mask->type), "b8 or a real floating type");
    for (int d = 0; d < GA_RANK; d++)
        ga_check(mask->dims[d] == scores.dims[d] || mask->dims[d] == 1, AF_ERR_SIZE,
                 "mask is %s; each length must be 1 or match keys x queries x heads x batch, which is %s",
                 GA_TEXT_OF(mask->shape), GA_TEXT_OF(scores));
}

af_array afx_attention(af_array q, af_array k, af_array v, af_array mask, bool causal, double scale) {
    GA_BEGIN_EXPRESSION();
    ga_attention_inputs in = {.causal = causal, .scale = scale};
    in.q = ga_in(q), in.k = ga_in(k), in.v = ga_in(v), in.mask = ga_in_optional(mask);
    check_operands(in.q, in.k, in.v);
    if (in.mask) check_mask(in.mask, ga_shape_with(in.q->shape, 0, in.k->dims[1]));
    bool in_range = in.q->type == f64 ? scale > 0 && scale <= DBL_MAX : scale >= FLT_MIN && scale <= FLT_MAX;
    ga_check(scale == 0 || in_range, AF_ERR_ARG,
             "scale is %g; expected a positive number in the range of %s, or 0 for 1 / sqrt(features)", scale,
             ga_types[ga_types[in.q->type].compute].name);
    if (scale == 0) in.scale = 1 / sqrt((double)in.q->dims[0]);
    return GA_GIVE(ga_tracked_attention(&in));
}
