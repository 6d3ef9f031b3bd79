// The run-time part of the afx_ expression layer. It runs between API calls, as the user's code does.

#include "api/scope.h"

#include <gpuarray.h>

#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#include "api/entry.h"

typedef struct {
    af_array array;
    unsigned depth; // Of the owning scope. With this tag, opening a scope allocates nothing and cannot fail.
} owned_array;

typedef struct {
    owned_array *owned;
    size_t count, capacity;
    unsigned depth;
    af_err error;
    const char *message;
    char *heap_message; // The message, when it came from af_get_last_error().
} scope_stack;

static _Thread_local scope_stack stack;
static pthread_key_t exit_key;
static bool has_exit_key;

static void release_from(scope_stack *s, unsigned depth) {
    if (!s->count || s->owned[s->count - 1].depth < depth) return;
    ga_begin("afx_end");
    while (s->count && s->owned[s->count - 1].depth >= depth) ga_release_array(s->owned[--s->count].array);
    ga_end();
}

static void on_thread_exit(void *state) {
    scope_stack *s = state;
    release_from(s, 0);
    free(s->owned);
    if (s->heap_message) af_free_host(s->heap_message);
    *s = (scope_stack){0};
}

static void make_exit_key(void) { has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0; }

static void clean_up_at_thread_exit(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_exit_key);
    if (has_exit_key) pthread_setspecific(exit_key, &stack);
}

static void fail(af_err error, const char *message) {
    if (stack.error) return;
    stack.error = error;
    stack.message = message;
}

bool afx_check(af_err err) {
    if (err && !stack.error) {
        char *message = NULL;
        dim_t length = 0;
        af_get_last_error(&message, &length);
        if (stack.heap_message) af_free_host(stack.heap_message);
        stack.heap_message = message;
        clean_up_at_thread_exit();
        fail(err, length ? message : af_err_to_string(err));
    }
    return !err;
}

void afx_blame(const char *function) {
    const char *rest = stack.error && function ? strstr(stack.message, ": ") : NULL;
    char *message = NULL;
    if (!rest || asprintf(&message, "%s%s", function, rest) < 0) return;
    free(stack.heap_message);
    stack.message = stack.heap_message = message;
    clean_up_at_thread_exit();
}

af_err afx_error(void) { return stack.error; }

const char *afx_error_message(void) { return stack.message ? stack.message : ""; }

void afx_clear_error(void) { stack.error = AF_SUCCESS; }

static bool in_scope(void) {
    if (!stack.depth) fail(AF_ERR_ARG, "afx: no scope is open on this thread; call afx_begin() first");
    return stack.depth != 0;
}

static bool make_room(scope_stack *s) {
    if (s->count < s->capacity) return true;
    size_t capacity = s->capacity ? 2 * s->capacity : 64;
    owned_array *owned = realloc(s->owned, capacity * sizeof *owned);
    if (!owned) {
        fail(AF_ERR_NO_MEM, "afx: no host memory for the scope's list of arrays");
        return false;
    }
    s->owned = owned;
    s->capacity = capacity;
    clean_up_at_thread_exit();
    return true;
}

af_array afx_take(af_err err, const af_array *out) {
    if (err && !afx_check(err)) return NULL;
    if (!out) {
        fail(AF_ERR_ARG, "afx_take: out is null; expected the address of the call's result");
        return NULL;
    }
    scope_stack *s = GA_PINNED(stack);
    if ((!s->depth && !in_scope()) || !make_room(s)) {
        af_release_array(*out);
        return NULL;
    }
    s->owned[s->count++] = (owned_array){*out, s->depth};
    ga_set_scoped(*out, true);
    return *out;
}

void afx_begin(void) { stack.depth++; }

static void close_scope(void) {
    if (in_scope()) release_from(&stack, stack.depth--);
}

af_err afx_end(void) {
    close_scope();
    af_err error = stack.error;
    if (!stack.depth) afx_clear_error();
    return error;
}

ga_outer_scopes ga_open_own_scope(void) {
    ga_outer_scopes outer = {stack.depth++, stack.error, stack.message, stack.heap_message};
    stack.error = AF_SUCCESS;
    stack.message = stack.heap_message = NULL;
    return outer;
}

void ga_close_own_scope(ga_outer_scopes outer) {
    release_from(&stack, outer.depth + 1);
    if (stack.heap_message) af_free_host(stack.heap_message);
    stack.depth = outer.depth;
    stack.error = outer.error;
    stack.message = outer.message;
    stack.heap_message = outer.heap_message;
}

af_array afx_keep(af_array array) {
    af_array kept = NULL;
    if (!stack.error) afx_check(af_retain_array(&kept, array));
    return kept;
}

