/** @file Devices and their memory. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Starts the active backend, which any other call would also do. */
AFAPI af_err af_init(void);

/** Prints the version and the active backend's devices. */
AFAPI af_err af_info(void);

/** The text of af_info(), to free with af_free_host(). verbose is ignored. */
AFAPI af_err af_info_string(char **str, bool verbose);

/** Describes the active device in buffers of 64, 10, 64 and 10 bytes. */
AFAPI af_err af_device_info(char *d_name, char *d_platform, char *d_toolkit, char *d_compute);

/** The number of the active backend's devices. */
AFAPI af_err af_get_device_count(int *num_of_devices);

/** This thread's device on the active backend. */
AFAPI af_err af_get_device(int *device);

/** Chooses this thread's device on the active backend, counting from 0. */
AFAPI af_err af_set_device(int device);

/** Whether a device takes f64 and c64. */
AFAPI af_err af_get_dbl_support(bool *available, int device);

/** Whether a device takes f16. All do, since it is computed in f32. */
AFAPI af_err af_get_half_support(bool *available, int device);

/** Waits for every thread's work on a device; -1 is the active one. */
AFAPI af_err af_sync(int device);

/** As af_alloc_device_v2(), but on OpenCL it gives a pointer to the cl_mem, which C++ sees as a cl::Buffer.
 */
AFAPI af_err af_alloc_device(void **ptr, dim_t bytes);

/** Device memory from the pool, held until it is freed. On OpenCL the pointer is a cl_mem. */
AFAPI af_err af_alloc_device_v2(void **ptr, dim_t bytes);

/** Frees memory from af_alloc_device(). */
AFAPI af_err af_free_device(void *ptr);

/** Frees memory from af_alloc_device_v2(). */
AFAPI af_err af_free_device_v2(void *ptr);

/** Allocates page-locked host memory. */
AFAPI af_err af_alloc_pinned(void **ptr, dim_t bytes);

/** Frees memory from af_alloc_pinned(). */
AFAPI af_err af_free_pinned(void *ptr);

/** Allocates ordinary host memory. */
AFAPI af_err af_alloc_host(void **ptr, dim_t bytes);

/** Frees memory from af_alloc_host(), and text that the library returned. */
AFAPI af_err af_free_host(void *ptr);

/** Makes an array that takes over device memory, without copying it. */
AFAPI af_err af_device_array(af_array *arr, void *data, unsigned ndims, const dim_t *dims, af_dtype type);

/** Gives the array a packed buffer of its own, locks it, and returns its address. */
AFAPI af_err af_get_device_ptr(void **ptr, af_array arr);

/** Keeps the buffer from being reused, even after its last handle has gone. It is a flag, not a count. */
AFAPI af_err af_lock_array(af_array arr);

/** Hands a locked buffer back to the library. */
AFAPI af_err af_unlock_array(af_array arr);

/** Whether the array's buffer is locked. */
AFAPI af_err af_is_locked_array(bool *res, af_array arr);

/** The older name for af_lock_array(). */
AFAPI af_err af_lock_device_ptr(af_array arr);

/** The older name for af_unlock_array(). */
AFAPI af_err af_unlock_device_ptr(af_array arr);

/** The active device's pool. alloc counts all that it holds, lock what is in use. Any pointer may be null. */
AFAPI af_err af_device_mem_info(size_t *alloc_bytes, size_t *alloc_buffers, size_t *lock_bytes,
                                size_t *lock_buffers);

/** Prints a device's pool under a heading; -1 is the active device. */
AFAPI af_err af_print_mem_info(const char *msg, int device_id);

/** Frees the buffers that the active device's pool holds for reuse, and the plans of FFTs. */
AFAPI af_err af_device_gc(void);

/** The multiple to which the sizes of buffers are rounded up; 1024 at first. */
AFAPI af_err af_get_mem_step_size(size_t *step_bytes);

/** Sets the multiple to which the sizes of buffers are rounded up. */
AFAPI af_err af_set_mem_step_size(size_t step_bytes);

/** Chooses the kernel cache's folder. AF_JIT_KERNEL_CACHE_DIRECTORY wins unless override_env is set. */
AFAPI af_err af_set_kernel_cache_directory(const char *path, int override_env);

/** The kernel cache's folder. With a null path, gives the size of the buffer needed. */
AFAPI af_err af_get_kernel_cache_directory(size_t *length, char *path);

/** The height at which this thread's expressions are evaluated. */
AFAPI af_err af_get_max_jit_len(int *length);

/** Sets the height, over 0, at which this thread's expressions are evaluated. */
AFAPI af_err af_set_max_jit_len(int length);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/device.hpp>
}
#endif
