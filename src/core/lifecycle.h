// Takes a user's memory manager or device out of service, once its streams and the pool are drained.
#pragma once

#include "core/manager.h"

// Shuts down the active backend's manager, and starts another unless that is null.
void ga_manager_replace(ga_manager *manager, bool pinned);
// Ends a device that the user added, with its streams and its cache. No call may be working on it.
void ga_close(ga_context *context);
