// What ops/linear/singular.c does with a suspect, for a small matrix in one thread.
#include "ops/linear/kernels/small_lu.h"
#include "ops/linear/kernels/small_substitute.h"

// Finds the powers of two that bring each row, and then each column, to a largest size from 1 to 2.
GA_FN void OP(equilibrate)(int *rows, int *columns, const T *a, int n) {
    const int none = -(1 << 20); // below every exponent, for a line with no finite element but 0
    for (int k = 0; k < n; k++) rows[k] = columns[k] = none;
    for (int by_columns = 0; by_columns < 2; by_columns++)
        for (int c = 0; c < n; c++)
            for (int r = 0; r < n; r++) {
                T x = a[c * n + r];
                if (OP(is_zero)(x) || OP(is_nonzero)(OP(sub)(x, x))) continue;
                if (by_columns)
                    columns[c] = ga_max_s32(columns[c], OP(exponent)(x) - rows[r]);
                else
                    rows[r] = ga_max_s32(rows[r], OP(exponent)(x));
            }
}

// The row and the column through the inverse's largest element stand for the null vectors.
GA_FN int OP(is_singular)(const T *a, const int *rows, const int *columns, GA_GLOBAL const T *factors,
                          GA_GLOBAL const ga_s32 *swaps, int n) {
    T inverse[GA_SMALL_ORDER][GA_SMALL_ORDER], sum = OP(zero)();
    REAL largest = 0, bound = 0;
    int row = 0, column = 0;
    for (int c = 0; c < n; c++) {
        for (int r = 0; r < n; r++) inverse[c][r] = OP(of_real)((REAL)(r == c));
        OP(small_substitute)(inverse[c], factors, n);
        for (int r = 0; r < n; r++)
            if (OP(size)(inverse[c][r]) > largest) largest = OP(size)(inverse[c][r]), row = r, column = c;
    }
    for (int place = 0; place < n; place++) {
        int r = OP(small_row)(place, swaps, n);
        T left = OP(times)(inverse[place][row], 1 / largest), partial = OP(zero)();
        for (int c = 0; c < n; c++) {
            T term = OP(mul)(OP(over_power)(a[c * n + r], rows[r] + columns[c]), inverse[column][c]);
            partial = OP(add)(partial, term);
            bound += OP(abs)(left) * OP(abs)(term);
        }
        sum = OP(add)(sum, OP(mul)(left, partial));
    }
    return !(OP(abs)(sum) > EPSILON * bound);
}

// Of the pivots that are least beside their columns of U, the first becomes 0. NaN stays.
GA_FN void OP(clear_least_pivot)(GA_GLOBAL T *factors, int n) {
    REAL least = 2;
    int place = 0;
    for (int c = 0; c < n; c++) {
        REAL pivot = OP(size)(factors[c * n + c]), largest = 0;
        for (int r = 0; r <= c; r++) largest = REAL_OP(max)(largest, OP(size)(factors[c * n + r]));
        REAL share = pivot == 0 ? 0 : pivot / largest;
        if (share < least) least = share, place = c;
    }
    factors[place * (n + 1)] = OP(sub)(factors[place * (n + 1)], factors[place * (n + 1)]);
}

// Factors a matrix that small_lu.h left, and gives it a zero pivot if it is singular. With `powers`, the
// factors are those of the equilibrated matrix, and it gets the exponents of the rows and then of the
// columns.
GA_FN void OP(small_review)(ga_s64 i, GA_GLOBAL T *factors, GA_GLOBAL ga_s32 *swaps, GA_GLOBAL ga_s32 *powers,
                            GA_GLOBAL const T *matrices, GA_GLOBAL const ga_s32 *suspects, ga_s64 order) {
    if (!suspects[i]) return;
    int n = (int)order, rows[GA_SMALL_ORDER], columns[GA_SMALL_ORDER], singular = 0;
    T a[GA_SMALL_ORDER * GA_SMALL_ORDER];
    factors += i * n * n, swaps += i * n;
    for (int k = 0; k < n * n; k++) a[k] = matrices ? matrices[i * n * n + k] : factors[k];
    OP(equilibrate)(rows, columns, a, n);
    for (int scaled = 1; scaled >= (powers ? 1 : 0); scaled--) {
        for (int k = 0; k < n * n; k++)
            factors[k] = OP(over_power)(a[k], scaled * (rows[k % n] + columns[k / n]));
        OP(small_lu)(0, factors, swaps, 0, 0, n);
        if (scaled) singular = OP(is_singular)(a, rows, columns, factors, swaps, n);
    }
    if (singular) OP(clear_least_pivot)(factors, n);
    for (int k = 0; powers && k < n; k++)
        powers[2 * i * n + k] = rows[k], powers[(2 * i + 1) * n + k] = columns[k];
}
