// Template: the steps of a pass of attention that work on one score or one token, for GA_TYPE.

// A running maximum starts here and not at minus infinity, so that its differences are never NaN.
GA_FN T OP(least_score)(void) {
#ifndef GA_NO_DOUBLES
    if (sizeof(T) == sizeof(double)) return (T)-0x1.fffffffffffffp1023;
#endif
    return -0x1.fffffep127f;
}

// A scaled score under one element of the mask.
GA_FN T OP(under_mask)(T score, int kind, GA_GLOBAL const char *mask, ga_s64 at) {
    switch (kind) {
    case GA_MASK_OF_TRUTHS: return mask[at] ? score : -(T)INFINITY;
    case GA_MASK_OF_HALVES: return score + ga_half_to_float(((GA_GLOBAL const ga_f16 *)mask)[at]);
    case GA_MASK_OF_BFLOATS: return score + ga_bfloat_to_float(((GA_GLOBAL const ga_bf16 *)mask)[at]);
    case GA_MASK_OF_REALS: return score + ((GA_GLOBAL const T *)mask)[at];
    default: return score;
    }
}

// The same for a pair of tokens, and minus infinity unless they meet.
GA_FN T OP(masked_score)(T score, const ga_attention_sizes *n, int own, int other, int kind,
                         GA_GLOBAL const char *mask, ga_s64 start) {
    if (!ga_meets(n, own, other) || own >= (int)n->owns) return -(T)INFINITY;
    return OP(under_mask)(score, kind, mask, start + own * n->mask.token + other * n->mask_other);
}

// What turns a query's weighted sum into a mean, or into 0 if it has seen no key.
GA_FN T OP(normaliser)(T total) { return total == 0 ? 0 : 1 / total; }
