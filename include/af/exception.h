/** @file Error messages. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Takes this thread's last error message, to free with af_free_host(). If there is none, *msg is null, or ""
 * when len is null.
 */
AFAPI void af_get_last_error(char **msg, dim_t *len);

/** A fixed description of an error code. */
AFAPI const char *af_err_to_string(af_err err);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/exception.hpp>
}
#endif
