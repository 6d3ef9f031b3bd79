/**
 * @file Scopes, the kept error and numbers as operands: the hand-written base of the afx_ calls in expr.h.
 * All state is per thread. docs/expressions.md is the guide.
 */
#pragma once

#include <af/arith.h>
#include <af/data.h>
#include <af/seq.h>

#ifdef __cplusplus
extern "C++" {
#include <complex>
}
/** A complex result. */
typedef std::complex<double> afx_complex;
#else
/** A complex result. */
typedef double _Complex afx_complex;
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** Opens a scope, which owns every array that an afx_ call returns until it closes. Scopes nest. */
AFAPI void afx_begin(void);

/** Closes the innermost scope and returns the first error. Closing the outermost one clears that error. */
AFAPI af_err afx_end(void);

/** Closes the innermost scope, and returns the array under a handle that the enclosing scope owns. */
AFAPI af_array afx_return(af_array array);

/** Returns the array under a handle that no scope owns; give it to af_release_array(). */
AFAPI af_array afx_keep(af_array array);

/** Releases the innermost scope's arrays except those listed, which a loop carries to its next round. */
#define afx_carry(...) afx_carry_arrays(afx_arrays(__VA_ARGS__))

/** afx_carry(), given a count and a pointer. */
AFAPI void afx_carry_arrays(unsigned count, const af_array *arrays);

/** The first error. While there is one, afx_ calls do nothing and return null, 0 or NaN. */
AFAPI af_err afx_error(void);

/** The message of the latest kept error, or "". It outlives afx_end(), until this thread keeps another. */
AFAPI const char *afx_error_message(void);

/** Forgets the first error, so that afx_ calls work again. */
AFAPI void afx_clear_error(void);

/** Keeps an af_ call's error if it is the first. Returns whether the call succeeded. */
AFAPI bool afx_check(af_err err);

/** Puts this name at the start of the kept error's message, in place of that of the call which failed. */
AFAPI void afx_blame(const char *function);

/** Checks an af_ call and gives the array it made to the scope: afx_take(af_sum(&out, in, 0), &out). */
AFAPI af_array afx_take(af_err err, const af_array *out);

/** Checks an af_ call that wrote a real and an imaginary part, and returns the first if the second is 0. */
AFAPI double afx_take_real(af_err err, const double parts[2]);

/** The number in a real array of one element. */
AFAPI double afx_value(af_array array);

/** The results of a call that makes two arrays, in the order of the af_ function's parameters. */
typedef struct {
    af_array first;  /**< Such as the values of af_imin(). */
    af_array second; /**< Such as their positions. */
} afx_pair;

/** An array or a number. Made by AFX_OPERAND. */
typedef struct {
    bool is_array; /**< Or else a number. */
    af_dtype type; /**< Of a number: s64, u64, f32, f64, c32 or c64. */
    union {
        af_array array; /**< It also holds a complex number, as its one element. */
        long long integer;
        unsigned long long natural;
        double real;
    } as; /**< The value. */
} afx_operand;

/** A complex number of type c32 or c64 as an operand. */
AFAPI afx_operand afx_from_complex(double real, double imag, af_dtype type);

/**
 * Turns two operands into arrays; if either is a number, into arrays of one type. A number takes the
 * dimensions of shape, or, if that is null, of the other operand.
 */
AFAPI afx_pair afx_operands(afx_operand first, afx_operand second, af_array shape);

/** As afx_operands(), for functions that promote their operands: no array is cast, and no number wraps. */
AFAPI afx_pair afx_mixed_operands(afx_operand first, afx_operand second);

/** af_abs(), but an integer keeps its type. The least of a signed type wraps, to itself. */
AFAPI af_array afx_abs(af_array in);

/** af_round(), but an integer keeps its type and value. */
AFAPI af_array afx_round(af_array in);

/** af_trunc(), but an integer keeps its type and value. */
AFAPI af_array afx_trunc(af_array in);

/** af_floor(), but an integer keeps its type and value. */
AFAPI af_array afx_floor(af_array in);

/** af_ceil(), but an integer keeps its type and value. */
AFAPI af_array afx_ceil(af_array in);

#ifdef __cplusplus
}
#endif

/** @cond */
static inline afx_operand afx_from_array(af_array array) {
    afx_operand operand = {true, f32, {array}};
    return operand;
}

static inline afx_operand afx_from_integer(long long number) {
    afx_operand operand = {false, s64, {NULL}};
    operand.as.integer = number;
    return operand;
}

static inline afx_operand afx_from_natural(unsigned long long number) {
    afx_operand operand = {false, u64, {NULL}};
    operand.as.natural = number;
    return operand;
}

static inline afx_operand afx_from_double(double number) {
    afx_operand operand = {false, f64, {NULL}};
    operand.as.real = number;
    return operand;
}

static inline afx_operand afx_from_float(float number) {
    afx_operand operand = afx_from_double((double)number);
    operand.type = f32;
    return operand;
}

static inline af_array afx_blaming(const char *function, af_array result) {
    if (!result) afx_blame(function);
    return result;
}

#ifdef __cplusplus

