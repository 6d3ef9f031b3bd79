// The registry of backends and devices, and each thread's place in it. Nothing here is ever freed.
#pragma once

#include <pthread.h>

#include "core/backend.h"
#include "core/call.h"

typedef struct ga_context ga_context;
typedef struct ga_lease ga_lease;

// One life of a device: a reset makes it stale, and the next call opens another.
struct ga_context {
    const ga_backend *backend;
    const ga_device *device;
    atomic_int number; // the device's
    void *driver;
    atomic_bool stale, removed; // the latter, of a device that the user added, implies the former
    ga_context *earlier;        // the life before this one
    ga_lease *_Atomic leases;   // only grows
    ga_lease *_Atomic shared;   // for when all threads use one stream
    struct ga_pools *pools;     // core/inventory.h
    struct ga_kernel_table *_Atomic kernels; // core/kernel_cache.c
    struct ga_faults *_Atomic faults;        // exec/faults.c
};

typedef struct {
    const char *name;          // as in the environment's variables: "CUDA"
    const ga_backend *backend; // null if it was left out of the build
    atomic_int count;          // devices
    int found, preferred;      // those past the ones that were found are the user's, and are always open
    ga_device devices[GA_MAX_DEVICES];
    ga_context *_Atomic contexts[GA_MAX_DEVICES];
    ga_context *_Atomic removed; // a list, by `earlier`
    ga_text report;
    atomic_bool probed;
    pthread_mutex_t mutex;
} ga_platform;

enum { GA_PLATFORMS = 3 };
// In order of preference.
extern ga_platform ga_platforms[GA_PLATFORMS];

// A thread's choice of a device, and its leases.
typedef struct {
    ga_platform *platform;
    af_backend only;                     // set by afx_confine_backend(), and stands before `platform`
    unsigned char devices[GA_PLATFORMS]; // the choice on each, plus one
    ga_context *added;                   // or this device of the user's, whose number may change
    ga_lease *leases, *busy, *entered;   // core/lease.c
} ga_thread;

extern _Thread_local ga_thread ga_self;

// Probes the backend on first use. NULL on failure, which having no device is not.
ga_platform *ga_platform_of(af_backend id);
// The thread's platform and device; NULL on failure.
ga_platform *ga_active_platform(void);
int ga_active_device(void);
// The context that is open on it, even a stale one, or NULL. For clean-ups: it calls no driver.
ga_context *ga_active_context(void);
void ga_choose_backend(af_backend id);
void ga_choose_device(int number);
// The same for one of the active platform's that is open, whose number may change meanwhile.
void ga_choose_context(ga_context *context);
// The thread's platform if it is that one; else NULL and AF_ERR_NOT_SUPPORTED.
ga_platform *ga_require_backend(af_backend id);

// Opens a device of the user's and lists it last; NULL on failure. The description must last.
ga_context *ga_add_device(ga_platform *platform, const ga_device *device);
// Takes it off the list, whose later devices move up. False, with an error, unless the user added it
// and it is not the thread's choice.
bool ga_unlist_device(ga_platform *platform, ga_context *context);

// NULL on failure.
const ga_device *ga_device_of(const ga_platform *platform, int number);
ga_context *ga_context_of(ga_platform *platform, int number);
// Where the call works: the thread's device, unless ga_switch() said otherwise. NULL after a failure.
ga_context *ga_find_current(void);
static inline ga_context *ga_current(void) {
    const ga_frame *call = &ga_call;
    return call->error ? NULL : call->context ? call->context : ga_find_current();
}
// Until the call ends, or it is called again with what it returned.
ga_context *ga_switch(ga_context *context);

// The current device's properties. After a failure they describe a harmless stand-in.
const ga_device *ga_this_device(void);

// Whether arrays of a context can still be used. It fails the call only if no GPU can.
bool ga_is_alive(ga_context *context);

// Around a driver's functions: passes the gate and binds the context. Leave only after true.
bool ga_driver_enter(ga_context *context);
// For clean-ups: false, with no error, after exit began, a fork or a reset.
bool ga_driver_try_enter(ga_context *context);
// The same for freeing memory and events, which outlive a removed device.
bool ga_driver_enter_to_free(ga_context *context);
void ga_driver_leave(ga_context *context);
