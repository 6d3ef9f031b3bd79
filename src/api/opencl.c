// These speak in OpenCL's own types, so this alone above the backend looks inside it.
#include <af/opencl.h>

#include <string.h>

#include "api/entry.h"
#include "backend/opencl/driver.h"
#include "core/kernel_cache.h"
#include "core/lease.h"
#include "core/lifecycle.h"
#include "core/manager.h"
#include "exec/faults.h"
#include "exec/trim.h"

static ga_platform *opencl(void) { return ga_require_backend(AF_BACKEND_OPENCL); }

// NULL on failure.
static const ga_device *active_device(void) { return ga_device_of(opencl(), ga_active_device()); }
static const ga_opencl_device *own(const ga_device *device) { return device->driver; }

af_err afcl_get_context(cl_context *ctx, bool retain) {
    GA_BEGIN();
    ga_context *context = opencl() && ga_given(ctx) ? ga_current() : NULL;
    if (!context || !ga_driver_enter(context)) return ga_end();
    cl_context handle = ((ga_opencl_context *)context->driver)->handle;
    if (retain) GA_CL(clRetainContext, handle);
    ga_driver_leave(context);
    return ga_return_value(ctx, handle);
}

af_err afcl_get_queue(cl_command_queue *queue, bool retain) {
    GA_BEGIN();
    if (opencl()) ga_issue_owed(ga_current(), false);
    cl_command_queue handle = ga_given(queue) ? ga_show_stream() : NULL;
    if (retain && ga_enter()) {
        GA_CL(clRetainCommandQueue, handle);
        ga_leave();
    }
    return ga_return_value(queue, handle);
}

af_err afcl_get_device_id(cl_device_id *id) {
    GA_BEGIN();
    const ga_device *device = active_device();
    return device ? ga_return_value(id, own(device)->id) : ga_end();
}

af_err afcl_set_device_id(cl_device_id id) {
    GA_BEGIN();
    const ga_platform *platform = opencl();
    for (int number = 0; platform && number < platform->count; number++) {
        const ga_device *device = ga_device_of(platform, number);
        if (!device || own(device)->id != id) continue;
        ga_choose_device(number);
        return ga_end();
    }
    ga_fail(AF_ERR_ARG, "id is none of the devices; add it with afcl_add_device_context");
    return ga_end();
}

af_err afcl_add_device_context(cl_device_id dev, cl_context ctx, cl_command_queue que) {
    GA_BEGIN();
    ga_platform *platform = opencl();
    if (!ga_given(dev) || !ga_given(ctx) || !ga_vendor_enter()) return ga_end();
    struct {
        ga_device device;
        ga_opencl_device own;
    } *added = ga_alloc(sizeof *added);
    bool usable = added && ga_opencl_describe(&added->device, &added->own, dev, ctx, que);
    ga_vendor_leave();
    ga_context *context = usable ? ga_add_device(platform, &added->device) : NULL;
    if (!context) {
        free(added);
        return ga_end();
    }
    const ga_manager *manager = ga_manager_of(context, false);
    if (manager && manager->add_memory_management)
        GA_CALL_BACK(manager->add_memory_management(manager->handle, context->number));
    return ga_end();
}

// The last, so that one of our own contexts can be added again with a user's queue. NULL on failure.
static ga_context *context_with(const ga_platform *platform, cl_device_id dev, cl_context ctx) {
    for (int number = platform ? platform->count : 0; number--;) {
        ga_context *context = platform->contexts[number];
        const ga_opencl_context *driver = context ? context->driver : NULL;
        if (driver && driver->handle == ctx && driver->device->id == dev) return context;
    }
    ga_fail(AF_ERR_ARG, "no device has dev and ctx; add it with afcl_add_device_context");
    return NULL;
}

af_err afcl_set_device_context(cl_device_id dev, cl_context ctx) {
    GA_BEGIN();
    ga_context *context = context_with(opencl(), dev, ctx);
    if (context) ga_choose_context(context);
    return ga_end();
}

af_err afcl_delete_device_context(cl_device_id dev, cl_context ctx) {
    GA_BEGIN();
    ga_platform *platform = opencl();
    ga_context *context = context_with(platform, dev, ctx);
    if (!context || !ga_unlist_device(platform, context)) return ga_end();
    const ga_manager *manager = ga_manager_of(context, false);
    ga_switch(context);
    ga_sync(context);
    if (manager && manager->remove_memory_management)
        GA_CALL_BACK(manager->remove_memory_management(manager->handle, context->number));
    ga_drop_kernels(context);
    ga_drop_fault_log(context);
    ga_close(context);
    return ga_end();
}

af_err afcl_get_device_type(afcl_device_type *res) {
    GA_BEGIN();
    const ga_device *device = active_device();
    cl_device_type type = device ? own(device)->type : 0;
    return ga_return_value(res, type & CL_DEVICE_TYPE_GPU           ? AFCL_DEVICE_TYPE_GPU
                                : type & CL_DEVICE_TYPE_CPU         ? AFCL_DEVICE_TYPE_CPU
                                : type & CL_DEVICE_TYPE_ACCELERATOR ? AFCL_DEVICE_TYPE_ACC
                                                                    : AFCL_DEVICE_TYPE_UNKNOWN);
}

af_err afcl_get_platform(afcl_platform *res) {
    static const struct {
        const char *name;
        afcl_platform platform;
    } known[] = {{"AMD", AFCL_PLATFORM_AMD},
                 {"Apple", AFCL_PLATFORM_APPLE},
                 {"Intel Gen OCL", AFCL_PLATFORM_BEIGNET},
                 {"Intel", AFCL_PLATFORM_INTEL},
                 {"NVIDIA", AFCL_PLATFORM_NVIDIA},
                 {"Portable Computing Language", AFCL_PLATFORM_POCL}};
    GA_BEGIN();
    const ga_device *device = active_device();
    for (int i = 0; device && i < GA_LENGTH(known); i++)
        if (strstr(device->toolkit, known[i].name)) return ga_return_value(res, known[i].platform);
    return ga_return_value(res, AFCL_PLATFORM_UNKNOWN);
}