extern "C++" {
static inline afx_complex afx_from_parts(const double parts[2]) { return afx_complex(parts[0], parts[1]); }

static inline afx_operand afx_from(af_array array) { return afx_from_array(array); }
static inline afx_operand afx_from(int number) { return afx_from_integer(number); }
static inline afx_operand afx_from(long number) { return afx_from_integer(number); }
static inline afx_operand afx_from(long long number) { return afx_from_integer(number); }
static inline afx_operand afx_from(unsigned number) { return afx_from_natural(number); }
static inline afx_operand afx_from(unsigned long number) { return afx_from_natural(number); }
static inline afx_operand afx_from(unsigned long long number) { return afx_from_natural(number); }
static inline afx_operand afx_from(float number) { return afx_from_float(number); }
static inline afx_operand afx_from(double number) { return afx_from_double(number); }
template <typename T> afx_operand afx_from(const std::complex<T> &z) {
    return afx_from_complex(z.real(), z.imag(), sizeof(T) == sizeof(float) ? c32 : c64);
}

template <typename T, size_t N> struct afx_list {
    T items[N];
    T *data() { return items; }
};

template <typename T, typename... Items> afx_list<T, sizeof...(Items)> afx_make_list(Items... items) {
    return {{static_cast<T>(items)...}};
}
}

#define AFX_OPERAND(x) afx_from(x)
#define AFX_LIST(T, ...)                                                                                     \
    (sizeof(afx_make_list<T>(__VA_ARGS__)) / sizeof(T)), afx_make_list<T>(__VA_ARGS__).data()

#else

static inline afx_complex afx_from_parts(const double parts[2]) {
    afx_complex z = parts[0];
    __imag__ z = parts[1];
    return z;
}

static inline afx_operand afx_from_c32(float _Complex z) {
    return afx_from_complex((double)__real__ z, (double)__imag__ z, c32);
}
static inline afx_operand afx_from_c64(double _Complex z) {
    return afx_from_complex(__real__ z, __imag__ z, c64);
}

// x appears once, or the text of a nested expression would double with each level. The variable that holds it
// is numbered, so that nested ones do not shadow each other.
// clang-format off
#define AFX_OPERAND(x) AFX_OPERAND_NUMBERED(x, __COUNTER__)
#define AFX_OPERAND_NUMBERED(x, n) AFX_OPERAND_IN(x, n)
#define AFX_OPERAND_IN(x, n) __extension__({                                                      \
    __auto_type afx_##n = (x);                                                                    \
    _Generic(afx_##n, af_array: afx_from_array, float: afx_from_float, double: afx_from_double,   \
             float _Complex: afx_from_c32, double _Complex: afx_from_c64,                         \
             bool: afx_from_integer, char: afx_from_integer, signed char: afx_from_integer,       \
             short: afx_from_integer, int: afx_from_integer, long: afx_from_integer,              \
             long long: afx_from_integer, unsigned char: afx_from_integer,                        \
             unsigned short: afx_from_integer, unsigned: afx_from_natural,                        \
             unsigned long: afx_from_natural, unsigned long long: afx_from_natural)(afx_##n); })
#define AFX_LIST(T, ...) (sizeof((T[]){__VA_ARGS__}) / sizeof(T)), ((T[]){__VA_ARGS__})
// clang-format on

#endif
/** @endcond */

/** Lengths, as two arguments, a count and a pointer, in af_ calls too: afx_randu(afx_dims(3, 4), f32). */
#define afx_dims(...) AFX_LIST(dim_t, __VA_ARGS__)

/** As afx_dims(), for sequences. */
#define afx_seqs(...) AFX_LIST(af_seq, __VA_ARGS__)

/** As afx_dims(), for arrays. */
#define afx_arrays(...) AFX_LIST(af_array, __VA_ARGS__)

/** Calls an element-wise function of two arrays, with broadcasting. Its errors start with `name`. */
static inline af_array afx_binary(const char *name, af_err (*function)(af_array *, af_array, af_array, bool),
                                  afx_operand lhs, afx_operand rhs) {
    if (afx_error()) return NULL;
    afx_pair in = afx_mixed_operands(lhs, rhs);
    af_array out = NULL;
    return afx_blaming(name, afx_error() ? NULL : afx_take(function(&out, in.first, in.second, true), &out));
}

/** a where cond is true, else b. Either may be a number. */
#define afx_select(cond, a, b) afx_select_operands(cond, AFX_OPERAND(a), AFX_OPERAND(b))

/** The function behind afx_select(). */
static inline af_array afx_select_operands(af_array cond, afx_operand a, afx_operand b) {
    if (afx_error()) return NULL;
    afx_pair in = afx_operands(a, b, cond);
    af_array out = NULL;
    return afx_blaming("afx_select",
                       afx_error() ? NULL : afx_take(af_select(&out, cond, in.first, in.second), &out));
}

/** in, limited to the range from lo to hi. Either may be a number. */
#define afx_clamp(in, lo, hi) afx_clamp_operands(in, AFX_OPERAND(lo), AFX_OPERAND(hi))

/** The function behind afx_clamp(). */
static inline af_array afx_clamp_operands(af_array in, afx_operand lo, afx_operand hi) {
    if (afx_error()) return NULL;
    af_array low = afx_mixed_operands(afx_from_array(in), lo).second;
    af_array high = afx_mixed_operands(afx_from_array(in), hi).second;
    af_array out = NULL;
    return afx_blaming("afx_clamp", afx_error() ? NULL : afx_take(af_clamp(&out, in, low, high, true), &out));
}
