/** @file NumPy's indexing: slices, integers, new axes, arrays of positions and masks. See docs/numpy.md. */
#pragma once

#include <limits.h>

#include <af/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a key is. */
typedef enum { AFX_KEY_SLICE, AFX_KEY_INTEGER, AFX_KEY_ARRAY, AFX_KEY_NEW } afx_key_kind;

/** What stands between two commas in NumPy's brackets. */
typedef struct {
    afx_key_kind kind; /**< Which of the others count. */
    dim_t start;       /**< Of a slice, or the integer. */
    dim_t stop;        /**< Of a slice. */
    dim_t step;        /**< Of a slice. */
    af_array array;    /**< Positions, or a b8 mask. */
} afx_key;

/** afx_get(), given a count and a pointer. */
AFAPI af_array afx_get_keys(af_array in, unsigned count, const afx_key *keys);

/** afx_set(), given a count and a pointer. */
AFAPI af_array afx_set_keys(af_array in, afx_operand value, unsigned count, const afx_key *keys);

/** The length of one axis, of a dense array or a sparse matrix. It is 1 past the array's last, up to axis 7.
 */
AFAPI dim_t afx_length(af_array in, int axis);

#ifdef __cplusplus
}
#endif

/**
 * `in[keys]`. A key is an afx_slice(), AFX_ALL, AFX_NEW, an integer, which drops its axis, an array of
 * integer positions or a b8 mask. Axes past the last key are taken whole. Arrays of positions are broadcast
 * together and paired. Negative numbers count from the end, and any that is out of range is an error.
 */
#define afx_get(in, ...) afx_get_keys(in, AFX_LIST(afx_key, AFX_KEYS(__VA_ARGS__)))

/**
 * `in[keys] = value`, in place; it returns `in`. The value is an array or a number, and is cast and
 * broadcast. If positions repeat, any one of their values may be left.
 */
#define afx_set(in, value, ...) afx_set_keys(in, AFX_OPERAND(value), AFX_LIST(afx_key, AFX_KEYS(__VA_ARGS__)))

/** `start:stop` or `start:stop:step`, which leaves out `stop`, and is empty if the step leads away from it.
 */
#define afx_slice(...) AFX_FOURTH(__VA_ARGS__, afx_slice_by, afx_slice_to, afx_slice_to, 0)(__VA_ARGS__)

/** As a slice's stop: as far as the axis goes, in the direction of the step. */
#define AFX_END LLONG_MAX

/** `:`, the whole axis. */
#define AFX_ALL afx_slice_to(0, AFX_END)

/** `None`, a new axis of length 1. */
#define AFX_NEW afx_make_key(AFX_KEY_NEW, 0, 0, 0, NULL)

/** @cond */
static inline afx_key afx_make_key(afx_key_kind kind, dim_t start, dim_t stop, dim_t step, af_array array) {
    afx_key key = {kind, start, stop, step, array};
    return key;
}
static inline afx_key afx_slice_by(dim_t start, dim_t stop, dim_t step) {
    return afx_make_key(AFX_KEY_SLICE, start, stop, step, NULL);
}
static inline afx_key afx_slice_to(dim_t start, dim_t stop) { return afx_slice_by(start, stop, 1); }
static inline afx_key afx_key_itself(afx_key key) { return key; }
static inline afx_key afx_key_of_array(af_array array) { return afx_make_key(AFX_KEY_ARRAY, 0, 0, 0, array); }
static inline afx_key afx_key_of_integer(dim_t i) { return afx_make_key(AFX_KEY_INTEGER, i, 0, 0, NULL); }
// No such number counts from the end.
static inline afx_key afx_key_of_natural(unsigned long long i) {
    return afx_key_of_integer(i < LLONG_MAX ? (dim_t)i : LLONG_MAX);
}

// A key of any other type, such as double, does not compile.
// clang-format off
#ifdef __cplusplus
extern "C++" {
static inline afx_key afx_key_of(afx_key key) { return key; }
static inline afx_key afx_key_of(af_array array) { return afx_key_of_array(array); }
static inline afx_key afx_key_of(int i) { return afx_key_of_integer(i); }
static inline afx_key afx_key_of(long i) { return afx_key_of_integer(i); }
static inline afx_key afx_key_of(long long i) { return afx_key_of_integer(i); }
static inline afx_key afx_key_of(unsigned i) { return afx_key_of_natural(i); }
static inline afx_key afx_key_of(unsigned long i) { return afx_key_of_natural(i); }
static inline afx_key afx_key_of(unsigned long long i) { return afx_key_of_natural(i); }
}
#define AFX_KEY(x) afx_key_of(x)
#else
#define AFX_KEY(x) _Generic((x), afx_key: afx_key_itself, af_array: afx_key_of_array,             \
    signed char: afx_key_of_integer, short: afx_key_of_integer, int: afx_key_of_integer,          \
    long: afx_key_of_integer, long long: afx_key_of_integer, unsigned char: afx_key_of_natural,   \
    unsigned short: afx_key_of_natural, unsigned: afx_key_of_natural,                             \
    unsigned long: afx_key_of_natural, unsigned long long: afx_key_of_natural)(x)
#endif

#define AFX_FOURTH(a, b, c, d, ...) d
#define AFX_NINTH(a, b, c, d, e, f, g, h, i, ...) i
#define AFX_KEYS(...) AFX_NINTH(__VA_ARGS__, AFX_KEYS_8, AFX_KEYS_7, AFX_KEYS_6, AFX_KEYS_5, AFX_KEYS_4, \
                                AFX_KEYS_3, AFX_KEYS_2, AFX_KEY, 0)(__VA_ARGS__)
#define AFX_KEYS_2(x, ...) AFX_KEY(x), AFX_KEY(__VA_ARGS__)
#define AFX_KEYS_3(x, ...) AFX_KEY(x), AFX_KEYS_2(__VA_ARGS__)
#define AFX_KEYS_4(x, ...) AFX_KEY(x), AFX_KEYS_3(__VA_ARGS__)
#define AFX_KEYS_5(x, ...) AFX_KEY(x), AFX_KEYS_4(__VA_ARGS__)
#define AFX_KEYS_6(x, ...) AFX_KEY(x), AFX_KEYS_5(__VA_ARGS__)
#define AFX_KEYS_7(x, ...) AFX_KEY(x), AFX_KEYS_6(__VA_ARGS__)
#define AFX_KEYS_8(x, ...) AFX_KEY(x), AFX_KEYS_7(__VA_ARGS__)
// clang-format on
/** @endcond */
