/** @file Printing and saving arrays. */
#pragma once

#include <af/defines.h>

namespace af {

/** Prints a title, then the array with 4 digits after the point. */
AFAPI void print(const char *exp, const array &arr);

/** As af_print_array_gen(). */
AFAPI void print(const char *exp, const array &arr, int precision);

/** As af_save_array(). */
AFAPI int saveArray(const char *key, const array &arr, const char *filename, bool append = false);

/** As af_read_array_index(). */
AFAPI array readArray(const char *filename, unsigned index);

/** As af_read_array_key(). */
AFAPI array readArray(const char *filename, const char *key);

/** As af_read_array_key_check(). */
AFAPI int readArrayCheck(const char *filename, const char *key);

/** As af_array_to_string(). */
AFAPI void toString(char **output, const char *exp, const array &arr, int precision = 4,
                    bool transpose = true);
AFAPI const char *toString(const char *exp, const array &arr, int precision = 4, bool transpose = true);

/** As af_example_function(). */
AFAPI array exampleFunction(const array &in, af_someenum_t param);

/** As af_get_size_of(). */
AFAPI size_t getSizeOf(dtype type);

} // namespace af

/** af_print(x) or af_print(x, digits) prints the text of x, then its value. It ends in a semicolon of its
 * own. */
#define af_print(...) AFX_THIRD(__VA_ARGS__, AF_PRINT2, AF_PRINT1, unused)(__VA_ARGS__)
#define AFX_THIRD(first, second, third, ...) third
#define AF_PRINT1(x) af::print(#x, x);
#define AF_PRINT2(x, digits) af::print(#x, x, digits);
