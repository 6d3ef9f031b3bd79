// The passes of attention, as opaque calls. kernels/attention/pass.h has the terms.
#pragma once

#include "codegen/handwritten.h"
#include "kernels/attention/pass.h"
#include "ops/network/attention_inputs.h"

// A pass that would leave much of the device idle is cut into parts, whose results lie along this axis.
enum { GA_PARTS_AXIS = AF_MAX_DIMS };

// What the passes of a gradient read besides the inputs.
typedef struct {
    ga_array *cotangent;
    ga_array *log_sums; // which are not minus infinity
    ga_array *means;    // for each query, the dot product of its result and its cotangent
} ga_attention_trace;

// The result has q's heads and batch, and may have the type that q computes in. GA_TO_RESULT gives
// `log_sums`, and the others take a trace. No input is empty.
ga_array *ga_run_attention_pass(ga_attention_pass pass, const ga_attention_inputs *in,
                                const ga_attention_trace *trace, ga_array **log_sums);

// All that a pass's kernel depends on. It has no padding.
typedef struct {
    ga_attention_pass pass;
    ga_mask_kind mask;
    af_dtype type, out_type;
    int features, second_features, owns;
} ga_attention_form;

typedef struct {
    ga_primitive kernel;
    int rows, tile, slice; // a group's own tokens, the others that it takes at a time, and its features
} ga_attention_kernel;

// For a device without host loops.
ga_attention_kernel ga_attention_kernel_for(const ga_device *device, const ga_attention_form *form);