af_array afx_return(af_array array) {
    af_array kept = afx_keep(array);
    close_scope();
    kept = kept ? afx_take(AF_SUCCESS, &kept) : NULL;
    ga_set_scoped(kept, false);
    return kept;
}

static bool is_listed(af_array array, unsigned count, const af_array *arrays) {
    for (unsigned i = 0; i < count; i++)
        if (arrays[i] == array) return true;
    return false;
}

void afx_carry_arrays(unsigned count, const af_array *arrays) {
    if (count && !arrays) {
        fail(AF_ERR_ARG, "afx_carry_arrays: arrays is null; expected count handles");
        return;
    }
    if (!in_scope()) return;
    scope_stack *s = &stack;
    size_t kept = s->count;
    while (kept && s->owned[kept - 1].depth == s->depth) kept--;
    GA_BEGIN();
    for (size_t i = kept; i < s->count; i++) {
        if (is_listed(s->owned[i].array, count, arrays))
            s->owned[kept++] = s->owned[i];
        else
            ga_release_array(s->owned[i].array);
    }
    ga_end();
    s->count = kept;
    for (unsigned i = 0; i < count; i++) ga_set_scoped(arrays[i], false);
}

// These two run between calls, where the caller's floating-point environment would apply.
static double as_double(af_dtype type, ga_value value) {
    double parts[2];
    ga_fp_env callers = ga_fp_set_default();
    ga_value_parts(type, value, parts);
    ga_fp_restore(callers);
    return parts[0];
}

static bool is_real(const double parts[2]) {
    ga_fp_env callers = ga_fp_set_default();
    volatile bool real = parts[1] == 0 || (isnan(parts[0]) && isnan(parts[1]));
    ga_fp_restore(callers);
    return real;
}

double afx_take_real(af_err err, const double parts[2]) {
    if (!afx_check(err)) return NAN;
    if (!parts)
        fail(AF_ERR_ARG, "afx_take_real: parts is null; expected the call's two results");
    else if (!is_real(parts))
        fail(AF_ERR_TYPE, "afx: the result is complex; use the form whose name ends in _complex");
    else
        return parts[0];
    return NAN;
}

double afx_value(af_array array) {
    dim_t elements = afx_get_elements(array);
    if (elements != 1) fail(AF_ERR_SIZE, "afx_value: array must have exactly one element");
    af_dtype type = afx_get_type(array);
    if (type == c32 || type == c64) fail(AF_ERR_TYPE, "afx_value: array is complex; expected a real type");

    // Narrow types are widened on the device, so that the host reads only the types that C has everywhere.
    afx_begin();
    if (type != f32 && type != f64 && type != s32 && type != u32 && type != s64 && type != u64) {
        type = f32;
        array = afx_cast(array, type);
    }
    ga_value value = {.c64 = {0, 0}};
    afx_get_scalar(&value, array);
    close_scope();
    return stack.error ? NAN : as_double(type, value);
}

static bool holds(af_dtype type, afx_operand integer) {
    static const struct {
        int64_t least;
        uint64_t most;
    } range[] = {
        [s8] = {INT8_MIN, INT8_MAX},    [u8] = {0, UINT8_MAX},   [s16] = {INT16_MIN, INT16_MAX},
        [u16] = {0, UINT16_MAX},        [u32] = {0, UINT32_MAX}, [s32] = {INT32_MIN, INT32_MAX},
        [s64] = {INT64_MIN, INT64_MAX}, [u64] = {0, UINT64_MAX},
    };
    bool negative = integer.type == s64 && integer.as.integer < 0;
    return negative ? integer.as.integer >= range[type].least : integer.as.natural <= range[type].most;
}

// A double counts as a float on a device that has none.
static af_dtype real_type(af_dtype number) {
    if (number != f64 || stack.error) return number;
    ga_begin("af_get_dbl_support");
    bool doubles = ga_this_device()->doubles;
    afx_check(ga_end());
    return doubles ? f64 : f32;
}

// The type in which a number meets an array.
static af_dtype common_type(afx_operand number, af_dtype array) {
    if (ga_is_complex(number.type))
        return ga_is_floating(array) ? ga_promote(array, c32)
                                     : ga_promote(real_type(ga_types[number.type].part), c32);
    if (ga_is_floating(array)) return array;
    if (ga_is_floating(number.type)) return real_type(number.type);
    if (array == u64 || (array != b8 && holds(array, number))) return array;
    if (array != u32 && holds(s32, number)) return s32;
    return holds(s64, number) ? s64 : u64;
}

