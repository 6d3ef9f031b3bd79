/** @file Types and constants of the whole API. Names and values are those of ArrayFire 3.10's ABI. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include <af/version.h>

/** Marks an exported function. */
#define AFAPI __attribute__((visibility("default")))

/** Marks a function that has a newer name or form. */
#define AF_DEPRECATED(advice) __attribute__((deprecated(advice)))

#if defined(__cplusplus) && __cplusplus >= 201103L && !defined(AFX_NO_CPP_LAYER)
/** Defined where the headers also declare namespace af: in C++11 or later, unless AFX_NO_CPP_LAYER is. */
#define AFX_CPP_LAYER
#endif

/** The most dimensions an array has. Data is column-major: dimension 0 varies fastest. */
#define AF_MAX_DIMS 4

/** A length, stride or offset, in elements. */
#if defined(__i386__) || defined(__arm__)
typedef int dim_t;
#else
typedef long long dim_t;
#endif

/** An opaque handle to an array. Whoever receives one gives it to af_release_array(). */
typedef void *af_array;

/** What every af_ function returns; af_get_last_error() has the details. */
typedef enum {
    AF_SUCCESS = 0,
    AF_ERR_NO_MEM = 101,        /**< Host or device memory ran out. */
    AF_ERR_DRIVER = 102,        /**< The device's driver failed. */
    AF_ERR_RUNTIME = 103,       /**< A compiler, a library or the system failed. */
    AF_ERR_INVALID_ARRAY = 201, /**< The handle is released or made up. */
    AF_ERR_ARG = 202,           /**< An argument has an invalid value. */
    AF_ERR_SIZE = 203,          /**< A shape does not fit. */
    AF_ERR_TYPE = 204,          /**< The function does not take this element type. */
    AF_ERR_DIFF_TYPE = 205,     /**< The operands' types must match. */
    AF_ERR_BATCH = 207,         /**< The batch dimensions do not fit. */
    AF_ERR_DEVICE = 208,        /**< The array is on another device. */
    AF_ERR_NOT_SUPPORTED = 301,
    AF_ERR_NOT_CONFIGURED = 302,
    AF_ERR_NONFREE = 303,
    AF_ERR_NO_DBL = 401, /**< The device has no double precision. */
    AF_ERR_NO_GFX = 402, /**< There is no graphics support. */
    AF_ERR_NO_HALF = 403,
    AF_ERR_LOAD_LIB = 501,          /**< A backend or library is absent. */
    AF_ERR_LOAD_SYM = 502,          /**< A library lacks a function. */
    AF_ERR_ARR_BKND_MISMATCH = 503, /**< The array belongs to another backend. */
    AF_ERR_INTERNAL = 998,
    AF_ERR_UNKNOWN = 999,
} af_err;

/** Element types. */
typedef enum {
    f32 = 0,  /**< float */
    c32 = 1,  /**< af_cfloat */
    f64 = 2,  /**< double */
    c64 = 3,  /**< af_cdouble */
    b8 = 4,   /**< one byte, true when not zero */
    s32 = 5,  /**< int32_t */
    u32 = 6,  /**< uint32_t */
    u8 = 7,   /**< uint8_t */
    s64 = 8,  /**< int64_t */
    u64 = 9,  /**< uint64_t */
    s16 = 10, /**< int16_t */
    u16 = 11, /**< uint16_t */
    f16 = 12, /**< af_half */
    s8 = 13,  /**< int8_t */
    /** An addition to ArrayFire's: bfloat16, the upper half of a float, in a uint16_t. */
    afx_bf16 = 14,
} af_dtype;

/** Where a pointer that the caller passes lives. */
typedef enum {
    afDevice = 0,
    afHost = 1,
} af_source;

/** Ways to sample between elements. */
typedef enum {
    AF_INTERP_NEAREST = 0,
    AF_INTERP_LINEAR = 1,
    AF_INTERP_BILINEAR = 2,
    AF_INTERP_CUBIC = 3,
    AF_INTERP_LOWER = 4,
    AF_INTERP_LINEAR_COSINE = 5,
    AF_INTERP_BILINEAR_COSINE = 6,
    AF_INTERP_BICUBIC = 7,
    AF_INTERP_CUBIC_SPLINE = 8,
    AF_INTERP_BICUBIC_SPLINE = 9,
} af_interp_type;

