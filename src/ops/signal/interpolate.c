#include "ops/signal/interpolate.h"
#include "graph/gather.h"

#include <float.h>
#include <math.h>

#include "ops/data/formula.h"
#include "ops/data/mixed.h"

enum { MOST_AXES = 2, MOST_TAPS = 4 };

// The elements around the positions along one axis, as offsets, and their weights. At a whole position all
// the offsets are that element's, so that no NaN or infinity is read for a weight of zero.
typedef struct {
    int count;
    ga_array *offsets[MOST_TAPS], *weights[MOST_TAPS];
} taps;

static double epsilon_of(af_dtype type) { return type == f64 ? DBL_EPSILON : FLT_EPSILON; }

static ga_array *one_minus(ga_array *t) { return ga_sub(ga_number(t->type, 1), t); }

static bool is_cubic(af_interp_type method) {
    return method == AF_INTERP_CUBIC || method == AF_INTERP_BICUBIC || method == AF_INTERP_CUBIC_SPLINE ||
           method == AF_INTERP_BICUBIC_SPLINE;
}

// It stays short of 0 and 1, as a weight of zero would make NaN of an infinity.
static ga_array *eased(ga_array *t) {
    ga_array *rise = ga_square(ga_unary(ga_op_sin, ga_times(t, M_PI / 2)));
    return ga_between(rise, t->type == f64 ? DBL_MIN : FLT_MIN, 1 - epsilon_of(t->type) / 2);
}

// The spline is the chord less a share of the second difference at each end of the interval. An end of the
// axis has no second difference, and takes its neighbour's (Keys, 1981); both outer taps are then one
// element.
static taps cubic_taps(ga_array *offset, ga_array *step, ga_array *t, ga_array *first, ga_array *last) {
    ga_array *u = one_minus(t), *sag = ga_times(ga_mul(t, u), -0.5);
    ga_array *outer[] = {ga_mul(sag, u), ga_mul(sag, t)};
    ga_array *left = ga_select(first, ga_number(t->type, 0), ga_select(last, sag, outer[0]));
    ga_array *right = ga_sub(sag, left), *lean = ga_sub(right, left);
    ga_array *before = ga_sub(offset, step), *next = ga_add(offset, step), *after = ga_add(next, step);
    return (taps){4,
                  {ga_select(first, after, before), offset, next, ga_select(last, before, after)},
                  {outer[0], ga_add(u, ga_sub(lean, left)), ga_sub(t, ga_add(lean, right)), outer[1]}};
}

// The positions are inside x, whose elements lie `gap` apart along the axis. `smooth` taps take no shortcut
// at a whole position, so they have its slope.
static taps taps_along(const ga_array *x, int axis, dim_t gap, ga_array *position, af_interp_type method,
                       bool smooth) {
    af_dtype type = x->count <= INT32_MAX / 2 ? s32 : s64;
    ga_array *whole = ga_unary(method == AF_INTERP_NEAREST ? ga_op_round : ga_op_floor, position);
    if (smooth) whole = ga_between(whole, 0, (double)ga_max(x->dims[axis] - 2, 0));
    ga_array *at = ga_cast(whole, type), *stride = ga_integer(type, gap);
    ga_array *offset = axis ? ga_mul(at, stride) : at;
    if (!ga_blends(method)) return (taps){1, {offset}, {NULL}};

    ga_array *t = ga_sub(position, whole), *step = smooth && x->dims[axis] > 1 ? stride : ga_only(t, stride);
    if (ga_is_floating(x->type)) t = ga_cast(t, ga_promote(ga_types[x->type].part, f32));
    // Through two elements the spline is a line.
    if (is_cubic(method) && x->dims[axis] > 2)
        return cubic_taps(offset, step, t, ga_unary(ga_op_is_zero, at),
                          ga_binary(ga_op_eq, at, ga_integer(type, x->dims[axis] - 2)));
    if (method == AF_INTERP_LINEAR_COSINE || method == AF_INTERP_BILINEAR_COSINE) t = eased(t);
    return (taps){2, {offset, ga_add(offset, step)}, {one_minus(t), t}};
}

// Unlike a sum of differences, it takes infinities and the largest numbers. A tracked one is only a model.
static ga_array *weighted_sum(const taps *k, ga_array *const *values) {
    ga_array *sum = NULL, *equal = NULL;
    if (ga_is_complex(values[0]->type)) {
        ga_array *real[MOST_TAPS], *imag[MOST_TAPS];
        for (int i = 0; i < k->count; i++)
            real[i] = ga_unary(ga_op_real, values[i]), imag[i] = ga_unary(ga_op_imag, values[i]);
        return ga_binary(ga_op_complex, weighted_sum(k, real), weighted_sum(k, imag));
    }
    // A negative weight goes with a positive one, which keeps the partial sums in range.
    for (int i = 0; i < k->count; i += 2) {
        ga_array *pair = ga_add(ga_mul(k->weights[i], values[i]), ga_mul(k->weights[i + 1], values[i + 1]));
        sum = sum ? ga_add(sum, pair) : pair;
    }
    for (int i = 1; i < k->count; i++) {
        ga_array *same = ga_binary(ga_op_eq, values[0], values[i]);
        equal = equal ? ga_binary(ga_op_both, equal, same) : same;
    }
    return ga_is_tracked(sum) ? sum : ga_select(equal, values[0], sum);
}

