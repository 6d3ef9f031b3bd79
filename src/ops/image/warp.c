#include "ops/image/warp.h"
#include "graph/gather.h"

#include <float.h>
#include <math.h>

#include "ops/data/formula.h"
#include "ops/image/precision.h"
#include "ops/signal/interpolate.h"

// Up to this side, f32 positions are right to a hundredth of a pixel.
enum { LONG_SIDE = 1 << 14 };
// The least and the most, in pixels, that is put down to the rounding of a position.
#define LEAST_SLACK 1e-4
#define MOST_SLACK 1e-2

static dim_t longest_side(const ga_array *x, dim_t rows, dim_t columns) {
    return ga_max(ga_max(rows, columns), ga_max(x->dims[0], x->dims[1]));
}

// Values are blended in this type too. An f32 position would put a blend of 16-bit integers some levels out.
static af_dtype position_type(const ga_array *x, dim_t rows, dim_t columns, af_interp_type method) {
    bool precise = ga_blends(method) && (ga_exceeds_f32(x->type) || x->type == s16 || x->type == u16);
    return precise || longest_side(x, rows, columns) > LONG_SIDE ? ga_widest_real() : f32;
}

static ga_array *coordinate(af_dtype type, int axis, dim_t length) {
    return ga_cast(ga_steps(axis, 0, length), type);
}

static ga_array *sample(ga_array *x, ga_array *const at[2], af_interp_type method) {
    // Programs for ArrayFire keep whole bytes in b8.
    if (x->type == b8 && ga_blends(method)) return ga_bits_as(sample(ga_bits_as(x, u8), at, method), b8);
    const int axes[] = {0, 1};
    af_dtype type = at[0]->type;
    if (!ga_blends(method) || ga_is_floating(x->type) || ga_size(x->type) < ga_size(type))
        return ga_rounded_to(ga_interpolate(x, 2, axes, at, method), x->type);
    // Floats would round these integers, so they give only the change from the nearest pixel.
    ga_array *floats = ga_stored(ga_cast(ga_without_offset(x), type));
    ga_array *change = ga_sub(ga_unary(ga_op_round, ga_interpolate(floats, 2, axes, at, method)),
                              ga_interpolate(floats, 2, axes, at, AF_INTERP_NEAREST));
    return ga_moved_by(ga_interpolate(x, 2, axes, at, AF_INTERP_NEAREST), change);
}

// In integers, since a position that rounding left just short of a pixel would pick the wrong one.
static ga_array *picked(ga_array *x, const dim_t lengths[2], bool nearest) {
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, x->shape);
    ga_array *places = ga_position(GA_SHAPE(1, 1, x->dims[2], x->dims[3]), 0, strides);
    for (int d = 1; d >= 0; d--) {
        ga_array *scaled = ga_mul(ga_steps(d, 0, lengths[d]), ga_integer(s64, x->dims[d]));
        if (nearest) scaled = ga_add(scaled, ga_integer(s64, lengths[d] / 2));
        ga_array *at = ga_binary(ga_op_min, ga_div(scaled, ga_integer(s64, lengths[d])),
                                 ga_integer(s64, x->dims[d] - 1));
        at = ga_cast(ga_mul(at, ga_integer(s64, strides[d])), x->count > INT32_MAX ? s64 : s32);
        places = ga_add(places, ga_stored(at));
    }
    return ga_gather(x, places);
}

ga_array *ga_resize(ga_array *x, dim_t rows, dim_t columns, af_interp_type method) {
    const dim_t lengths[] = {rows, columns};
    if (!ga_blends(method)) return picked(x, lengths, method == AF_INTERP_NEAREST);
    ga_array *at[2];
    for (int d = 0; d < 2; d++) {
        ga_array *i = coordinate(position_type(x, rows, columns, method), d, lengths[d]);
        double from = (double)x->dims[d], to = (double)lengths[d];
        // Dividing is dearer, but it hits halves exactly, and they decide how an integer rounds.
        at[d] = ga_is_floating(x->type) ? ga_times(i, from / to) : ga_over(ga_times(i, from), to);
    }
    return sample(x, at, method);
}

