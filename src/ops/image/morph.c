// The mask is read on the host, and its shape picks the shifted copies of the image that are compared.
#include "ops/image/morph.h"

#include <math.h>
#include <string.h>

#include "graph/updates.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"

enum {
    AXES = 3,
    MOST_TAPS = 32, // copies that one kernel compares
    BOX_TAPS = 3,   // on each side
    GROWTH = 4,     // of the spans from one table to the next
};

typedef struct {
    const char *on;
    GA_SHAPED;
    dim_t count;
} window;

static ga_array *extreme(ga_op op, ga_array *so_far, ga_array *x) {
    return so_far ? ga_binary(op, so_far, x) : x;
}

static ga_array *identity(ga_op op, af_dtype type) {
    return ga_constant(type, GA_SHAPE(1), ga_worst(op, type));
}

static void coordinates(dim_t at[GA_RANK], const window *mask, dim_t place) {
    for (int d = 0; d < GA_RANK; place /= mask->dims[d++]) at[d] = place % mask->dims[d];
}

// Whether a step towards the centre along any axis stays in the mask, as in a box, a cross or a disc.
// Repeating the image's edge then brings in no pixel that is not under the mask already.
static bool is_solid(const window *mask) {
    for (dim_t k = 0, at[GA_RANK]; k < mask->count; k++) {
        coordinates(at, mask, k);
        for (dim_t d = 0, stride = 1; d < AXES && mask->on[k]; stride *= mask->dims[d++]) {
            dim_t centre = mask->dims[d] / 2;
            if (!mask->on[k + ((at[d] < centre) - (at[d] > centre)) * stride]) return false;
        }
    }
    return true;
}

static ga_array *under_solid(ga_op op, ga_array *x, const window *mask) {
    ga_array *result = NULL;
    x = ga_stored(x);
    for (dim_t k = 0, at[GA_RANK]; k < mask->count; k++) {
        coordinates(at, mask, k);
        for (int d = 0; d < AXES; d++) at[d] -= mask->dims[d] / 2;
        if (mask->on[k]) result = extreme(op, result, ga_neighbour(x, at[0], at[1], at[2]));
    }
    return result;
}

// Each pass along an axis covers seven times as much as the one before.
static ga_array *under_box(ga_op op, ga_array *x, ga_shape box) {
    size_t mark = ga_scope();
    for (int d = 0; d < AXES; d++)
        for (dim_t width = 1, before = box.dims[d] / 2, after = (box.dims[d] - 1) / 2; before + after;) {
            dim_t first = -ga_min(before, BOX_TAPS * width), last = ga_min(after, BOX_TAPS * width);
            ga_array *narrower = ga_scope_end(mark, ga_stored(x));
            x = NULL;
            for (dim_t at = first, by[AXES] = {0}; at < last + width; at += width) {
                by[d] = ga_min(at, last);
                x = extreme(op, x, ga_neighbour(narrower, by[0], by[1], by[2]));
            }
            width += last - first, before += first, after -= last;
        }
    return x;
}

// From the extremes of spans of `width` down the columns, those of spans GROWTH times as long.
static ga_array *widened(ga_op op, ga_array *table, dim_t width) {
    ga_array *result = NULL;
    for (int k = 0; k < GROWTH; k++)
        result = extreme(op, result, ga_part(table, 0, k * width, table->dims[0] - (GROWTH - 1) * width));
    return ga_stored(result);
}

// x with room on every side for a mask to overhang it.
static ga_array *padded_for(ga_array *x, ga_shape mask, ga_boundary boundary) {
    ga_shape shape = x->shape;
    dim_t before[GA_RANK];
    for (int d = 0; d < GA_RANK; d++) shape.dims[d] += mask.dims[d] - 1, before[d] = mask.dims[d] / 2;
    return ga_pad(x, shape, before, boundary);
}

static ga_array *block(ga_array *x, ga_shape shape, const dim_t begin[GA_RANK]) {
    return ga_slice(x, shape, begin, ga_select_all(shape).steps);
}

