/**
 * @file Scaled dot-product attention. It is an expression, as in scope.h: it returns its result, which the
 * scope owns. docs/attention.md is the guide.
 */
#pragma once

#include <af/numpy.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * For each query, the mean of the values weighted by `softmax(scale * k^T q + mask)`. The matrix of scores is
 * never stored. A query that sees no key gives zeros.
 *
 * @param q features x queries x heads x batch, of f16, bf16, f32 or f64.
 * @param k features x keys x heads x batch, of q's type. Its heads may be a divisor of q's, and each then
 * serves a run of those. Its batch may be 1.
 * @param v as k, but with any number of features.
 * @param mask null, or keys x queries x heads x batch, where any length may be 1. One of b8 is true where the
 * query sees the key. One of a real floating type is added to the scaled scores.
 * @param causal whether query i sees only the keys up to `i + keys - queries`: the queries are the last
 * tokens.
 * @param scale a positive number, or 0 for `1 / sqrt(features)`.
 * @return v's features x queries x heads x batch, of q's type.
 */
AFAPI af_array afx_attention(af_array q, af_array k, af_array v, af_array mask, bool causal, double scale);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/attention.hpp>
}
#endif
