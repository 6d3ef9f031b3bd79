#include <stdlib.h>

#include "api/entry.h"
#include "core/handle.h"
#include "exec/trim.h"

typedef struct {
    ga_object object;
    ga_context *context;
    void *driver; // null on the host, whose work has always ended
} event;

static void destroy_event(ga_object *object) {
    event *e = (event *)object;
    if (e->driver && ga_driver_enter_to_free(e->context)) {
        e->context->backend->event_free(e->driver);
        ga_driver_leave(e->context);
    }
    free(e);
}

// NULL on failure, or if there is nothing to do.
static event *in_event(af_event handle) {
    event *e = ga_handle_get(handle, destroy_event);
    return ga_check(e, AF_ERR_ARG, "eventHandle is not a live event") && e->driver ? e : NULL;
}

af_err af_create_event(af_event *eventHandle) {
    GA_BEGIN();
    ga_context *context = ga_given(eventHandle) ? ga_current() : NULL;
    event *e = context ? ga_object_new(sizeof *e, destroy_event) : NULL;
    if (!e) return ga_end();
    e->context = context;
    if (!context->backend->host && ga_driver_enter(context)) {
        e->driver = context->backend->event_new(context->driver);
        ga_driver_leave(context);
    }
    af_event handle = ga_handle_new(e);
    return ga_return_value(eventHandle, handle);
}

af_err af_delete_event(af_event eventHandle) {
    GA_BEGIN();
    if (eventHandle && !ga_handle_free(eventHandle, destroy_event))
        ga_fail(AF_ERR_ARG, "eventHandle is not a live event");
    return ga_end();
}

af_err af_mark_event(af_event eventHandle) {
    GA_BEGIN();
    event *e = in_event(eventHandle);
    const ga_context *context = e ? ga_current() : NULL;
    bool own = context && ga_check(e->context == context, AF_ERR_DEVICE,
                                   "the event is of another device, or from before a reset");
    if (own) ga_issue_owed(ga_current(), false);
    void *stream = own ? ga_enter() : NULL;
    if (stream) {
        context->backend->event_record(e->driver, stream);
        ga_leave();
    }
    return ga_end();
}

static void block(const event *e) {
    if (!e || ga_failed() || !ga_driver_enter(e->context)) return;
    e->context->backend->event_sync(e->driver);
    ga_driver_leave(e->context);
}

af_err af_enqueue_wait_event(af_event eventHandle) {
    GA_BEGIN();
    event *e = in_event(eventHandle);
    // A queue cannot wait for another device's event, so the thread does.
    void *stream = e && e->context == ga_current() ? ga_enter() : NULL;
    if (stream) {
        e->context->backend->event_wait(e->driver, stream);
        ga_leave();
    } else {
        block(e);
    }
    return ga_end();
}

af_err af_block_event(af_event eventHandle) {
    GA_BEGIN();
    block(in_event(eventHandle));
    return ga_end();
}