// Along the axes up to `k`, from a place that may be null.
static ga_array *blend(ga_array *x, const taps *first, const taps *k, ga_array *place) {
    ga_array *values[MOST_TAPS] = {ga_none(), ga_none(), ga_none(), ga_none()};
    for (int i = 0; i < k->count; i++) {
        ga_array *at = place ? ga_add(place, k->offsets[i]) : k->offsets[i];
        values[i] = k == first ? ga_gather(x, at) : blend(x, first, k - 1, at);
        if (k->count > 1) values[i] = ga_cast(values[i], ga_promote(values[i]->type, k->weights[0]->type));
    }
    return k->count > 1 ? weighted_sum(k, values) : values[0];
}

// Where many results share each position, as in resizing, the CPU reads taps faster than it makes them.
enum { LEAST_SHARERS = 256 };

static void store_taps(const taps *k) {
    for (int i = 0; i < k->count; i++) ga_stored(k->offsets[i]), ga_stored(k->weights[i]);
}

static ga_array *blended(ga_array *x, int count, const int *axes, ga_array *const *positions,
                         af_interp_type method, bool smooth) {
    x = ga_packed(x);
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, x->shape);
    ga_shape others = x->shape;
    taps k[MOST_AXES] = {0};
    for (int i = 0; i < count; i++) {
        k[i] = taps_along(x, axes[i], strides[axes[i]], positions[i], method, smooth);
        others.dims[axes[i]] = 1;
    }
    // The planner already moves the later axes' taps out of its inner loop.
    const ga_array *down = positions[0], *across = positions[count > 1];
    if (!ga_this_device()->coalesces && k[0].count > 1 && down->dims[1] == 1 &&
        across->dims[1] >= LEAST_SHARERS)
        store_taps(&k[0]);
    return blend(x, k, &k[count - 1], ga_count(others) > 1 ? ga_position(others, 0, strides) : NULL);
}

static ga_array *inside_at(ga_array *x, int count, const int *axes, ga_array *const *positions,
                           af_interp_type method) {
    if (!ga_blends(method) || !(ga_is_tracked(x) || ga_any_tracked(count, positions)))
        return blended(x, count, axes, positions, method, false);
    return ga_differentiated_as(GA_UNTRACKED(blended(x, count, axes, positions, method, false)),
                                blended(x, count, axes, positions, method, true));
}

static ga_array *clamped(ga_array *position, dim_t length) {
    double last = (double)(length - 1);
    // On a long axis, the nearest f32 may lie past the end.
    if (position->type == f32 && (float)last > last) last = nextafterf((float)last, 0);
    ga_array *inside = GA_UNTRACKED(ga_between(position, 0, last));
    if (!ga_is_tracked(position)) return inside;
    return ga_differentiated_as(inside, ga_only(ga_binary(ga_op_eq, inside, position), position));
}

ga_array *ga_interpolate(ga_array *x, int count, const int *axes, ga_array *const *positions,
                         af_interp_type method) {
    ga_array *at[MOST_AXES] = {ga_none(), ga_none()};
    for (int i = 0; i < count; i++) at[i] = clamped(positions[i], x->dims[axes[i]]);
    return inside_at(x, count, axes, at, method);
}

ga_array *ga_interpolate_or(ga_array *x, int count, const int *axes, ga_array *const *positions,
                            af_interp_type method, double outside) {
    ga_array *at[MOST_AXES] = {ga_none(), ga_none()}, *inside = NULL;
    for (int i = 0; i < count; i++) {
        at[i] = clamped(positions[i], x->dims[axes[i]]);
        ga_array *here = ga_binary(ga_op_eq, at[i], positions[i]);
        inside = inside ? ga_binary(ga_op_both, inside, here) : here;
    }
    ga_array *values = inside_at(x, count, axes, at, method);
    return ga_select(inside, values, ga_number(values->type, outside));
}

// No position moves further than this to meet an element, however coarse the coordinates are.
#define LONGEST_SNAP 0x1p-10

ga_array *ga_grid_positions(ga_array *coordinates, double start, double step, dim_t length) {
    if (start == 0 && step == 1) return coordinates;
    ga_array *wide = ga_cast(coordinates, ga_widest_real());
    // In f32 the start is taken off in two parts.
    double leading = wide->type == f64 ? start : (float)start;
    ga_array *distance = ga_plus(wide, -leading);
    ga_array *exact = ga_over(leading == start ? distance : ga_plus(distance, leading - start), step);

    // start + i * step has four roundings in the coordinates' type: of start, step, the product and the sum.
    ga_array *slack = ga_times(ga_plus(ga_unary(ga_op_abs, wide), fabs(start)),
                               2 * epsilon_of(coordinates->type) / fabs(step));
    ga_array *whole = ga_unary(ga_op_floor, ga_plus(exact, 0.5));
    ga_array *miss = ga_unary(ga_op_abs, ga_sub(exact, whole));
    ga_array *position =
        ga_select(ga_binary(ga_op_le, miss, ga_with(ga_op_min, slack, LONGEST_SNAP)), whole, exact);

    // An end is on the grid even where the nearest coordinate to it lies well outside.
    ga_array *end = ga_binary(ga_op_either, ga_with(ga_op_eq, coordinates, start),
                              ga_with(ga_op_eq, coordinates, start + (double)(length - 1) * step));
    return ga_differentiated_as(ga_select(end, clamped(position, length), position), exact);
}
