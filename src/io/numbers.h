// Numbers to and from text, whatever the program's locale. A reader calls ga_allow_long_double() first.
#pragma once

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "core/types.h"

// Reads a sign, digits around the decimal mark and an exponent, rounded correctly, and returns where they
// end. It is the quick way, and gives NULL for all else and for a few hard cases. It may load up to
// GA_FILE_PADDING bytes from that end on.
const char *ga_scan_decimal(const char *text, char mark, double *value);

typedef enum { GA_IS_NUMBER, GA_NOT_NUMBER, GA_NOT_HELD } ga_parsed;
// Reads a whole string as strtod() does, or with Fortran's D for E, and tells whether `type` holds it.
ga_parsed ga_parse_number(char *text, af_dtype type, long double *value);

// A floating type holds what does not overflow it, and the others only their own values.
bool ga_type_holds(af_dtype type, long double value);
// The same for a result of ga_scan_decimal(). It is false too for integers that a double may have rounded.
static inline bool ga_type_holds_scanned(af_dtype type, double value) {
    af_dtype part = ga_types[type].part;
    if (part == f64 || (part == f32 && fabs(value) <= FLT_MAX)) return true;
    return fabs(value) < 0x1p53 && ga_type_holds(type, value);
}

// The host holds elements in the type that they compute in.
static inline size_t ga_host_size(af_dtype type) { return ga_size(ga_types[type].compute); }

// ga_append() for a few bytes that are no text.
static inline void ga_keep_bytes(ga_text *list, const void *bytes, size_t count) {
    if (list->length + count >= list->capacity) {
        ga_append(list, bytes, count);
        return;
    }
    memcpy(list->data + list->length, bytes, count);
    list->length += count;
}

// These append an element of ga_host_size(), which the type must hold.
void ga_keep_number(ga_text *list, af_dtype type, long double real, long double imag);
static inline void ga_keep_real(ga_text *list, af_dtype type, double value) {
    if (type == f64)
        ga_keep_bytes(list, &value, sizeof value);
    else if (type == f32)
        ga_keep_bytes(list, &(float){(float)value}, sizeof(float));
    else
        ga_keep_number(list, type, value, 0);
}

// Prints an element with enough digits to tell it from its neighbours. A space parts a complex one.
void ga_print_element(ga_text *text, af_dtype type, const void *element);
