/** @file Making, reading and releasing arrays, and asking about them. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Makes an array from column-major host data, which is copied. */
AFAPI af_err af_create_array(af_array *arr, const void *data, unsigned ndims, const dim_t *dims,
                             af_dtype type);

/** Makes an array whose elements are not set. Lengths may be zero. */
AFAPI af_err af_create_handle(af_array *arr, unsigned ndims, const dim_t *dims, af_dtype type);

/** Makes a copy that shares nothing with its source. */
AFAPI af_err af_copy_array(af_array *arr, af_array in);

/** Makes another handle to the same values, without copying them. A write through one leaves the other. */
AFAPI af_err af_retain_array(af_array *out, af_array in);

/** Gives up a handle; a null one is ignored. The data goes with its last user. */
AFAPI af_err af_release_array(af_array arr);

/** Overwrites the array's leading bytes from host or device memory. */
AFAPI af_err af_write_array(af_array arr, const void *data, size_t bytes, af_source src);

/** Copies every element, packed, to host memory. */
AFAPI af_err af_get_data_ptr(void *data, af_array arr);

/** Copies the first element to host memory. */
AFAPI af_err af_get_scalar(void *output_value, af_array arr);

/** Counts the handles, views and pending expressions that use the array's buffer. For a constant, only the
 * first two. */
AFAPI af_err af_get_data_ref_count(int *use_count, af_array in);

/** Starts computing a pending expression. Reading a value does this by itself. */
AFAPI af_err af_eval(af_array in);

/** Evaluates arrays of one type and shape together, so that they can share a kernel. */
AFAPI af_err af_eval_multiple(int num, af_array *arrays);

/** This thread's flag from af_set_manual_eval_flag(). */
AFAPI af_err af_get_manual_eval_flag(bool *flag);

/** Stores a flag for this thread. It has no effect: when an array is evaluated changes no result. */
AFAPI af_err af_set_manual_eval_flag(bool flag);

/** The number of elements. */
AFAPI af_err af_get_elements(dim_t *elems, af_array arr);

/** The element type. */
AFAPI af_err af_get_type(af_dtype *type, af_array arr);

/** The four lengths; those not given at creation are 1. */
AFAPI af_err af_get_dims(dim_t *d0, dim_t *d1, dim_t *d2, dim_t *d3, af_array arr);

/** 0 if there are no elements; else the place of the last length that is not 1, and at least 1. */
AFAPI af_err af_get_numdims(unsigned *result, af_array arr);

/** Whether there are no elements. */
AFAPI af_err af_is_empty(bool *result, af_array arr);

/** Whether there is exactly one element. */
AFAPI af_err af_is_scalar(bool *result, af_array arr);

/** Whether the shape is 1 x n, with n over 1. */
AFAPI af_err af_is_row(bool *result, af_array arr);

/** Whether the shape is n x 1, with n over 1. */
AFAPI af_err af_is_column(bool *result, af_array arr);

/** Whether exactly one length is over 1. */
AFAPI af_err af_is_vector(bool *result, af_array arr);

/** Whether the type is b8. */
AFAPI af_err af_is_bool(bool *result, af_array arr);

/** Whether the type is c32 or c64. */
AFAPI af_err af_is_complex(bool *result, af_array arr);

/** Whether the type is f64 or c64. */
AFAPI af_err af_is_double(bool *result, af_array arr);

/** Whether the type is f16, f32, f64, c32 or c64. */
AFAPI af_err af_is_floating(bool *result, af_array arr);

/** Whether the type is f16. */
AFAPI af_err af_is_half(bool *result, af_array arr);

/** Whether the type is an integer type, which b8 is not. */
AFAPI af_err af_is_integer(bool *result, af_array arr);

/** Whether the type is not complex. */
AFAPI af_err af_is_real(bool *result, af_array arr);

/** Whether the type is f16, f32 or f64. */
AFAPI af_err af_is_realfloating(bool *result, af_array arr);

/** Whether the type is f32 or c32. */
AFAPI af_err af_is_single(bool *result, af_array arr);

/** Whether the array is a sparse matrix. */
AFAPI af_err af_is_sparse(bool *result, af_array arr);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/array.hpp>
}
#endif
