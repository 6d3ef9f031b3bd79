#include "io/mtx.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/graph.h"
#include "io/bulk.h"
#include "io/gzip.h"
#include "io/lookahead.h"
#include "io/mtx_scan.h"
#include "io/words.h"

typedef enum { REAL, COMPLEX, INTEGER, PATTERN } field;
typedef enum { GENERAL, SYMMETRIC, SKEW, HERMITIAN } symmetry;

// CSR has a start for every row, so entries must vouch for the rows beyond the free ones.
enum { FREE_ROWS = 1 << 25, ROWS_PER_ENTRY = 16 };

typedef struct {
    ga_words file;
    af_dtype type;
    bool coordinate;
    field field;
    symmetry symmetry;
    dim_t rows, columns, entries;
    dim_t done;          // of the entries
    ga_lookahead *ahead; // or NULL
    ga_mtx_rules rules;
} reader;

// Wide enough for any f64 and any 64-bit integer.
typedef struct {
    long double real, imag;
} number;

typedef struct {
    dim_t row, column; // from 0
    number value;
} entry;

#define refuse(r, ...) ga_fail_line(&(r)->file, AF_ERR_ARG, __VA_ARGS__)

// The position of a banner's word among `names`, which end with a null.
static int choice(reader *r, int word, const char *expected, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (strcasecmp(r->file.words[word], names[i]) == 0) return i;
    refuse(r, "the banner has \"%.40s\"; expected %s", r->file.words[word], expected);
    return 0;
}

static bool read_banner(reader *r) {
    if (!ga_next_line(&r->file))
        return ga_fail(AF_ERR_ARG, "%s, line 1: the file is empty", r->file.source->path);
    const char *first = r->file.words[0];
    if (strncmp(first, "\xef\xbb\xbf", 3) == 0) first += 3;
    if (strcasecmp(first, "%%MatrixMarket") != 0 && strcasecmp(first, "%MatrixMarket") != 0)
        return refuse(r, "expected the banner, which starts with %%%%MatrixMarket, but found \"%.40s\"",
                      first);
    if (r->file.count != 5)
        return refuse(
            r, "expected the banner to be %%%%MatrixMarket matrix FORMAT FIELD SYMMETRY, but it has %d words",
            r->file.count);
    choice(r, 1, "matrix", (const char *[]){"matrix", NULL});
    r->coordinate = choice(r, 2, "coordinate or array", (const char *[]){"array", "coordinate", NULL});
    // The last two are other programs' words, and SciPy writes one of them.
    static const char *const words[] = {"real",   "complex",          "integer", "pattern",
                                        "double", "unsigned-integer", NULL};
    static const field fields[] = {REAL, COMPLEX, INTEGER, PATTERN, REAL, INTEGER};
    r->field = fields[choice(r, 3, "real, complex, integer or pattern", words)];
    r->symmetry = choice(r, 4, "general, symmetric, skew-symmetric or hermitian",
                         (const char *[]){"general", "symmetric", "skew-symmetric", "hermitian", NULL});
    r->file.comment = '%';

    const char *name = ga_types[r->type].name;
    if (r->field == PATTERN && !r->coordinate) refuse(r, "an array file cannot be a pattern");
    if (r->field == COMPLEX && !ga_is_complex(r->type))
        ga_fail_line(&r->file, AF_ERR_TYPE, "the matrix is complex, but type is %s; expected c32 or c64",
                     name);
    if (r->coordinate && (!ga_is_floating(r->type) || r->type == f16))
        ga_fail_line(&r->file, AF_ERR_TYPE,
                     "the matrix is sparse, but type is %s; expected f32, f64, c32 or c64", name);
    return !ga_failed();
}

static bool has_words(reader *r, int count, const char *expected) {
    return r->file.count == count ||
           refuse(r, "expected %s, which is %d %s, but found %d, starting with \"%.40s\"", expected, count,
                  count == 1 ? "number" : "numbers", r->file.count, r->file.words[0]);
}

