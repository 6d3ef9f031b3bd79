#include "ops/sparse/rows.h"

#include "exec/item.h"
#include "graph/gather.h"
#include "ops/data/formula.h"
#include "ops/reduce/scan.h"
#include "ops/sparse/kernels/items.def"

enum {
    HOST_RUN = 4096,       // steps of a merge that pay for the search for where they start
    DEVICE_MERGE = 16,     // the same where threads are many
    LEAST_SHARE = 1 << 16, // entries that take longer to move than a thread to wake
    ROWS_FOR_AN_ENTRY = 4, // whose counters take as long as sorting it
    // Up to these lengths, one thread sorts a row by insertion faster than the radix sort would.
    HOST_SHORT_ROW = 128,
    DEVICE_SHORT_ROW = 16,
};

static ga_array *all_but_first(ga_array *x) { return ga_part(x, 0, 1, ga_max(x->count - 1, 0)); }
static ga_array *all_but_last(ga_array *x) { return ga_part(x, 0, 0, ga_max(x->count - 1, 0)); }
static ga_array *count_of(ga_array *truths) { return ga_reduce(ga_op_add, ga_cast(truths, s32), 1); }

// For each of `count` numbers from `first`, how many elements of `sorted` are below it.
ga_array *ga_count_below(ga_array *sorted, dim_t first, dim_t count) {
    dim_t run = ga_this_device()->coalesces ? 1 : HOST_RUN;
    ga_array *arrays[] = {ga_new(s32, GA_SHAPE(count)), sorted};
    ga_call_item(&ga_item_count_below, s32, ga_div_up(count, run), arrays,
                 (dim_t[]){sorted->count, first, count, run});
    return arrays[0];
}

ga_rows ga_rows_from_sorted(ga_entries e, dim_t rows) {
    return (ga_rows){e.values, ga_count_below(e.rows, 0, rows + 1), e.columns};
}

ga_entries ga_entries_in(ga_rows x) {
    return (ga_entries){x.values, ga_count_below(all_but_first(x.starts), 1, x.values->count), x.columns};
}

// A counting sort. Each thread has a share of the entries and a counter for every row, so it suits few
// threads.
static ga_rows counted_into_rows(ga_entries e, dim_t rows) {
    dim_t count = e.values->count;
    dim_t shares = ga_max(ga_min(ga_this_device()->units, count / ga_max(rows, LEAST_SHARE)), 1);
    const dim_t numbers[] = {count, ga_div_up(count, shares), rows + 1};
    ga_array *counting[] = {ga_new(s32, GA_SHAPE(rows + 1, shares)), e.rows};
    ga_call_item(&ga_item_count_in_rows, s32, shares, counting, numbers);
    ga_array *counts = counting[0], *starts = ga_scan(ga_op_add, ga_reduce(ga_op_add, counts, 2), 0, false);
    ga_array *next = shares > 1 ? ga_add(starts, ga_scan(ga_op_add, counts, 1, false)) : starts;
    ga_array *moving[] = {ga_new(e.values->type, GA_SHAPE(count)),
                          ga_new(s32, GA_SHAPE(count)),
                          next,
                          e.values,
                          e.rows,
                          e.columns};
    ga_call_item(&ga_item_move_to_rows, e.values->type, shares, moving, numbers);
    return (ga_rows){moving[0], starts, moving[1]};
}

bool ga_counts_into_rows(dim_t rows, dim_t entries) {
    return !ga_this_device()->coalesces && rows < entries * ROWS_FOR_AN_ENTRY;
}

ga_rows ga_rows_from(ga_entries e, dim_t rows) {
    if (ga_counts_into_rows(rows, e.values->count)) return counted_into_rows(e, rows);
    return ga_rows_from_sorted(ga_sorted_by_rows(e), rows);
}

// Every entry whose column is not above the one before must start a row.
bool ga_are_tidy(ga_rows x) {
    if (x.columns->count < 2) return true;
    ga_array *falls = ga_binary(ga_op_le, all_but_first(x.columns), all_but_last(x.columns));
    ga_array *begins = all_but_last(x.starts);
    ga_array *later = ga_binary(ga_op_both, begins, ga_binary(ga_op_lt, begins, all_but_first(x.starts)));
    ga_array *falls_there =
        ga_binary(ga_op_le, ga_gather(x.columns, begins), ga_gather(x.columns, ga_plus(begins, -1)));
    return !ga_first_integer(ga_sub(count_of(falls), count_of(ga_binary(ga_op_both, later, falls_there))));
}

