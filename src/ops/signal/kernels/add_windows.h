// Division is slow, and most strides and dilations are 1 or 2.
GA_FN ga_s64 OP(steps_in)(ga_s64 distance, ga_s64 step) {
    return step <= 2 ? distance >> (step - 1) : distance / step;
}

GA_FN ga_s64 OP(window_before)(ga_s64 position, ga_s64 stride, ga_s64 windows) {
    ga_s64 window = OP(steps_in)(position, stride);
    return window < windows ? window : windows - 1;
}

// One pixel as the sum of the elements that windows have over it. The numbers are those of
// ops/signal/windows.h.
GA_FN void OP(add_windows)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *in, ga_s64 rows, ga_s64 columns,
                           ga_s64 channels, ga_s64 height, ga_s64 width, ga_s64 row_stride,
                           ga_s64 column_stride, ga_s64 row_padding, ga_s64 column_padding,
                           ga_s64 row_dilation, ga_s64 column_dilation, ga_s64 down, ga_s64 across,
                           ga_s64 tap_step, ga_s64 window_step, ga_s64 channel_step, ga_s64 image_step) {
    ga_s64 line = i / rows, plane = line / columns, image = plane / channels;
    ga_s64 row = i - line * rows + row_padding, column = line - plane * columns + column_padding;
    in += (plane - image * channels) * channel_step + image * image_step;
    // From the last window that starts at or before the pixel, back to the first that reaches it.
    ga_s64 lowest = OP(window_before)(row, row_stride, down);
    T sum = OP(zero)();
    for (ga_s64 x = OP(window_before)(column, column_stride, across); x >= 0; x--) {
        ga_s64 right = column - x * column_stride, tap_column = OP(steps_in)(right, column_dilation);
        if (tap_column >= width) break;
        for (ga_s64 y = lowest; y >= 0 && tap_column * column_dilation == right; y--) {
            ga_s64 below = row - y * row_stride, tap_row = OP(steps_in)(below, row_dilation);
            if (tap_row >= height) break;
            if (tap_row * row_dilation == below)
                sum = OP(add)(sum,
                              in[(tap_row + tap_column * height) * tap_step + (y + x * down) * window_step]);
        }
    }
    out[i] = sum;
}
