// Checks of an argument's type and shape, with a message that names it, and the reading of numbers.
#pragma once

#include <math.h>

#include "api/entry.h"

static inline bool ga_in_takes(const ga_array *x, const char *name, bool taken, const char *expected) {
    return ga_check(taken, AF_ERR_TYPE, "%s is %s; expected %s", name, ga_types[x->type].name, expected);
}

static inline bool ga_in_real(const ga_array *x, const char *name, af_err code) {
    return ga_check(!ga_is_complex(x->type), code, "%s is %s; expected a real type", name,
                    ga_types[x->type].name);
}

static inline bool ga_in_same_type(const ga_array *a, const char *first, const ga_array *b,
                                   const char *second) {
    return ga_check(a->type == b->type, AF_ERR_ARG, "%s is %s and %s is %s; expected one type", first,
                    ga_types[a->type].name, second, ga_types[b->type].name);
}

// Each length must match or, with `broadcast`, be 1 in either.
static inline bool ga_in_shapes(const ga_array *a, const char *first, const ga_array *b, const char *second,
                                bool broadcast) {
    bool fit = true;
    for (int d = 0; d < ga_max(a->rank, b->rank); d++)
        fit &= a->dims[d] == b->dims[d] || (broadcast && (a->dims[d] == 1 || b->dims[d] == 1));
    return ga_check(fit, AF_ERR_SIZE, "%s is %s and %s is %s; each length must match%s", first,
                    GA_TEXT_OF(a->shape), second, GA_TEXT_OF(b->shape), broadcast ? " or be 1" : "");
}

// The same, but only `part` may be repeated.
static inline bool ga_in_fills(const ga_array *part, const char *first, const ga_array *whole,
                               const char *second) {
    bool fit = true;
    for (int d = 0; d < GA_RANK; d++) fit &= part->dims[d] == whole->dims[d] || part->dims[d] == 1;
    return ga_check(fit, AF_ERR_SIZE, "%s is %s; each length must be 1 or match %s, which is %s", first,
                    GA_TEXT_OF(part->shape), second, GA_TEXT_OF(whole->shape));
}

// A user's number as an element. It converts as in a cast, except that a negative integer wraps in an
// unsigned type if the signed one of that size holds it: -1 is how programs set every bit.
static inline ga_value ga_in_value(af_dtype type, double number) {
    bool wraps = ga_types[type].family == GA_UNSIGNED && number < 0 && number == floor(number) &&
                 number >= -ldexp(0.5, 8 * (int)ga_size(type));
    return wraps ? ga_value_load(type, &(int64_t){(int64_t)number}) : ga_value_from(type, number, 0);
}

// The same as an array of one element, which broadcasts.
static inline ga_array *ga_in_number(af_dtype type, double number) {
    return ga_constant(type, GA_SHAPE(1), ga_in_value(type, number));
}

// As ga_return_parts(), for a number that is on the host already.
static inline af_err ga_return_number(double *real, double *imag, const double parts[2]) {
    if (!ga_given(real)) return ga_end();
    *real = parts[0];
    if (imag) *imag = parts[1];
    return ga_end();
}
