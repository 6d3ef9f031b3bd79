/** @file Devices and memory. */
#pragma once

#include <af/defines.h>

namespace af {
namespace detail {
AFAPI void *allocate(af_err (*allocator)(void **, dim_t), size_t elements, size_t size);
}

/** As af_info(). */
AFAPI void info();

/** As af_info_string(). */
AFAPI const char *infoString(bool verbose = false);

/** As af_device_info(). */
AFAPI void deviceInfo(char *d_name, char *d_platform, char *d_toolkit, char *d_compute);

/** As af_get_device_count(). */
AFAPI int getDeviceCount();

/** As af_get_device(). */
AFAPI int getDevice();

/** As af_get_dbl_support(). */
AFAPI bool isDoubleAvailable(int device);

/** As af_get_half_support(). */
AFAPI bool isHalfAvailable(int device);

/** As af_set_device(). */
AFAPI void setDevice(int device);

/** As af_sync(). */
AFAPI void sync(int device = -1);

/** Device memory for that many elements. */
AF_DEPRECATED("Use allocV2")
AFAPI void *alloc(size_t elements, dtype type);

/** As af_alloc_device_v2(). */
AFAPI void *allocV2(size_t bytes);

/** As af_free_device(). */
AF_DEPRECATED("Use freeV2")
AFAPI void free(const void *ptr);

/** As af_free_device_v2(). */
AFAPI void freeV2(const void *ptr);

/** Page-locked host memory for that many elements. */
AFAPI void *pinned(size_t elements, dtype type);

/** As af_free_pinned(). */
AFAPI void freePinned(const void *ptr);

/** Host memory for that many elements. */
AFAPI void *allocHost(size_t elements, dtype type);

/** As af_free_host(). */
AFAPI void freeHost(const void *ptr);

/** As af_device_mem_info(). */
AFAPI void deviceMemInfo(size_t *alloc_bytes, size_t *alloc_buffers, size_t *lock_bytes,
                         size_t *lock_buffers);

/** As af_print_mem_info(). */
AFAPI void printMemInfo(const char *msg = NULL, int device_id = -1);

/** As af_device_gc(). */
AFAPI void deviceGC();

/** As af_set_mem_step_size(). */
AFAPI void setMemStepSize(size_t size);

/** As af_get_mem_step_size(). */
AFAPI size_t getMemStepSize();

/** As af_get_max_jit_len(). */
AFAPI int getMaxJitLen();

/** As af_set_max_jit_len(). */
AFAPI void setMaxJitLen(int jitLen);

/** Device memory for that many elements. */
template <typename T> AF_DEPRECATED("Use allocV2") T *alloc(size_t elements) {
    return static_cast<T *>(detail::allocate(af_alloc_device, elements, sizeof(T)));
}

/** Page-locked host memory for that many elements. */
template <typename T> T *pinned(size_t elements) {
    return static_cast<T *>(detail::allocate(af_alloc_pinned, elements, sizeof(T)));
}

/** Host memory for that many elements. */
template <typename T> T *allocHost(size_t elements) {
    return static_cast<T *>(detail::allocate(af_alloc_host, elements, sizeof(T)));
}

} // namespace af
