#include "io/sparse_npz.h"

#include <string.h>

#include "exec/eval.h"
#include "graph/gather.h"
#include "io/npz.h"
#include "ops/data/layout.h"

typedef struct {
    ga_zip *zip;
    dim_t rows, columns;
    ga_array *data;
} reader;

// A member of integers, on the host and in Fortran's order.
typedef struct {
    const char *name;
    dim_t *at, count;
} integers;

static bool damaged(const reader *r, const char *why) {
    return ga_fail(AF_ERR_ARG, "%s is a damaged sparse matrix: %s", ga_zip_path(r->zip), why);
}

static integers integers_of(const reader *r, ga_array *x, const char *name) {
    ga_check(ga_is_integer(x->type), AF_ERR_ARG, "%s is a damaged sparse matrix: %s is %s; expected integers",
             ga_zip_path(r->zip), name, ga_types[x->type].name);
    integers list = {name, ga_scratch((size_t)(x->count + 1) * sizeof *list.at), x->count};
    ga_to_host(list.at, ga_cast(x, s64));
    if (ga_failed()) list.count = 0;
    return list;
}

static integers read_integers(const reader *r, const char *name) {
    return integers_of(r, ga_npz_array(r->zip, name), name);
}

static bool lie_below(const reader *r, integers list, dim_t end) {
    for (dim_t i = 0; i < list.count; i++)
        if (list.at[i] < 0 || list.at[i] >= end)
            return ga_fail(AF_ERR_ARG, "%s is a damaged sparse matrix: %s[%lld] is %lld; expected 0 to %lld",
                           ga_zip_path(r->zip), list.name, i, list.at[i], end - 1);
    return !ga_failed();
}

static ga_array *as_part(integers list) {
    int *narrow = ga_scratch((size_t)(list.count + 1) * sizeof *narrow);
    for (dim_t i = 0; narrow && i < list.count; i++) narrow[i] = (int)list.at[i];
    return ga_from_host(s32, GA_SHAPE(list.count), narrow);
}

static bool are_few_enough(const reader *r, dim_t entries) {
    return ga_check(entries <= INT32_MAX, AF_ERR_SIZE, "%s has %lld entries; the most is 2^31 - 1",
                    ga_zip_path(r->zip), entries);
}

static ga_sparse *matrix_of(const reader *r, af_storage storage, ga_array *values, integers rows,
                            integers columns) {
    ga_array *parts[] = {values, as_part(rows), as_part(columns)};
    return ga_sparse_new(storage, GA_SHAPE(r->rows, r->columns), parts, 0);
}

// Reads indptr and indices, for this many rows and columns of elements or of blocks. Room after the last
// entry is left out.
static bool read_compressed(const reader *r, dim_t outer, dim_t inner, integers *starts, integers *indices) {
    *starts = read_integers(r, "indptr");
    *indices = read_integers(r, "indices");
    if (starts->count != outer + 1 || starts->at[0] != 0)
        return damaged(r, "indptr does not fit its shape, or start at 0");
    for (dim_t i = 0; i < outer; i++)
        if (starts->at[i] > starts->at[i + 1]) return damaged(r, "indptr falls");
    if (indices->count != r->data->dims[0] || starts->at[outer] > indices->count)
        return damaged(r, "data, indices and indptr disagree on the number of entries");
    indices->count = starts->at[outer];
    return lie_below(r, *indices, inner);
}

static ga_sparse *read_csr_or_csc(const reader *r, af_storage storage) {
    bool by_rows = storage == AF_STORAGE_CSR;
    integers starts, indices;
    if (!read_compressed(r, by_rows ? r->rows : r->columns, by_rows ? r->columns : r->rows, &starts,
                         &indices))
        return ga_no_sparse();
    return matrix_of(r, storage, ga_part(r->data, 0, 0, indices.count), by_rows ? starts : indices,
                     by_rows ? indices : starts);
}

static ga_sparse *read_csr(const reader *r) { return read_csr_or_csc(r, AF_STORAGE_CSR); }
static ga_sparse *read_csc(const reader *r) { return read_csr_or_csc(r, AF_STORAGE_CSC); }

static ga_sparse *read_coo(const reader *r) {
    static const char *const names[] = {"row", "col"};
    ga_array *both = ga_npz_has(r->zip, "coords") ? ga_npz_array(r->zip, "coords") : NULL;
    if (both && both->dims[0] != 2) damaged(r, "coords does not have two rows");
    integers along[2];
    for (int axis = 0; axis < 2; axis++) {
        along[axis] =
            both ? integers_of(r, ga_part(both, 0, axis, 1), "coords") : read_integers(r, names[axis]);
        if (along[axis].count != r->data->count) damaged(r, "its coordinates are not as many as its values");
        if (!lie_below(r, along[axis], axis ? r->columns : r->rows)) return ga_no_sparse();
    }
    return matrix_of(r, AF_STORAGE_COO, r->data, along[0], along[1]);
}

// The formats that we have no storage for become COO. Each entry has a row, a column and a place in data.
typedef struct {
    integers rows, columns, places;
} expansion;

static expansion new_expansion(const reader *r) {
    size_t bytes = (size_t)(r->data->count + 1) * sizeof(dim_t);
    return (expansion){{.at = ga_scratch(bytes)}, {.at = ga_scratch(bytes)}, {.at = ga_scratch(bytes)}};
}

static void expand(expansion *e, dim_t row, dim_t column, dim_t place) {
    e->rows.at[e->rows.count++] = row;
    e->columns.at[e->columns.count++] = column;
    e->places.at[e->places.count++] = place;
}

