#include "ops/linear/kernels/real_part.h"

// Divides by a power of two, which need not itself be in the type's range.
GA_FN void OP(scale_down)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *in, GA_GLOBAL const ga_s32 *powers) {
    out[i] = OP(over_power)(in[i], powers[i]);
}
