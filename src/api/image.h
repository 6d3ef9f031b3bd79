// Checks that the image functions share.
#pragma once

#include "api/checks.h"

// It has elements, and at most this many dimensions.
static inline bool ga_in_rank(const ga_array *x, const char *name, int most, af_err code) {
    return ga_check(x->count && ga_ndims(x->shape) <= most, code,
                    "%s is %s; expected some elements, in at most %d dimensions", name, GA_TEXT_OF(x->shape),
                    most);
}

static inline ga_array *ga_in_image(af_array handle, const char *name) {
    ga_array *x = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    return ga_in_real(x, name, AF_ERR_TYPE) ? x : ga_none();
}

#define ga_in_finite(number)                                                                                 \
    ga_check(__builtin_isfinite(number), AF_ERR_ARG, "%s is %g; expected a finite number", #number,          \
             (double)(number))
#define ga_in_positive(number)                                                                               \
    ga_check((number) > 0 && __builtin_isfinite((double)(number)), AF_ERR_ARG,                               \
             "%s is %g; expected a positive number", #number, (double)(number))
