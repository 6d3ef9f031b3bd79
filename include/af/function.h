/** @file Recorded functions: a step that is planned once, and replayed. docs/functions.md is the guide. */
#pragma once

#include <af/extensions.h>
#include <af/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A recorded function. Any thread may call it, on any backend and device. */
typedef void *afx_function;

/**
 * What a function does: it puts a handle in each element of `out`. It runs in a scope of its own, whose error
 * counts as its own, and must return. The handles in `in` are lent, and may be assigned to. Those in `out`
 * that it has made are released for it.
 */
typedef af_err (*afx_body)(af_array *out, const af_array *in, void *user);

/** Makes a function of a body, which is given `user`. It has up to 4,096 inputs, and as many outputs. */
AFAPI af_err afx_create_function(afx_function *function, afx_body body, void *user, unsigned inputs,
                                 unsigned outputs);

/**
 * Calls a function on `count` dense arrays. The first call with each set of types and shapes runs the body,
 * on arrays that have no values, and records what it does. Every call then replays that.
 *
 * An element of `out` that is one of the handles in `in` is updated in place. The others get new handles,
 * which the caller releases. A call in the body that cannot be recorded gives AF_ERR_NOT_SUPPORTED.
 */
AFAPI af_err afx_call(afx_function function, af_array *out, unsigned count, const af_array *in);

/**
 * Says whether a gradient through a recorded function keeps only each call's inputs, and computes
 * the rest again. Its body may then run until the gradient is done, so its `user` must last so long.
 */
AFAPI af_err afx_set_recomputed(afx_function function, bool recomputed);

/** Ends the handle, and frees its recordings and the arrays that they captured. */
AFAPI af_err afx_release_function(afx_function function);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/function.hpp>
}
#endif
