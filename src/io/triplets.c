#include "io/triplets.h"

#include <stdlib.h>

#include "core/team.h"
#include "graph/graph.h"
#include "io/bulk.h"

// Up to this length, insertion beats qsort() and its call for each comparison.
enum { SHORT_ROW = 64 };
// So many entries take longer to sort than a thread to wake.
enum { ENTRIES_PER_TURN = 1 << 16 };

void ga_expect_triplets(ga_triplets *list, size_t count) {
    ga_expect_bytes(&list->entries, count * sizeof(ga_triplet));
    if (ga_is_complex(list->type)) ga_expect_bytes(&list->imags, count * sizeof(double));
    if (list->mirrored) ga_expect_bytes(&list->lines, count * sizeof(long long));
}

// A list that never has to grow. Lack of memory fails the call.
static ga_text list_for(size_t bytes) {
    ga_text list = {0};
    ga_expect_bytes(&list, bytes);
    ga_check(list.data, AF_ERR_NO_MEM, "cannot allocate %zu bytes of host memory", bytes);
    return list;
}

// Leaves in ends[row] where each row's entries stop.
static void sort_by_rows(ga_triplets *list, int count, int *ends) {
    ga_triplet *entries = (ga_triplet *)list->entries.data;
    bool in_order = true;
    for (int i = 0; i < count; i++) {
        ends[entries[i].row]++;
        in_order &= !i || entries[i - 1].row <= entries[i].row;
    }
    for (int row = 0, start = 0; row < list->rows; row++) {
        int length = ends[row];
        ends[row] = start;
        start += length;
    }
    ga_text other = in_order ? list->entries : list_for(list->entries.length);
    ga_triplet *sorted = (ga_triplet *)other.data;
    for (int i = 0; sorted && i < count; i++)
        sorted[ends[entries[i].row]++] = (ga_triplet){i, entries[i].column, entries[i].real};
    if (sorted != entries) free(entries);
    list->entries = other;
}

static int by_column_then_position(const void *first, const void *second) {
    const ga_triplet *a = first, *b = second;
    return a->column != b->column ? (a->column > b->column) - (a->column < b->column) : a->row - b->row;
}

static void sort_row(ga_triplet *row, int length) {
    for (int i = 1; i < length; i++) {
        if (row[i - 1].column <= row[i].column) continue;
        if (length > SHORT_ROW) {
            qsort(row, (size_t)length, sizeof *row, by_column_then_position);
            return;
        }
        ga_triplet entry = row[i];
        int at = i;
        for (; at && row[at - 1].column > entry.column; at--) row[at] = row[at - 1];
        row[at] = entry;
    }
}

typedef struct {
    ga_triplet *entries;
    const int *starts;
    dim_t rows, turns;
} rows_to_sort;

static void sort_rows(void *data, dim_t turn, int member) {
    (void)member;
    const rows_to_sort *s = data;
    for (dim_t row = s->rows * turn / s->turns, end = s->rows * (turn + 1) / s->turns; row < end; row++)
        sort_row(s->entries + s->starts[row], s->starts[row + 1] - s->starts[row]);
}

static double imag_of(const ga_triplets *list, const ga_triplet *entry) {
    return list->imags.data ? ((const double *)list->imags.data)[entry->row] : 0;
}

static void note_clash(ga_triplets *list, const ga_triplet *first, const ga_triplet *repeat) {
    const long long *lines = (const long long *)list->lines.data;
    if (!lines || list->clash[0] || (lines[first->row] < 0) == (lines[repeat->row] < 0)) return;
    list->clash[0] = llabs(lines[first->row]);
    list->clash[1] = llabs(lines[repeat->row]);
}

// Keeps the sum of the entries that share the first one's place, and returns how many they are.
static inline int sum_repeats(ga_triplets *list, const ga_triplet *first, int most, ga_text *values) {
    double real = first->real, imag = imag_of(list, first);
    int count = 1;
    for (; count < most && first[count].column == first->column; count++) {
        real += first[count].real;
        imag += imag_of(list, &first[count]);
        note_clash(list, first, &first[count]);
    }
    ga_keep_real(values, ga_types[list->type].part, real);
    if (ga_is_complex(list->type)) ga_keep_real(values, ga_types[list->type].part, imag);
    return count;
}

// It moves each row's start to where that lies among the sums.
static void sum_rows(ga_triplets *list, int *starts, ga_text *columns, ga_text *values) {
    const ga_triplet *sorted = (const ga_triplet *)list->entries.data;
    for (int row = 0, at = 0; row < list->rows; row++) {
        for (int end = starts[row + 1]; at < end; at += sum_repeats(list, sorted + at, end - at, values))
            ga_keep_bytes(columns, &sorted[at].column, sizeof(int));
        starts[row + 1] = (int)(columns->length / sizeof(int));
    }
}

ga_sparse *ga_compress_triplets(ga_triplets *list) {
    int count = (int)ga_triplet_count(list), turns = (int)ga_div_up(count, ENTRIES_PER_TURN);
    int *starts = ga_temp(((size_t)list->rows + 1) * sizeof *starts);
    if (!starts) return ga_no_sparse();
    sort_by_rows(list, count, starts + 1);
    if (ga_failed()) return ga_no_sparse();
    ga_parallel(turns, sort_rows,
                &(rows_to_sort){(ga_triplet *)list->entries.data, starts, list->rows, turns});
    ga_text columns = list_for((size_t)count * sizeof(int)),
            values = list_for((size_t)count * ga_size(list->type));
    if (!ga_failed()) sum_rows(list, starts, &columns, &values);
    dim_t kept = starts[list->rows];
    ga_array *parts[] = {[GA_VALUES] = ga_from_host(list->type, GA_SHAPE(kept), values.data),
                         [GA_ROWS] = ga_from_host(s32, GA_SHAPE(list->rows + 1), starts),
                         [GA_COLUMNS] = ga_from_host(s32, GA_SHAPE(kept), columns.data)};
    free(columns.data);
    free(values.data);
    return ga_sparse_new(AF_STORAGE_CSR, GA_SHAPE(list->rows, list->columns), parts, 0);
}

void ga_free_triplets(ga_triplets *list) {
    free(list->entries.data);
    free(list->imags.data);
    free(list->lines.data);
}
