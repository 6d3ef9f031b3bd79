// Making sparse matrices, converting them and taking them apart.
#include "api/sparse.h"

#include "api/checks.h"
#include "api/writes.h"
#include "io/mtx.h"
#include "ops/data/layout.h"
#include "ops/sparse/sparse.h"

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
    return ga_check(ga_is_floating(type) && !ga_is_half(type),
                    ga_is_half(type) ? AF_ERR_TYPE : AF_ERR_DIFF_TYPE,
                    "%s is %s; expected f32, f64, c32 or c64", name, ga_types[type].name);
}

static ga_array *indices_from(af_array handle, const char *name) {
    ga_array *x = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    if (x->type == s32 || !ga_check(ga_is_integer(x->type), AF_ERR_ARG, "%s is %s; expected an integer type",
                                    name, ga_types[x->type].name))
        return x;
    // What s32 cannot hold must not wrap into the matrix.
    ga_array *narrow = ga_cast(x, s32);
    return ga_select(ga_binary(ga_op_eq, narrow, x), narrow, ga_integer(s32, -1));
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

static af_err return_checked(af_array *out, ga_sparse *x) {
    ga_sparse_check(x);
    return ga_return_sparse(out, x);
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
    if (!nRows && !v->count) rows = ga_zeros(s32, rows->shape);
    return return_checked(out, ga_sparse_new(stype, GA_SHAPE(nRows, nCols), (ga_array *[]){v, rows, columns},
                                             ga_family_of(values)));
}

// A matrix with no entries needs no pointers.
static ga_array *part_from(const void *data, const char *name, af_dtype type, dim_t count, af_source src,
                           dim_t nNZ) {
    if (!data && !nNZ) return ga_zeros(type, GA_SHAPE(count));
    ga_check(data, AF_ERR_ARG, "%s is null", name);
    ga_array *x = ga_allocate(type, GA_SHAPE(count));
    ga_write_bytes(ga_pin(x), data, ga_bytes(x), src);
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
    return return_checked(out,
                          ga_sparse_new(stype, GA_SHAPE(nRows, nCols), (ga_array *[]){v, rows, columns}, 0));
}

static void check_matrix(const ga_array *x, const char *name) {
    ga_check(x->rank <= 2, AF_ERR_SIZE, "%s is %s; expected a matrix", name, GA_TEXT_OF(x->shape));
}

static af_err return_from_dense(af_array *out, ga_array *x, const char *name, af_storage storage) {
    check_matrix(x, name);
    check_value_type(x->type, name);
    check_sizes(x->dims[0], x->dims[1], 0);
    return ga_return_sparse(out, ga_sparse_from_dense(x, storage));
}

af_err af_create_sparse_array_from_dense(af_array *out, af_array dense, af_storage stype) {
    GA_BEGIN();
    ga_array *x = ga_in(dense);
    check_sparse_storage(stype);
    return return_from_dense(out, x, "dense", stype);
}

// Either kind of argument, as a dense array.
static ga_array *dense_from(af_array handle, const char *name) {
    return ga_is_sparse(handle) ? ga_sparse_to_dense(ga_argument_sparse(handle, name, GA_ON_ACTIVE_DEVICE))
                                : ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
}

af_err af_sparse_convert_to(af_array *out, af_array in, af_storage destStorage) {
    GA_BEGIN();
    ga_argument_form(in, "in", GA_ON_ACTIVE_DEVICE);
    ga_check((unsigned)destStorage <= AF_STORAGE_COO, AF_ERR_ARG, "destStorage is %d; expected an af_storage",
             destStorage);
    if (destStorage == AF_STORAGE_DENSE) return ga_return(out, dense_from(in, "in"));
    if (!ga_is_sparse(in)) return return_from_dense(out, ga_in(in), "in", destStorage);
    return ga_return_sparse(out, ga_sparse_convert(ga_in_sparse(in), destStorage));
}

af_err af_sparse_to_dense(af_array *out, af_array sparse) {
    GA_BEGIN();
    return ga_return(out, ga_sparse_to_dense(ga_in_sparse(sparse)));
}

af_err ga_return_sparse_arithmetic(af_array *out, ga_op op, af_array lhs, af_array rhs) {
    ga_form a = ga_argument_form(lhs, "lhs", GA_ON_ACTIVE_DEVICE);
    ga_form b = ga_argument_form(rhs, "rhs", GA_ON_ACTIVE_DEVICE);
    bool left = ga_is_sparse(lhs), right = ga_is_sparse(rhs), additive = op == ga_op_add || op == ga_op_sub;
    ga_check(additive || (op == ga_op_mul ? left != right : !right), AF_ERR_NOT_SUPPORTED,
             "rhs is sparse; a sparse matrix can be multiplied or divided only by a dense one");
    if (!ga_check(ga_same_shape(a.shape, b.shape), AF_ERR_SIZE,
                  "lhs is %s and rhs is %s; with a sparse matrix they must match", GA_TEXT_OF(a.shape),
                  GA_TEXT_OF(b.shape)))
        return ga_end();
    if (left && right) return ga_return_sparse(out, ga_sparse_sum(op, ga_in_sparse(lhs), ga_in_sparse(rhs)));
    if (additive) return ga_return(out, ga_binary(op, dense_from(lhs, "lhs"), dense_from(rhs, "rhs")));
    return ga_return_sparse(out, left ? ga_sparse_scale(op, ga_in_sparse(lhs), ga_in(rhs))
                                      : ga_sparse_scale(op, ga_in_sparse(rhs), ga_in(lhs)));
}

static const ga_sparse *asked_about(af_array in) { return ga_argument_sparse(in, "in", GA_ON_OWN_DEVICE); }

// The parts are views in the values' family, so the matrix sees what an output argument writes to the values.
static af_err return_parts(int count, af_array *const *outs, const int *which, const ga_sparse *x) {
    ga_array *parts[GA_SPARSE_PARTS];
    for (int i = 0; i < count; i++) parts[i] = ga_sparse_part(x, which[i]);
    if (!ga_failed()) ga_hand_out(count, outs, parts, (ga_role){.family = x->values->family, .view = true});
    return ga_end();
}

af_err af_sparse_get_info(af_array *values, af_array *rowIdx, af_array *colIdx, af_storage *stype,
                          af_array in) {
    GA_BEGIN();
    const ga_sparse *x = asked_about(in);
    af_storage storage = ga_storage_of(x);
    af_array *const all[] = {[GA_VALUES] = values, [GA_ROWS] = rowIdx, [GA_COLUMNS] = colIdx};
    af_array *outs[GA_SPARSE_PARTS] = {0};
    int which[GA_SPARSE_PARTS] = {0}, count = 0;
    for (int i = 0; i < GA_SPARSE_PARTS; i++) {
        if (!all[i]) continue;
        outs[count] = all[i];
        which[count++] = i;
    }
    af_err error = return_parts(count, outs, which, x);
    if (!error && stype) *stype = storage;
    return error;
}

af_err af_sparse_get_values(af_array *out, af_array in) {
    GA_BEGIN();
    return return_parts(1, &out, (int[]){GA_VALUES}, asked_about(in));
}

af_err af_sparse_get_row_idx(af_array *out, af_array in) {
    GA_BEGIN();
    return return_parts(1, &out, (int[]){GA_ROWS}, asked_about(in));
}

af_err af_sparse_get_col_idx(af_array *out, af_array in) {
    GA_BEGIN();
    return return_parts(1, &out, (int[]){GA_COLUMNS}, asked_about(in));
}

af_err af_sparse_get_nnz(dim_t *out, af_array in) {
    GA_BEGIN();
    const ga_sparse *x = asked_about(in);
    return ga_return_value(out, x->entries);
}

af_err af_sparse_get_storage(af_storage *out, af_array in) {
    GA_BEGIN();
    const ga_sparse *x = asked_about(in);
    return ga_return_value(out, ga_storage_of(x));
}

af_err afx_write_mtx(const char *path, af_array in) {
    GA_BEGIN();
    if (ga_is_sparse(in)) {
        ga_sparse *x = ga_in_sparse(in);
        if (ga_given(path)) ga_write_sparse_mtx(path, x);
    } else {
        ga_array *x = ga_in(in);
        check_matrix(x, "in");
        if (ga_given(path)) ga_write_dense_mtx(path, x);
    }
    return ga_end();
}
