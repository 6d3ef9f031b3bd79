// What the two files that use cuDNN share.
#pragma once

#include "backend/cuda/dnn_api.h"
#include "backend/cuda/driver.h"

#define GA_DNN_FIELD(name) ga_##name *name;
typedef struct {
    GA_DNN_SYMBOLS(GA_DNN_FIELD)
} ga_dnn_api;
extern ga_dnn_api ga_dnn;

// In bytes, of every array that a plan is given. Its engines for tensor cores need this much.
enum { GA_DNN_ALIGNMENT = 16 };

typedef struct {
    void *descriptor; // null if no engine suits
    size_t workspace_bytes;
} ga_dnn_plan;

static inline bool ga_dnn_lacks_memory(ga_dnn_enum status) {
    return status == DNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED ||
           status == DNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
}

// Both give a status. A layer that cuDNN refuses is no error: only a lack of memory is.
ga_dnn_enum ga_dnn_make_plan(ga_dnn_plan *plan, struct cudnnContext *handle, const ga_layer_shape *layer);
ga_dnn_enum ga_dnn_execute(const ga_dnn_plan *plan, struct cudnnContext *handle,
                           void *const arrays[GA_LAYER_ARRAYS], void *workspace);
