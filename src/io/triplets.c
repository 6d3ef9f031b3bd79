#include "io/triplets.h"

#include <stdlib.h>

#include "graph/graph.h"

// Up to this length, insertion beats qsort() and its call for each comparison.
enum { SHORT_ROW = 64 };

// Returns the entries in order of rows, and leaves in ends[row] where each row's stop.
static ga_triplet *sort_by_rows(const ga_triplets *list, int count, int *ends) {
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
    ga_triplet *sorted = in_order ? entries : ga_scratch((size_t)count * sizeof *sorted);
    for (int i = 0; sorted && i < count; i++)
        sorted[ends[entries[i].row]++] = (ga_triplet){i, entries[i].column, entries[i].real};
    return sorted;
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
static int sum_repeats(ga_triplets *list, const ga_triplet *first, int most, ga_text *values) {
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

ga_sparse *ga_compress_triplets(ga_triplets *list) {
    int count = (int)ga_triplet_count(list), kept = 0;
    int *starts = ga_temp(((size_t)list->rows + 1) * sizeof *starts);
    int *columns = ga_scratch(((size_t)count + 1) * sizeof *columns);
    // It has room for them all, and so never grows.
    ga_text values = {.capacity = (size_t)count * ga_size(list->type) + 1};
    values.data = ga_scratch(values.capacity);
    ga_triplet *sorted = ga_failed() ? NULL : sort_by_rows(list, count, starts + 1);
    for (int row = 0, at = 0; sorted && row < list->rows; row++) {
        int end = starts[row + 1];
        sort_row(sorted + at, end - at);
        for (; at < end; at += sum_repeats(list, sorted + at, end - at, &values))
            columns[kept++] = sorted[at].column;
        starts[row + 1] = kept;
    }
    if (ga_failed()) return ga_no_sparse();
    ga_array *parts[] = {[GA_VALUES] = ga_from_host(list->type, GA_SHAPE(kept), values.data),
                         [GA_ROWS] = ga_from_host(s32, GA_SHAPE(list->rows + 1), starts),
                         [GA_COLUMNS] = ga_from_host(s32, GA_SHAPE(kept), columns)};
    return ga_sparse_new(AF_STORAGE_CSR, GA_SHAPE(list->rows, list->columns), parts, 0);
}

void ga_free_triplets(ga_triplets *list) {
    free(list->entries.data);
    free(list->imags.data);
    free(list->lines.data);
}