static ga_sparse *expanded(const reader *r, const expansion *e) {
    ga_array *values =
        e->places.count ? ga_gather(r->data, as_part(e->places)) : ga_zeros(r->data->type, GA_SHAPE(0));
    return matrix_of(r, AF_STORAGE_COO, values, e->rows, e->columns);
}

// data is blocks x rows x columns.
static ga_sparse *read_bsr(const reader *r) {
    dim_t blocks = r->data->dims[0], height = r->data->dims[1], width = r->data->dims[2];
    integers starts, indices;
    if (!height || !width || r->rows % height || r->columns % width) {
        damaged(r, "its blocks do not divide it");
        return ga_no_sparse();
    }
    expansion e = new_expansion(r);
    if (!read_compressed(r, r->rows / height, r->columns / width, &starts, &indices)) return ga_no_sparse();
    for (dim_t top = 0; top + 1 < starts.count; top++)
        for (dim_t block = starts.at[top]; block < starts.at[top + 1]; block++)
            for (dim_t i = 0; i < height * width; i++)
                expand(&e, top * height + i % height, indices.at[block] * width + i / height,
                       block + i * blocks);
    return expanded(r, &e);
}

// data has a row for each diagonal, with each element in its own column. What lies outside the matrix is
// padding.
static ga_sparse *read_dia(const reader *r) {
    integers offsets = read_integers(r, "offsets");
    if (offsets.count != r->data->dims[0]) damaged(r, "its offsets are not as many as its diagonals");
    expansion e = new_expansion(r);
    for (dim_t d = 0; d < offsets.count && !ga_failed(); d++) {
        dim_t offset = ga_max(-r->rows, ga_min(offsets.at[d], r->columns));
        dim_t end = ga_min(ga_min(r->columns, r->data->dims[1]), r->rows + offset);
        for (dim_t column = ga_max(offset, 0); column < end; column++)
            expand(&e, column - offset, column, d + column * offsets.count);
    }
    return expanded(r, &e);
}

static bool read_shape(reader *r) {
    integers shape = read_integers(r, "shape");
    if (!ga_check(shape.count == 2, AF_ERR_SIZE, "%s holds a sparse array of %lld dimensions; expected 2",
                  ga_zip_path(r->zip), shape.count))
        return false;
    r->rows = shape.at[0];
    r->columns = shape.at[1];
    return ga_check(ga_min(r->rows, r->columns) >= 0 && ga_max(r->rows, r->columns) < INT32_MAX, AF_ERR_SIZE,
                    "%s is %lld by %lld; expected 0 to 2^31 - 2 each way", ga_zip_path(r->zip), r->rows,
                    r->columns);
}

// A sparse matrix holds floating values only.
static af_dtype value_type(af_dtype stored) {
    return ga_size(stored) <= 2 ? f32 : ga_is_floating(stored) ? stored : f64;
}

ga_sparse *ga_read_sparse_npz(const char *path) {
    static const struct {
        const char *name;
        int data_rank;
        ga_sparse *(*read)(const reader *r);
    } formats[] = {{"csr", 1, read_csr},
                   {"csc", 1, read_csc},
                   {"coo", 1, read_coo},
                   {"bsr", 3, read_bsr},
                   {"dia", 2, read_dia}};
    reader r = {.zip = ga_zip_open(path)};
    if (!r.zip || !ga_check(ga_npz_has(r.zip, "format"), AF_ERR_ARG,
                            "%s holds no sparse matrix; afx_read_npz reads dense arrays", path))
        return ga_no_sparse();
    char format[GA_NPY_WORD] = "";
    ga_npz_word(format, r.zip, "format");
    int i = 0;
    while (i < GA_LENGTH(formats) && strcmp(format, formats[i].name) != 0) i++;
    if (!ga_check(i < GA_LENGTH(formats), AF_ERR_ARG,
                  "%s has the format \"%s\"; expected csr, csc, coo, bsr or dia", path, format) ||
        !read_shape(&r))
        return ga_no_sparse();
    r.data = ga_npz_array(r.zip, "data");
    r.data = ga_cast(r.data, value_type(r.data->type));
    if (r.data->rank > formats[i].data_rank) damaged(&r, "data has too many dimensions");
    return are_few_enough(&r, r.data->count) ? formats[i].read(&r) : ga_no_sparse();
}

void ga_write_sparse_npz(const char *path, ga_sparse *x, bool deflated) {
    static const char *const names[][GA_SPARSE_PARTS] = {[AF_STORAGE_CSR] = {"csr", "indptr", "indices"},
                                                         [AF_STORAGE_CSC] = {"csc", "indices", "indptr"},
                                                         [AF_STORAGE_COO] = {"coo", "row", "col"}};
    if (ga_failed()) return;
    const char *const *own = names[ga_storage_of(x)];
    const ga_zip_entry entries[] = {ga_npz_word_entry("format", own[0]),
                                    ga_npz_entry("shape", ga_from_host(s64, GA_SHAPE(2), x->dims)),
                                    ga_npz_entry("data", ga_sparse_part(x, GA_VALUES)),
                                    ga_npz_entry(own[GA_ROWS], ga_sparse_part(x, GA_ROWS)),
                                    ga_npz_entry(own[GA_COLUMNS], ga_sparse_part(x, GA_COLUMNS))};
    ga_write_zip(path, GA_LENGTH(entries), entries, deflated);
}
