// Fourier transforms.
#include <math.h>

#include "api/checks.h"
#include "api/writes.h"
#include "core/plans.h"
#include "ops/data/formula.h"
#include "ops/signal/fft.h"

#define SIZES(...) ((const dim_t[]){__VA_ARGS__})

// The input, cut or padded to the `sizes` that are not 0. They may be null.
static ga_array *signal_of(af_array in, int rank, const dim_t *sizes, bool real, bool pairs) {
    ga_array *x = ga_in(in);
    dim_t dims[AF_MAX_DIMS];
    for (int d = 0; d < rank; d++) {
        dims[d] = sizes && sizes[d] ? sizes[d] : x->dims[d];
        ga_check(dims[d] >= 0, AF_ERR_SIZE,
                 "the size for dimension %d is %lld; expected a length, or 0 for that of in", d, dims[d]);
    }
    if (!x->count) return x;
    bool taken = ga_is_complex(x->type) ? pairs : real && (x->type == f32 || x->type == f64);
    ga_in_takes(x, "in", taken, !real ? "c32 or c64" : !pairs ? "f32 or f64" : "f32, f64, c32 or c64");
    ga_check(ga_ndims(x->shape) >= rank || (sizes && sizes[rank - 1]), AF_ERR_SIZE,
             "in is %s; expected at least %d dimensions", GA_TEXT_OF(x->shape), rank);
    return ga_failed() ? ga_none() : ga_fft_resize(x, rank, dims);
}

static ga_array *scaled(ga_array *x, double factor) {
    if (factor == 1 || !x->count) return x;
    if (ga_types[x->type].part == f64 || !isnormal(factor) || isnormal((float)factor))
        return ga_times(x, factor);
    // The result may fit f32 though the factor does not.
    double root = sqrt(fabs(factor));
    return ga_times(ga_times(x, root), copysign(root, factor));
}

static af_err complex_fft(af_array *out, af_array in, double factor, int rank, const dim_t *sizes,
                          bool inverse) {
    ga_array *x = signal_of(in, rank, sizes, true, true);
    return ga_return(out, scaled(ga_fft(x, rank, inverse), factor));
}

static af_err in_place(af_array in, double factor, int rank, bool inverse) {
    ga_array *x = signal_of(in, rank, NULL, false, true);
    return ga_return_in_place(in, x->count ? scaled(ga_fft(x, rank, inverse), factor) : x);
}

static af_err from_real(af_array *out, af_array in, double factor, int rank, const dim_t *sizes) {
    ga_array *x = signal_of(in, rank, sizes, true, false);
    return ga_return(out, scaled(ga_fft_from_real(x, rank), factor));
}

static af_err to_real(af_array *out, af_array in, double factor, int rank, bool is_odd) {
    ga_array *x = signal_of(in, rank, NULL, false, true);
    dim_t rows = x->dims[0] ? 2 * (x->dims[0] - 1) + is_odd : 0;
    return ga_return(out, scaled(ga_fft_to_real_part(x, rank, rows), factor));
}

af_err af_fft(af_array *out, af_array in, double norm_factor, dim_t odim0) {
    GA_BEGIN();
    return complex_fft(out, in, norm_factor, 1, SIZES(odim0), false);
}

af_err af_fft2(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1) {
    GA_BEGIN();
    return complex_fft(out, in, norm_factor, 2, SIZES(odim0, odim1), false);
}

af_err af_fft3(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) {
    GA_BEGIN();
    return complex_fft(out, in, norm_factor, 3, SIZES(odim0, odim1, odim2), false);
}

af_err af_ifft(af_array *out, af_array in, double norm_factor, dim_t odim0) {
    GA_BEGIN();
    return complex_fft(out, in, norm_factor, 1, SIZES(odim0), true);
}

af_err af_ifft2(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1) {
    GA_BEGIN();
    return complex_fft(out, in, norm_factor, 2, SIZES(odim0, odim1), true);
}

af_err af_ifft3(af_array *out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) {
    GA_BEGIN();
    return complex_fft(out, in, norm_factor, 3, SIZES(odim0, odim1, odim2), true);
}

af_err af_fft_inplace(af_array in, double norm_factor) {
    GA_BEGIN();
    return in_place(in, norm_factor, 1, false);
}

af_err af_fft2_inplace(af_array in, double norm_factor) {
    GA_BEGIN();
    return in_place(in, norm_factor, 2, false);
}

af_err af_fft3_inplace(af_array in, double norm_factor) {
    GA_BEGIN();
    return in_place(in, norm_factor, 3, false);
}

af_err af_ifft_inplace(af_array in, double norm_factor) {
    GA_BEGIN();
    return in_place(in, norm_factor, 1, true);
}

af_err af_ifft2_inplace(af_array in, double norm_factor) {
    GA_BEGIN();
    return in_place(in, norm_factor, 2, true);
}

af_err af_ifft3_inplace(af_array in, double norm_factor) {
    GA_BEGIN();
    return in_place(in, norm_factor, 3, true);
}

af_err af_fft_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0) {
    GA_BEGIN();
    return from_real(out, in, norm_factor, 1, SIZES(pad0));
}

af_err af_fft2_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0, dim_t pad1) {
    GA_BEGIN();
    return from_real(out, in, norm_factor, 2, SIZES(pad0, pad1));
}

af_err af_fft3_r2c(af_array *out, af_array in, double norm_factor, dim_t pad0, dim_t pad1, dim_t pad2) {
    GA_BEGIN();
    return from_real(out, in, norm_factor, 3, SIZES(pad0, pad1, pad2));
}

af_err af_fft_c2r(af_array *out, af_array in, double norm_factor, bool is_odd) {
    GA_BEGIN();
    return to_real(out, in, norm_factor, 1, is_odd);
}

af_err af_fft2_c2r(af_array *out, af_array in, double norm_factor, bool is_odd) {
    GA_BEGIN();
    return to_real(out, in, norm_factor, 2, is_odd);
}

af_err af_fft3_c2r(af_array *out, af_array in, double norm_factor, bool is_odd) {
    GA_BEGIN();
    return to_real(out, in, norm_factor, 3, is_odd);
}

af_err af_set_fft_plan_cache_size(size_t cache_size) {
    GA_BEGIN();
    ga_set_plan_limit(cache_size);
    return ga_end();
}
