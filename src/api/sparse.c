// Making sparse matrices, converting them and taking them apart.
#include "ops/sparse/sparse.h"
#include "api/checks.h"
#include "io/mtx.h"
#include "ops/data/layout.h"

// Indices are s32, and there is one more start than there are rows.
enum { LONGEST = INT32_MAX - 1 };

static bool check_sizes(dim_t nRows, dim_t nCols, dim_t nNZ) {
    ga_check(nRows >= 0 && nRows <= LONGEST, AF_ERR_SIZE, "nRows is %lld; expected 0 to 2^31 - 2", nRows);
    ga_check(nCols >= 0 && nCols <= LONGEST, AF_ERR_SIZE, "nCols is %lld; expected 0 to 2^31 - 2", nCols);
    return ga_check(nNZ >= 0 && nNZ <= INT32_MAX, AF_ERR_SIZE,
                    "there are %lld values; expected 0 to 2^31 - 1", nNZ);
}

static bool check_sparse_storage(af_storage stype) {
    return ga_check(stype == AF_STORAGE_CSR || stype == AF_STORAGE_CSC || stype == AF_STORAGE_COO, AF_ERR_ARG,
                    "stype is %d; expected AF_STORAGE_CSR, AF_STORAGE_CSC or AF_STORAGE_COO", stype);
}

static bool check_value_type(af_dtype type, const char *name) {
    return ga_check(ga_is_floating(type) && type != f16, type == f16 ? AF_ERR_TYPE : AF_ERR_DIFF_TYPE,
                    "%s is %s; expected f32, f64, c32 or c64", name, ga_types[type].name);
}

static ga_array *indices_from(af_array handle, const char *name) {
    ga_array *x = ga_argument_array(handle, name, GA_IN_DENSE);
    ga_check(x->type == s32, AF_ERR_ARG, "%s is %s; expected s32", name, ga_types[x->type].name);
    return x;
}

static dim_t row_part_length(af_storage stype, dim_t nRows, dim_t nNZ) {
    return stype == AF_STORAGE_CSR ? nRows + 1 : nNZ;
}

static dim_t column_part_length(af_storage stype, dim_t nCols, dim_t nNZ) {
    return stype == AF_STORAGE_CSC ? nCols + 1 : nNZ;
}

static void check_length(const ga_array *x, const char *name, dim_t expected) {
    ga_check(x->count == expected, AF_ERR_SIZE, "%s has %lld elements; expected %lld", name, x->count,
             expected);
}

static af_err return_checked(af_array *out, ga_array *x) {
    ga_sparse_check(x);
    return ga_return(out, x);
}

af_err af_create_sparse_array(af_array *out, dim_t nRows, dim_t nCols, af_array values, af_array rowIdx,
                              af_array colIdx, af_storage stype) {
    GA_BEGIN();
    ga_array *v = ga_in(values), *rows = indices_from(rowIdx, "rowIdx"),
             *columns = indices_from(colIdx, "colIdx");
    if (!check_sparse_storage(stype) || !check_value_type(v->type, "values") ||
        !check_sizes(nRows, nCols, v->count))
        return ga_end();
    check_length(rows, "rowIdx", row_part_length(stype, nRows, v->count));
    check_length(columns, "colIdx", column_part_length(stype, nCols, v->count));
    // Programs written for ArrayFire leave the one start of a matrix with no rows uninitialised.
    if (!nRows && !v->count) rows = ga_zeros(s32, rows->dims);
    return return_checked(out, ga_sparse(stype, nRows, nCols, v, rows, columns));
}

// A matrix with no entries needs no pointers.
static ga_array *part_from(const void *data, const char *name, af_dtype type, dim_t count, af_source src,
                           dim_t nNZ) {
    if (!data && !nNZ) return ga_zeros(type, GA_COLUMN(count));
    ga_check(data, AF_ERR_ARG, "%s is null", name);
    ga_array *x = ga_new(type, GA_COLUMN(count));
    ga_write_bytes(x, data, x->count * ga_size(type), src);
    return x;
}

