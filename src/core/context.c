#include "core/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/gate.h"
#include "core/inventory.h"
#include "core/settings.h"
#include "core/signals.h"
#include "core/stack.h"

#ifdef GA_WITH_CUDA
#define CUDA_BACKEND &ga_cuda_backend
#else
#define CUDA_BACKEND NULL
#endif

static const af_backend ids[GA_PLATFORMS] = {AF_BACKEND_CUDA, AF_BACKEND_OPENCL, AF_BACKEND_CPU};
ga_platform ga_platforms[GA_PLATFORMS] = {
    {.name = "CUDA", .backend = CUDA_BACKEND, .mutex = PTHREAD_MUTEX_INITIALIZER},
    {.name = "OPENCL", .backend = &ga_opencl_backend, .mutex = PTHREAD_MUTEX_INITIALIZER},
    {.name = "CPU", .backend = &ga_cpu_backend, .mutex = PTHREAD_MUTEX_INITIALIZER},
};

_Thread_local ga_thread ga_self;

static bool uses_vendor(const ga_backend *backend) { return backend && !backend->host; }

// A driver's first steps may go deep. The CPU has none.
static void call_backend(const ga_backend *backend, void (*work)(void *), void *data) {
    if (uses_vendor(backend))
        ga_with_stack(GA_VENDOR_STACK, work, data);
    else
        work(data);
}

// The gate comes first, so that a thread parked there holds nothing.
static bool lock_platform(ga_platform *platform) {
    if (uses_vendor(platform->backend) && !ga_vendor_enter()) return false;
    pthread_mutex_lock(&platform->mutex);
    return true;
}

static void unlock_platform(ga_platform *platform) {
    pthread_mutex_unlock(&platform->mutex);
    if (uses_vendor(platform->backend)) ga_vendor_leave();
}

static void probe(void *data) {
    ga_platform *platform = data;
    platform->report.length = 0;
    // A driver starts its threads here, or when a device is opened.
    sigset_t mask = ga_block_signals();
    if (platform->backend)
        platform->count = platform->found = platform->backend->probe(platform->devices, &platform->report);
    else
        ga_printf(&platform->report,
                  "This build has no %s backend. Install the CUDA toolkit, then build gpuarray again.\n",
                  platform->name);
    ga_restore_signals(&mask);
    char variable[32];
    snprintf(variable, sizeof variable, "AF_%s_DEFAULT_DEVICE", platform->name);
    long preferred = ga_env_number(variable, 0, 0);
    platform->preferred = preferred < platform->count ? (int)preferred : 0;
    ga_trace(GA_TRACE_PLATFORM, "%s has %d devices", platform->name, platform->count);
    platform->probed = !ga_failed();
}

ga_platform *ga_platform_of(af_backend id) {
    ga_platform *platform = NULL;
    for (int i = 0; i < GA_PLATFORMS; i++)
        if (ids[i] == id) platform = &ga_platforms[i];
    if (!platform) {
        ga_fail(id == AF_BACKEND_ONEAPI ? AF_ERR_LOAD_LIB : AF_ERR_ARG,
                "there is no backend %d; expected AF_BACKEND_CPU, AF_BACKEND_CUDA or AF_BACKEND_OPENCL", id);
        return NULL;
    }
    if (!platform->probed && !ga_failed() && lock_platform(platform)) {
        if (!platform->probed) call_backend(platform->backend, probe, platform);
        unlock_platform(platform);
    }
    return ga_failed() ? NULL : platform;
}

static ga_platform *available(af_backend id) {
    ga_platform *platform = ga_platform_of(id);
    if (!platform || platform->count) return platform;
    ga_fail(AF_ERR_LOAD_LIB, "the %s backend is not available. %s", platform->name, platform->report.data);
    return NULL;
}

static ga_platform *named_platform(const char *text) {
    char word[8] = "", rest = 0;
    if (sscanf(text, "%7s %c", word, &rest) == 1)
        for (int i = 0; i < GA_PLATFORMS; i++)
            if (!strcasecmp(word, ga_platforms[i].name)) return available(ids[i]);
    ga_fail(AF_ERR_LOAD_LIB, "AF_DEFAULT_BACKEND is '%s'; expected cpu, cuda or opencl", text);
    return NULL;
}

static ga_platform *default_platform(void) {
    const char *name = getenv("AF_DEFAULT_BACKEND");
    if (name && *name) return named_platform(name);
    for (int i = 0; i < GA_PLATFORMS - 1; i++) {
        ga_platform *platform = ga_platform_of(ids[i]);
        if (!platform || (platform->count && platform->devices[platform->preferred].gpu)) return platform;
    }
    return available(AF_BACKEND_CPU);
}

