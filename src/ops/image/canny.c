#include "ops/image/canny.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/image/filter.h"
#include "ops/image/histogram.h"
#include "ops/image/precision.h"
#include "ops/image/regions.h"

enum { FEWEST_BINS = 32, USUAL_BINS = 1024, MOST_BINS = 1 << 16 };

// The image as f32, with the same edges. It keeps its own units, unless their squares would leave the range.
static ga_array *in_range(ga_array *x) {
    if (ga_exceeds_f32(x->type)) x = ga_without_offset(x);
    if (x->type != f32 && x->type != f64) return ga_floats(x);
    ga_array *largest = ga_largest_finite(x->type == f32 ? ga_stored(x) : x);
    ga_array *odd = ga_with(ga_op_ne, ga_scale_for_squares(ga_cast(largest, f32)), 1);
    ga_array *unit = ga_select(ga_binary(ga_op_both, odd, largest), largest, ga_number(x->type, 1));
    return ga_cast(ga_div(x, ga_stored(unit)), f32);
}

// By a Gaussian with a sigma of 1.4. The edges repeat, since black outside would outline the image.
static ga_array *blurred(ga_array *x) {
    static const double bell[] = {0.30576, 0.23691, 0.11021};
    for (int d = 0; d < 2; d++) {
        ga_array *from = ga_stored(x);
        x = ga_times(from, bell[0]);
        for (int k = 1; k < GA_LENGTH(bell); k++) {
            dim_t down = d ? 0 : k, right = k - down;
            ga_array *pair = ga_add(ga_neighbour(from, -down, -right, 0), ga_neighbour(from, down, right, 0));
            x = ga_add(x, ga_times(pair, bell[k]));
        }
    }
    return ga_stored(x);
}

// The gradient's strength where that is a ridge across the edge, and 0 elsewhere.
static ga_array *ridges(ga_array *x, bool fast) {
    ga_array *dx = ga_stored(ga_sobel_in_range(x, 0)), *dy = ga_stored(ga_sobel_in_range(x, 1));
    ga_array *strength = fast ? ga_add(ga_unary(ga_op_abs, dx), ga_unary(ga_op_abs, dy))
                              : ga_unary(ga_op_sqrt, ga_add(ga_square(dx), ga_square(dy)));
    strength = ga_stored(strength);
    ga_array *down = ga_unary(ga_op_abs, dx), *right = ga_unary(ga_op_abs, dy);
    ga_array *steep = ga_binary(ga_op_gt, down, right);
    ga_array *falling = ga_binary(ga_op_eq, ga_with(ga_op_gt, dx, 0), ga_with(ga_op_gt, dy, 0));
    ga_array *slant = ga_div(ga_binary(ga_op_min, down, right), ga_binary(ga_op_max, down, right));
    ga_array *keep = ga_binary(ga_op_both, ga_interior(x, 0), ga_interior(x, 1));
    keep = ga_binary(ga_op_both, keep, ga_with(ga_op_lt, strength, INFINITY));
    for (int s = -1; s <= 1; s += 2) {
        // The gradient's line passes between a neighbour on an axis and one on a diagonal.
        ga_array *axial = ga_select(steep, ga_neighbour(strength, s, 0, 0), ga_neighbour(strength, 0, s, 0));
        ga_array *rising =
            ga_select(steep, ga_neighbour(strength, s, -s, 0), ga_neighbour(strength, -s, s, 0));
        ga_array *diagonal = ga_select(falling, ga_neighbour(strength, s, s, 0), rising);
        ga_array *beside = ga_add(axial, ga_mul(slant, ga_sub(diagonal, axial)));
        // Of two equal pixels, as on either side of a sharp step, one must stay.
        keep = ga_binary(ga_op_both, keep, ga_binary(s < 0 ? ga_op_gt : ga_op_ge, strength, beside));
    }
    return ga_stored(ga_only(keep, strength));
}

// Bins are one grey level wide, unless that would give too few or too many.
static ga_array *otsu_threshold(ga_array *strength, double strongest) {
    bool levels = strongest >= FEWEST_BINS && strongest <= MOST_BINS;
    ga_array *counts = ga_histogram(strength, levels ? (dim_t)strongest : USUAL_BINS, 0, strongest);
    return ga_times(ga_floats(ga_otsu(counts)), levels ? 1 : strongest / USUAL_BINS);
}

ga_array *ga_canny(ga_array *x, bool otsu, double low, double high, bool fast) {
    size_t mark = ga_scope();
    ga_array *strength = ga_scope_end(mark, ridges(blurred(in_range(x)), fast));
    ga_array *unit = ga_stored(ga_reduce(ga_op_max, strength, GA_ALL_AXES));
    if (otsu) unit = otsu_threshold(strength, ga_first_real(unit)), high = 1;

    ga_array *candidates =
        ga_binary(ga_op_both, strength, ga_binary(ga_op_ge, strength, ga_times(unit, fmin(low, high))));
    ga_array *labels = ga_regions(candidates, true, s32);
    return ga_regions_among(labels, ga_only(ga_binary(ga_op_ge, strength, ga_times(unit, high)), labels));
}
