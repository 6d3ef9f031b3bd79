// NumPy's Fourier transforms, and SciPy's windows, spectra and filters.
#include "api/expression.h"
#include "ops/data/formula.h"
#include "ops/data/mixed.h"
#include "ops/signal/fft.h"
#include "ops/signal/iir.h"
#include "ops/signal/resample.h"
#include "ops/signal/stft.h"
#include "ops/signal/tapers.h"
#include "ops/signal/windows.h"

// f32, f64, c32 or c64.
static af_dtype signal_type(const ga_array *x) { return ga_types[ga_floating_type(x->type)].compute; }
static ga_array *as_signal(ga_array *x) { return ga_cast(ga_truth(x), signal_type(x)); }

static af_dtype in_real_type(af_dtype type) {
    type = ga_in_type(type);
    ga_check(ga_types[type].family == GA_REAL, AF_ERR_TYPE, "type is %s; expected a real floating type",
             ga_types[type].name);
    return type;
}

// Transforms.

typedef enum { FORWARD, INVERSE, FROM_REAL, TO_REAL } direction;

static ga_array *transformed(ga_array *x, dim_t n, int axis, direction way) {
    dim_t bins = n / 2 + 1;
    ga_array *y = ga_fft_resize(ga_as_columns(as_signal(x), axis), 1, way == TO_REAL ? &bins : &n);
    if (way == FROM_REAL)
        y = y->count ? ga_fft_from_real(y, 1) : ga_new(ga_promote(y->type, c32), GA_SHAPE(bins, 0));
    else if (way == TO_REAL)
        y = ga_fft_to_real_part(ga_cast(y, ga_promote(y->type, c32)), 1, n);
    else
        y = ga_fft(y, 1, way == INVERSE);
    if (way == INVERSE || way == TO_REAL) y = ga_mul(y, ga_number(ga_types[y->type].part, 1 / (double)n));
    return ga_from_columns(y, x->shape, axis);
}

static af_array transform(const char *function, af_array in, dim_t n, int axis, direction way) {
    ga_begin_expression(function);
    ga_array *x = ga_in(in);
    axis = ga_in_any_axis(axis);
    if (way == FROM_REAL) ga_in_real(x, "in", AF_ERR_TYPE);
    ga_in_count(n, "n", 0);
    if (!n) n = way == TO_REAL ? 2 * (x->dims[axis] - 1) : x->dims[axis];
    ga_check(n > 0, AF_ERR_SIZE, "in is %s, which leaves no samples along axis %d", GA_TEXT_OF(x->shape),
             axis);
    return GA_GIVE(transformed(x, n, axis, way));
}

af_array afx_fft_axis(af_array in, dim_t n, int axis) { return transform(__func__, in, n, axis, FORWARD); }
af_array afx_ifft_axis(af_array in, dim_t n, int axis) { return transform(__func__, in, n, axis, INVERSE); }
af_array afx_rfft(af_array in, dim_t n, int axis) { return transform(__func__, in, n, axis, FROM_REAL); }
af_array afx_irfft(af_array in, dim_t n, int axis) { return transform(__func__, in, n, axis, TO_REAL); }

static af_array shifted(const char *function, af_array in, unsigned count, const int *axes, int sign) {
    ga_begin_expression(function);
    ga_array *x = ga_in(in);
    unsigned set = ga_in_axes(count, axes);
    dim_t by[GA_RANK];
    for (int d = 0; d < GA_RANK; d++) by[d] = set >> d & 1 ? x->dims[d] / 2 * sign : 0;
    return GA_GIVE(ga_shift(x, by));
}

af_array afx_fftshift(af_array in, unsigned count, const int *axes) {
    return shifted(__func__, in, count, axes, 1);
}
af_array afx_ifftshift(af_array in, unsigned count, const int *axes) {
    return shifted(__func__, in, count, axes, -1);
}

static af_array frequencies(const char *function, dim_t n, double d, af_dtype type, bool one_sided) {
    ga_begin_expression(function);
    type = in_real_type(type);
    ga_check(d != 0 && isfinite(d), AF_ERR_ARG, "d is %g; expected a finite spacing other than 0", d);
    if (!ga_in_count(n, "n", 1)) return ga_give(ga_none());
    ga_array *k =
        one_sided ? ga_steps(0, 0, n / 2 + 1) : ga_shift(ga_steps(0, -(n / 2), n), GA_STEPS(-(n / 2)));
    return ga_give(ga_cast(ga_over(ga_cast(k, ga_widest_real()), (double)n * d), type));
}

