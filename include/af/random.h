/** @file Random numbers. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An opaque handle to a generator: a type, a 64-bit seed and a 64-bit counter. */
typedef void *af_random_engine;

/** Uniform values from the default engine: 0 to 1 inclusive for floating types, any bits for integers. */
AFAPI af_err af_randu(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type);

/** Standard normal values from the default engine, for floating types. */
AFAPI af_err af_randn(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type);

/** af_randu() from a given engine. */
AFAPI af_err af_random_uniform(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type,
                               af_random_engine engine);

/** af_randn() from a given engine. */
AFAPI af_err af_random_normal(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type,
                              af_random_engine engine);

/** The default engine's seed. */
AFAPI af_err af_get_seed(unsigned long long *seed);

/** Seeds and restarts this thread's default engine. Threads that set no seed derive theirs from the last one.
 */
AFAPI af_err af_set_seed(unsigned long long seed);

/** Changes the default engine's generator. */
AFAPI af_err af_set_default_random_engine_type(af_random_engine_type rtype);

/** Lends this thread's default engine for the active device, which is Philox at first. */
AFAPI af_err af_get_default_random_engine(af_random_engine *engine);

/** Makes an engine. */
AFAPI af_err af_create_random_engine(af_random_engine *engine, af_random_engine_type rtype,
                                     unsigned long long seed);

/** Gives up a handle to an engine. */
AFAPI af_err af_release_random_engine(af_random_engine engine);

/** Makes another handle that shares the engine's seed and counter. */
AFAPI af_err af_retain_random_engine(af_random_engine *out, af_random_engine engine);

/** An engine's seed. */
AFAPI af_err af_random_engine_get_seed(unsigned long long *seed, af_random_engine engine);

/** Sets an engine's seed, and restarts its sequence. */
AFAPI af_err af_random_engine_set_seed(af_random_engine *engine, unsigned long long seed);

/** An engine's generator. */
AFAPI af_err af_random_engine_get_type(af_random_engine_type *rtype, af_random_engine engine);

/** Changes an engine's generator. */
AFAPI af_err af_random_engine_set_type(af_random_engine *engine, af_random_engine_type rtype);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/random.hpp>
}
#endif
