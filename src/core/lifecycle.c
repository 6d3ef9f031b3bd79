#include "core/lifecycle.h"

#include "core/handle.h"
#include "core/lease.h"
#include "core/pool.h"

// Calls shutdown once on each device, or empties the pool of each that is open.
static void retire(ga_platform *platform, ga_manager *manager) {
    for (int i = 0; i < platform->count; i++) {
        ga_context *context = manager ? ga_context_of(platform, i) : platform->contexts[i];
        if (!context) continue;
        ga_sync(context);
        ga_pool_collect(context);
        ga_context *outer = ga_switch(context);
        if (manager && manager->shutdown) { // even after a failure
            ga_callback_begin();
            ga_answered(manager->shutdown(manager->handle), "shutdown");
        }
        ga_switch(outer);
    }
    if (!manager) return;
    manager->in_charge = false;
    if (manager->released) ga_handle_free(manager->handle, ga_manager_destroy);
}

void ga_manager_replace(ga_manager *manager, bool pinned) {
    ga_platform *platform = ga_active_platform();
    ga_context *context = ga_current();
    ga_manager *old = ga_manager_of(context, pinned);
    if (!ga_check(!manager || manager == old || !manager->in_charge, AF_ERR_ARG,
                  "the manager is in charge of other memory already"))
        return;
    retire(platform, old);
    ga_manager_install(context, NULL, pinned);
    if (!manager || ga_failed()) return;
    manager->pinned = pinned;
    if (manager->initialize && !ga_ask(manager, initialize, manager->handle)) return;
    manager->in_charge = true;
    ga_manager_install(context, manager, pinned);
}

void ga_close(ga_context *context) {
    ga_sync(context);
    context->removed = true;
    context->stale = true;
    ga_pool_collect(context);
    if (!ga_driver_enter_to_free(context)) return;
    for (ga_lease *lease = context->leases; lease; lease = lease->next) {
        if (lease->event) context->backend->event_free(lease->event);
        context->backend->interop->stream_free(lease->stream);
    }
    context->backend->interop->close(context->driver);
    ga_driver_leave(context);
}
