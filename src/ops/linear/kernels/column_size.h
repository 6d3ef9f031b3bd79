#include "ops/linear/kernels/real_part.h"

// The largest size in one piece of a column of the upper triangle, and whether it makes the column's pivot
// doubtful by being `ratio` times as large. The outputs have a row for each column and a column for each
// piece.
GA_FN void OP(column_size)(ga_s64 i, GA_GLOBAL REAL *sizes, GA_GLOBAL ga_b8 *doubtful,
                           GA_GLOBAL const T *factors, ga_s64 rows, ga_s64 columns, ga_s64 pieces,
                           ga_s64 piece, ga_s64 ratio) {
    ga_s64 c = i % columns, matrix = i / columns / pieces, r = i / columns % pieces * piece;
    ga_s64 end = r + piece < c + 1 ? r + piece : c + 1;
    GA_GLOBAL const T *column = factors + (matrix * columns + c) * rows;
    // Several maxima, so that no comparison waits for the one before.
    REAL m0 = 0, m1 = 0, m2 = 0, m3 = 0;
#define GA_RAISE(most, size) ((most) = (size) > (most) ? (size) : (most))
    for (; r + 4 <= end; r += 4) {
        GA_RAISE(m0, OP(size)(column[r])), GA_RAISE(m1, OP(size)(column[r + 1]));
        GA_RAISE(m2, OP(size)(column[r + 2])), GA_RAISE(m3, OP(size)(column[r + 3]));
    }
    for (; r < end; r++) GA_RAISE(m0, OP(size)(column[r]));
    GA_RAISE(m0, m1), GA_RAISE(m2, m3), GA_RAISE(m0, m2);
#undef GA_RAISE
    // The libraries take reciprocals of pivots, which must be normal numbers too.
    REAL pivot = OP(size)(column[c]);
    sizes[i] = m0;
    doubtful[i] = !(pivot > m0 / (REAL)ratio + LEAST_NORMAL && pivot < 1 / LEAST_NORMAL);
}
