// What attention's two kernels for groups of threads share. Takes PASS, MASK, and the names of two types:
// that in which the inputs are STORED, and that in which the result is GIVEN.
#include "kernels/attention/pass.h"

#include "kernels/attention/scores.h"

#include "kernels/warp.h"

#define OWN_KEYS ga_owns_keys(PASS)
#define SUMS_SECONDS ga_sums_seconds(PASS)

typedef GA_JOIN(ga_, STORED) stored;
typedef GA_JOIN(ga_, GIVEN) given;

#define from_f16 ga_half_to_float
#define from_bf16 ga_bfloat_to_float
#define from_f32
#define from_f64
#define to_f16 ga_float_to_half
#define to_bf16 ga_float_to_bfloat
#define to_f32
#define to_f64
#define WIDEN GA_JOIN(from_, STORED)
#define NARROW GA_JOIN(to_, GIVEN)

#define MASK_BYTES (MASK == GA_MASK_OF_TRUTHS ? 1 : MASK == GA_MASK_OF_REALS ? sizeof(T) : sizeof(ga_f16))
#define FIRST_OF_MASK (mask_buffer + mask_offset * MASK_BYTES)

// The members of ga_attention_sizes, in order.
// clang-format off
#define STRIDES(X, of) X(of##_token), X(of##_head), X(of##_batch)
#define SIZES(X) \
    X(owns), X(others), X(before), X(after), X(features), X(second_features), X(heads), X(batches), X(parts), \
    X(slices), X(sharers), X(scale), X(mask_other), STRIDES(X, own), STRIDES(X, other), \
    STRIDES(X, own_second), STRIDES(X, other_second), STRIDES(X, mask)
#define AS_PARAMETER(name) ga_s64 name##_number
#define AS_VALUE(name) name##_number
#define PARAMETERS \
    GA_BUFFER(given, out), GA_BUFFER(T, out_log_sums), GA_BUFFER(const stored, own), \
    GA_BUFFER(const stored, other), GA_BUFFER(const stored, own_second), GA_BUFFER(const stored, other_second), \
    GA_BUFFER(const char, mask), GA_BUFFER(const T, log_sums), GA_BUFFER(const T, means), SIZES(AS_PARAMETER)
// clang-format on

// Where the log-sum and the mean of a pair's query lie. Tokens past the end take the last one's.
GA_FN ga_s64 query_of(const ga_attention_sizes *n, const ga_attention_share *s, int own, int other) {
    return s->statistics + (OWN_KEYS ? ga_lesser(other, (int)n->others - 1) : ga_lesser(own, s->last));
}