/** What lies beyond an array's edge. */
typedef enum {
    AF_PAD_ZERO = 0,
    AF_PAD_SYM = 1,
    AF_PAD_CLAMP_TO_EDGE = 2,
    AF_PAD_PERIODIC = 3,
} af_border_type;

/** Which pixels are neighbours: those sharing a side, or a corner too. */
typedef enum {
    AF_CONNECTIVITY_4 = 4,
    AF_CONNECTIVITY_8 = 8,
} af_connectivity;

/** A convolution's length: the signal's, or signal + filter - 1. */
typedef enum {
    AF_CONV_DEFAULT = 0,
    AF_CONV_EXPAND = 1,
} af_conv_mode;

/** Whether a convolution is computed directly or through FFTs. */
typedef enum {
    AF_CONV_AUTO = 0,
    AF_CONV_SPATIAL = 1,
    AF_CONV_FREQ = 2,
} af_conv_domain;

/** Distances for template matching. */
typedef enum {
    AF_SAD = 0,
    AF_ZSAD = 1,
    AF_LSAD = 2,
    AF_SSD = 3,
    AF_ZSSD = 4,
    AF_LSSD = 5,
    AF_NCC = 6,
    AF_ZNCC = 7,
    AF_SHD = 8,
} af_match_type;

/** ITU-R BT standards for YCbCr. */
typedef enum {
    AF_YCC_601 = 601,
    AF_YCC_709 = 709,
    AF_YCC_2020 = 2020,
} af_ycc_std;

/** Colour spaces. */
typedef enum {
    AF_GRAY = 0,
    AF_RGB = 1,
    AF_HSV = 2,
    AF_YCbCr = 3,
} af_cspace_t;

/** How to read a matrix operand, or what is known about it. */
typedef enum {
    AF_MAT_NONE = 0,
    AF_MAT_TRANS = 1,
    AF_MAT_CTRANS = 2,
    AF_MAT_CONJ = 4,
    AF_MAT_UPPER = 32,
    AF_MAT_LOWER = 64,
    AF_MAT_DIAG_UNIT = 128,
    AF_MAT_SYM = 512,
    AF_MAT_POSDEF = 1024,
    AF_MAT_ORTHOG = 2048,
    AF_MAT_TRI_DIAG = 4096,
    AF_MAT_BLOCK_DIAG = 8192,
} af_mat_prop;

/** Vector and matrix norms. */
typedef enum {
    AF_NORM_VECTOR_1 = 0,
    AF_NORM_VECTOR_INF = 1,
    AF_NORM_VECTOR_2 = 2,
    AF_NORM_VECTOR_P = 3,
    AF_NORM_MATRIX_1 = 4,
    AF_NORM_MATRIX_INF = 5,
    AF_NORM_MATRIX_2 = 6,
    AF_NORM_MATRIX_L_PQ = 7,
    AF_NORM_EUCLID = 2,
} af_norm_type;

/** Image file formats. */
typedef enum {
    AF_FIF_BMP = 0,
    AF_FIF_ICO = 1,
    AF_FIF_JPEG = 2,
    AF_FIF_JNG = 3,
    AF_FIF_PNG = 13,
    AF_FIF_PPM = 14,
    AF_FIF_PPMRAW = 15,
    AF_FIF_TIFF = 18,
    AF_FIF_PSD = 20,
    AF_FIF_HDR = 26,
    AF_FIF_EXR = 29,
    AF_FIF_JP2 = 31,
    AF_FIF_RAW = 34,
} af_image_format;

/** Image moments, as bits. */
typedef enum {
    AF_MOMENT_M00 = 1,
    AF_MOMENT_M01 = 2,
    AF_MOMENT_M10 = 4,
    AF_MOMENT_M11 = 8,
    AF_MOMENT_FIRST_ORDER = 15,
} af_moment_type;

/** Robust estimators for a homography. */
typedef enum {
    AF_HOMOGRAPHY_RANSAC = 0,
    AF_HOMOGRAPHY_LMEDS = 1,
} af_homography_type;

/** Backends, as bits of the mask from af_get_available_backends(). */
typedef enum {
    AF_BACKEND_DEFAULT = 0,
    AF_BACKEND_CPU = 1,
    AF_BACKEND_CUDA = 2,
    AF_BACKEND_OPENCL = 4,
    AF_BACKEND_ONEAPI = 8,
} af_backend;

/** Unused; declared so that programs naming it compile. */
typedef enum {
    AF_ID = 0,
} af_someenum_t;

