#include "ops/sparse/sparse.h"
#include "graph/gather.h"

#include "exec/eval.h"
#include "exec/item.h"
#include "exec/trim.h"
#include "ops/data/layout.h"
#include "ops/data/scatter.h"
#include "ops/linear/product.h"
#include "ops/reduce/where.h"
#include "ops/sparse/kernels/items.def"
#include "ops/sparse/rows.h"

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

static ga_entries transposed_if(bool transpose, ga_entries e) {
    return transpose ? ga_entries_transposed(e) : e;
}

// The rows of x, or of its transpose.
static ga_rows rows_of(ga_sparse *x, bool transpose) {
    if (!ga_has_rows(x, transpose))
        return ga_rows_from(transposed_if(transpose, ga_entries_of(x)), x->dims[transpose]);
    return (ga_rows){ga_sparse_part(x, GA_VALUES), ga_sparse_part(x, GA_ROWS + transpose),
                     ga_sparse_part(x, GA_COLUMNS - transpose)};
}

ga_entries ga_entries_of(ga_sparse *x) {
    if (ga_storage_of(x) == AF_STORAGE_COO)
        return (ga_entries){ga_sparse_part(x, GA_VALUES), ga_sparse_part(x, GA_ROWS),
                            ga_sparse_part(x, GA_COLUMNS)};
    bool transpose = ga_has_rows(x, true);
    return transposed_if(transpose, ga_entries_in(rows_of(x, transpose)));
}

static ga_rows tidy_rows_of(ga_sparse *x, bool transpose, af_dtype type) {
    ga_rows rows = rows_of(x, transpose);
    rows.values = ga_cast(rows.values, type);
    if (x->sparsity->tidy) return rows;
    if (!ga_are_tidy(rows)) return ga_tidied(rows, x->dims[!transpose]);
    if (ga_has_rows(x, transpose) && !ga_failed()) x->sparsity->tidy = true;
    return rows;
}

static ga_sparse *coo_of(ga_shape shape, ga_entries e) {
    return ga_sparse_new(AF_STORAGE_COO, shape, (ga_array *[]){e.values, e.rows, e.columns}, 0);
}

// Whether a storage is made from the rows of the transpose.
static bool by_columns(af_storage storage) { return storage != AF_STORAGE_CSR; }

// Of such rows. They are known to be `tidy`, or else may not be.
static ga_sparse *matrix_of(af_storage storage, ga_shape shape, ga_rows rows, bool tidy) {
    if (storage == AF_STORAGE_COO) return coo_of(shape, ga_entries_transposed(ga_entries_in(rows)));
    ga_array *parts[GA_SPARSE_PARTS] = {rows.values};
    parts[GA_ROWS + by_columns(storage)] = rows.starts;
    parts[GA_COLUMNS - by_columns(storage)] = rows.columns;
    ga_sparse *x = ga_sparse_new(storage, shape, parts, 0);
    if (!ga_failed()) x->sparsity->tidy = tidy;
    return x;
}

// In order of columns.
static ga_entries nonzeros(ga_array *dense) {
    ga_array *places = ga_where(ga_stored(dense));
    return ga_entries_at(ga_gather(dense, places), places, dense->dims[0]);
}

ga_sparse *ga_sparse_from_dense(ga_array *x, af_storage storage) {
    if (storage == AF_STORAGE_COO) return coo_of(x->shape, nonzeros(x));
    bool transpose = by_columns(storage);
    ga_entries e = ga_entries_transposed(nonzeros(transpose ? x : ga_swap_axes(x, 0, 1)));
    return matrix_of(storage, x->shape, ga_rows_from_sorted(e, x->dims[transpose]), true);
}

ga_sparse *ga_sparse_convert(ga_sparse *x, af_storage storage) {
    if (storage == ga_storage_of(x)) return ga_sparse_with_values(x, ga_sparse_part(x, GA_VALUES));
    if (ga_storage_of(x) == AF_STORAGE_COO)
        return matrix_of(storage, x->shape, tidy_rows_of(x, by_columns(storage), x->type), true);
    if (storage == AF_STORAGE_COO && ga_has_rows(x, false) && !ga_counts_into_rows(x->dims[1], x->entries)) {
        ga_entries turned = ga_sorted_by_rows(ga_entries_transposed(ga_entries_of(x)));
        return coo_of(x->shape, ga_entries_transposed(turned));
    }
    return matrix_of(storage, x->shape, rows_of(x, by_columns(storage)), x->sparsity->tidy);
}

static ga_array *spread(ga_sparse *x) {
    bool transpose = ga_has_rows(x, true);
    dim_t height = x->dims[transpose];
    ga_rows rows = rows_of(x, transpose);
    ga_array *arrays[] = {ga_zeros(x->type, GA_SHAPE(height, x->dims[!transpose])), rows.values, rows.starts,
                          rows.columns};
    if (x->entries) ga_call_item(&ga_item_csr_spread, x->type, height, arrays, &height);
    return transpose ? ga_swap_axes(arrays[0], 0, 1) : arrays[0];
}

