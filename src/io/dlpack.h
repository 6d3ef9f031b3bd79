// Arrays over other libraries' memory, and the reverse. The structures follow DLPack's specification; Debian
// 12 packages only a header from before the versioned one.
#pragma once

#include "graph/node.h"

enum { GA_DL_CPU = 1, GA_DL_CUDA = 2, GA_DL_CUDA_HOST = 3, GA_DL_OPENCL = 4, GA_DL_CUDA_MANAGED = 13 };
enum { GA_DL_MAJOR = 1, GA_DL_READ_ONLY = 1 };

typedef struct {
    void *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} ga_dl_tensor;

typedef struct DLManagedTensor {
    ga_dl_tensor tensor;
    void *owner;
    void (*deleter)(struct DLManagedTensor *self);
} ga_dl_plain;

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    ga_dl_tensor tensor;
} ga_dl_versioned;

// One of the two.
typedef struct {
    ga_dl_plain *plain;
    ga_dl_versioned *versioned;
} ga_dl_managed;

// An array over the tensor's memory, which stays the caller's until ga_take_tensor(). That comes last, when
// nothing else can fail.
ga_array *ga_import(const ga_dl_tensor *tensor, bool read_only, void *stream);
void ga_take_tensor(ga_array *imported, ga_dl_managed managed);

// Both are null on failure.
ga_dl_managed ga_export(ga_array *x, bool versioned, void *stream);
