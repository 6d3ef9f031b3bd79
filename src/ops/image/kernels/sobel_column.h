// Sobel's operator on floats as filter.c builds it from nodes, to the bit, but with a column for each item.
// A CPU keeps both of its sums in registers this way.

// Of three pixels on each side, the middle ones counting twice.
GA_FN T OP(sobel_sum)(T next0, T next1, T next2, T last0, T last1, T last2, T scale) {
    T middle = next1 * scale - last1 * scale;
    return ((next0 * scale - last0 * scale) + (next2 * scale - last2 * scale)) + (middle + middle);
}

// The weights' magnitudes add up to 8, so an eighth of the pixels cannot overflow.
GA_FN T OP(sobel)(T next0, T next1, T next2, T last0, T last1, T last2) {
    T sum = OP(sobel_sum)(next0, next1, next2, last0, last1, last2, 1);
    T safe = OP(sobel_sum)(next0, next1, next2, last0, last1, last2, (T)0.125F) * 8;
    return OP(abs)(sum) < INFINITY ? sum : safe;
}

GA_FN T OP(sobel_down)(GA_GLOBAL const T *own, ga_s64 left, ga_s64 right) {
    return OP(sobel)(own[left + 1], own[1], own[right + 1], own[left - 1], own[-1], own[right - 1]);
}

GA_FN T OP(sobel_across)(GA_GLOBAL const T *own, ga_s64 left, ga_s64 right, ga_s64 up, ga_s64 down) {
    T sum = OP(sobel)(own[right + up], own[right], own[right + down], own[left + up], own[left],
                      own[left + down]);
    return left == right ? 0 : sum;
}

// An image has at least two rows and two columns.
GA_FN void OP(sobel_column)(ga_s64 i, GA_GLOBAL T *dx, GA_GLOBAL T *dy, GA_GLOBAL const T *in, ga_s64 rows,
                            ga_s64 columns) {
    enum { BATCH = 16 }; // rows, which the compiler takes as vectors
    ga_s64 column = i % columns, left = column ? -rows : rows, right = column < columns - 1 ? rows : -rows;
    ga_s64 first = i * rows, last = first + rows - 1, k = first + 1;
    for (; k + BATCH <= last; k += BATCH) {
        T down[BATCH], across[BATCH];
        for (int j = 0; j < BATCH; j++) down[j] = OP(sobel_down)(in + k + j, left, right);
        for (int j = 0; j < BATCH; j++) across[j] = OP(sobel_across)(in + k + j, left, right, -1, 1);
        for (int j = 0; j < BATCH; j++) dx[k + j] = down[j];
        for (int j = 0; j < BATCH; j++) dy[k + j] = across[j];
    }
    for (; k < last; k++) {
        dx[k] = OP(sobel_down)(in + k, left, right);
        dy[k] = OP(sobel_across)(in + k, left, right, -1, 1);
    }
    dx[first] = dx[last] = 0;
    dy[first] = OP(sobel_across)(in + first, left, right, 1, 1);
    dy[last] = OP(sobel_across)(in + last, left, right, -1, -1);
}