ga_platform *ga_active_platform(void) {
    ga_thread *self = GA_PINNED(ga_self);
    if (self->only) return available(self->only);
    if (!self->platform) self->platform = default_platform();
    return ga_failed() ? NULL : self->platform;
}

ga_platform *ga_require_backend(af_backend id) {
    ga_platform *platform = ga_active_platform();
    if (!platform || platform->backend->id == id) return platform;
    ga_fail(AF_ERR_NOT_SUPPORTED, "the %s backend is active; expected %s", platform->backend->name,
            id == AF_BACKEND_CUDA ? "CUDA" : "OpenCL");
    return NULL;
}

// The thread's choice, if that is a device of the user's.
static ga_context *chosen_added(const ga_platform *platform) {
    ga_context *added = ga_self.added;
    if (!added || !platform || added->backend != platform->backend) return NULL;
    ga_check(!added->removed, AF_ERR_DEVICE, "this thread's device has been deleted; choose another");
    return added;
}

static int chosen_number(const ga_platform *platform) {
    int chosen = ga_self.devices[platform - ga_platforms];
    return chosen ? chosen - 1 : platform->preferred;
}

int ga_active_device(void) {
    ga_platform *platform = ga_active_platform();
    const ga_context *added = chosen_added(platform);
    return ga_failed() ? 0 : added ? added->number : chosen_number(platform);
}

ga_context *ga_active_context(void) {
    if (ga_call.context) return ga_call.context;
    ga_platform *platform = ga_active_platform();
    return platform ? platform->contexts[ga_active_device()] : NULL;
}

void ga_choose_backend(af_backend id) {
    if (ga_self.only) {
        if (id == AF_BACKEND_DEFAULT || id == ga_self.only)
            ga_active_platform();
        else
            ga_fail(AF_ERR_ARG, "this library has only backend %d, not %d; libaf and libgpuarray have all",
                    ga_self.only, id);
        return;
    }
    ga_platform *platform = id == AF_BACKEND_DEFAULT ? default_platform() : available(id);
    if (!platform) return;
    ga_trace(GA_TRACE_UNIFIED, "a thread chose %s", platform->name);
    ga_self.platform = platform;
    ga_call.context = NULL;
}

const ga_device *ga_device_of(const ga_platform *platform, int number) {
    bool exists = platform && ga_check(number >= 0 && number < platform->count, AF_ERR_ARG,
                                       "device is %d; expected 0 to %d", number, platform->count - 1);
    if (!exists) return NULL;
    return number < platform->found ? &platform->devices[number] : platform->contexts[number]->device;
}

static void choose(const ga_platform *platform, int number, ga_context *context) {
    if (number >= platform->found) {
        ga_self.added = context;
    } else {
        if (ga_self.added && ga_self.added->backend == platform->backend) ga_self.added = NULL;
        ga_self.devices[platform - ga_platforms] = (unsigned char)(number + 1);
    }
    ga_call.context = NULL;
}

void ga_choose_device(int number) {
    const ga_platform *platform = ga_active_platform();
    if (ga_device_of(platform, number)) choose(platform, number, platform->contexts[number]);
}

void ga_choose_context(ga_context *context) {
    const ga_platform *platform = ga_active_platform();
    if (platform) choose(platform, context->number, context);
}

static void open_device(void *data) {
    ga_context *context = data;
    sigset_t mask = ga_block_signals();
    context->driver = context->backend->open(context->device);
    ga_restore_signals(&mask);
}

static ga_context *new_context(const ga_backend *backend, const ga_device *device, int number) {
    ga_context *context = ga_alloc(sizeof *context);
    struct ga_pools *pools = ga_pools_new();
    if (!ga_failed()) {
        *context = (ga_context){.backend = backend, .device = device, .number = number, .pools = pools};
        call_backend(backend, open_device, context);
        if (context->driver) return context;
    }
    free(context);
    free(pools);
    return NULL;
}

ga_context *ga_add_device(ga_platform *platform, const ga_device *device) {
    if (ga_failed() || !lock_platform(platform)) return NULL;
    int number = platform->count;
    bool room = ga_check(number < GA_MAX_DEVICES, AF_ERR_RUNTIME, "there are %d devices, the limit", number);
    ga_context *context = room ? new_context(platform->backend, device, number) : NULL;
    if (context) {
        platform->contexts[number] = context;
        platform->count++;
    }
    unlock_platform(platform);
    return context;
}

