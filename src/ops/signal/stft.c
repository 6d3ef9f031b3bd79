#include "ops/signal/stft.h"

#include "ops/data/formula.h"
#include "ops/signal/fft.h"
#include "ops/signal/windows.h"

static ga_array *sum_of(ga_array *window) { return ga_reduce(ga_op_add, window, 1); }

static dim_t reach_of(ga_segments s, dim_t segments) { return s.window->count + (segments - 1) * s.hop; }

ga_array *ga_stft(ga_array *x, ga_segments s) {
    dim_t size = s.window->count, margin = size / 2, signals = x->dims[1];
    dim_t segments = ga_div_up(x->dims[0] + 2 * margin - size, s.hop) + 1, padded = reach_of(s, segments);
    x = ga_pad(x, GA_SHAPE(padded, signals), GA_STEPS(margin), GA_STRAIGHT);
    x = ga_strided(x, 0, GA_SHAPE(size, segments, signals), GA_STEPS(1, s.hop, padded));
    x = ga_fft_resize(ga_mul(x, ga_stored(ga_div(s.window, sum_of(s.window)))), 1, &s.length);
    return ga_is_complex(x->type) ? ga_fft(x, 1, false) : ga_fft_from_real(x, 1);
}

static ga_array *overlapped(ga_array *segments, ga_segments s) {
    dim_t rows = reach_of(s, segments->dims[1]), signals = segments->dims[2], margin = s.window->count / 2;
    ga_windows w = {.size = {s.window->count, 1}, .stride = {s.hop, 1}, .dilation = {1, 1}};
    ga_array *sums = ga_reshape(ga_wrap_windows(segments, rows, 1, &w, true), GA_SHAPE(rows, signals));
    return ga_part(sums, 0, margin, rows - 2 * margin);
}

// The least-squares estimate of Griffin and Lim (1984).
ga_array *ga_istft(ga_array *spectra, ga_segments s, bool one_sided) {
    const double least_weight = 1e-10; // below which the windows count as missing a sample, as in SciPy
    dim_t size = s.window->count, bins = one_sided ? s.length / 2 + 1 : s.length;
    ga_shape one_signal = GA_SHAPE(size, spectra->dims[1]);
    spectra = ga_fft_resize(spectra, 1, &bins);
    ga_array *x = one_sided ? ga_fft_to_real_part(spectra, 1, s.length) : ga_fft(spectra, 1, true);
    x = ga_mul(ga_part(x, 0, 0, size),
               ga_stored(ga_mul(s.window, ga_over(sum_of(s.window), (double)s.length))));
    if (ga_failed()) return ga_none();
    ga_array *weights = overlapped(ga_broadcast(ga_square(s.window), one_signal), s);
    weights = ga_select(ga_with(ga_op_gt, weights, least_weight), weights, ga_number(weights->type, 1));
    return ga_div(overlapped(x, s), weights);
}
