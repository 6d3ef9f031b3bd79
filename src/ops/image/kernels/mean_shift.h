// Moves a pixel to the mean place and colour of the similar ones near it, until it settles (Comaniciu and
// Meer, 2002). Colours stay `whole` numbers if that is set. A window's sums of places fit an int.
// `range` bounds the squared distance of a similar colour, after differences are multiplied by `scale`.
GA_FN void OP(settle)(ga_s64 own, GA_GLOBAL T *out, GA_GLOBAL const T *in, ga_s64 rows, ga_s64 columns,
                      int channels, ga_s64 radius, T scale, T range, ga_s64 rounds, ga_s64 whole) {
    ga_s64 plane = rows * columns, row = own % rows, column = own / rows;
    T colour[3];
    GA_UNROLL
    for (int c = 0; c < channels; c++) colour[c] = in[own + c * plane];

    for (; rounds > 0; rounds--) {
        ga_s64 top = row > radius ? row - radius : 0, left = column > radius ? column - radius : 0;
        int height = (int)((row + radius < rows ? row + radius + 1 : rows) - top);
        int width = (int)((column + radius < columns ? column + radius + 1 : columns) - left);
        int count = 0, row_sum = 0, column_sum = 0;
        // Differences sum with less rounding than the colours would.
        T sum[3] = {0, 0, 0};
        for (int y = 0; y < width; y++)
            for (int x = 0; x < height; x++) {
                T difference[3], distance = 0;
                GA_UNROLL
                for (int c = 0; c < channels; c++) {
                    difference[c] = in[top + (left + y) * rows + c * plane + x] - colour[c];
                    T scaled = difference[c] * scale;
                    distance += scaled * scaled;
                }
                // A branch on this could not be predicted. Only a distance that is not finite needs one.
                if (!(distance < INFINITY)) continue;
                int similar = distance <= range;
                count += similar, row_sum += similar * x, column_sum += similar * y;
                GA_UNROLL
                for (int c = 0; c < channels; c++) sum[c] += (T)similar * difference[c];
            }
        if (!count) break;

        ga_s64 down = top + row_sum / count - row, right = left + column_sum / count - column;
        T moved = OP(abs)((T)down) + OP(abs)((T)right), change = 0;
        row += down, column += right;
        GA_UNROLL
        for (int c = 0; c < channels; c++) {
            T mean = colour[c] + sum[c] / (T)count;
            if (whole) mean = OP(round)(mean);
            change += (mean - colour[c]) * (mean - colour[c]);
            colour[c] = mean;
        }
        if (moved == 0 || moved + change <= 1) break;
    }
    GA_UNROLL
    for (int c = 0; c < channels; c++) out[own + c * plane] = colour[c];
}

// An image has 1 or 3 channels. As a constant, that number keeps the colours in registers.
GA_FN void OP(mean_shift)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *in, ga_s64 rows, ga_s64 columns,
                          ga_s64 channels, ga_s64 radius, ga_s64 scale_number, ga_s64 squared_range,
                          ga_s64 rounds, ga_s64 whole) {
    ga_s64 own = i % (rows * columns), image = (i - own) * channels;
    T scale = OP(from_number)(scale_number), range = OP(from_number)(squared_range);
    if (channels == 1)
        OP(settle)(own, out + image, in + image, rows, columns, 1, radius, scale, range, rounds, whole);
    else
        OP(settle)(own, out + image, in + image, rows, columns, 3, radius, scale, range, rounds, whole);
}
