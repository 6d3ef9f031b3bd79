// Convolutions and filters.
#include "ops/signal/convolve.h"
#include "ops/signal/iir.h"

#include <math.h>

#include "api/checks.h"
#include "ops/data/layout.h"
#include "ops/signal/median_filter.h"

#define BOTH "%s is %s and %s is %s; "

static bool expands(af_conv_mode mode) {
    ga_check(mode == AF_CONV_DEFAULT || mode == AF_CONV_EXPAND, AF_ERR_ARG,
             "mode is %d; expected AF_CONV_DEFAULT or AF_CONV_EXPAND", mode);
    return mode == AF_CONV_EXPAND;
}

static bool check_batches(const ga_array *a, const char *first, const ga_array *b, const char *second,
                          int rank) {
    for (int d = rank; d < GA_RANK; d++)
        ga_check(a->dims[d] == b->dims[d] || a->dims[d] == 1 || b->dims[d] == 1, AF_ERR_ARG,
                 BOTH "dimension %d must match or be 1", first, GA_TEXT_OF(a->shape), second,
                 GA_TEXT_OF(b->shape), d);
    return !ga_failed();
}

// A complex filter makes the signal complex.
static ga_array *beside(ga_array *x, const ga_array *filter) {
    if (!ga_is_complex(filter->type) || ga_is_complex(x->type)) return x;
    return ga_cast(x, ga_promote(x->type, filter->type));
}

// With no taps, each result is a sum of nothing.
static ga_array *of_nothing(const ga_array *x) { return ga_zeros(x->type, x->shape); }

static af_err convolve(af_array *out, af_array signal, af_array filter, int rank, af_conv_mode mode,
                       af_conv_domain domain) {
    ga_array *x = ga_in(signal), *f = ga_in(filter);
    bool expand = expands(mode);
    ga_check(domain == AF_CONV_AUTO || domain == AF_CONV_SPATIAL || domain == AF_CONV_FREQ, AF_ERR_ARG,
             "domain is %d; expected AF_CONV_AUTO, AF_CONV_SPATIAL or AF_CONV_FREQ", domain);
    if (!x->count || !f->count) return ga_return(out, of_nothing(x));
    x = beside(x, f);
    if (!ga_given(out) || !check_batches(x, "signal", f, "filter", rank)) return ga_end();
    return ga_return(out, ga_convolve_in_type(x, f, rank, expand, domain));
}

af_err af_convolve1(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain) {
    GA_BEGIN();
    return convolve(out, signal, filter, 1, mode, domain);
}

af_err af_convolve2(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain) {
    GA_BEGIN();
    return convolve(out, signal, filter, 2, mode, domain);
}

af_err af_convolve3(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain) {
    GA_BEGIN();
    return convolve(out, signal, filter, 3, mode, domain);
}

af_err af_fft_convolve1(af_array *out, af_array signal, af_array filter, af_conv_mode mode) {
    GA_BEGIN();
    return convolve(out, signal, filter, 1, mode, AF_CONV_FREQ);
}

af_err af_fft_convolve2(af_array *out, af_array signal, af_array filter, af_conv_mode mode) {
    GA_BEGIN();
    return convolve(out, signal, filter, 2, mode, AF_CONV_FREQ);
}

af_err af_fft_convolve3(af_array *out, af_array signal, af_array filter, af_conv_mode mode) {
    GA_BEGIN();
    return convolve(out, signal, filter, 3, mode, AF_CONV_FREQ);
}

static ga_array *vector_for(af_array handle, const char *name) {
    ga_array *f = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    bool vector = false;
    for (int d = 0; d < GA_RANK; d++) vector |= f->count && f->dims[d] == f->count;
    ga_check(vector, AF_ERR_ARG, "%s is %s; expected a vector", name, GA_TEXT_OF(f->shape));
    return f;
}

