#ifndef GA_WINDOW_RUNS
#define GA_WINDOW_RUNS
// Places that lie `gap` apart in the image, and `step` apart in the windows' matrix: taps, or windows'
// starts.
typedef struct {
    ga_s64 count, gap, step;
} ga_comb;

// The first of them that lies at `position` or after it, or else their count.
GA_FN ga_s64 ga_first_from(ga_comb comb, ga_s64 position) {
    ga_s64 k = position <= 0 ? 0 : comb.gap == 1 ? position : (position + comb.gap - 1) / comb.gap;
    return k < comb.count ? k : comb.count;
}

// A loop over so many elements pays for finding its ends, and becomes vector instructions.
#define GA_LONG_LOOP 8
#endif

// Adds the elements of one window, or one tap, that starts at `start` to the `length` pixels that it reaches.
GA_FN void OP(add_comb)(GA_GLOBAL T *out, ga_s64 length, GA_GLOBAL const T *in, ga_s64 start, ga_comb comb) {
    ga_s64 k = ga_first_from(comb, -start), end = ga_first_from(comb, length - start);
    for (; comb.gap == 1 && comb.step == 1 && k + GA_LONG_LOOP <= end; k += GA_LONG_LOOP) {
        T sums[GA_LONG_LOOP];
        GA_UNROLL for (int j = 0; j < GA_LONG_LOOP; j++) sums[j] = OP(add)(out[start + k + j], in[k + j]);
        GA_UNROLL for (int j = 0; j < GA_LONG_LOOP; j++) out[start + k + j] = sums[j];
    }
    for (; k < end; k++) out[start + k * comb.gap] = OP(add)(out[start + k * comb.gap], in[k * comb.step]);
}

// As add_windows, and in its order, for a run of pixels down a column.
GA_FN void OP(add_window_runs)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *in, ga_s64 rows, ga_s64 columns,
                               ga_s64 channels, ga_s64 height, ga_s64 width, ga_s64 row_stride,
                               ga_s64 column_stride, ga_s64 row_padding, ga_s64 column_padding,
                               ga_s64 row_dilation, ga_s64 column_dilation, ga_s64 down, ga_s64 across,
                               ga_s64 tap_step, ga_s64 window_step, ga_s64 channel_step, ga_s64 image_step,
                               ga_s64 run) {
    ga_s64 runs = (rows + run - 1) / run, line = i / runs, plane = line / columns, image = plane / channels;
    ga_s64 top = (i - line * runs) * run, length = top + run < rows ? run : rows - top;
    ga_s64 row = top + row_padding, column = line - plane * columns + column_padding;
    out += line * rows + top;
    in += (plane - image * channels) * channel_step + image * image_step;
    for (ga_s64 k = 0; k < length; k++) out[k] = OP(zero)();

    ga_comb taps = {height, row_dilation, tap_step}, windows = {down, row_stride, window_step};
    ga_comb sideways = {across, column_stride, down * window_step};
    // The inner loop goes over a window's taps if they are neighbours, or if few windows meet the run.
    int by_window = tap_step == 1 ? height >= GA_LONG_LOOP : row_stride * GA_LONG_LOOP > run;
    ga_s64 leftmost = ga_first_from(sideways, column - (width - 1) * column_dilation);
    for (ga_s64 x = ga_first_from(sideways, column + 1) - 1; x >= leftmost; x--) {
        ga_s64 right = column - x * column_stride, tap_column = right / column_dilation;
        if (tap_column * column_dilation != right) continue;
        GA_GLOBAL const T *from = in + tap_column * height * tap_step + x * sideways.step;
        if (by_window) {
            ga_s64 first = ga_first_from(windows, row - (height - 1) * row_dilation);
            for (ga_s64 y = ga_first_from(windows, row + length) - 1; y >= first; y--)
                OP(add_comb)(out, length, from + y * window_step, y * row_stride - row, taps);
        } else {
            ga_s64 end = ga_first_from(taps, row + length);
            for (ga_s64 t = ga_first_from(taps, row - (down - 1) * row_stride); t < end; t++)
                OP(add_comb)(out, length, from + t * tap_step, t * row_dilation - row, windows);
        }
    }
}
