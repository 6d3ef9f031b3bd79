// The size of a device's work-groups. All its kernels are written for that one size.
#pragma once

#include "core/backend.h"

typedef struct {
    size_t threads;     // the most in a group of one dimension
    size_t local_bytes; // that a group may have
    bool warps;
} ga_group_limits;

// The greatest power of two, up to GA_MAX_GROUP_SIZE, with which every kernel keeps to the limits; 0 if none
// does.
static inline int ga_opencl_group_size(ga_group_limits limits) {
    size_t each = limits.warps ? GA_LOCAL_BYTES_WITH_WARPS : GA_LOCAL_BYTES, size = GA_MAX_GROUP_SIZE;
    while (size > limits.threads || size * each > limits.local_bytes) size /= 2;
    return (int)size;
}
