#include "ops/image/filter.h"

#include <float.h>
#include <math.h>

#include "exec/item.h"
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

// x with the largest numbers for its infinities, so that a weight of 0 gives 0.
static ga_array *bounded(ga_array *x) {
    double most = x->type == f64 ? DBL_MAX : FLT_MAX;
    return ga_with(ga_op_at_most, ga_with(ga_op_at_least, x, -most), most);
}

// x where it is finite, and else `other`. min and max skip NaN, and cost a CPU less than a select.
static ga_array *finite_or(ga_array *x, ga_array *other) {
    if (ga_is_complex(x->type)) return ga_select(ga_finite(x), x, other);
    ga_array *finite = ga_sub(x, ga_sub(x, x));
    return ga_binary(ga_op_max, finite, ga_binary(ga_op_min, finite, other));
}

// Along one axis, the exponents of a bell in the middle. The largest is 0, however narrow it is.
static ga_array *bell(af_dtype type, int axis, dim_t length, double sigma) {
    ga_array *distance = ga_plus(ga_cast(ga_steps(axis, 0, length), type), -0.5 * (double)(length - 1));
    return ga_times(ga_plus(ga_square(distance), length % 2 ? 0 : -0.25), sharpness(sigma));
}

ga_array *ga_gaussian_weights(af_dtype type, dim_t length, double sigma) {
    ga_array *weights = ga_stored(ga_unary(ga_op_exp, bell(type, 0, length, sigma)));
    return ga_stored(ga_div(weights, ga_reduce(ga_op_add, weights, GA_ALL_AXES)));
}

ga_array *ga_gaussian_kernel(dim_t rows, dim_t columns, double row_sigma, double column_sigma) {
    ga_array *down = ga_gaussian_weights(f32, rows, row_sigma > 0 ? row_sigma : 0.25 * (double)rows);
    ga_array *across =
        ga_gaussian_weights(f32, columns, column_sigma > 0 ? column_sigma : 0.25 * (double)columns);
    return ga_stored(ga_mul(down, ga_swap_axes(across, 0, 1)));
}

// The pixel this far along an axis, and this far across it.
static ga_array *near(ga_array *x, int axis, dim_t along, dim_t across) {
    return axis ? ga_neighbour(x, across, along, 0) : ga_neighbour(x, along, across, 0);
}

// The next pixel along an axis less the one before, a few pixels across it.
static ga_array *rise(ga_array *x, int axis, dim_t across) {
    return ga_sub(near(x, axis, 1, across), near(x, axis, -1, across));
}

// What turns rise() into a slope: a half, but 1 at the ends.
static ga_array *inverse_distance(const ga_array *x, int axis, af_dtype type) {
    return ga_select(ga_interior(x, axis), ga_number(type, 0.5), ga_number(type, 1));
}

