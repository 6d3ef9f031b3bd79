/** @file Choosing a backend. */
#pragma once

#include <af/defines.h>

namespace af {

/** As af_set_backend(). */
AFAPI void setBackend(Backend bknd);

/** As af_get_backend_count(). */
AFAPI unsigned getBackendCount();

/** As af_get_available_backends(). */
AFAPI int getAvailableBackends();

/** As af_get_backend_id(). */
AFAPI Backend getBackendId(const array &in);

/** As af_get_active_backend(). */
AFAPI Backend getActiveBackend();

/** As af_get_device_id(). */
AFAPI int getDeviceId(const array &in);

} // namespace af
