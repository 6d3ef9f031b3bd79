/** @file How an array is laid out in its buffer. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Makes an array with this offset and these strides, in elements. Host data is copied; device memory is taken
 * over.
 */
AFAPI af_err af_create_strided_array(af_array *arr, const void *data, dim_t offset, unsigned ndims,
                                     const dim_t *dims, const dim_t *strides, af_dtype ty,
                                     af_source location);

/** The step along each dimension in the buffer, in elements. */
AFAPI af_err af_get_strides(dim_t *s0, dim_t *s1, dim_t *s2, dim_t *s3, af_array arr);

/** Where the first element lies in the buffer, in elements. */
AFAPI af_err af_get_offset(dim_t *offset, af_array arr);

/** The start of the buffer, with no offset, copy or lock. */
AFAPI af_err af_get_raw_ptr(void **ptr, af_array arr);

/** Whether the strides are packed, at any offset. */
AFAPI af_err af_is_linear(bool *result, af_array arr);

/** False for a view of another array. */
AFAPI af_err af_is_owner(bool *result, af_array arr);

/** The size of the buffer. */
AFAPI af_err af_get_allocated_bytes(size_t *bytes, af_array arr);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/internal.hpp>
}
#endif
