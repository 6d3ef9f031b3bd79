/** @file Gradients for neural networks. */
#pragma once

#include <af/array.h>

namespace af {

/** A gradient of convolve2NN(). */
AFAPI array convolve2GradientNN(const array &incoming_gradient, const array &original_signal,
                                const array &original_filter, const array &convolved_output, dim4 stride,
                                dim4 padding, dim4 dilation, convGradientType grad_type);

} // namespace af