// The last place keeps its pointer, for a thread that has just read the old count.
bool ga_unlist_device(ga_platform *platform, ga_context *context) {
    if (!ga_check(context->number >= platform->found, AF_ERR_ARG,
                  "only a device that was added can be deleted") ||
        !ga_check(context != ga_self.added, AF_ERR_ARG, "the device is active; choose another first") ||
        !lock_platform(platform))
        return false;
    bool listed =
        ga_check(context->number < platform->count && platform->contexts[context->number] == context,
                 AF_ERR_ARG, "the device has been deleted already");
    if (listed) {
        for (int i = context->number; i + 1 < platform->count; i++) {
            platform->contexts[i] = platform->contexts[i + 1];
            platform->contexts[i]->number = i;
        }
        platform->count--;
        context->earlier = platform->removed;
        platform->removed = context;
    }
    unlock_platform(platform);
    return listed;
}

static bool bind(ga_context *context) {
    if (!context->stale && context->backend->bind && !context->backend->bind(context->driver))
        context->stale = true;
    return !context->stale;
}

bool ga_is_alive(ga_context *context) {
    if (!uses_vendor(context->backend)) return true;
    if (!ga_vendor_enter()) return false;
    bool alive = bind(context);
    ga_vendor_leave();
    return alive;
}

ga_context *ga_context_of(ga_platform *platform, int number) {
    const ga_device *device = ga_device_of(platform, number);
    if (!device) return NULL;
    ga_context *old = platform->contexts[number];
    if (old && (ga_is_alive(old) || number >= platform->found)) return ga_failed() ? NULL : old;
    if (ga_failed() || !lock_platform(platform)) return NULL;
    ga_context *context = platform->contexts[number];
    if (context == old && (context = new_context(platform->backend, device, number))) {
        if (old) ga_pools_inherit(context->pools, old->pools);
        context->earlier = old;
        platform->contexts[number] = context;
    }
    unlock_platform(platform);
    return context;
}

// Nearly every call asks, so the usual case comes first: a device that was found, and is open.
static ga_context *usual_context(void) {
    const ga_thread *self = GA_PINNED(ga_self);
    const ga_platform *host = &ga_platforms[GA_PLATFORMS - 1], *platform = self->platform;
    if (self->only) return self->only == AF_BACKEND_CPU ? host->contexts[0] : NULL;
    int number = platform && !self->added ? chosen_number(platform) : GA_MAX_DEVICES;
    ga_context *context = platform && number < platform->found ? platform->contexts[number] : NULL;
    return context && (platform == host || ga_is_alive(context)) ? context : NULL;
}

ga_context *ga_find_current(void) {
    ga_context *usual = usual_context();
    if (usual) return ga_call.context = usual;
    ga_platform *platform = ga_active_platform();
    ga_context *added = chosen_added(platform);
    if (added) return ga_call.context = ga_is_alive(added) ? added : NULL;
    return ga_call.context = platform ? ga_context_of(platform, chosen_number(platform)) : NULL;
}

ga_context *ga_switch(ga_context *context) {
    ga_context *old = ga_call.context;
    ga_call.context = context;
    return old;
}

const ga_device *ga_this_device(void) {
    static const ga_device stand_in = {.units = 1, .group_size = 256, .doubles = true};
    ga_context *context = ga_current();
    return context ? context->device : &stand_in;
}

static bool enter_backend(const ga_context *context) {
    if (context->backend->enter) context->backend->enter();
    return true;
}

bool ga_driver_enter(ga_context *context) {
    if (!uses_vendor(context->backend)) return true;
    if (!ga_vendor_enter()) return false;
    if (bind(context)) return enter_backend(context);
    ga_vendor_leave();
    return ga_fail(AF_ERR_DEVICE, "the device was reset or deleted, and all that it held is lost");
}

bool ga_driver_try_enter(ga_context *context) {
    if (!uses_vendor(context->backend)) return true;
    if (!ga_vendor_try_enter()) return false;
    if (bind(context)) return enter_backend(context);
    ga_vendor_leave();
    return false;
}

bool ga_driver_enter_to_free(ga_context *context) {
    return context->removed ? ga_vendor_try_enter() && enter_backend(context) : ga_driver_try_enter(context);
}

void ga_driver_leave(ga_context *context) {
    if (context->backend->leave) context->backend->leave();
    if (uses_vendor(context->backend)) ga_vendor_leave();
}
