#include "io/mtx.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/graph.h"
#include "io/gzip.h"
#include "io/triplets.h"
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

// These scan a line straight from the file's buffer. They give NULL for all that is not plain and right.

static const char *skip_blanks(const char *at) {
    while (*at == ' ' || *at == '\t') at++;
    return at;
}

static const char *end_word(const char *at) { return (unsigned char)*at <= ' ' ? skip_blanks(at) : NULL; }

static const char *scan_index(const char *at, dim_t length, dim_t *index) {
    dim_t value = 0;
    for (; *at >= '0' && *at <= '9' && value <= length; at++) value = 10 * value + *at - '0';
    *index = value - 1;
    return value >= 1 && value <= length ? end_word(at) : NULL;
}

static const char *scan_part(const reader *r, const char *at, double *part) {
    at = ga_scan_decimal(at, '.', part);
    bool right =
        at && ga_type_holds_scanned(r->type, *part) && (r->field != INTEGER || *part == floor(*part));
    return right ? end_word(at) : NULL;
}

static bool scan_entry(reader *r, entry *e) {
    ga_file *source = r->file.source;
    const char *start = (const char *)source->buffer + source->next, *at = skip_blanks(start);
    double parts[] = {1, 0};
    if (r->coordinate && (at = scan_index(at, r->rows, &e->row))) at = scan_index(at, r->columns, &e->column);
    for (int i = 0; at && i < numbers_in_entry(r); i++) at = scan_part(r, at, &parts[i]);
    if (at && *at == '\r') at++;
    bool has_rules = e->row == e->column && (r->symmetry == SKEW || r->symmetry == HERMITIAN);
    if (!at || *at != '\n' || has_rules) return false;
    source->next += (size_t)(at + 1 - start);
    r->file.line++;
    e->value = (number){parts[0], parts[1]};
    return true;
}

// Reads entry `done`, and after the last one checks that no other follows. In an array file, the caller says
// where it lies.
static bool next_entry(reader *r, dim_t done, entry *e) {
    if (ga_failed()) return false;
    if (done < r->entries && scan_entry(r, e)) return true;
    bool more = ga_next_line(&r->file);
    if (done == r->entries)
        return more && refuse(r, "more entries than the %lld that the size calls for", done);
    if (!more) return refuse(r, "the file ends after %lld of its %lld entries", done, r->entries);
    if (!has_words(r, 2 * r->coordinate + numbers_in_entry(r), "an entry")) return false;
    if (r->coordinate) {
        e->row = whole(r, 0, "the row", 1, r->rows) - 1;
        e->column = whole(r, 1, "the column", 1, r->columns) - 1;
    }
    e->value = read_number(r, 2 * r->coordinate, e->row == e->column);
    return !ga_failed();
}

static void keep_value(ga_text *values, af_dtype type, number x) {
    if (type == f32 || type == f64)
        ga_keep_real(values, type, (double)x.real);
    else
        ga_keep_number(values, type, x.real, x.imag);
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

// The lists below grow with what the file holds, never with what it claims.
static ga_array *read_dense(reader *r) {
    ga_text values = {0};
    entry e = {.row = r->symmetry == SKEW};
    for (dim_t i = 0; next_entry(r, i, &e); i++) {
        keep_value(&values, r->type, e.value);
        if (r->symmetry == GENERAL) continue;
        number image = mirror(r, e.value);
        if (ga_type_holds(r->type, image.real))
            keep_value(&values, r->type, image);
        else
            refuse(r, "the entry's negative cannot be held in %s", ga_types[r->type].name);
        if (++e.row == r->rows) e.row = ++e.column + (r->symmetry == SKEW);
    }
    const void *data = r->symmetry == GENERAL || ga_failed() ? values.data : unfold(r, values.data);
    ga_array *x = ga_from_host(ga_types[r->type].compute, GA_SHAPE(r->rows, r->columns), data);
    free(values.data);
    return ga_cast(x, r->type);
}

static void keep_entry(ga_triplets *list, dim_t row, dim_t column, number x, long long line) {
    ga_add_triplet(list, (ga_triplet){(int)row, (int)column, (double)x.real}, (double)x.imag, line);
}

static ga_sparse *read_sparse(reader *r) {
    ga_triplets list = {
        .type = r->type, .rows = r->rows, .columns = r->columns, .mirrored = r->symmetry != GENERAL};
    entry e = {0};
    for (dim_t i = 0; next_entry(r, i, &e); i++) {
        keep_entry(&list, e.row, e.column, e.value, r->file.line);
        if (list.mirrored && e.row != e.column)
            keep_entry(&list, e.column, e.row, mirror(r, e.value), -r->file.line);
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
        if (read_banner(&r) && read_sizes(&r))
            x = r.coordinate ? (ga_mtx){.sparse = read_sparse(&r)} : (ga_mtx){.dense = read_dense(&r)};
        uselocale(own);
    }
    if (plain) freelocale(plain);
    return ga_failed() ? (ga_mtx){0} : x;
}
