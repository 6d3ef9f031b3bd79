/** @file
 * Gradients for neural networks.
 */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * From the gradient of a loss by the result of af_convolve2_nn(), that by the filter, by the
 * signal (AF_CONV_GRADIENT_DATA and AF_CONV_GRADIENT_DEFAULT), or by a bias added to each filter's results.
 * The other arguments are those of the convolution; the values of `convolved_output` are not read. The result
 * has the type of `incoming_gradient`, with integers as in af_convolve1().
 */
AFAPI af_err af_convolve2_gradient_nn(af_array *out, af_array incoming_gradient, af_array original_signal,
                                      af_array original_filter, af_array convolved_output,
                                      unsigned stride_dims, const dim_t *strides, unsigned padding_dims,
                                      const dim_t *paddings, unsigned dilation_dims, const dim_t *dilations,
                                      af_conv_gradient_type grad_type);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/ml.hpp>
}
#endif
