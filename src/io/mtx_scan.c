#include "io/mtx_scan.h"

// These give NULL for all that is not plain and right.

static const char *skip_blanks(const char *at) {
    while (*at == ' ' || *at == '\t') at++;
    return at;
}

static const char *end_word(const char *at) { return (unsigned char)*at <= ' ' ? skip_blanks(at) : NULL; }

static inline const char *scan_index(const char *at, dim_t length, int *index) {
    dim_t value = 0;
    for (; *at >= '0' && *at <= '9' && value <= length; at++) value = 10 * value + *at - '0';
    *index = (int)(value - 1);
    return value >= 1 && value <= length ? end_word(at) : NULL;
}

static const char *scan_part(const ga_mtx_rules *r, const char *at, double *part) {
    at = ga_scan_decimal(at, '.', part);
    bool right = at && ga_type_holds_scanned(r->type, *part) && (!r->whole || *part == floor(*part));
    return right ? end_word(at) : NULL;
}

const char *ga_scan_mtx_entry(const void *rules, const char *line, ga_text *out) {
    const ga_mtx_rules *r = rules;
    const char *at = skip_blanks(line);
    ga_triplet e = {.real = 1};
    double imag = 0;
    if (r->coordinate && (at = scan_index(at, r->rows, &e.row))) at = scan_index(at, r->columns, &e.column);
    if (at && r->numbers > 0) at = scan_part(r, at, &e.real);
    if (at && r->numbers > 1) at = scan_part(r, at, &imag);
    if (at && *at == '\r') at++;
    // Any entry of an array file may lie on the diagonal, for all that its line tells.
    if (!at || *at != '\n' || (r->odd_diagonal && e.row == e.column)) return NULL;
    ga_keep_bytes(out, &e, sizeof e);
    if (r->numbers > 1) ga_keep_bytes(out, &imag, sizeof imag);
    return at + 1;
}