af_array afx_fftfreq(dim_t n, double d, af_dtype type) { return frequencies(__func__, n, d, type, false); }
af_array afx_rfftfreq(dim_t n, double d, af_dtype type) { return frequencies(__func__, n, d, type, true); }

// Windows and spectra.

af_array afx_get_window(afx_window kind, double parameter, dim_t n, bool periodic, af_dtype type) {
    GA_BEGIN_EXPRESSION();
    type = in_real_type(type);
    ga_in_count(n, "n", 0);
    ga_check((unsigned)kind <= AFX_WINDOW_TUKEY, AF_ERR_ARG, "kind is %d; expected an afx_window", kind);
    if (kind == AFX_WINDOW_GAUSSIAN)
        ga_check(parameter > 0, AF_ERR_ARG, "parameter is %g; expected more than 0", parameter);
    int most = kind == AFX_WINDOW_KAISER ? GA_MOST_KAISER_BETA : kind == AFX_WINDOW_TUKEY;
    ga_check(!most || (parameter >= 0 && parameter <= most), AF_ERR_ARG, "parameter is %g; expected 0 to %d",
             parameter, most);
    return GA_GIVE(ga_cast(ga_taper(kind, parameter, n, periodic), type));
}

static ga_segments in_segments(const ga_array *x, af_array window, dim_t noverlap, dim_t nfft) {
    ga_array *w = ga_in_vector(window);
    ga_in_real(w, "window", AF_ERR_TYPE);
    ga_check(x->count, AF_ERR_SIZE, "in is empty");
    ga_check(w->count && w->count <= GA_MAX_WINDOW_NUMBER, AF_ERR_SIZE,
             "window has %lld elements; expected 1 to 2^31 - 1", w->count);
    ga_check(noverlap >= 0 && noverlap < w->count, AF_ERR_ARG, "noverlap is %lld; expected 0 to %lld",
             noverlap, w->count - 1);
    if (nfft) ga_in_count(nfft, "nfft", w->count);
    return (ga_segments){ga_cast(w, ga_types[x->type].part), ga_failed() ? 1 : w->count - noverlap,
                         nfft ? nfft : w->count};
}

// The lengths of a shape from one axis on, after others.
static ga_shape followed_by(ga_shape first, int count, ga_shape rest, int from) {
    for (int d = 0; count + d < GA_RANK && from + d < GA_RANK; d++)
        first.dims[count + d] = rest.dims[from + d];
    return first;
}

static bool has_room_for_an_axis(const ga_array *x) {
    return ga_check(x->rank < GA_RANK, AF_ERR_SIZE, "in has %d dimensions; the most is %d", x->rank,
                    GA_RANK - 1);
}

af_array afx_stft(af_array in, af_array window, dim_t noverlap, dim_t nfft) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = as_signal(ga_in(in));
    ga_segments s = in_segments(x, window, noverlap, nfft);
    if (!has_room_for_an_axis(x)) return ga_give(ga_none());
    ga_array *y = ga_stft(ga_as_columns(x, 0), s);
    return GA_GIVE(ga_reshape(y, followed_by(y->shape, 2, x->shape, 1)));
}

af_array afx_istft(af_array in, af_array window, dim_t noverlap, dim_t nfft, bool onesided) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = as_signal(ga_in(in));
    ga_segments s = in_segments(x, window, noverlap, nfft);
    dim_t bins = onesided ? s.length / 2 + 1 : s.length;
    if (!ga_check(x->dims[0] == bins, AF_ERR_SIZE,
                  "in has %lld frequencies, but a %s transform of %lld samples has %lld", x->dims[0],
                  onesided ? "one-sided" : "two-sided", s.length, bins))
        return ga_give(ga_none());
    ga_array *spectra = ga_reshape(x, GA_SHAPE(bins, x->dims[1], x->count / bins / x->dims[1]));
    ga_array *y = ga_istft(ga_cast(spectra, ga_promote(x->type, c32)), s, onesided);
    return GA_GIVE(ga_reshape(y, followed_by(y->shape, 1, x->shape, 2)));
}

// Filters.

af_array afx_resample_poly(af_array in, dim_t up, dim_t down, int axis) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = as_signal(ga_in(in));
    axis = ga_in_any_axis(axis);
    ga_check(ga_min(up, down) >= 1 && ga_max(up, down) <= GA_MOST_RATE, AF_ERR_ARG,
             "up is %lld and down is %lld; expected 1 to 2^20", up, down);
    return GA_GIVE(ga_from_columns(ga_resample(ga_as_columns(x, axis), up, down), x->shape, axis));
}

