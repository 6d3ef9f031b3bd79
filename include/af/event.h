/** @file Events, which mark a point in a device's queue of work. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An opaque handle to an event. */
typedef void *af_event;

/** Makes an event. */
AFAPI af_err af_create_event(af_event *eventHandle);

/** Frees an event. */
AFAPI af_err af_delete_event(af_event eventHandle);

/** Records the event behind the work in the active queue. */
AFAPI af_err af_mark_event(af_event eventHandle);

/** Makes later work in the active queue wait for the event. */
AFAPI af_err af_enqueue_wait_event(af_event eventHandle);

/** Makes the calling thread wait for the event. */
AFAPI af_err af_block_event(af_event eventHandle);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/event.hpp>
}
#endif
