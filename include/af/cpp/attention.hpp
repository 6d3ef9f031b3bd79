/** @file The C++ forms of attention.h. They need no scope, and throw af::exception. */
#pragma once

#include <af/numpy.h>

namespace afx {

/** As afx_attention(), with no mask. */
inline af::array attention(const af::array &q, const af::array &k, const af::array &v, bool causal = false,
                           double scale = 0) {
    const detail::Scope scope;
    return scope.own(afx_attention(q.get(), k.get(), v.get(), nullptr, causal, scale));
}

/** As afx_attention(). */
inline af::array attention(const af::array &q, const af::array &k, const af::array &v, const af::array &mask,
                           bool causal = false, double scale = 0) {
    const detail::Scope scope;
    return scope.own(afx_attention(q.get(), k.get(), v.get(), mask.get(), causal, scale));
}

} // namespace afx
