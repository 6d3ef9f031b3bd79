#include "ops/sparse/sparse.h"
#include "graph/gather.h"

#include "exec/eval.h"
#include "exec/item.h"
#include "exec/trim.h"
#include "ops/data/layout.h"
#include "ops/reduce/runs.h"
#include "ops/reduce/sort.h"
#include "ops/reduce/where.h"
#include "ops/sparse/kernels/items.def"

static ga_entries parts_of(const ga_sparse *x) {
    return (ga_entries){ga_sparse_part(x, GA_VALUES), ga_sparse_part(x, GA_ROWS),
                        ga_sparse_part(x, GA_COLUMNS)};
}

ga_sparse *ga_sparse_copy(ga_sparse *x) {
    ga_array *parts[GA_SPARSE_PARTS];
    for (int i = 0; i < GA_SPARSE_PARTS; i++) parts[i] = ga_copy(ga_sparse_part(x, i));
    return ga_sparse_new(ga_storage_of(x), x->shape, parts, 0);
}

ga_sparse *ga_sparse_cast(ga_sparse *x, af_dtype type) {
    return ga_sparse_with_values(x, ga_cast(ga_sparse_part(x, GA_VALUES), type));
}

// The place of the first element outside its bounds; the number of elements if there is none.
static dim_t first_outside(ga_array *part, ga_array *low, ga_array *high) {
    if (!part->count) return 0;
    ga_array *outside =
        ga_binary(ga_op_either, ga_binary(ga_op_lt, part, low), ga_binary(ga_op_gt, part, high));
    ga_array *places = ga_select(outside, ga_steps(0, 0, part->count), ga_integer(s32, part->count));
    return ga_first_integer(ga_reduce(ga_op_min, places, GA_ALL_AXES));
}

void ga_sparse_check(ga_sparse *x) {
    static const char *const names[] = {"rowIdx", "colIdx"};
    dim_t count = x->entries;
    ga_array *zero = ga_integer(s32, 0), *end = ga_integer(s32, count);
    for (int axis = 0; axis < 2; axis++) {
        ga_array *part = ga_sparse_part(x, GA_ROWS + axis), *low = zero,
                 *high = ga_integer(s32, x->dims[axis] - 1);
        bool starts = ga_storage_of(x) == (axis ? AF_STORAGE_CSC : AF_STORAGE_CSR);
        if (starts) {
            ga_array *place = ga_steps(0, 0, part->count), *previous = ga_shift(part, GA_STEPS(1));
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
    ga_array *arrays[] = {ga_new(s32, GA_SHAPE(count)), sorted};
    ga_call_item(&ga_item_count_below, s32, count, arrays, (dim_t[]){sorted->count, first});
    return arrays[0];
}

ga_array *ga_starts_of(ga_array *sorted, dim_t length) { return count_below(sorted, 0, length + 1); }

// The inverse of that.
static ga_array *expanded(ga_array *starts, dim_t count) {
    return count_below(ga_part(starts, 0, 1, ga_max(starts->count - 1, 0)), 1, count);
}

ga_entries ga_entries_of(ga_sparse *x) {
    ga_entries e = parts_of(x);
    if (ga_storage_of(x) == AF_STORAGE_CSR) e.rows = expanded(e.rows, e.values->count);
    if (ga_storage_of(x) == AF_STORAGE_CSC) e.columns = expanded(e.columns, e.values->count);
    return e;
}

// The entries are in order of rows for CSR, and of columns for CSC.
static ga_sparse *matrix_of(af_storage storage, ga_shape shape, ga_entries e) {
    if (storage == AF_STORAGE_CSR) e.rows = ga_starts_of(e.rows, shape.dims[0]);
    if (storage == AF_STORAGE_CSC) e.columns = ga_starts_of(e.columns, shape.dims[1]);
    return ga_sparse_new(storage, shape, (ga_array *[]){e.values, e.rows, e.columns}, 0);
}

static ga_entries transposed(ga_entries e) { return (ga_entries){e.values, e.columns, e.rows}; }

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
    ga_array *places = ga_where(ga_stored(dense));
    return entries_at(ga_gather(dense, places), places, dense->dims[0]);
}

ga_sparse *ga_sparse_from_dense(ga_array *x, af_storage storage) {
    return matrix_of(storage, x->shape,
                     storage == AF_STORAGE_CSR ? transposed(nonzeros(ga_swap_axes(x, 0, 1))) : nonzeros(x));
}

// In the order of another storage than x's own.
static ga_entries ordered_for(af_storage storage, ga_sparse *x) {
    dim_t rows = x->dims[0], columns = x->dims[1];
    bool by_rows = storage == AF_STORAGE_CSR;
    ga_entries e = ga_entries_of(x);
    if (ga_storage_of(x) == AF_STORAGE_COO)
        return sorted_by(e, by_rows ? places_of(transposed(e), columns, rows) : places_of(e, rows, columns));
    // The sort is stable, so entries that are in order along one axis need only the other for a key.
    return by_rows ? sorted_by(e, e.rows) : ga_storage_of(x) == AF_STORAGE_CSR ? sorted_by(e, e.columns) : e;
}

ga_sparse *ga_sparse_convert(ga_sparse *x, af_storage storage) {
    if (storage == ga_storage_of(x)) return ga_sparse_with_values(x, ga_sparse_part(x, GA_VALUES));
    return matrix_of(storage, x->shape, ordered_for(storage, x));
}

// The dense matrix with the parts of CSR.
static ga_array *spread(ga_entries csr, dim_t rows, dim_t columns) {
    af_dtype type = csr.values->type;
    ga_array *arrays[] = {ga_zeros(type, GA_SHAPE(rows, columns)), csr.values, csr.rows, csr.columns};
    if (csr.values->count) ga_call_item(&ga_item_csr_spread, type, rows, arrays, &rows);
    return arrays[0];
}

ga_array *ga_sparse_to_dense(ga_sparse *x) {
    dim_t rows = x->dims[0], columns = x->dims[1];
    if (ga_storage_of(x) == AF_STORAGE_CSR) return spread(parts_of(x), rows, columns);
    if (ga_storage_of(x) == AF_STORAGE_CSC)
        return ga_swap_axes(spread(transposed(parts_of(x)), columns, rows), 0, 1);
    ga_entries e = ordered_for(AF_STORAGE_CSR, x);
    e.rows = ga_starts_of(e.rows, rows);
    return spread(e, rows, columns);
}

ga_sparse *ga_sparse_sum(ga_op op, ga_sparse *a, ga_sparse *b) {
    bool by_rows = ga_storage_of(a) == AF_STORAGE_CSR;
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
    return matrix_of(ga_storage_of(a), a->shape, by_rows ? transposed(e) : e);
}

ga_sparse *ga_sparse_scale(ga_op op, ga_sparse *a, ga_array *b) {
    ga_entries e = ga_entries_of(a);
    ga_array *others = ga_gather(b, places_of(e, a->dims[0], a->dims[1]));
    return ga_sparse_with_values(a, ga_binary(op, e.values, others));
}
