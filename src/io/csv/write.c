#include <string.h>

#include "io/csv/cells.h"
#include "io/csv/csv.h"
#include "io/csv/text.h"
#include "io/elements.h"
#include "io/gzip.h"
#include "io/numbers.h"
#include "io/words.h"
#include "ops/data/layout.h"

static bool is_ascii(const char *const *names, dim_t count) {
    for (dim_t i = 0; i < count; i++)
        for (const char *at = names[i]; *at; at++)
            if ((unsigned char)*at > '~') return false;
    return true;
}

static void print_header(ga_text *text, const char *const *names, dim_t count, char separator) {
    // Without the mark, Excel takes a file to be in the system's own encoding.
    if (!is_ascii(names, count)) ga_printf(text, GA_UTF8_MARK);
    for (dim_t i = 0; i < count; i++) {
        ga_cell name = {.text = names[i], .end = names[i] + strlen(names[i])};
        ga_printf(text, ga_needs_apostrophe(name) ? "\"'" : "\"");
        for (const char *at = name.text; at < name.end; at++)
            ga_append(text, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        ga_printf(text, "\"%c", i + 1 < count ? separator : '\n');
    }
}

// A value that was typed with a few digits gets those back, and any other all that it needs.
static void print_real(ga_text *text, af_dtype type, const void *element, double value) {
    size_t start = text->length;
    ga_printf(text, "%.*g", type == f64 ? DBL_DIG : FLT_DIG, value);
    long double back;
    double parts[2];
    if (ga_failed()) return;
    ga_parse_number(text->data + start, type, &back);
    ga_value_parts(type, ga_value_from(type, (double)back, 0), parts);
    if (parts[0] == value) return;
    text->length = start;
    ga_print_element(text, type, element);
}

static void print_cell(ga_text *text, af_dtype type, const void *element, char decimal) {
    size_t start = text->length;
    double parts[2];
    ga_value_parts(type, ga_value_load(type, element), parts);
    // A row of empty cells would count as no row.
    if (isnan(parts[0]))
        ga_printf(text, "NaN");
    else if (ga_is_floating(type))
        print_real(text, type, element, parts[0]);
    else
        ga_print_element(text, type, element);
    char *point = ga_failed() ? NULL : strchr(text->data + start, '.');
    if (point) *point = decimal;
}

void ga_write_csv(const char *path, ga_array *x, const char *const *names, afx_csv_format format) {
    if (!format.decimal) format.decimal = '.';
    if (!format.separator)
        format.separator = ga_has_extension(path, ".tsv") ? '\t' : format.decimal == ',' ? ';' : ',';
    ga_allow_long_double();
    const char *values = ga_elements_on_host(ga_swap_axes(x, 0, 1));
    ga_file *file = ga_create_deflating(path, AF_ERR_ARG);
    ga_text text = {0};
    dim_t columns = x->dims[1];
    if (names) print_header(&text, names, columns, format.separator);
    for (dim_t i = 0; i < x->count && !ga_failed(); i++) {
        print_cell(&text, x->type, values + (size_t)i * ga_size(x->type), format.decimal);
        ga_append(&text, (i + 1) % columns ? &format.separator : "\n", 1);
        ga_write_batch(file, &text);
    }
    ga_commit_text(file, &text);
}