static dim_t whole(reader *r, int word, const char *what, dim_t least, dim_t most) {
    char *end;
    dim_t value = strtoll(r->file.words[word], &end, 10);
    if (!*end && value >= least && value <= most) return value;
    refuse(r, "%s is \"%.40s\"; expected a whole number from %lld to %lld", what, r->file.words[word], least,
           most);
    return least;
}

static bool read_sizes(reader *r) {
    if (!ga_next_line(&r->file)) return refuse(r, "the file ends before the matrix's size");
    if (!has_words(r, 2 + r->coordinate, r->coordinate ? "rows, columns and entries" : "rows and columns"))
        return false;
    r->rows = whole(r, 0, "the number of rows", 0, INT32_MAX - 1);
    r->columns = whole(r, 1, "the number of columns", 0, INT32_MAX - 1);
    if (r->symmetry != GENERAL && r->rows != r->columns)
        refuse(r, "the matrix is %lld by %lld, but its symmetry needs it to be square", r->rows, r->columns);
    if (!r->coordinate) {
        dim_t below = r->rows * (r->rows - 1) / 2;
        r->entries = r->symmetry == GENERAL ? r->rows * r->columns
                     : r->symmetry == SKEW  ? below
                                            : below + r->rows;
        return !ga_failed();
    }
    r->entries = whole(r, 2, "the number of entries", 0, INT32_MAX);
    if (r->rows > FREE_ROWS + ROWS_PER_ENTRY * r->entries)
        refuse(r, "%lld rows are too many for %lld entries; the limit is %d, and %d more for each entry",
               r->rows, r->entries, FREE_ROWS, ROWS_PER_ENTRY);
    return !ga_failed();
}

static long double scalar(reader *r, int word) {
    char *text = r->file.words[word];
    long double value;
    ga_parsed parsed = ga_parse_number(text, r->type, &value);
    if (parsed == GA_NOT_NUMBER)
        refuse(r, "\"%.40s\" is not a number%s", text,
               strchr(text, ',') ? "; decimals follow a point, not a comma" : "");
    else if (r->field == INTEGER && value != floorl(value))
        refuse(r, "\"%.40s\" is not an integer, as the banner says", text);
    else if (parsed == GA_NOT_HELD)
        refuse(r, "%.40s cannot be held in %s", text, ga_types[r->type].name);
    return value;
}

static number read_number(reader *r, int word, bool diagonal) {
    if (r->field == PATTERN) return (number){1, 0};
    number x = {scalar(r, word), 0};
    if (r->field == COMPLEX) x.imag = scalar(r, word + 1);
    if (diagonal && r->symmetry == SKEW && (x.real != 0 || x.imag != 0))
        refuse(r, "the diagonal of a skew-symmetric matrix must be zero");
    if (diagonal && r->symmetry == HERMITIAN && x.imag != 0)
        refuse(r, "the diagonal of a hermitian matrix must be real");
    return x;
}

// Subtracting leaves no negative zeros.
static number mirror(const reader *r, number x) {
    if (r->symmetry == SKEW) x.real = 0 - x.real;
    if (r->symmetry != SYMMETRIC) x.imag = 0 - x.imag;
    return x;
}

static int numbers_in_entry(const reader *r) { return r->field == PATTERN ? 0 : r->field == COMPLEX ? 2 : 1; }

static size_t scanned_bytes(const reader *r) {
    return sizeof(ga_triplet) + (r->field == COMPLEX) * sizeof(double);
}

static void start_entries(reader *r) {
    enum { USUAL_LINE = 32, LEAST_BUFFER = 1 << 12 };
    dim_t wanted = LEAST_BUFFER + USUAL_LINE * ga_min(r->entries, GA_LOOKAHEAD_BYTES);
    ga_file *buffered = ga_file_buffered(r->file.source, (size_t)ga_min(wanted, GA_LOOKAHEAD_BYTES));
    if (buffered) r->file.source = buffered;
    r->rules = (ga_mtx_rules){.type = r->type,
                              .rows = r->rows,
                              .columns = r->columns,
                              .coordinate = r->coordinate,
                              .numbers = numbers_in_entry(r),
                              .whole = r->field == INTEGER,
                              .odd_diagonal = r->symmetry == SKEW || r->symmetry == HERMITIAN};
    r->ahead = ga_lookahead_new(ga_scan_mtx_entry, &r->rules, scanned_bytes(r));
}