// Integer coefficients widen no signal.
static af_dtype type_beside(af_dtype type, const ga_array *other) {
    return other && ga_is_floating(other->type) ? ga_promote(type, other->type) : type;
}

static void check_state(const ga_array *state, ga_shape expected) {
    if (state)
        ga_check(ga_same_shape(state->shape, expected), AF_ERR_SIZE, "zi is %s; expected %s",
                 GA_TEXT_OF(state->shape), GA_TEXT_OF(expected));
}

static afx_pair give_filtered(ga_array *y, ga_array *state) {
    afx_pair pair = {0};
    ga_give_many(2, (af_array *[]){&pair.first, &pair.second}, (ga_array *[]){y, state});
    return pair;
}

afx_pair afx_lfilter(af_array b, af_array a, af_array in, int axis, af_array zi) {
    GA_BEGIN_EXPRESSION();
    ga_array *forward = ga_in_vector(b), *back = ga_in_vector(a), *x = ga_in(in), *state = ga_in_optional(zi);
    axis = ga_in_any_axis(axis);
    dim_t taps = ga_max(forward->count, back->count);
    ga_check(forward->count && back->count, AF_ERR_ARG, "%s is empty; expected a coefficient or more",
             back->count ? "b" : "a");
    check_state(state, ga_shape_with(x->shape, axis, taps - 1));
    if (ga_failed()) return give_filtered(ga_none(), ga_none());

    af_dtype type = type_beside(type_beside(type_beside(signal_type(x), forward), back), state);
    if (state) state = ga_as_columns(ga_cast(state, type), axis);
    ga_array *y = ga_iir_with_state(ga_as_columns(ga_cast(ga_truth(x), type), axis), ga_cast(forward, type),
                                    ga_cast(back, type), &state);
    return give_filtered(ga_from_columns(y, x->shape, axis), ga_from_columns(state, x->shape, axis));
}

afx_pair afx_sosfilt(af_array sos, af_array in, int axis, af_array zi) {
    enum { ORDER = 2, TAPS = ORDER + 1, MOST_SECTIONS = 4096 };
    GA_BEGIN_EXPRESSION();
    ga_array *sections = ga_in(sos), *x = ga_in(in), *states = ga_in_optional(zi);
    axis = ga_in_any_axis(axis);
    dim_t count = sections->dims[0];
    ga_shape one_state = ga_shape_with(x->shape, axis, ORDER),
             as_row = followed_by(GA_SHAPE(1), 1, one_state, 0);
    ga_check(count >= 1 && count <= MOST_SECTIONS &&
                 ga_same_shape(sections->shape, GA_SHAPE(count, (dim_t)2 * TAPS)),
             AF_ERR_SIZE, "sos is %s; expected 1 to %d rows of 6", GA_TEXT_OF(sections->shape),
             MOST_SECTIONS);
    ga_check(axis < GA_RANK - 1, AF_ERR_ARG, "axis is %d, which leaves none for the sections", axis);
    check_state(states, ga_shape_with(as_row, 0, count));
    ga_array **ends = has_room_for_an_axis(x) ? ga_scratch((size_t)count * sizeof(ga_array *)) : NULL;
    if (!ends) return give_filtered(ga_none(), ga_none());

    af_dtype type = type_beside(type_beside(signal_type(x), sections), states);
    ga_array *y = ga_as_columns(ga_cast(ga_truth(x), type), axis);
    ga_array *taps = ga_stored(ga_swap_axes(ga_cast(sections, type), 0, 1));
    for (dim_t i = 0; i < count && !ga_failed(); i++) {
        ga_array *own = ga_part(taps, 1, i, 1), *state = NULL;
        if (states)
            state = ga_as_columns(ga_reshape(ga_cast(ga_part(states, 0, i, 1), type), one_state), axis);
        y = ga_iir_with_state(y, ga_part(own, 0, 0, TAPS), ga_part(own, 0, TAPS, TAPS), &state);
        ends[i] = ga_reshape(ga_from_columns(state, x->shape, axis), as_row);
    }
    if (ga_failed()) return give_filtered(ga_none(), ga_none());
    ga_array *end =
        ga_count(as_row) ? ga_join(0, (size_t)count, ends) : ga_new(type, ga_shape_with(as_row, 0, count));
    return give_filtered(ga_from_columns(y, x->shape, axis), end);
}
