#include "ops/image/filter.h"

#include <float.h>
#include <math.h>

#include "jit/launch.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/image/kernels/items.def"
#include "ops/image/precision.h"

// -1 / (2 sigma^2), kept finite in f32 so that a distance of 0 still has the exponent 0.
static double sharpness(double sigma) { return fmax(-0.5 / (sigma * sigma), -1e36); }

// Below this exponent, a weight counts for nothing and would also be slow to compute.
static double least_exponent(af_dtype type) { return type == f64 ? -600 : -60; }

// exp of what is not positive.
static ga_array *decay(ga_array *x) {
    return ga_unary(ga_op_exp, ga_with(ga_op_max, x, least_exponent(x->type)));
}

// x times `weight`, which is decay(exponent). A weight that counts for nothing gives 0, however large x is.
static ga_array *damped(ga_array *x, ga_array *exponent, ga_array *weight) {
    ga_array *negligible = ga_with(ga_op_lt, exponent, least_exponent(x->type));
    return ga_mul(ga_select(negligible, ga_number(x->type, 0), x), weight);
}

// Along one axis, the exponents of a bell in the middle. The largest is 0, however narrow it is.
static ga_array *bell(af_dtype type, int axis, dim_t length, double sigma) {
    ga_array *distance = ga_plus(ga_cast(ga_steps(axis, 0, length), type), -0.5 * (double)(length - 1));
    return ga_times(ga_plus(ga_square(distance), length % 2 ? 0 : -0.25), sharpness(sigma));
}

ga_array *ga_gaussian_kernel(dim_t rows, dim_t columns, double row_sigma, double column_sigma) {
    ga_array *down = bell(f32, 0, rows, row_sigma > 0 ? row_sigma : 0.25 * (double)rows);
    ga_array *across = bell(f32, 1, columns, column_sigma > 0 ? column_sigma : 0.25 * (double)columns);
    ga_array *weights = ga_eval(ga_unary(ga_op_exp, ga_add(down, across)));
    return ga_eval(ga_div(weights, ga_reduce(ga_op_add, weights, GA_ALL_AXES)));
}

ga_array *ga_gaussian_weights(af_dtype type, dim_t length, double sigma) {
    ga_array *weights = ga_eval(ga_unary(ga_op_exp, bell(type, 0, length, sigma)));
    return ga_eval(ga_div(weights, ga_reduce(ga_op_add, weights, GA_ALL_AXES)));
}

// The pixel this far along an axis, and this far across it.
static ga_array *near(ga_array *x, int axis, dim_t along, dim_t across) {
    return axis ? ga_neighbour(x, across, along, 0) : ga_neighbour(x, along, across, 0);
}

// The next pixel along an axis less the one before, a few pixels across it.
static ga_array *rise(ga_array *x, int axis, dim_t across) {
    return ga_sub(near(x, axis, 1, across), near(x, axis, -1, across));
}

ga_array *ga_gradient(ga_array *x, int axis) {
    af_dtype type = ga_promote(x->type, f32), result = ga_is_floating(x->type) ? x->type : f32;
    if (!x->count) return ga_cast(x, result);
    x = ga_stored(x);
    ga_array *next = near(x, axis, 1, 0), *previous = near(x, axis, -1, 0);
    ga_array *difference = ga_difference_as(next, previous, type), *half = ga_times(difference, 0.5);
    // Halving first would round tiny values, but it is the way past an overflow.
    if (x->type == type)
        half = ga_select(ga_unary(ga_op_is_inf, difference),
                         ga_sub(ga_times(next, 0.5), ga_times(previous, 0.5)), half);
    return ga_cast(ga_select(ga_interior(x, axis), half, difference), result);
}

// The pixels that Sobel's operator adds and subtracts, each from one side of the line across to the other.
typedef struct {
    ga_array *next[3], *previous[3];
} sobel_taps;

// Its sum, of each pixel op number, as a type.
static ga_array *sobel_sum(const sobel_taps *taps, int axis, af_dtype type, ga_op op, double number) {
    ga_array *rises[3];
    for (int k = 0; k < 3; k++) {
        ga_array *next = taps->next[k], *previous = taps->previous[k];
        if (number) next = ga_with(op, next, number), previous = ga_with(op, previous, number);
        rises[k] = ga_sub(ga_cast(next, type), ga_cast(previous, type));
    }
    // The mirror makes an edge pixel's outer neighbour the same as its inner one.
    dim_t length = rises[0]->dims[!axis];
    ga_array *place = ga_steps(!axis, 0, length);
    ga_array *before = ga_select(place, rises[0], rises[2]);
    ga_array *after = ga_select(ga_with(ga_op_lt, place, (double)length - 1), rises[2], rises[0]);
    return ga_add(ga_add(before, after), ga_add(rises[1], rises[1]));
}

// The weights' magnitudes add up to 2^SOBEL_BITS, so the sum of pixels that are so much smaller cannot
// overflow.
enum { SOBEL_BITS = 3, SOBEL_GAIN = 1 << SOBEL_BITS };

