/** @file Printing, saving and loading arrays; the version. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Prints an array with four decimals. */
AFAPI af_err af_print_array(af_array arr);

/** Prints an array under the name exp, with this many decimals. */
AFAPI af_err af_print_array_gen(const char *exp, af_array arr, int precision);

/** The printed form, as text to free with af_free_host(). If transpose is false, lines are columns. */
AFAPI af_err af_array_to_string(char **output, const char *exp, af_array arr, int precision, bool transpose);

/** Saves an array under a key, in ArrayFire's file format, and gives its position in the file. */
AFAPI af_err af_save_array(int *index, const char *key, af_array arr, const char *filename, bool append);

/** Reads a saved array by its position in the file, from 0. */
AFAPI af_err af_read_array_index(af_array *out, const char *filename, unsigned index);

/** Reads a saved array by its key. Of equal keys the first is taken. */
AFAPI af_err af_read_array_key(af_array *out, const char *filename, const char *key);

/** The position of a key in a file, or -1. */
AFAPI af_err af_read_array_key_check(int *index, const char *filename, const char *key);

/** The bytes in one element. */
AFAPI af_err af_get_size_of(size_t *size, af_dtype type);

/** The version of ArrayFire's API that is implemented. */
AFAPI af_err af_get_version(int *major, int *minor, int *patch);

/** The library's own name and version, as fixed text. */
AFAPI const char *af_get_revision(void);

/** Does nothing; messages hold no stack trace. */
AFAPI af_err af_set_enable_stacktrace(int is_enabled);

/** ArrayFire's sample entry point: in + in. */
AFAPI af_err af_example_function(af_array *out, af_array in, af_someenum_t param);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/util.hpp>
}
#endif