// The type in which two numbers meet.
static af_dtype number_type(afx_operand a, afx_operand b) {
    if (ga_types[a.type].part == f64 || ga_types[b.type].part == f64)
        return ga_promote(real_type(f64), ga_is_complex(a.type) || ga_is_complex(b.type) ? c32 : f32);
    return common_type(b, common_type(a, s32));
}

static double value_of(afx_operand number) {
    if (number.type != s64 && number.type != u64) return number.as.real;
    return as_double(number.type, (ga_value){.u64 = number.as.natural});
}

afx_operand afx_from_complex(double real, double imag, af_dtype type) {
    af_dtype held = ga_promote(real_type(type == c32 ? f32 : f64), c32);
    return (afx_operand){.type = held, .as.array = afx_constant_complex(real, imag, afx_dims(1), held)};
}

// A complex number stays one element, which broadcasts.
static af_array make_array(afx_operand x, af_dtype type, const ga_shape *shape) {
    if (x.is_array || ga_is_complex(x.type))
        return afx_get_type(x.as.array) == type ? x.as.array : afx_cast(x.as.array, type);
    unsigned rank = (unsigned)ga_rank(*shape);
    if (type == s64) return afx_constant_long(x.as.integer, rank, shape->dims);
    if (type == u64) return afx_constant_ulong(x.as.natural, rank, shape->dims);
    return afx_constant(value_of(x), rank, shape->dims, type);
}

// Both of af_get_type() and af_get_dims(), in one call.
static ga_form form_of(af_array arr) {
    if (stack.error) return (ga_form){.shape = GA_SHAPE(1)};
    ga_begin("af_get_dims");
    ga_form form = ga_in_form(arr);
    afx_check(ga_end());
    return form;
}

afx_pair afx_operands(afx_operand first, afx_operand second, af_array shape) {
    if (first.is_array && second.is_array) return (afx_pair){first.as.array, second.as.array};

    af_dtype type;
    if (first.is_array || second.is_array) {
        af_array array = first.is_array ? first.as.array : second.as.array;
        type = common_type(first.is_array ? second : first, afx_get_type(array));
        if (!shape) shape = array;
    } else {
        type = number_type(first, second);
    }
    ga_shape lengths = shape ? form_of(shape).shape : GA_SHAPE(1);
    afx_pair pair;
    pair.first = make_array(first, type, &lengths);
    pair.second = make_array(second, type, &lengths);
    return pair;
}

// The number as an array that promotes to `type`. Where that would wrap or overflow it, it is s64.
static af_array make_promotable(afx_operand number, af_dtype type, const ga_shape *shape) {
    enum { GREATEST_HALF = 65504 };
    if (type == u64 && value_of(number) < 0) return make_array(number, s64, shape);
    if (type == f16 && fabs(value_of(number)) > GREATEST_HALF && fabs(value_of(number)) < 0x1p63)
        return afx_constant_long(llround(value_of(number)), (unsigned)ga_rank(*shape), shape->dims);
    return make_array(number, type, shape);
}

afx_pair afx_mixed_operands(afx_operand first, afx_operand second) {
    if (first.is_array && second.is_array) return (afx_pair){first.as.array, second.as.array};

    if (!first.is_array && !second.is_array) {
        af_dtype type = number_type(first, second);
        af_array made = make_promotable(first, type, &GA_SHAPE(1));
        return (afx_pair){made, make_promotable(second, type, &GA_SHAPE(1))};
    }
    af_array array = first.is_array ? first.as.array : second.as.array;
    afx_operand number = first.is_array ? second : first;
    ga_form form = form_of(array);
    af_array made = make_promotable(number, common_type(number, form.type), &form.shape);
    return first.is_array ? (afx_pair){array, made} : (afx_pair){made, array};
}

// An integer is its own result, under a new handle. A null handle is left for `function` to report.
static af_array rounded(const char *name, af_err (*function)(af_array *, af_array), af_array in) {
    if (stack.error) return NULL;
    bool integer = in && afx_is_integer(in);
    af_array out = NULL;
    return afx_blaming(name, integer || stack.error ? afx_cast(in, afx_get_type(in))
                                                    : afx_take(function(&out, in), &out));
}

af_array afx_round(af_array in) { return rounded(__func__, af_round, in); }
af_array afx_trunc(af_array in) { return rounded(__func__, af_trunc, in); }
af_array afx_floor(af_array in) { return rounded(__func__, af_floor, in); }
af_array afx_ceil(af_array in) { return rounded(__func__, af_ceil, in); }

af_array afx_abs(af_array in) {
    if (stack.error) return NULL;
    bool is_signed = in && ga_types[afx_get_type(in)].family == GA_SIGNED;
    return afx_blaming(__func__, is_signed ? afx_maxof(in, afx_sub(0, in)) : rounded(__func__, af_abs, in));
}
