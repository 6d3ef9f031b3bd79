/**
 * @file
 * Working beside your own CUDA code. These give AF_ERR_NOT_SUPPORTED unless the CUDA backend is active. The
 * header needs no CUDA toolkit. Define AF_DEFINE_CUDA_TYPES to get cublasMath_t without cuBLAS's header.
 */
#pragma once

#include <af/defines.h>
#include <af/exception.h>

#ifdef __NVCC__
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#elif defined(AF_DEFINE_CUDA_TYPES)
typedef enum {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3
} cublasMath_t;
#endif

/** A stream, as CUDA declares it. The driver API calls the same type CUstream. */
typedef struct CUstream_st *cudaStream_t;

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The stream that the calling thread's work on device `id` runs on. Each thread has its own. It does not wait
 * for CUDA's default stream, and you must not destroy it. While you capture it into a graph, calls that would
 * queue work on it give AF_ERR_NOT_SUPPORTED.
 */
AFAPI af_err afcu_get_stream(cudaStream_t *stream, int id);

/** CUDA's number for device `id`. */
AFAPI af_err afcu_get_native_id(int *nativeid, int id);

/** As af_set_device(), by CUDA's number. */
AFAPI af_err afcu_set_native_id(int nativeid);

/** Sets the cublasMath_t of the calling thread's matrix products. CUBLAS_TF32_TENSOR_OP_MATH allows TF32. */
AFAPI af_err afcu_cublasSetMathMode(int mode);

/**
 * Runs the calling thread's work on the active device in your stream, after what is queued there. It may be
 * one of CUDA's default streams, and NULL is the legacy one. Keep it until the thread sets another, unsets it
 * or ends. While it is being captured into a graph, calls that would queue work give AF_ERR_NOT_SUPPORTED.
 */
AFAPI af_err afx_set_cuda_stream(cudaStream_t stream);

/** Returns the calling thread to its own stream on the active device. It waits for nothing. */
AFAPI af_err afx_unset_cuda_stream(void);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/cuda.hpp>
}
#endif
