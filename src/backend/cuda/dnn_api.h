// The part of cuDNN 9's backend API that we use, so that the build needs none of its files. The constants are
// its own with DNN_ for CUDNN_. test/machines/cudnn_declarations.c checks it all.
#pragma once

#include <stddef.h>
#include <stdint.h>

// clang-format off
#define GA_DNN_CONSTANTS(X) \
    X(STATUS_SUCCESS, 0) X(STATUS_SUBLIBRARY_VERSION_MISMATCH, 1002) \
    X(STATUS_SUBLIBRARY_LOADING_FAILED, 1008) X(STATUS_NOT_SUPPORTED, 3000) X(STATUS_INTERNAL_ERROR, 4000) \
    X(STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED, 4003) X(STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED, 4004) \
    X(DATA_FLOAT, 0) X(DATA_DOUBLE, 1) X(DATA_HALF, 2) X(DATA_BFLOAT16, 9) \
    X(CROSS_CORRELATION, 1) X(HEUR_MODE_B, 1) X(HEUR_MODE_A, 3) \
    \
    X(BACKEND_CONVOLUTION_DESCRIPTOR, 1) X(BACKEND_ENGINE_DESCRIPTOR, 2) X(BACKEND_ENGINECFG_DESCRIPTOR, 3) \
    X(BACKEND_ENGINEHEUR_DESCRIPTOR, 4) X(BACKEND_EXECUTION_PLAN_DESCRIPTOR, 5) \
    X(BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, 10) \
    X(BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, 11) \
    X(BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, 12) \
    X(BACKEND_OPERATIONGRAPH_DESCRIPTOR, 15) X(BACKEND_VARIANT_PACK_DESCRIPTOR, 16) \
    X(BACKEND_TENSOR_DESCRIPTOR, 17) \
    \
    X(TYPE_HANDLE, 0) X(TYPE_DATA_TYPE, 1) X(TYPE_INT64, 3) X(TYPE_FLOAT, 4) X(TYPE_DOUBLE, 5) \
    X(TYPE_VOID_PTR, 6) X(TYPE_CONVOLUTION_MODE, 7) X(TYPE_HEUR_MODE, 8) X(TYPE_NUMERICAL_NOTE, 11) \
    X(TYPE_BACKEND_DESCRIPTOR, 15) \
    \
    X(ATTR_CONVOLUTION_COMP_TYPE, 100) X(ATTR_CONVOLUTION_CONV_MODE, 101) X(ATTR_CONVOLUTION_DILATIONS, 102) \
    X(ATTR_CONVOLUTION_FILTER_STRIDES, 103) X(ATTR_CONVOLUTION_POST_PADDINGS, 104) \
    X(ATTR_CONVOLUTION_PRE_PADDINGS, 105) X(ATTR_CONVOLUTION_SPATIAL_DIMS, 106) \
    X(ATTR_ENGINEHEUR_MODE, 200) X(ATTR_ENGINEHEUR_OPERATION_GRAPH, 201) X(ATTR_ENGINEHEUR_RESULTS, 202) \
    X(ATTR_ENGINECFG_ENGINE, 300) X(ATTR_EXECUTION_PLAN_HANDLE, 400) X(ATTR_EXECUTION_PLAN_ENGINE_CONFIG, 401) \
    X(ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, 402) \
    X(ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, 700) X(ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, 701) \
    X(ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, 702) X(ATTR_OPERATION_CONVOLUTION_FORWARD_W, 703) \
    X(ATTR_OPERATION_CONVOLUTION_FORWARD_X, 704) X(ATTR_OPERATION_CONVOLUTION_FORWARD_Y, 705) \
    X(ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA, 706) X(ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA, 707) \
    X(ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC, 708) X(ATTR_OPERATION_CONVOLUTION_BWD_DATA_W, 709) \
    X(ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, 710) X(ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY, 711) \
    X(ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA, 712) X(ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA, 713) \
    X(ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, 714) X(ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, 715) \
    X(ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, 716) X(ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY, 717) \
    X(ATTR_OPERATIONGRAPH_HANDLE, 800) X(ATTR_OPERATIONGRAPH_OPS, 801) \
    X(ATTR_TENSOR_BYTE_ALIGNMENT, 900) X(ATTR_TENSOR_DATA_TYPE, 901) X(ATTR_TENSOR_DIMENSIONS, 902) \
    X(ATTR_TENSOR_STRIDES, 903) X(ATTR_TENSOR_UNIQUE_ID, 906) \
    X(ATTR_VARIANT_PACK_UNIQUE_IDS, 1000) X(ATTR_VARIANT_PACK_DATA_POINTERS, 1001) \
    X(ATTR_VARIANT_PACK_WORKSPACE, 1003) X(ATTR_ENGINE_GLOBAL_INDEX, 1301) X(ATTR_ENGINE_NUMERICAL_NOTE, 1303) \
    \
    X(NUMERICAL_NOTE_TENSOR_CORE, 0) X(NUMERICAL_NOTE_DOWN_CONVERT_INPUTS, 1) \
    X(NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION, 2) X(NUMERICAL_NOTE_FFT, 3) \
    X(NUMERICAL_NOTE_NONDETERMINISTIC, 4) X(NUMERICAL_NOTE_WINOGRAD, 5)

#define GA_DNN_SYMBOLS(X) \
    X(cudnnGetVersion) X(cudnnGetCudartVersion) X(cudnnGetErrorString) X(cudnnCreate) X(cudnnSetStream) \
    X(cudnnBackendCreateDescriptor) X(cudnnBackendDestroyDescriptor) X(cudnnBackendFinalize) \
    X(cudnnBackendSetAttribute) X(cudnnBackendGetAttribute) X(cudnnBackendExecute)
// clang-format on

#define GA_DNN_CONSTANT(name, value) DNN_##name = (value),
enum { GA_DNN_CONSTANTS(GA_DNN_CONSTANT) };

// Any of its enumerations. The functions that give one give a status.
typedef unsigned ga_dnn_enum;
struct cudnnContext;
struct CUstream_st;

// The type of each function, as ga_ and its name.
typedef size_t ga_cudnnGetVersion(void);
typedef size_t ga_cudnnGetCudartVersion(void);
typedef const char *ga_cudnnGetErrorString(ga_dnn_enum status);
typedef ga_dnn_enum ga_cudnnCreate(struct cudnnContext **handle);
typedef ga_dnn_enum ga_cudnnSetStream(struct cudnnContext *handle, struct CUstream_st *stream);
typedef ga_dnn_enum ga_cudnnBackendCreateDescriptor(ga_dnn_enum kind, void **descriptor);
typedef ga_dnn_enum ga_cudnnBackendDestroyDescriptor(void *descriptor);
typedef ga_dnn_enum ga_cudnnBackendFinalize(void *descriptor);
typedef ga_dnn_enum ga_cudnnBackendSetAttribute(void *descriptor, ga_dnn_enum name, ga_dnn_enum type,
                                                int64_t count, const void *values);
typedef ga_dnn_enum ga_cudnnBackendGetAttribute(void *descriptor, ga_dnn_enum name, ga_dnn_enum type,
                                                int64_t room, int64_t *count, void *values);
typedef ga_dnn_enum ga_cudnnBackendExecute(struct cudnnContext *handle, void *plan, void *variant_pack);