// No more than the file has room for, whatever it claims.
static size_t likely_entries(const reader *r) {
    return (size_t)ga_min(r->entries, r->file.source->status.st_size / 2);
}

// Passes the plain entries that come next, if any. The caller counts their lines.
static ga_scanned next_plain_entries(reader *r) {
    ga_file *source = r->file.source;
    if (!r->ahead || ga_file_peek(source) == EOF) return (ga_scanned){0};
    ga_scanned plain = ga_scan_ahead(r->ahead, (const char *)source->buffer + source->next,
                                     source->end - source->next, ga_file_position(source));
    if (plain.lines > r->entries - r->done) {
        r->ahead = NULL; // the slow way finds the one too many
        return (ga_scanned){0};
    }
    source->next += (size_t)plain.length;
    r->done += plain.lines;
    return plain;
}

static inline entry scanned_entry(const reader *r, const ga_scanned *plain, dim_t index) {
    const ga_triplet *e = (const ga_triplet *)(plain->out.data + index * scanned_bytes(r));
    return (entry){e->row, e->column, {e->real, r->field == COMPLEX ? *(const double *)(e + 1) : 0}};
}

// Reads any entry, and after the last one checks that no other follows. In an array file, the caller says
// where it lies.
static bool next_entry(reader *r, entry *e) {
    bool more = ga_next_line(&r->file);
    if (r->done == r->entries)
        return more && refuse(r, "more entries than the %lld that the size calls for", r->done);
    if (!more) return refuse(r, "the file ends after %lld of its %lld entries", r->done, r->entries);
    if (!has_words(r, 2 * r->coordinate + numbers_in_entry(r), "an entry")) return false;
    if (r->coordinate) {
        e->row = whole(r, 0, "the row", 1, r->rows) - 1;
        e->column = whole(r, 1, "the column", 1, r->columns) - 1;
    }
    e->value = read_number(r, 2 * r->coordinate, e->row == e->column);
    r->done++;
    return !ga_failed();
}

// Symmetric storage is the lower triangle by columns. Each value is kept with its mirror image after it.
static const void *unfold(const reader *r, const char *next) {
    size_t size = ga_host_size(r->type), n = (size_t)r->rows;
    char *full = ga_temp(n * n * size + 1);
    for (size_t column = 0; full && column < n; column++) {
        for (size_t row = column + (r->symmetry == SKEW); row < n; row++, next += 2 * size) {
            memcpy(full + (row * n + column) * size, next + size, size);
            memcpy(full + (column * n + row) * size, next, size);
        }
    }
    return full;
}

// Keeps the entry's value, and moves it on to the next place.
static inline void keep_element(reader *r, ga_text *values, entry *e) {
    ga_keep_number(values, r->type, e->value.real, e->value.imag);
    if (r->symmetry == GENERAL) return;
    number image = mirror(r, e->value);
    if (ga_type_holds(r->type, image.real))
        ga_keep_number(values, r->type, image.real, image.imag);
    else
        refuse(r, "the entry's negative cannot be held in %s", ga_types[r->type].name);
    if (++e->row == r->rows) e->row = ++e->column + (r->symmetry == SKEW);
}

static void keep_plain_elements(reader *r, ga_text *values, const ga_scanned *plain, entry *e) {
    if (r->symmetry == GENERAL && r->field != COMPLEX) {
        const ga_triplet *entries = (const ga_triplet *)plain->out.data;
        for (dim_t i = 0; i < plain->lines; i++) ga_keep_real(values, r->type, entries[i].real);
        r->file.line += plain->lines;
        return;
    }
    for (dim_t i = 0; i < plain->lines; i++) {
        r->file.line++;
        e->value = scanned_entry(r, plain, i).value;
        keep_element(r, values, e);
    }
}

