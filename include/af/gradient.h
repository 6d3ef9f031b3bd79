/** @file Gradients of functions, in reverse mode. docs/gradients.md is the guide. */
#pragma once

#include <af/function.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Runs a body on `count` dense floating arrays. Its one output, a real number, goes to `value`, and its
 * gradient for each input, with that input's type and shape, to `gradients`. The caller releases them all.
 *
 * If the output depends on a call that has no gradient, the error is AF_ERR_NOT_SUPPORTED and names that
 * call.
 */
AFAPI af_err afx_value_and_grad(af_array *value, af_array *gradients, afx_body body, void *user,
                                unsigned count, const af_array *in);

/**
 * The vector-Jacobian product. The body's outputs, of any shapes, go to `out`. The gradients are those of the
 * sum of each output's elements times its cotangent's. An output whose cotangent is null is only passed on.
 */
AFAPI af_err afx_vjp(af_array *out, af_array *gradients, afx_body body, void *user, unsigned count,
                     const af_array *in, unsigned outputs, const af_array *cotangents);

/** The same values, which gradients take for constants. The thread's scope owns the result. */
AFAPI af_array afx_stop_gradient(af_array in);

/**
 * Runs a body, whose outputs go to `out` for the caller to release. A gradient does not look into it, but
 * runs `rule`. That is given the inputs, then the outputs, then a cotangent for each output. It gives a
 * gradient for each input, or leaves null for 0. Both get `user`, which must last until the gradient is done.
 */
AFAPI af_err afx_call_with_rule(af_array *out, unsigned outputs, afx_body body, afx_body rule, void *user,
                                unsigned count, const af_array *in);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/gradient.hpp>
}
#endif