static ga_rows room_for(af_dtype type, ga_array *starts, dim_t count) {
    return (ga_rows){ga_new(type, GA_SHAPE(count)), starts, ga_new(s32, GA_SHAPE(count))};
}

static ga_rows tidied_by_insertion(ga_rows x) {
    af_dtype type = x.values->type;
    dim_t rows = x.starts->count - 1, count = x.values->count;
    ga_rows y = room_for(type, ga_new(s32, x.starts->shape), count);
    ga_array *sorting[] = {y.values, y.starts, y.columns, x.values, x.starts, x.columns};
    ga_call_item(&ga_item_tidy_row, type, rows, sorting, NULL);
    ga_array *starts = ga_scan(ga_op_add, sorting[1], 0, true);
    dim_t kept = ga_first_integer(ga_last_element(starts));
    if (kept == count) return (ga_rows){sorting[0], starts, sorting[2]};

    y = room_for(type, starts, kept);
    ga_array *closing[] = {y.values, y.columns, starts, sorting[0], x.starts, sorting[2]};
    ga_call_item(&ga_item_close_gaps, type, rows, closing, NULL);
    return (ga_rows){closing[0], starts, closing[1]};
}

ga_rows ga_tidied(ga_rows x, dim_t columns) {
    ga_array *lengths = ga_sub(all_but_first(x.starts), all_but_last(x.starts));
    dim_t rows = lengths->count, longest = ga_first_integer(ga_reduce(ga_op_max, lengths, 1));
    if (longest <= (ga_this_device()->coalesces ? DEVICE_SHORT_ROW : HOST_SHORT_ROW))
        return tidied_by_insertion(x);
    ga_entries sums = ga_summed_by_place(ga_entries_transposed(ga_entries_in(x)), columns, rows);
    return ga_rows_from_sorted(ga_entries_transposed(sums), rows);
}

// The merge is cut into pieces of equal work, whatever the lengths of the rows: see kernels/merge.h.
ga_rows ga_merged_rows(ga_rows a, ga_rows b) {
    dim_t rows = a.starts->count - 1, each = ga_this_device()->coalesces ? DEVICE_MERGE : HOST_RUN;
    dim_t pieces = ga_div_up(a.values->count + b.values->count + rows, each);
    if (pieces <= 0) return a;
    const dim_t numbers[] = {rows, each};
    ga_array *counting[] = {ga_new(u32, GA_SHAPE(pieces)), a.starts, a.columns, b.starts, b.columns};
    ga_call_item(&ga_item_count_merged, s32, pieces, counting, numbers);
    ga_array *ends = ga_scan(ga_op_add, counting[0], 0, true);
    dim_t count = ga_first_integer(ga_last_element(ends));
    if (!ga_check_entries(count)) return a;

    ga_rows sum = room_for(a.values->type, ga_new(s32, a.starts->shape), count);
    ga_array *merging[] = {sum.values, sum.starts, sum.columns, ends,     a.values,
                           a.starts,   a.columns,  b.values,    b.starts, b.columns};
    ga_call_item(&ga_item_merge_rows, a.values->type, pieces, merging, numbers);
    return (ga_rows){merging[0], merging[1], merging[2]};
}

// Writes out every product of two entries in its row, and then adds up those at each place.
ga_rows ga_multiplied_rows(ga_rows a, ga_rows b, dim_t columns) {
    af_dtype type = a.values->type;
    ga_rows none = room_for(type, ga_zeros(s32, a.starts->shape), 0);
    if (!a.values->count || !b.values->count) return none;
    ga_array *lengths =
        ga_gather(ga_stored(ga_sub(all_but_first(b.starts), all_but_last(b.starts))), a.columns);
    ga_array *padded = ga_pad(ga_cast(lengths, s64), GA_SHAPE(lengths->count + 1), GA_STEPS(1), GA_STRAIGHT);
    ga_array *firsts = ga_scan(ga_op_add, padded, 0, true);
    dim_t count = ga_first_integer(ga_last_element(firsts));
    if (!count || !ga_check(count <= INT32_MAX, AF_ERR_SIZE,
                            "the product takes %lld multiplications; the most is 2^31 - 1", count))
        return none;
    ga_rows terms = room_for(type, ga_cast(ga_gather(firsts, a.starts), s32), count);
    ga_array *arrays[] = {terms.values, terms.columns, firsts,   a.values,
                          a.columns,    b.values,      b.starts, b.columns};
    ga_call_item(&ga_item_expand_products, type, a.values->count, arrays, NULL);
    return ga_tidied((ga_rows){arrays[0], ga_stored(terms.starts), arrays[1]}, columns);
}
