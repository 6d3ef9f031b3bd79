// The names that cuBLAS and cuSPARSE share for element types.
#pragma once

#include <library_types.h>

#include "core/types.h"

static inline cudaDataType ga_cuda_type(af_dtype type) {
    static const cudaDataType types[GA_TYPES] = {
        [f16] = CUDA_R_16F, [afx_bf16] = CUDA_R_16BF, [f32] = CUDA_R_32F,
        [f64] = CUDA_R_64F, [c32] = CUDA_C_32F,       [c64] = CUDA_C_64F,
    };
    return types[type];
}

// A host scalar for them, which read a complex one as an aligned vector.
typedef struct {
    _Alignas(16) ga_value value;
} ga_cuda_scalar;
