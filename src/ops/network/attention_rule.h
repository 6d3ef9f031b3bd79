// Attention, with its gradient.
#pragma once

#include "ops/network/attention_inputs.h"

// As ga_attention(). The gradient of a mask, and a second derivative, store the scores.
ga_array *ga_tracked_attention(const ga_attention_inputs *in);