/** How a scan combines elements. */
typedef enum {
    AF_BINARY_ADD = 0,
    AF_BINARY_MUL = 1,
    AF_BINARY_MIN = 2,
    AF_BINARY_MAX = 3,
} af_binary_op;

/** Random number generators. */
typedef enum {
    AF_RANDOM_ENGINE_PHILOX_4X32_10 = 100,
    AF_RANDOM_ENGINE_THREEFRY_2X32_16 = 200,
    AF_RANDOM_ENGINE_MERSENNE_GP11213 = 300,
    AF_RANDOM_ENGINE_PHILOX = 100,
    AF_RANDOM_ENGINE_THREEFRY = 200,
    AF_RANDOM_ENGINE_MERSENNE = 300,
    AF_RANDOM_ENGINE_DEFAULT = 100,
} af_random_engine_type;

/** Colour maps of the graphics functions. */
typedef enum {
    AF_COLORMAP_DEFAULT = 0,
    AF_COLORMAP_SPECTRUM = 1,
    AF_COLORMAP_COLORS = 2,
    AF_COLORMAP_RED = 3,
    AF_COLORMAP_MOOD = 4,
    AF_COLORMAP_HEAT = 5,
    AF_COLORMAP_BLUE = 6,
    AF_COLORMAP_INFERNO = 7,
    AF_COLORMAP_MAGMA = 8,
    AF_COLORMAP_PLASMA = 9,
    AF_COLORMAP_VIRIDIS = 10,
} af_colormap;

/** Markers of the graphics functions. */
typedef enum {
    AF_MARKER_NONE = 0,
    AF_MARKER_POINT = 1,
    AF_MARKER_CIRCLE = 2,
    AF_MARKER_SQUARE = 3,
    AF_MARKER_TRIANGLE = 4,
    AF_MARKER_CROSS = 5,
    AF_MARKER_PLUS = 6,
    AF_MARKER_STAR = 7,
} af_marker_type;

/** How the Canny detector gets its thresholds. */
typedef enum {
    AF_CANNY_THRESHOLD_MANUAL = 0,
    AF_CANNY_THRESHOLD_AUTO_OTSU = 1,
} af_canny_threshold;

/** Dense and sparse matrix layouts. */
typedef enum {
    AF_STORAGE_DENSE = 0,
    AF_STORAGE_CSR = 1,
    AF_STORAGE_CSC = 2,
    AF_STORAGE_COO = 3,
} af_storage;

/** Conductance functions for anisotropic diffusion. */
typedef enum {
    AF_FLUX_QUADRATIC = 1,
    AF_FLUX_EXPONENTIAL = 2,
    AF_FLUX_DEFAULT = 0,
} af_flux_function;

/** Equations for anisotropic diffusion. */
typedef enum {
    AF_DIFFUSION_GRAD = 1,
    AF_DIFFUSION_MCDE = 2,
    AF_DIFFUSION_DEFAULT = 0,
} af_diffusion_eq;

/** Which end af_topk() takes, and whether ties keep their order. */
typedef enum {
    AF_TOPK_MIN = 1,
    AF_TOPK_MAX = 2,
    AF_TOPK_STABLE = 4,
    AF_TOPK_STABLE_MIN = 5,
    AF_TOPK_STABLE_MAX = 6,
    AF_TOPK_DEFAULT = 0,
} af_topk_function;

/** A variance's divisor: n - 1 for a sample, n for a population (the default). */
typedef enum {
    AF_VARIANCE_DEFAULT = 0,
    AF_VARIANCE_SAMPLE = 1,
    AF_VARIANCE_POPULATION = 2,
} af_var_bias;

/** Iterative deconvolution methods. */
typedef enum {
    AF_ITERATIVE_DECONV_LANDWEBER = 1,
    AF_ITERATIVE_DECONV_RICHARDSONLUCY = 2,
    AF_ITERATIVE_DECONV_DEFAULT = 0,
} af_iterative_deconv_algo;

/** Direct deconvolution methods. */
typedef enum {
    AF_INVERSE_DECONV_TIKHONOV = 1,
    AF_INVERSE_DECONV_DEFAULT = 0,
} af_inverse_deconv_algo;

/** Which input a convolution's gradient is taken for. */
typedef enum {
    AF_CONV_GRADIENT_DEFAULT = 0,
    AF_CONV_GRADIENT_FILTER = 1,
    AF_CONV_GRADIENT_DATA = 2,
    AF_CONV_GRADIENT_BIAS = 3,
} af_conv_gradient_type;

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/defines.hpp>
}
#endif
