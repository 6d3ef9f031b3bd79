#include "io/mtx.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/graph.h"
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
    ga_text read; // grows with what the file holds, never with what it claims
} reader;

// Wide enough for any f64 and any 64-bit integer.
typedef struct {
    long double real, imag;
} number;

typedef struct {
    int row, column;
    long long line; // negative for a mirror image
    double real, imag;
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
    r->field = choice(r, 3, "real, complex, integer or pattern",
                      (const char *[]){"real", "complex", "integer", "pattern", "double", NULL}) %
               (PATTERN + 1);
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

static bool fits(af_dtype type, long double value) {
    if (type == b8) return value == 0 || value == 1;
    if (ga_is_floating(type)) {
        double parts[2];
        ga_value_parts(type, ga_value_from(type, (double)value, 0), parts);
        return !isinf(parts[0]) || isinf(value);
    }
    long double span = ldexpl(1, 8 * ga_types[type].size);
    long double least = ga_types[type].family == GA_SIGNED ? -span / 2 : 0;
    return value >= least && value < least + span && value == floorl(value);
}

static long double scalar(reader *r, int word) {
    char *text = r->file.words[word], *end;
    bool floating = ga_is_floating(r->type);
    errno = 0;
    // Going through long double would round a float twice.
    long double value = floating ? strtod(text, &end) : strtold(text, &end);
    if (end != text && (*end == 'D' || *end == 'd')) { // Fortran's exponent
        char letter = *end, *at = end;
        *at = 'e';
        value = floating ? strtod(text, &end) : strtold(text, &end);
        *at = letter;
    }
    if (*end)
        refuse(r, "\"%.40s\" is not a number%s", text,
               *end == ',' ? "; decimals follow a point, not a comma" : "");
    else if (r->field == INTEGER && value != floorl(value))
        refuse(r, "\"%.40s\" is not an integer, as the banner says", text);
    else if ((errno == ERANGE && isinf(value)) || !fits(r->type, value))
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

// Reads the line of entry `done`, and after the last one checks that no other follows.
static bool next_entry(reader *r, dim_t done) {
    if (ga_failed()) return false;
    bool more = ga_next_line(&r->file);
    if (done == r->entries)
        return more && refuse(r, "more entries than the %lld that the size calls for", done);
    if (!more) return refuse(r, "the file ends after %lld of its %lld entries", done, r->entries);
    int numbers = r->field == PATTERN ? 0 : r->field == COMPLEX ? 2 : 1;
    return has_words(r, 2 * r->coordinate + numbers, "an entry");
}

// The host holds elements in the type that they compute in.
static size_t host_size(const reader *r) { return ga_size(ga_types[r->type].compute); }

static ga_value host_value(const reader *r, number x) {
    if (r->type == s64) return (ga_value){.s64 = (int64_t)x.real};
    if (r->type == u64) return (ga_value){.u64 = (uint64_t)x.real};
    return ga_value_from(r->type, (double)x.real, (double)x.imag);
}

static void keep_value(reader *r, number x) {
    if (ga_failed()) return;
    ga_value value = host_value(r, x);
    ga_append(&r->read, (const char *)&value, host_size(r));
}

// Symmetric storage is the lower triangle by columns. Each value is kept with its mirror image after it.
static const void *unfold(const reader *r) {
    size_t size = host_size(r), n = (size_t)r->rows;
    char *full = ga_temp(n * n * size + 1);
    const char *next = r->read.data;
    for (size_t column = 0; full && column < n; column++) {
        for (size_t row = column + (r->symmetry == SKEW); row < n; row++, next += 2 * size) {
            memcpy(full + (row * n + column) * size, next + size, size);
            memcpy(full + (column * n + row) * size, next, size);
        }
    }
    return full;
}

static ga_array *read_dense(reader *r) {
    dim_t diagonal = 0, height = r->rows;
    for (dim_t i = 0; next_entry(r, i); i++) {
        number x = read_number(r, 0, i == diagonal && r->symmetry != SKEW);
        if (i == diagonal) diagonal += height--;
        keep_value(r, x);
        if (r->symmetry == GENERAL) continue;
        x = mirror(r, x);
        if (!fits(r->type, x.real))
            refuse(r, "the entry's negative cannot be held in %s", ga_types[r->type].name);
        keep_value(r, x);
    }
    if (ga_failed()) return ga_none();
    const void *data = r->symmetry == GENERAL ? r->read.data : unfold(r);
    return ga_cast(ga_from_host(ga_types[r->type].compute, GA_SHAPE(r->rows, r->columns), data), r->type);
}

static void keep_entry(reader *r, dim_t row, dim_t column, long long line, number x) {
    entry e = {(int)row, (int)column, line, (double)x.real, (double)x.imag};
    ga_append(&r->read, (const char *)&e, sizeof e);
}

static int by_column_then_line(const void *first, const void *second, void *entries) {
    const entry *a = (entry *)entries + *(const int *)first, *b = (entry *)entries + *(const int *)second;
    if (a->column != b->column) return a->column < b->column ? -1 : 1;
    return (a > b) - (a < b);
}

// Returns the entries' positions in order of rows, and leaves in ends[row] where each row's stop.
static int *order_rows(const reader *r, const entry *entries, int count, int *ends) {
    int *order = ga_temp(((size_t)count + 1) * sizeof *order);
    if (!order) return NULL;
    for (int i = 0; i < count; i++) ends[entries[i].row]++;
    for (int row = 0, start = 0; row < r->rows; row++) {
        int length = ends[row];
        ends[row] = start;
        start += length;
    }
    for (int i = 0; i < count; i++) order[ends[entries[i].row]++] = i;
    return order;
}

// The sum of the entries, from *at on, that share a place.
static number sum_repeats(reader *r, const entry *entries, const int *order, int *at, int end) {
    const entry *first = &entries[order[*at]];
    double real = first->real, imag = first->imag;
    for (++*at; *at < end && entries[order[*at]].column == first->column; ++*at) {
        const entry *e = &entries[order[*at]];
        real += e->real;
        imag += e->imag;
        if ((e->line < 0) == (first->line < 0)) continue;
        r->file.line = llabs(e->line);
        refuse(r,
               "the entry is the mirror image of that on line %lld; list one triangle, or make the banner "
               "say general",
               llabs(first->line));
    }
    return (number){real, imag};
}

static ga_sparse *compress(reader *r, entry *entries, int count) {
    size_t size = host_size(r);
    int *starts = ga_temp(((size_t)r->rows + 1) * sizeof *starts);
    char *values = ga_temp(((size_t)count + 1) * size);
    int *order = ga_failed() ? NULL : order_rows(r, entries, count, starts + 1);
    if (!order) return ga_no_sparse();

    // The columns take the place of the positions that are done with.
    int *columns = order, kept = 0;
    for (int row = 0, at = 0; row < r->rows; row++) {
        int end = starts[row + 1];
        if (end - at > 1)
            qsort_r(order + at, (size_t)(end - at), sizeof *order, by_column_then_line, entries);
        while (at < end) {
            int column = entries[order[at]].column;
            ga_value value = host_value(r, sum_repeats(r, entries, order, &at, end));
            memcpy(values + (size_t)kept * size, &value, size);
            columns[kept++] = column;
        }
        starts[row + 1] = kept;
    }
    ga_array *parts[] = {[GA_VALUES] = ga_from_host(r->type, GA_SHAPE(kept), values),
                         [GA_ROWS] = ga_from_host(s32, GA_SHAPE(r->rows + 1), starts),
                         [GA_COLUMNS] = ga_from_host(s32, GA_SHAPE(kept), columns)};
    return ga_sparse_new(AF_STORAGE_CSR, GA_SHAPE(r->rows, r->columns), parts, 0);
}

static ga_sparse *read_sparse(reader *r) {
    for (dim_t i = 0; next_entry(r, i); i++) {
        dim_t row = whole(r, 0, "the row", 1, r->rows) - 1,
              column = whole(r, 1, "the column", 1, r->columns) - 1;
        number x = read_number(r, 2, row == column);
        keep_entry(r, row, column, r->file.line, x);
        if (r->symmetry != GENERAL && row != column) keep_entry(r, column, row, -r->file.line, mirror(r, x));
    }
    size_t count = r->read.length / sizeof(entry);
    if (count > INT32_MAX) refuse(r, "both triangles have more than %d entries", INT32_MAX);
    return ga_failed() ? ga_no_sparse() : compress(r, (entry *)r->read.data, (int)count);
}

ga_mtx ga_read_mtx(const char *path, af_dtype type) {
    reader r = {.file = {.source = ga_file_open(path, AF_ERR_ARG)}, .type = type};
    ga_mtx x = {0};
    if (!r.file.source) return x;
    ga_allow_long_double();
    // The host's locale may have a decimal comma, or another lower case for I.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (ga_check(plain, AF_ERR_NO_MEM, "out of host memory")) {
        locale_t own = uselocale(plain);
        if (read_banner(&r) && read_sizes(&r))
            x = r.coordinate ? (ga_mtx){.sparse = read_sparse(&r)} : (ga_mtx){.dense = read_dense(&r)};
        uselocale(own);
    }
    if (plain) freelocale(plain);
    free(r.read.data);
    return ga_failed() ? (ga_mtx){0} : x;
}
