/** @file The C++ names of the enumerations, and the classes that other headers mention. */
#pragma once

#include <af/compilers.h>

typedef long long intl AF_DEPRECATED("Use long long");
typedef unsigned long long uintl AF_DEPRECATED("Use unsigned long long");

namespace af {

class array;
class dim4;

typedef af_dtype dtype;
typedef af_source source;
typedef af_interp_type interpType;
typedef af_border_type borderType;
typedef af_connectivity connectivity;
typedef af_match_type matchType;
typedef af_cspace_t CSpace;
typedef af_someenum_t SomeEnum;
typedef af_mat_prop trans;
typedef af_conv_mode convMode;
typedef af_conv_domain convDomain;
typedef af_mat_prop matProp;
typedef af_colormap ColorMap;
typedef af_norm_type normType;
typedef af_ycc_std YCCStd;
typedef af_image_format imageFormat;
typedef af_backend Backend;
typedef af_marker_type markerType;
typedef af_moment_type momentType;
typedef af_storage storage;
typedef af_binary_op binaryOp;
typedef af_random_engine_type randomEngineType;
typedef af_canny_threshold cannyThreshold;
typedef af_flux_function fluxFunction;
typedef af_diffusion_eq diffusionEq;
typedef af_topk_function topkFunction;
typedef af_var_bias varBias;
typedef af_iterative_deconv_algo iterativeDeconvAlgo;
typedef af_inverse_deconv_algo inverseDeconvAlgo;
typedef af_conv_gradient_type convGradientType;

} // namespace af
