#include "ops/sparse/entries.h"

#include "graph/gather.h"
#include "ops/reduce/runs.h"
#include "ops/reduce/sort.h"

bool ga_check_entries(dim_t count) {
    return ga_check(count <= INT32_MAX, AF_ERR_SIZE, "the matrix has %lld entries; the most is 2^31 - 1",
                    count);
}

ga_array *ga_places_of(ga_entries e, dim_t rows, dim_t columns) {
    af_dtype type = rows * columns <= UINT32_MAX ? u32 : u64;
    ga_array *before = ga_binary(ga_op_mul, ga_cast(e.columns, type), ga_integer(type, rows));
    return ga_binary(ga_op_add, before, ga_cast(e.rows, type));
}

ga_entries ga_entries_at(ga_array *values, ga_array *places, dim_t rows) {
    ga_check_entries(values->count);
    ga_array *height = ga_integer(places->type, rows);
    return (ga_entries){values, ga_cast(ga_binary(ga_op_mod, places, height), s32),
                        ga_cast(ga_binary(ga_op_div, places, height), s32)};
}

ga_entries ga_sorted_by_rows(ga_entries e) {
    ga_array *order = ga_none(), *rows = ga_sort_index(e.rows, 0, true, &order);
    return (ga_entries){ga_gather(e.values, order), rows, ga_gather(e.columns, order)};
}

ga_entries ga_summed_by_place(ga_entries e, dim_t rows, dim_t columns) {
    if (!e.values->count) return e;
    ga_array *places = ga_sort_by_key(ga_places_of(e, rows, columns), &e.values, 0, true);
    ga_array *sums = ga_reduce_by_key(ga_op_add, places, e.values, 0, &places);
    return ga_entries_at(sums, places, rows);
}