af_err af_convolve2_sep(af_array *out, af_array col_filter, af_array row_filter, af_array signal,
                        af_conv_mode mode) {
    GA_BEGIN();
    ga_array *x = ga_in(signal);
    ga_array *down = vector_for(col_filter, "col_filter"), *across = vector_for(row_filter, "row_filter");
    bool expand = expands(mode);
    if (!x->count) return ga_return(out, x);
    if (!ga_check(ga_ndims(x->shape) >= 2, AF_ERR_ARG, "signal is %s; expected two dimensions or more",
                  GA_TEXT_OF(x->shape)) ||
        !ga_given(out))
        return ga_end();
    return ga_return(out,
                     ga_convolve_separable_in_type(beside(beside(x, down), across), down, across, expand));
}

af_err af_fir(af_array *y, af_array b, af_array x) {
    GA_BEGIN();
    ga_array *signal = ga_in(x), *taps = ga_in(b);
    if (!signal->count || !taps->count) return ga_return(y, of_nothing(signal));
    signal = beside(signal, taps);
    if (!ga_given(y) || !check_batches(signal, "x", taps, "b", 1)) return ga_end();
    return ga_return(y, ga_fir(signal, taps));
}

af_err af_iir(af_array *y, af_array b, af_array a, af_array x) {
    GA_BEGIN();
    ga_array *signal = ga_in(x), *forward = ga_in(b), *back = ga_in(a);
    signal = beside(beside(signal, forward), back);
    forward = beside(forward, signal), back = beside(back, signal);
    ga_in_same_type(forward, "b", signal, "x");
    ga_in_same_type(back, "a", signal, "x");
    if (!signal->count) return ga_return(y, signal);
    ga_in_takes(signal, "x", ga_is_floating(signal->type) && signal->type != f16, "f32, f64, c32 or c64");
    ga_check(forward->count && back->count, AF_ERR_ARG, "%s is empty; expected a coefficient or more",
             back->count ? "b" : "a");
    check_batches(signal, "x", forward, "b", 1);
    check_batches(signal, "x", back, "a", 1);
    if (!ga_given(y) || !check_batches(forward, "b", back, "a", 1)) return ga_end();
    return ga_return(y, ga_iir(signal, forward, back));
}

static af_err median(af_array *out, af_array in, dim_t height, dim_t width, af_border_type edge_pad) {
    ga_array *x = ga_in(in);
    dim_t most = width == 1 ? GA_LARGEST_MEDIAN_WINDOW : (dim_t)sqrt(GA_LARGEST_MEDIAN_WINDOW);
    ga_check(height > 0 && height <= most, AF_ERR_ARG, "wind_width is %lld; expected 1 to %lld", height,
             most);
    ga_check(edge_pad == AF_PAD_ZERO || edge_pad == AF_PAD_SYM || edge_pad == AF_PAD_CLAMP_TO_EDGE,
             AF_ERR_ARG, "edge_pad is %d; expected AF_PAD_ZERO, AF_PAD_SYM or AF_PAD_CLAMP_TO_EDGE",
             edge_pad);
    if (!ga_in_real(x, "in", AF_ERR_TYPE) || !x->count || height == 1) return ga_return(out, x);
    // The elements of b8 are ordered as bytes.
    ga_array *numbers = x->type == b8 ? ga_bits_as(x, s8) : x;
    return ga_return(out, ga_bits_as(ga_median_filter(numbers, height, width, edge_pad), x->type));
}

static af_err square_median(af_array *out, af_array in, dim_t length, dim_t width, af_border_type edge_pad) {
    ga_check(length == width, AF_ERR_ARG, "wind_length is %lld and wind_width %lld; expected a square",
             length, width);
    return median(out, in, width, ga_ndims(ga_in_form(in).shape) < 2 ? 1 : width, edge_pad);
}

af_err af_medfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) {
    GA_BEGIN();
    return square_median(out, in, wind_length, wind_width, edge_pad);
}

af_err af_medfilt1(af_array *out, af_array in, dim_t wind_width, af_border_type edge_pad) {
    GA_BEGIN();
    return median(out, in, wind_width, 1, edge_pad);
}

af_err af_medfilt2(af_array *out, af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) {
    GA_BEGIN();
    return square_median(out, in, wind_length, wind_width, edge_pad);
}