ga_array *ga_sparse_to_dense(ga_sparse *x) {
    ga_array *dense = GA_UNTRACKED(spread(x));
    if (ga_failed() || !ga_is_tracked(x->values)) return dense;
    ga_entries e = ga_entries_of(x);
    ga_array *places = ga_places_of(e, x->dims[0], x->dims[1]);
    return ga_differentiated_as(
        dense, ga_scatter_in_order(ga_op_add, ga_zeros(x->type, x->shape), places, e.values));
}

// What adding or subtracting these values adds.
static ga_array *as_terms(ga_op op, ga_array *values) {
    return op == ga_op_sub ? ga_binary(op, ga_number(values->type, 0), values) : values;
}

// It needs no memory for columns that have no entries.
static ga_sparse *sum_of_lists(ga_op op, ga_sparse *a, ga_sparse *b, af_dtype type) {
    ga_entries x = ga_entries_of(a), y = ga_entries_of(b);
    ga_array *values[] = {ga_cast(x.values, type), as_terms(op, ga_cast(y.values, type))};
    ga_entries all = {ga_join(0, 2, values), ga_join(0, 2, (ga_array *[]){x.rows, y.rows}),
                      ga_join(0, 2, (ga_array *[]){x.columns, y.columns})};
    return coo_of(a->shape, ga_summed_by_place(all, a->dims[0], a->dims[1]));
}

ga_sparse *ga_sparse_sum(ga_op op, ga_sparse *a, ga_sparse *b) {
    af_storage storage = ga_storage_of(a);
    af_dtype type = ga_promote(a->type, b->type);
    if (storage == AF_STORAGE_COO && !ga_counts_into_rows(a->dims[1], a->entries + b->entries))
        return sum_of_lists(op, a, b, type);
    ga_rows x = tidy_rows_of(a, by_columns(storage), type), y = tidy_rows_of(b, by_columns(storage), type);
    y.values = as_terms(op, y.values);
    return matrix_of(storage, a->shape, ga_merged_rows(x, y), true);
}

ga_sparse *ga_sparse_scale(ga_op op, ga_sparse *a, ga_array *b) {
    ga_entries e = ga_entries_of(a);
    ga_array *others = ga_gather(b, ga_places_of(e, a->dims[0], a->dims[1]));
    return ga_sparse_with_values(a, ga_binary(op, e.values, others));
}

ga_sparse *ga_sparse_times_sparse(ga_sparse *a, ga_sparse *b) {
    af_storage storage = ga_storage_of(a);
    bool turned = by_columns(storage);
    ga_shape shape = GA_SHAPE(a->dims[0], b->dims[1]);
    ga_rows left = rows_of(turned ? b : a, turned), right = rows_of(turned ? a : b, turned);
    return matrix_of(storage, shape, ga_multiplied_rows(left, right, shape.dims[!turned]), true);
}

ga_sparse *ga_sparse_transpose(ga_sparse *x, bool conjugate) {
    af_storage storage = ga_has_rows(x, false)  ? AF_STORAGE_CSC
                         : ga_has_rows(x, true) ? AF_STORAGE_CSR
                                                : AF_STORAGE_COO;
    ga_array *parts[] = {ga_conjugate_if(conjugate, ga_sparse_part(x, GA_VALUES)),
                         ga_sparse_part(x, GA_COLUMNS), ga_sparse_part(x, GA_ROWS)};
    ga_sparse *turned = ga_sparse_new(storage, GA_SHAPE(x->dims[1], x->dims[0]), parts, 0);
    if (!ga_failed()) turned->sparsity->tidy = x->sparsity->tidy;
    return turned;
}

ga_array *ga_sparse_diagonal(ga_sparse *x, dim_t number) {
    bool turned = ga_has_rows(x, true);
    if (turned) number = -number;
    dim_t first = ga_max(-number, 0),
          length = ga_min(x->dims[turned] - first, x->dims[!turned] - ga_max(number, 0));
    if (length <= 0 || !x->entries) return ga_zeros(x->type, GA_SHAPE(ga_max(length, 0)));
    ga_rows rows = rows_of(x, turned);
    ga_array *arrays[] = {ga_new(x->type, GA_SHAPE(length)), rows.values, rows.starts, rows.columns};
    ga_call_item(&ga_item_csr_diagonal, x->type, length, arrays, (dim_t[]){first, number});
    return arrays[0];
}

ga_array *ga_sparse_sum_along(ga_sparse *x, int axis) {
    ga_array *ones = ga_broadcast(ga_number(x->type, 1), GA_SHAPE(x->dims[axis]));
    return ga_along(ga_sparse_product(x, axis ? AF_MAT_NONE : AF_MAT_TRANS, ones), !axis);
}
