/**
 * @file
 * Working beside your own OpenCL code. These give AF_ERR_NOT_SUPPORTED unless the OpenCL backend is active.
 * On that backend a device pointer is a cl_mem.
 */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
/** The version of OpenCL's API that its header declares, unless you chose one. */
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The kinds of device. */
typedef enum {
    AFCL_DEVICE_TYPE_CPU = CL_DEVICE_TYPE_CPU,
    AFCL_DEVICE_TYPE_GPU = CL_DEVICE_TYPE_GPU,
    AFCL_DEVICE_TYPE_ACC = CL_DEVICE_TYPE_ACCELERATOR,
    AFCL_DEVICE_TYPE_UNKNOWN = -1
} afcl_device_type;

/** The makers of drivers. */
typedef enum {
    AFCL_PLATFORM_AMD = 0,
    AFCL_PLATFORM_APPLE = 1,
    AFCL_PLATFORM_INTEL = 2,
    AFCL_PLATFORM_NVIDIA = 3,
    AFCL_PLATFORM_BEIGNET = 4,
    AFCL_PLATFORM_POCL = 5,
    AFCL_PLATFORM_UNKNOWN = -1
} afcl_platform;

/** The active device's context. With `retain` you get a reference of your own to release. */
AFAPI af_err afcl_get_context(cl_context *ctx, bool retain);

/**
 * The in-order queue that the calling thread's work on the active device runs on. Each thread has its own,
 * unless the device was added with one. `retain` is as in afcl_get_context().
 */
AFAPI af_err afcl_get_queue(cl_command_queue *queue, bool retain);

/** OpenCL's id of the active device. */
AFAPI af_err afcl_get_device_id(cl_device_id *id);

/** As af_set_device(), for the first device with this id. */
AFAPI af_err afcl_set_device_id(cl_device_id id);

/**
 * Adds a device of your own context to the end of the list, without making it active. All threads' work on it
 * runs on `que`, which must be in order; with NULL they get queues of their own. The library retains what it
 * is given.
 */
AFAPI af_err afcl_add_device_context(cl_device_id dev, cl_context ctx, cl_command_queue que);

/** As af_set_device(), for the last device that has both. */
AFAPI af_err afcl_set_device_context(cl_device_id dev, cl_context ctx);

/**
 * Waits for the work on a device that you added, takes it off the list and releases it. Later devices move
 * up. Its arrays can then only be released. It must not be the caller's active device, nor in use by a
 * running call.
 */
AFAPI af_err afcl_delete_device_context(cl_device_id dev, cl_context ctx);

/** The kind of the active device. */
AFAPI af_err afcl_get_device_type(afcl_device_type *res);

/** Whose driver the active device has. */
AFAPI af_err afcl_get_platform(afcl_platform *res);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/opencl.hpp>
}
#endif