static double epsilon(af_dtype type) { return type == f64 ? DBL_EPSILON : FLT_EPSILON; }

// x at the positions that are at least `first` and less than `ends`, and 0 at the others.
static ga_array *sample_inside(ga_array *x, ga_array *const positions[2], af_interp_type method, double first,
                               ga_array *const ends[2]) {
    ga_array *at[2], *inside = NULL;
    for (int d = 0; d < 2; d++) {
        // Rounding may have left a position just short of the pixel, the half or the end that it should hit.
        double error = epsilon(positions[d]->type);
        ga_array *raised =
            error * (double)x->dims[d] < MOST_SLACK ? ga_times(positions[d], 1 + error) : positions[d];
        ga_array *here = ga_binary(ga_op_both, ga_with(ga_op_ge, positions[d], first),
                                   ga_binary(ga_op_lt, raised, ends[d]));
        inside = d ? ga_binary(ga_op_both, inside, here) : here;
        at[d] = ga_blends(method) ? positions[d] : raised;
    }
    if (!x->count) return ga_only(inside, ga_zeros(x->type, GA_SHAPE(1, 1, x->dims[2], x->dims[3])));
    return ga_only(inside, sample(x, at, method));
}

// The same for a transform, under which x reaches from 0 to its lengths. A position that rounds to a length
// has no nearest pixel, except in an enlargement: there the middle of a pixel of the result must be inside x.
// `steps` says how far the positions move from one such pixel to the next.
static ga_array *sample_transformed(ga_array *x, ga_array *const at[2], ga_array *const steps[2],
                                    af_interp_type method) {
    ga_array *ends[2];
    for (int d = 0; d < 2; d++) {
        ends[d] = ga_number(at[d]->type, (double)x->dims[d]);
        if (method != AF_INTERP_NEAREST) continue;
        ga_array *enlarged = ga_with(ga_op_le, steps[d], 0.5);
        ends[d] = ga_sub(ends[d], ga_select(enlarged, ga_times(steps[d], 0.5), ga_number(at[d]->type, 0.5)));
    }
    double slack = 2 * FLT_EPSILON * (double)longest_side(x, at[0]->dims[0], at[0]->dims[1]);
    return sample_inside(x, at, method, -fmin(fmax(slack, LEAST_SLACK), MOST_SLACK), ends);
}

static ga_array *linear(ga_array *const m[3], ga_array *i, ga_array *j) {
    return ga_add(ga_add(ga_mul(i, m[0]), ga_mul(j, m[1])), m[2]);
}

static void affine_positions(ga_array *at[2], const ga_array *x, const double m[6], dim_t rows, dim_t columns,
                             af_interp_type method) {
    af_dtype type = position_type(x, rows, columns, method);
    ga_array *terms[6], *i = coordinate(type, 0, rows), *j = coordinate(type, 1, columns);
    for (int k = 0; k < GA_LENGTH(terms); k++) terms[k] = ga_number(type, m[k]);
    at[0] = linear(terms, i, j), at[1] = linear(terms + 3, i, j);
}

ga_array *ga_affine(ga_array *x, const double m[6], dim_t rows, dim_t columns, af_interp_type method) {
    ga_array *at[2];
    affine_positions(at, x, m, rows, columns, method);
    ga_array *steps[] = {ga_number(at[0]->type, fmax(fabs(m[0]), fabs(m[1]))),
                         ga_number(at[0]->type, fmax(fabs(m[3]), fabs(m[4])))};
    return sample_transformed(x, at, steps, method);
}

// Element k, in memory order, of each 3 x 2 or 3 x 3 matrix.
static ga_array *element(ga_array *matrix, int k) {
    return ga_part(ga_part(matrix, 0, k % 3, 1), 1, k / 3, 1);
}