// Of 64-bit integers. The sums of the high bits and of the low ones tell whether the whole sum fits.
static ga_array *saturated_sobel(const sobel_taps *taps, int axis) {
    // One bit more, for u64.
    const int bits = SOBEL_BITS + 1, low_bits = (1 << bits) - 1;
    ga_array *low = sobel_sum(taps, axis, s64, ga_op_bit_and, low_bits);
    ga_array *high =
        ga_add(sobel_sum(taps, axis, s64, ga_op_shift_right, bits), ga_with(ga_op_shift_right, low, bits));
    ga_array *sum = ga_add(ga_with(ga_op_shift_left, high, bits), ga_with(ga_op_bit_and, low, low_bits));
    return ga_select(
        ga_binary(ga_op_eq, ga_with(ga_op_shift_right, sum, bits), high), sum,
        ga_select(ga_with(ga_op_lt, high, 0), ga_integer(s64, INT64_MIN), ga_integer(s64, INT64_MAX)));
}

static ga_array *sobel(ga_array *x, int axis, bool may_overflow) {
    bool wide = ga_size(x->type) > sizeof(int32_t);
    af_dtype type = ga_is_floating(x->type) ? ga_promote(x->type, f32) : wide ? s64 : s32;
    if (!x->count) return ga_cast(x, type);
    sobel_taps taps;
    x = ga_stored(x);
    for (int k = 0; k < 3; k++)
        taps.next[k] = near(x, axis, 1, k - 1), taps.previous[k] = near(x, axis, -1, k - 1);
    ga_array *sum = sobel_sum(&taps, axis, may_overflow && type == s32 ? s64 : type, ga_op_add, 0);
    if (may_overflow && ga_is_floating(type))
        sum = ga_select(ga_finite_mask(sum), sum,
                        ga_times(sobel_sum(&taps, axis, type, ga_op_mul, 1. / SOBEL_GAIN), SOBEL_GAIN));
    else if (may_overflow)
        sum = wide ? saturated_sobel(&taps, axis) : ga_saturated_to(sum, s32);
    return ga_only(ga_interior(x, axis), sum);
}

ga_array *ga_sobel(ga_array *x, int axis) { return sobel(x, axis, ga_size(x->type) >= sizeof(int32_t)); }

ga_array *ga_sobel_in_range(ga_array *x, int axis) { return sobel(x, axis, false); }

static dim_t radius_for(double spatial_sigma) { return ga_max((dim_t)(1.5 * spatial_sigma), 1); }

// Tomasi and Manduchi (1998). The padded images lie side by side as one, which frees two axes for the window.
static ga_array *bilateral(ga_array *x, double spatial_sigma, double chromatic_sigma) {
    dim_t radius = radius_for(spatial_sigma), side = 2 * radius + 1, rows = x->dims[0];
    dim_t height = rows + side - 1, width = x->dims[1] + side - 1;
    ga_array *padded = ga_copy(
        ga_pad(x, GA_DIMS(height, width, x->dims[2], x->dims[3]), GA_DIMS(radius, radius, 0, 0), GA_CLAMP));
    if (!padded->count) return padded;
    dim_t columns = padded->count / height - (side - 1), strides[GA_RANK] = {1, height, 1, height};
    ga_array *centre = ga_view(padded, radius * (1 + height), GA_DIMS(rows, columns, 1, 1), strides);
    ga_array *difference = ga_sub(ga_view(padded, 0, GA_DIMS(rows, columns, side, side), strides), centre);

    ga_array *spatial = ga_eval(
        ga_add(bell(padded->type, 2, side, spatial_sigma), bell(padded->type, 3, side, spatial_sigma)));
    // Differences are scaled before they are squared, so that huge and tiny ones stay in range.
    ga_array *distance = ga_times(difference, fmin(M_SQRT1_2 / chromatic_sigma, FLT_MAX));
    ga_array *exponent = ga_sub(spatial, ga_square(distance)), *weight = decay(exponent);
    const unsigned window = 1 << 2 | 1 << 3;
    ga_array *shift = ga_div(ga_reduce(ga_op_add, damped(difference, exponent, weight), window),
                             ga_reduce(ga_op_add, weight, window));
    ga_array *all = ga_eval(ga_select(ga_unary(ga_op_is_inf, centre), centre, ga_add(centre, shift)));
    if (columns == x->dims[1]) return all;
    return ga_copy(ga_view(all, 0, x->dims, GA_DIMS(1, rows, rows * width, rows * width * x->dims[2])));
}

ga_array *ga_bilateral(ga_array *x, double spatial_sigma, double chromatic_sigma) {
    x = ga_floats(x);
    if (!x->count || chromatic_sigma == 0) return x;
    // A power of two over twice the window's area. Only with a huge sigma can the differences that count, or
    // their sum, overflow.
    double room = ldexp(1, 2 * ilogb((double)radius_for(spatial_sigma)) + 6);
    if (chromatic_sigma < FLT_MAX / room) return bilateral(x, spatial_sigma, chromatic_sigma);
    return ga_times(bilateral(ga_over(x, room), spatial_sigma, chromatic_sigma / room), room);
}

