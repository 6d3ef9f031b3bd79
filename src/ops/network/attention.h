// Scaled dot-product attention and its gradients, neither of which stores the matrix of scores.
#pragma once

#include "ops/network/attention_inputs.h"

// Unless `log_sums` is null, it gets the logarithm of each query's sum of exponentials: 1 x queries x heads x
// batch, in the type that q computes in. That is minus infinity for a query that sees no key.
ga_array *ga_attention(const ga_attention_inputs *in, ga_array **log_sums);

// Gives the cotangents of q, k and v, in their types and shapes, from the two results of ga_attention() and
// the cotangent of the first. Each is a call of its own, which runs only if it is needed, and repeats to the
// bit.
void ga_attention_gradients(ga_array *gradients[3], const ga_attention_inputs *in, ga_array *out,
                            ga_array *log_sums, ga_array *cotangent);