// Covers each run down the mask's columns with a few spans, whose extremes come from a table, so the time
// grows with the number of runs and not with the area (Urbach and Wilkinson, 2008).
static ga_array *under_runs(ga_op op, ga_array *x, const window *mask) {
    dim_t rows = mask->dims[0];
    // Comparisons skip NaN, so it stands for nothing and is left only where no number is under the mask.
    ga_array *nothing = ga_is_floating(x->type) ? ga_number(x->type, NAN) : identity(op, x->type);
    ga_array *result = ga_broadcast(nothing, x->shape);
    ga_array *inside = padded_for(ga_broadcast(ga_number(b8, 1), x->shape), mask->shape, GA_STRAIGHT);
    ga_array *table = ga_stored(ga_select(inside, padded_for(x, mask->shape, GA_CLAMP), nothing));
    for (dim_t width = 1, taps = 0;; width *= GROWTH) {
        size_t mark = ga_scope();
        bool longer = false;
        for (dim_t k = 0, length, at[GA_RANK]; k < mask->count && !ga_failed(); k += ga_max(length, 1)) {
            coordinates(at, mask, k);
            for (length = 0; at[0] + length < rows && mask->on[k + length];) length++;
            longer |= length >= GROWTH * width;
            if (length < width || length >= GROWTH * width) continue;
            for (dim_t done = 0, top = at[0]; done < length; done += width) {
                at[0] = top + ga_min(done, length - width);
                result = ga_binary(op, result, block(table, x->shape, at));
                if (++taps % MOST_TAPS == 0) result = ga_scope_end(mark, ga_stored(result));
            }
        }
        if (!longer || ga_failed()) return ga_stored(result);
        table = widened(op, table, width);
    }
}

ga_array *ga_morph(ga_op op, ga_array *x, ga_array *mask) {
    if (!x->count || !mask->count) return ga_broadcast(identity(op, x->type), x->shape);
    // The rest of a mask never meets the image.
    for (int d = 0; d < AXES; d++)
        if (mask->dims[d] / 2 >= x->dims[d])
            mask = ga_part(mask, d, mask->dims[d] / 2 - (x->dims[d] - 1), 2 * x->dims[d] - 1);
    bool full = ga_is_constant(mask) && ga_first_real(mask) > 0;
    if (full && mask->count > MOST_TAPS) return under_box(op, x, mask->shape);

    char *on = ga_scratch(ga_max(mask->count, 1));
    if (on && full) memset(on, 1, mask->count);
    if (on && !full) ga_to_host(on, mask->type == b8 ? mask : ga_with(ga_op_gt, mask, 0));
    if (!on || ga_failed()) return ga_none();
    window read = {.on = on, .shape = mask->shape, .count = mask->count};
    dim_t taps = 0;
    for (dim_t k = 0; k < read.count; k++) taps += on[k] != 0;
    if (taps && taps <= MOST_TAPS && is_solid(&read)) return under_solid(op, x, &read);
    if (taps == read.count) return under_box(op, x, mask->shape);
    ga_array *result = under_runs(op, x, &read);
    const dim_t *dims = mask->dims;
    if (!ga_is_floating(x->type) || on[dims[0] / 2 + dims[0] * (dims[1] / 2 + dims[1] * (dims[2] / 2))])
        return result;
    // Without its centre, a mask may miss the image altogether.
    ga_array *ones = ga_broadcast(ga_number(u8, 1), GA_SHAPE(x->dims[0], x->dims[1], x->dims[2]));
    return ga_select(under_runs(ga_op_max, ones, &read), result, identity(op, x->type));
}

ga_array *ga_box_extreme(ga_op op, ga_array *x, const dim_t lengths[2], af_border_type border) {
    if (!x->count) return x;
    ga_shape box = GA_SHAPE(1);
    // A longer box would meet nothing more.
    for (int d = 0; d < 2; d++)
        box.dims[d] = ga_min(lengths[d], border == AF_PAD_PERIODIC ? x->dims[d] : 2 * x->dims[d]);
    ga_array *mask = ga_broadcast(ga_number(b8, 1), box);
    if (border == AF_PAD_PERIODIC) {
        ga_array *all = ga_morph(op, padded_for(x, box, GA_WRAP), mask);
        return ga_copy(block(all, x->shape, GA_STEPS(box.dims[0] / 2, box.dims[1] / 2)));
    }
    // Mirrored and repeated edges bring in only pixels that are in the box already.
    ga_array *result = ga_morph(op, x, mask), *overhangs = ga_number(b8, 0);
    if (border != AF_PAD_ZERO) return result;
    for (int d = 0; d < 2; d++) {
        // Read as unsigned, a box that starts before the image starts past its end.
        ga_array *start =
            ga_cast(ga_steps(d, -(box.dims[d] / 2), x->dims[d]), x->count > INT32_MAX / 2 ? u64 : u32);
        ga_array *starts_inside = ga_integer(start->type, ga_max(x->dims[d] - box.dims[d] + 1, 0));
        overhangs = ga_binary(ga_op_either, overhangs, ga_binary(ga_op_ge, start, starts_inside));
    }
    return ga_select(overhangs, ga_with(op, result, 0), result);
}