ga_array *ga_mean_shift(ga_array *x, double spatial_sigma, double chromatic_sigma, dim_t rounds,
                        bool colour) {
    af_dtype type = ga_real_holding(x->type);
    bool whole = !ga_is_floating(x->type), too_wide = whole && ga_size(x->type) >= ga_size(type);
    if (!x->count) return x;
    ga_array *out = ga_new(type, x->dims), *in = ga_cast(too_wide ? ga_without_offset(x) : x, type);
    // A power of two that brings the sigma near 1, so that the squares of distances like it stay in range.
    double scale = ldexp(1, -ilogb(fmin(fmax(chromatic_sigma, FLT_MIN), 1 / FLT_MIN)));
    dim_t channels = colour ? 3 : 1, range = ga_real_number(type, pow(chromatic_sigma * scale, 2));
    ga_run_item(&ga_item_mean_shift, type, x->count / channels, (ga_array *[]){out, in},
                (dim_t[]){x->dims[0], x->dims[1], channels, radius_for(spatial_sigma),
                          ga_real_number(type, scale), range, rounds, whole});
    return too_wide ? ga_moved_by(x, ga_sub(out, in)) : ga_cast(out, x->type);
}

// What flows into each pixel from its neighbour on one side, which is higher by `step`. `damping` is
// negative.
static ga_array *flux(ga_array *x, int axis, int side, ga_array *step, ga_array *damping, ga_diffusion kind) {
    ga_array *across = ga_times(ga_add(rise(x, !axis, 0), rise(x, !axis, side)), 0.25);
    ga_array *slope = ga_add(ga_square(step), ga_square(across)), *exponent = ga_mul(slope, damping);
    if (kind == GA_QUADRATIC_FLUX) return ga_div(step, ga_sub(ga_number(x->type, 1), exponent));
    if (kind == GA_CURVATURE_FLOW) step = ga_only(slope, ga_div(step, ga_unary(ga_op_sqrt, slope)));
    return damped(step, exponent, decay(exponent));
}

// ga_gradient() of floats that are far from overflow.
static ga_array *slope_along(ga_array *x, int axis) {
    ga_array *difference = rise(x, axis, 0);
    return ga_select(ga_interior(x, axis), ga_times(difference, 0.5), difference);
}

// Perona and Malik (1990), or the modified curvature flow of Whitaker and Xue (2001).
static ga_array *rate_of_change(ga_array *x, ga_diffusion kind, double conductance) {
    ga_array *slope = ga_add(ga_square(slope_along(x, 0)), ga_square(slope_along(x, 1)));
    // The mean is of the finite slopes, so that one missing pixel does not stop the flow everywhere.
    ga_array *finite = ga_with(ga_op_lt, slope, INFINITY);
    ga_array *mean = ga_div(ga_reduce(ga_op_add, ga_only(finite, slope), GA_ALL_AXES),
                            ga_reduce(ga_op_add, ga_cast(finite, x->type), GA_ALL_AXES));
    ga_array *damping = ga_div(ga_number(x->type, sharpness(conductance)), mean);
    damping = ga_eval(ga_with(ga_op_max, damping, x->type == f64 ? -1e300 : -1e36));
    ga_array *steps[4], *total = NULL, *upwind = NULL;
    for (int k = 0; k < GA_LENGTH(steps); k++) {
        int axis = k / 2, side = k % 2 ? 1 : -1;
        steps[k] = ga_sub(near(x, axis, side, 0), x);
        ga_array *inflow = flux(x, axis, side, steps[k], damping, kind);
        total = k ? ga_add(total, inflow) : inflow;
    }
    if (kind != GA_CURVATURE_FLOW) return total;
    // The slope is taken towards the neighbours that the pixel moves to.
    ga_array *rising = ga_with(ga_op_gt, total, 0), *zero = ga_number(x->type, 0);
    for (int k = 0; k < GA_LENGTH(steps); k++) {
        ga_array *part = ga_square(
            ga_select(ga_binary(ga_op_eq, ga_binary(ga_op_gt, steps[k], zero), rising), steps[k], zero));
        upwind = k ? ga_add(upwind, part) : part;
    }
    return ga_mul(ga_unary(ga_op_sqrt, upwind), total);
}

ga_array *ga_diffuse(ga_array *x, ga_diffusion kind, double timestep, double conductance, dim_t rounds) {
    x = ga_floats(ga_stored(x));
    if (!x->count) return x;
    ga_array *scale = ga_eval(ga_scale_for_squares(ga_largest_finite(x)));
    size_t mark = ga_scope();
    x = ga_eval(ga_mul(x, scale));
    for (dim_t round = 0; round < rounds && !ga_failed(); round++)
        x = ga_scope_end(mark, ga_eval(ga_add(x, ga_times(rate_of_change(x, kind, conductance), timestep))));
    return ga_div(x, scale);
}
