/** @file Choosing between CUDA, OpenCL and the CPU. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Chooses this thread's backend. An absent one gives AF_ERR_LOAD_LIB, with the reason. */
AFAPI af_err af_set_backend(af_backend bknd);

/** Another name for af_set_backend(). */
AFAPI af_err af_setBackend(af_backend bknd);

/**
 * Makes this thread see one backend only, as a call through libafcpu does, and returns the setting before.
 * AF_BACKEND_DEFAULT lifts it, and the choice made with af_set_backend() holds again. It starts no driver: if
 * the backend is absent or unknown, the calls that need one fail.
 */
AFAPI af_backend afx_confine_backend(af_backend backend);

/** This thread's backend. */
AFAPI af_err af_get_active_backend(af_backend *backend);

/** The number of backends that have a device. */
AFAPI af_err af_get_backend_count(unsigned *num_backends);

/** The af_backend bits of the backends that have a device. */
AFAPI af_err af_get_available_backends(int *backends);

/** The backend that holds an array, whichever is active. */
AFAPI af_err af_get_backend_id(af_backend *backend, af_array in);

/** The device that holds an array. */
AFAPI af_err af_get_device_id(int *device, af_array in);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/backend.hpp>
}
#endif