void ga_transform_points(ga_array *to[2], ga_array *matrix, ga_array *i, ga_array *j) {
    bool perspective = matrix->dims[1] == 3;
    ga_array *terms[9];
    matrix = ga_stored(matrix);
    for (int k = 0; k < (perspective ? 9 : 6); k++) terms[k] = element(matrix, k);
    to[0] = linear(terms, i, j), to[1] = linear(terms + 3, i, j);
    ga_array *depth = perspective ? linear(terms + 6, i, j) : NULL;
    for (int d = 0; d < 2 && depth; d++) to[d] = ga_div(to[d], depth);
}

static ga_array *cycled(ga_array *m, dim_t rows, dim_t columns) {
    return ga_shift(m, GA_STEPS(rows, columns));
}

// The matrix, of the same shape, that undoes a transform.
static ga_array *inverse_transform(ga_array *matrix) {
    dim_t columns = matrix->dims[1];
    ga_shape square = ga_shape_with(matrix->shape, 1, 3);
    ga_array *given = ga_with(ga_op_lt, ga_steps(1, 0, 3), (double)columns);
    ga_array *m = ga_stored(
        ga_select(given, ga_pad(matrix, square, GA_STEPS(0), GA_CLAMP), ga_eye(matrix->type, square)));
    ga_array *cofactors =
        ga_sub(ga_mul(cycled(m, 1, 1), cycled(m, 2, 2)), ga_mul(cycled(m, 1, 2), cycled(m, 2, 1)));
    ga_array *determinant = ga_reduce(ga_op_add, ga_part(ga_mul(m, cofactors), 1, 0, 1), 1);
    return ga_part(ga_swap_axes(ga_div(cofactors, determinant), 0, 1), 1, 0, columns);
}

ga_array *ga_transform(ga_array *x, ga_array *matrix, bool forward, dim_t rows, dim_t columns,
                       af_interp_type method) {
    af_dtype type = ga_promote(position_type(x, rows, columns, method), matrix->type);
    if (forward) matrix = inverse_transform(ga_cast(matrix, ga_widest_real()));
    matrix = ga_stored(ga_cast(matrix, type));
    ga_array *at[2], *steps[2], *sizes = ga_unary(ga_op_abs, matrix);
    ga_transform_points(at, matrix, coordinate(type, 0, rows), coordinate(type, 1, columns));
    for (int d = 0; d < 2; d++) {
        steps[d] = ga_binary(ga_op_max, element(sizes, 3 * d), element(sizes, 3 * d + 1));
        if (matrix->dims[1] == 3) steps[d] = ga_div(steps[d], element(sizes, 8));
    }
    return sample_transformed(x, at, steps, method);
}

ga_array *ga_rotate(ga_array *x, float angle, bool crop, af_interp_type method) {
    double c = cos((double)angle), s = sin((double)angle);
    // No float is a right angle, so one that is within its own rounding stands for it. The bound on that
    // keeps the difference below a hundredth of a pixel in 4096.
    if (fmin(fabs(c), fabs(s)) <= fmin(FLT_EPSILON * fabs((double)angle), 2e-6)) c = round(c), s = round(s);
    double height = (double)x->dims[0], width = (double)x->dims[1];
    dim_t rows = crop ? x->dims[0] : ga_whole_length(height * fabs(c) + width * fabs(s));
    dim_t columns = crop ? x->dims[1] : ga_whole_length(width * fabs(c) + height * fabs(s));
    double i = (double)(rows - 1) / 2, j = (double)(columns - 1) / 2;
    double m[] = {c, s, (height - 1) / 2 - (c * i + s * j), -s, c, (width - 1) / 2 - (c * j - s * i)};
    ga_array *at[2];
    affine_positions(at, x, m, rows, columns, method);
    // The image reaches half a pixel past its outer pixels on every side, so it stays in the middle.
    ga_array *ends[] = {ga_number(at[0]->type, height - 0.5), ga_number(at[0]->type, width - 0.5)};
    return sample_inside(x, at, method, -0.5, ends);
}

dim_t ga_whole_length(double length) {
    return (dim_t)((float)length == (float)round(length) ? round(length) : floor(length));
}
