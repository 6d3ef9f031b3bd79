#include "ops/sparse/sparse.h"

#include "jit/eval.h"
#include "jit/launch.h"
#include "ops/data/layout.h"
#include "ops/reduce/runs.h"
#include "ops/reduce/sort.h"
#include "ops/reduce/where.h"
#include "ops/sparse/kernels/items.def"

ga_array *ga_sparse(af_storage storage, dim_t rows, dim_t columns, ga_array *values, ga_array *row_part,
                    ga_array *column_part) {
    ga_check(ga_is_floating(values->type) && values->type != f16, AF_ERR_TYPE,
             "a sparse matrix cannot be %s; expected f32, f64, c32 or c64", ga_types[values->type].name);
    ga_array *parts[] = {[GA_VALUES] = values, [GA_ROWS] = row_part, [GA_COLUMNS] = column_part};
    for (int i = 0; i < 3; i++) parts[i] = ga_packed(ga_flat(parts[i]));
    ga_array *x = ga_node(GA_SPARSE, values->type, GA_DIMS(rows, columns, 1, 1), 3, parts);
    if (x->kind == GA_SPARSE) x->op = (int)storage;
    return x;
}

ga_array *ga_sparse_part(ga_array *x, int which) {
    return x->kind == GA_SPARSE ? x->inputs[which] : ga_none();
}

static ga_entries parts_of(ga_array *x) {
    return (ga_entries){ga_sparse_part(x, GA_VALUES), ga_sparse_part(x, GA_ROWS),
                        ga_sparse_part(x, GA_COLUMNS)};
}

ga_array *ga_sparse_with_values(ga_array *x, ga_array *values) {
    ga_entries parts = parts_of(x);
    return ga_sparse(x->op, x->dims[0], x->dims[1], values, parts.rows, parts.columns);
}

// The place of the first element outside its bounds; the number of elements if there is none.
static dim_t first_outside(ga_array *part, ga_array *low, ga_array *high) {
    if (!part->count) return 0;
    ga_array *outside =
        ga_binary(ga_op_either, ga_binary(ga_op_lt, part, low), ga_binary(ga_op_gt, part, high));
    ga_array *places = ga_select(outside, ga_steps(0, 0, part->count), ga_integer(s32, part->count));
    return ga_first_integer(ga_reduce(ga_op_min, places, GA_ALL_AXES));
}

void ga_sparse_check(ga_array *x) {
    static const char *const names[] = {"rowIdx", "colIdx"};
    dim_t count = ga_sparse_part(x, GA_VALUES)->count;
    ga_array *zero = ga_integer(s32, 0), *end = ga_integer(s32, count);
    for (int axis = 0; axis < 2; axis++) {
        ga_array *part = ga_sparse_part(x, GA_ROWS + axis), *low = zero,
                 *high = ga_integer(s32, x->dims[axis] - 1);
        bool starts = x->op == (axis ? AF_STORAGE_CSC : AF_STORAGE_CSR);
        if (starts) {
            ga_array *place = ga_steps(0, 0, part->count), *previous = ga_shift(part, GA_DIMS(1, 0, 0, 0));
            low = ga_select(ga_binary(ga_op_eq, place, ga_integer(s32, x->dims[axis])), end,
                            ga_select(place, previous, zero));
            high = ga_select(place, end, zero);
        }
        dim_t first = first_outside(part, low, high);
        if (first == part->count || ga_failed()) continue;
        ga_fail(AF_ERR_ARG, "%s[%lld] is %lld; expected %s %lld", names[axis], first,
                ga_first_integer(ga_part(part, 0, first, 1)),
                starts ? "starts that rise from 0 to the number of values," : "at least 0 and less than",
                starts ? count : x->dims[axis]);
    }
}

// For each of `count` numbers from `first`, how many elements of `sorted` are below it.
static ga_array *count_below(ga_array *sorted, dim_t first, dim_t count) {
    ga_array *out = ga_new(s32, GA_COLUMN(count));
    ga_run_item(&ga_item_count_below, s32, out->count, (ga_array *[]){out, sorted},
                (dim_t[]){sorted->count, first});
    return out;
}

ga_array *ga_starts_of(ga_array *sorted, dim_t length) { return count_below(sorted, 0, length + 1); }

// The inverse of that.
static ga_array *expanded(ga_array *starts, dim_t count) {
    return count_below(ga_part(starts, 0, 1, ga_max(starts->count - 1, 0)), 1, count);
}

ga_entries ga_entries_of(ga_array *x) {
    ga_entries e = parts_of(x);
    if (x->op == AF_STORAGE_CSR) e.rows = expanded(e.rows, e.values->count);
    if (x->op == AF_STORAGE_CSC) e.columns = expanded(e.columns, e.values->count);
    return e;
}

// The entries are in order of rows for CSR, and of columns for CSC.
static ga_array *matrix_of(af_storage storage, dim_t rows, dim_t columns, ga_entries e) {
    if (storage == AF_STORAGE_CSR) e.rows = ga_starts_of(e.rows, rows);
    if (storage == AF_STORAGE_CSC) e.columns = ga_starts_of(e.columns, columns);
    return ga_sparse(storage, rows, columns, e.values, e.rows, e.columns);
}

static ga_entries transposed(ga_entries e) { return (ga_entries){e.values, e.columns, e.rows}; }

ga_array *ga_sparse_transpose(ga_array *x) {
    ga_entries parts = parts_of(x);
    af_storage storage = x->op == AF_STORAGE_CSR   ? AF_STORAGE_CSC
                         : x->op == AF_STORAGE_CSC ? AF_STORAGE_CSR
                                                   : AF_STORAGE_COO;
    return ga_sparse(storage, x->dims[1], x->dims[0], parts.values, parts.columns, parts.rows);
}