af_err af_create_sparse_array_from_ptr(af_array *out, dim_t nRows, dim_t nCols, dim_t nNZ, const void *values,
                                       const int *rowIdx, const int *colIdx, af_dtype type, af_storage stype,
                                       af_source src) {
    GA_BEGIN();
    type = ga_in_type(type);
    ga_check(src == afHost || src == afDevice, AF_ERR_ARG, "src is %d; expected afHost or afDevice", src);
    if (!check_sparse_storage(stype) || !check_value_type(type, "type") || !check_sizes(nRows, nCols, nNZ))
        return ga_end();
    ga_array *v = part_from(values, "values", type, nNZ, src, nNZ);
    ga_array *rows = part_from(rowIdx, "rowIdx", s32, row_part_length(stype, nRows, nNZ), src, nNZ);
    ga_array *columns = part_from(colIdx, "colIdx", s32, column_part_length(stype, nCols, nNZ), src, nNZ);
    return return_checked(out, ga_sparse(stype, nRows, nCols, v, rows, columns));
}

static ga_array *from_dense(ga_array *x, const char *name, af_storage storage) {
    ga_check(x->dims[2] == 1 && x->dims[3] == 1, AF_ERR_SIZE, "%s is " GA_SHAPE "; expected a matrix", name,
             GA_SHAPE_OF(x->dims));
    check_value_type(x->type, name);
    check_sizes(x->dims[0], x->dims[1], 0);
    return ga_to_storage(x, storage);
}

af_err af_create_sparse_array_from_dense(af_array *out, af_array dense, af_storage stype) {
    GA_BEGIN();
    ga_array *x = ga_in(dense);
    check_sparse_storage(stype);
    return ga_return(out, from_dense(x, "dense", stype));
}

af_err af_sparse_convert_to(af_array *out, af_array in, af_storage destStorage) {
    GA_BEGIN();
    ga_array *x = ga_in_either(in);
    ga_check((unsigned)destStorage <= AF_STORAGE_COO, AF_ERR_ARG, "destStorage is %d; expected an af_storage",
             destStorage);
    if (x->kind != GA_SPARSE && destStorage != AF_STORAGE_DENSE)
        return ga_return(out, from_dense(x, "in", destStorage));
    return ga_return(out, ga_to_storage(x, destStorage));
}

af_err af_sparse_to_dense(af_array *out, af_array sparse) {
    GA_BEGIN();
    return ga_return(out, ga_to_storage(ga_in_sparse(sparse), AF_STORAGE_DENSE));
}

static ga_array *asked_about(af_array in) { return ga_argument_array(in, "in", GA_IN_SPARSE | GA_IN_PLACE); }

af_err af_sparse_get_info(af_array *values, af_array *rowIdx, af_array *colIdx, af_storage *stype,
                          af_array in) {
    GA_BEGIN();
    ga_array *x = asked_about(in), *parts[3] = {0};
    af_storage storage = x->op;
    af_array *const all[] = {[GA_VALUES] = values, [GA_ROWS] = rowIdx, [GA_COLUMNS] = colIdx}, *outs[3] = {0};
    int count = 0;
    for (int i = 0; i < GA_LENGTH(all); i++) {
        if (!all[i]) continue;
        outs[count] = all[i];
        parts[count++] = ga_sparse_part(x, i);
    }
    af_err error = ga_return_many(count, outs, parts);
    if (!error && stype) *stype = storage;
    return error;
}

af_err af_sparse_get_values(af_array *out, af_array in) {
    GA_BEGIN();
    return ga_return(out, ga_sparse_part(asked_about(in), GA_VALUES));
}

af_err af_sparse_get_row_idx(af_array *out, af_array in) {
    GA_BEGIN();
    return ga_return(out, ga_sparse_part(asked_about(in), GA_ROWS));
}

af_err af_sparse_get_col_idx(af_array *out, af_array in) {
    GA_BEGIN();
    return ga_return(out, ga_sparse_part(asked_about(in), GA_COLUMNS));
}

af_err af_sparse_get_nnz(dim_t *out, af_array in) {
    GA_BEGIN();
    ga_array *values = ga_sparse_part(asked_about(in), GA_VALUES);
    return ga_return_value(out, values->count);
}

af_err af_sparse_get_storage(af_storage *out, af_array in) {
    GA_BEGIN();
    ga_array *x = asked_about(in);
    return ga_return_value(out, (af_storage)x->op);
}

af_err afx_write_mtx(const char *path, af_array in) {
    GA_BEGIN();
    ga_array *x = ga_in_either(in);
    ga_check(x->dims[2] == 1 && x->dims[3] == 1, AF_ERR_SIZE, "in is " GA_SHAPE "; expected a matrix",
             GA_SHAPE_OF(x->dims));
    if (ga_given(path)) ga_write_mtx(path, x);
    return ga_end();
}
