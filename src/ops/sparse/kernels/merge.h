// Merging the rows of two matrices, a and b, whose columns rise within each row. Each entry of either is a
// step, and so is the end of each row. Any step can be found by searching, so a thread takes a fixed number
// of them.
#ifndef GA_MERGE
#define GA_MERGE

// A row, and the next entry of each matrix.
typedef struct {
    ga_s64 row, a, b;
} ga_merge_point;

// Where so many steps lead, or the end. It never parts two entries at one place.
GA_FN ga_merge_point ga_merge_point_after(ga_s64 steps, GA_GLOBAL const ga_s32 *a_starts,
                                          GA_GLOBAL const ga_s32 *a_columns, GA_GLOBAL const ga_s32 *b_starts,
                                          GA_GLOBAL const ga_s32 *b_columns, ga_s64 rows) {
    ga_s64 low = 0, high = rows;
    while (low < high) {
        ga_s64 middle = (low + high + 1) >> 1;
        if (middle + a_starts[middle] + b_starts[middle] <= steps)
            low = middle;
        else
            high = middle - 1;
    }
    ga_merge_point p = {low, a_starts[low], b_starts[low]};
    if (p.row == rows) return p;

    // The point's a and b add up to `both`. Of two entries at one place, a's comes first.
    ga_s64 both = steps - p.row, a_end = a_starts[p.row + 1], b_end = b_starts[p.row + 1];
    low = both - b_end > p.a ? both - b_end : p.a;
    high = both - p.b < a_end ? both - p.b : a_end;
    while (low < high) {
        ga_s64 middle = (low + high) >> 1;
        if (a_columns[middle] <= b_columns[both - middle - 1])
            low = middle + 1;
        else
            high = middle;
    }
    p.b = both - low;
    if (low > p.a && p.b < b_end && a_columns[low - 1] == b_columns[p.b]) p.b++;
    p.a = low;
    return p;
}

// Where a piece that is at `p`, and ends at `last`, leaves p's row.
GA_FN ga_merge_point ga_merge_stop(ga_merge_point p, ga_merge_point last, GA_GLOBAL const ga_s32 *a_starts,
                                   GA_GLOBAL const ga_s32 *b_starts) {
    if (p.row == last.row) return last;
    ga_merge_point stop = {p.row, a_starts[p.row + 1], b_starts[p.row + 1]};
    return stop;
}

#endif