static ga_array *read_dense(reader *r) {
    ga_text values = {0};
    ga_expect_bytes(&values, likely_entries(r) * (r->symmetry == GENERAL ? 1 : 2) * ga_host_size(r->type));
    entry e = {.row = r->symmetry == SKEW};
    while (!ga_failed()) {
        ga_scanned plain = next_plain_entries(r);
        if (plain.lines)
            keep_plain_elements(r, &values, &plain, &e);
        else if (next_entry(r, &e))
            keep_element(r, &values, &e);
        else
            break;
    }
    const void *data = r->symmetry == GENERAL || ga_failed() ? values.data : unfold(r, values.data);
    ga_array *x = ga_from_host(ga_types[r->type].compute, GA_SHAPE(r->rows, r->columns), data);
    free(values.data);
    return ga_cast(x, r->type);
}

static inline void keep_entry(const reader *r, ga_triplets *list, entry e) {
    ga_add_triplet(list, (ga_triplet){(int)e.row, (int)e.column, (double)e.value.real}, (double)e.value.imag,
                   r->file.line);
    if (!list->mirrored || e.row == e.column) return;
    number image = mirror(r, e.value);
    ga_add_triplet(list, (ga_triplet){(int)e.column, (int)e.row, (double)image.real}, (double)image.imag,
                   -r->file.line);
}

static void keep_plain_entries(reader *r, ga_triplets *list, const ga_scanned *plain) {
    if (!list->mirrored && !ga_is_complex(r->type)) {
        ga_append(&list->entries, plain->out.data, plain->out.length);
        r->file.line += plain->lines;
        return;
    }
    for (dim_t i = 0; i < plain->lines; i++) {
        r->file.line++;
        keep_entry(r, list, scanned_entry(r, plain, i));
    }
}

static ga_sparse *read_sparse(reader *r) {
    ga_triplets list = {
        .type = r->type, .rows = r->rows, .columns = r->columns, .mirrored = r->symmetry != GENERAL};
    ga_expect_triplets(&list, likely_entries(r) * (list.mirrored ? 2 : 1));
    while (!ga_failed()) {
        ga_scanned plain = next_plain_entries(r);
        entry e = {0};
        if (plain.lines)
            keep_plain_entries(r, &list, &plain);
        else if (next_entry(r, &e))
            keep_entry(r, &list, e);
        else
            break;
    }
    if (ga_triplet_count(&list) > INT32_MAX) refuse(r, "both triangles have more than %d entries", INT32_MAX);
    ga_sparse *x = ga_failed() ? ga_no_sparse() : ga_compress_triplets(&list);
    ga_free_triplets(&list);
    if (!list.clash[0]) return x;
    r->file.line = list.clash[1];
    refuse(r,
           "the entry is the mirror image of that on line %lld; list one triangle, or make the banner say "
           "general",
           list.clash[0]);
    return x;
}

ga_mtx ga_read_mtx(const char *path, af_dtype type) {
    reader r = {.file = {.source = ga_open_inflating(path, AF_ERR_ARG)}, .type = type};
    ga_mtx x = {0};
    if (!r.file.source) return x;
    ga_allow_long_double();
    // The host's locale may have another lower case for I.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (ga_check(plain, AF_ERR_NO_MEM, "out of host memory")) {
        locale_t own = uselocale(plain);
        if (read_banner(&r) && read_sizes(&r)) {
            start_entries(&r);
            x = r.coordinate ? (ga_mtx){.sparse = read_sparse(&r)} : (ga_mtx){.dense = read_dense(&r)};
        }
        uselocale(own);
    }
    if (plain) freelocale(plain);
    return ga_failed() ? (ga_mtx){0} : x;
}