static ga_entries sorted_by(ga_entries e, ga_array *keys) {
    ga_array *order = ga_none();
    ga_sort_index(keys, 0, true, &order);
    return (ga_entries){ga_gather(e.values, order), ga_gather(e.rows, order), ga_gather(e.columns, order)};
}

// Each entry's place in a dense matrix of this shape.
static ga_array *places_of(ga_entries e, dim_t rows, dim_t columns) {
    af_dtype type = rows * columns <= UINT32_MAX ? u32 : u64;
    ga_array *before = ga_binary(ga_op_mul, ga_cast(e.columns, type), ga_integer(type, rows));
    return ga_binary(ga_op_add, before, ga_cast(e.rows, type));
}

// The inverse of that.
static ga_entries entries_at(ga_array *values, ga_array *places, dim_t rows) {
    ga_check(values->count <= INT32_MAX, AF_ERR_SIZE, "the matrix has %lld entries; the most is 2^31 - 1",
             values->count);
    ga_array *height = ga_integer(places->type, rows);
    return (ga_entries){values, ga_cast(ga_binary(ga_op_mod, places, height), s32),
                        ga_cast(ga_binary(ga_op_div, places, height), s32)};
}

// In order of columns.
static ga_entries nonzeros(ga_array *dense) {
    ga_array *places = ga_where(ga_eval(dense));
    return entries_at(ga_gather(dense, places), places, dense->dims[0]);
}

static ga_array *spread(ga_array *csr) {
    ga_entries parts = parts_of(csr);
    ga_array *out = ga_copy(ga_zeros(csr->type, csr->dims));
    if (parts.values->count)
        ga_run_item(&ga_item_csr_spread, csr->type, csr->dims[0],
                    (ga_array *[]){out, parts.values, parts.rows, parts.columns}, csr->dims);
    return out;
}

ga_array *ga_to_storage(ga_array *x, af_storage storage) {
    af_storage from = x->kind == GA_SPARSE ? (af_storage)x->op : AF_STORAGE_DENSE;
    if (from == storage) return x;
    if (storage == AF_STORAGE_DENSE)
        return from == AF_STORAGE_CSC ? ga_swap_axes(spread(ga_sparse_transpose(x)), 0, 1)
                                      : spread(ga_to_storage(x, AF_STORAGE_CSR));

    dim_t rows = x->dims[0], columns = x->dims[1];
    bool by_rows = storage == AF_STORAGE_CSR;
    if (from == AF_STORAGE_DENSE)
        return matrix_of(storage, rows, columns,
                         by_rows ? transposed(nonzeros(ga_swap_axes(x, 0, 1))) : nonzeros(x));
    // The sort is stable, so entries that are in order along one axis need only the other for a key.
    ga_entries e = ga_entries_of(x);
    if (from == AF_STORAGE_COO)
        e = sorted_by(e, by_rows ? places_of(transposed(e), columns, rows) : places_of(e, rows, columns));
    else if (by_rows || from == AF_STORAGE_CSR)
        e = sorted_by(e, by_rows ? e.rows : e.columns);
    return matrix_of(storage, rows, columns, e);
}

// It has a's storage, and one entry for each place.
static ga_array *sum_of_sparse(ga_op op, ga_array *a, ga_array *b) {
    bool by_rows = a->op == AF_STORAGE_CSR;
    dim_t inner = a->dims[by_rows], outer = a->dims[!by_rows];
    af_dtype type = ga_promote(a->type, b->type);
    ga_array *places[2], *values[2];
    for (int i = 0; i < 2; i++) {
        ga_entries e = ga_entries_of(i ? b : a);
        places[i] = places_of(by_rows ? transposed(e) : e, inner, outer);
        values[i] = ga_cast(e.values, type);
    }
    if (op == ga_op_sub) values[1] = ga_binary(ga_op_sub, ga_number(type, 0), values[1]);
    ga_array *all = ga_join(0, 2, values), *keys = ga_join(0, 2, places);
    if (all->count) {
        keys = ga_sort_by_key(keys, &all, 0, true);
        all = ga_reduce_by_key(ga_op_add, keys, all, 0, &keys);
    }
    ga_entries e = entries_at(all, keys, inner);
    return matrix_of(a->op, a->dims[0], a->dims[1], by_rows ? transposed(e) : e);
}

ga_array *ga_sparse_arithmetic(ga_op op, ga_array *a, ga_array *b) {
    bool left = a->kind == GA_SPARSE, right = b->kind == GA_SPARSE,
         additive = op == ga_op_add || op == ga_op_sub;
    ga_check(additive || (op == ga_op_mul ? left != right : !right), AF_ERR_NOT_SUPPORTED,
             "rhs is sparse; a sparse matrix can be multiplied or divided only by a dense one");
    if (!ga_check(ga_same_dims(a->dims, b->dims), AF_ERR_SIZE,
                  "lhs is " GA_SHAPE " and rhs is " GA_SHAPE "; with a sparse matrix they must match",
                  GA_SHAPE_OF(a->dims), GA_SHAPE_OF(b->dims)))
        return ga_none();
    if (left && right) return sum_of_sparse(op, a, b);
    if (additive)
        return ga_binary(op, ga_to_storage(a, AF_STORAGE_DENSE), ga_to_storage(b, AF_STORAGE_DENSE));

    ga_array *sparse = left ? a : b;
    ga_entries e = ga_entries_of(sparse);
    ga_array *others = ga_gather(left ? b : a, places_of(e, a->dims[0], a->dims[1]));
    return ga_sparse_with_values(sparse, ga_binary(op, e.values, others));
}