ga_array *ga_gradient(ga_array *x, int axis) {
    af_dtype type = ga_promote(x->type, f32), result = ga_is_floating(x->type) ? x->type : f32;
    if (!x->count) return ga_cast(x, result);
    x = ga_stored(x);
    ga_array *next = near(x, axis, 1, 0), *previous = near(x, axis, -1, 0);
    ga_array *difference = ga_difference_as(next, previous, type);
    bool is_complex = ga_is_complex(type);
    ga_array *factor = is_complex ? ga_number(type, 0.5) : inverse_distance(x, axis, type),
             *slope = ga_mul(difference, factor);
    // Halving first would round tiny values, but it is the way past an overflow.
    if (x->type == type) slope = finite_or(slope, ga_sub(ga_mul(next, factor), ga_mul(previous, factor)));
    // A complex product with 1 would spread an infinite part to the other.
    return ga_cast(is_complex ? ga_select(ga_interior(x, axis), slope, difference) : slope, result);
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
// Rows, from which a column fills a vector between its ends.
enum { LONG_COLUMN = 18 };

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

void ga_sobel(ga_array *along[2], ga_array *x) {
    // On a GPU the second sum hides behind the loads. On a CPU its nodes would double the time.
    if ((x->type == f32 || x->type == f64) && !ga_this_device()->coalesces && x->dims[0] >= LONG_COLUMN &&
        x->dims[1] > 1 && !ga_is_tracked(x)) {
        ga_array *arrays[] = {ga_new(x->type, x->shape), ga_new(x->type, x->shape), x};
        ga_call_item(&ga_item_sobel_column, x->type, x->count / x->dims[0], arrays, x->dims);
        along[0] = arrays[0], along[1] = arrays[1];
        return;
    }
    for (int d = 0; d < 2; d++) along[d] = sobel(x, d, ga_size(x->type) >= sizeof(int32_t));
}

ga_array *ga_sobel_in_range(ga_array *x, int axis) { return sobel(x, axis, false); }

static dim_t radius_for(double spatial_sigma) { return ga_max((dim_t)(1.5 * spatial_sigma), 1); }

// Tomasi and Manduchi (1998). The window lies along two more axes than an image has.
static ga_array *bilateral(ga_array *x, double spatial_sigma, double chromatic_sigma) {
    enum { DOWN = AF_MAX_DIMS, ACROSS };
    dim_t radius = radius_for(spatial_sigma), side = 2 * radius + 1, strides[GA_RANK];
    ga_shape larger = x->shape, windows = x->shape;
    for (int d = 0; d < 2; d++) larger.dims[d] += side - 1, windows.dims[DOWN + d] = side;
    ga_array *padded = ga_pad(x, larger, GA_STEPS(radius, radius), GA_CLAMP);
    if (!padded->count) return padded;
    ga_packed_strides(strides, larger);
    strides[DOWN] = strides[0], strides[ACROSS] = strides[1];
    ga_array *centre = ga_strided(padded, radius * (strides[0] + strides[1]), x->shape, strides);
    ga_array *difference = bounded(ga_sub(ga_strided(padded, 0, windows, strides), centre));

    ga_array *spatial = ga_stored(
        ga_add(bell(x->type, DOWN, side, spatial_sigma), bell(x->type, ACROSS, side, spatial_sigma)));
    // Differences are scaled before they are squared, so that huge and tiny ones stay in range.
    ga_array *distance = ga_times(difference, fmin(M_SQRT1_2 / chromatic_sigma, FLT_MAX));
    ga_array *weight = decay(ga_sub(spatial, ga_square(distance)));
    // One that counts for nothing becomes 0. A select would keep the CPU from summing in its registers.
    weight = ga_with(ga_op_at_least, ga_plus(weight, -2 * exp(least_exponent(x->type))), 0);
    const unsigned window = 1 << DOWN | 1 << ACROSS;
    ga_array *shift = ga_div(ga_reduce(ga_op_add, ga_mul(weight, difference), window),
                             ga_reduce(ga_op_add, weight, window));
    return ga_stored(ga_select(ga_unary(ga_op_is_inf, centre), centre, ga_add(centre, shift)));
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
    ga_array *in = ga_cast(too_wide ? ga_without_offset(x) : x, type),
             *arrays[] = {ga_new(type, x->shape), in};
    // A power of two that brings the sigma near 1, so that the squares of distances like it stay in range.
    double scale = ldexp(1, -ilogb(fmin(fmax(chromatic_sigma, FLT_MIN), 1 / FLT_MIN)));
    dim_t channels = colour ? 3 : 1, range = ga_real_number(type, pow(chromatic_sigma * scale, 2));
    ga_call_item(&ga_item_mean_shift, type, x->count / channels, arrays,
                 (dim_t[]){x->dims[0], x->dims[1], channels, radius_for(spatial_sigma),
                           ga_real_number(type, scale), range, rounds, whole});
    return too_wide ? ga_moved_by(x, ga_sub(arrays[0], in)) : ga_cast(arrays[0], x->type);
}

// What flows into each pixel from its neighbour on one side, which is higher by `step`. `damping` is
// negative.
static ga_array *flux(ga_array *x, int axis, int side, ga_array *step, ga_array *damping, ga_diffusion kind) {
    ga_array *across = ga_times(ga_add(rise(x, !axis, 0), rise(x, !axis, side)), 0.25);
    ga_array *slope = ga_add(ga_square(step), ga_square(across)), *exponent = ga_mul(slope, damping);
    if (kind == GA_QUADRATIC_FLUX) return ga_div(step, ga_sub(ga_number(x->type, 1), exponent));

    if (kind == GA_CURVATURE_FLOW) step = ga_only(slope, ga_div(step, ga_unary(ga_op_sqrt, slope)));
    // A weight that counts for nothing gives 0, however large the step is.
    ga_array *negligible = ga_with(ga_op_lt, exponent, least_exponent(x->type));
    return ga_mul(ga_select(negligible, ga_number(x->type, 0), step), decay(exponent));
}

// ga_gradient() of floats that are far from overflow.
static ga_array *slope_along(ga_array *x, int axis) {
    return ga_mul(rise(x, axis, 0), inverse_distance(x, axis, x->type));
}

// Perona and Malik (1990), or the modified curvature flow of Whitaker and Xue (2001).
static ga_array *rate_of_change(ga_array *x, ga_diffusion kind, double conductance) {
    ga_array *slope = ga_add(ga_square(slope_along(x, 0)), ga_square(slope_along(x, 1)));
    // The mean is of the finite slopes, so that one missing pixel does not stop the flow everywhere.
    ga_array *finite = ga_with(ga_op_lt, slope, INFINITY);
    ga_array *mean = ga_div(ga_reduce(ga_op_add, ga_only(finite, slope), GA_ALL_AXES),
                            ga_reduce(ga_op_add, ga_cast(finite, x->type), GA_ALL_AXES));
    ga_array *damping = ga_div(ga_number(x->type, sharpness(conductance)), mean);
    damping = ga_stored(ga_with(ga_op_max, damping, x->type == f64 ? -1e300 : -1e36));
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
    ga_array *scale = ga_stored(ga_scale_for_squares(ga_largest_finite(x)));
    size_t mark = ga_scope();
    x = ga_mul(x, scale);
    for (dim_t round = 0; round < rounds && !ga_failed(); round++) {
        x = ga_stored(ga_scope_end(mark, x));
        x = ga_add(x, ga_times(rate_of_change(x, kind, conductance), timestep));
    }
    return ga_div(x, scale);
}
