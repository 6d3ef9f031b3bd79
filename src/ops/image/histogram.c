#include "ops/image/histogram.h"
#include "graph/gather.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/image/kernels/items.def"
#include "ops/image/precision.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"

enum { LEAST_SPAN = 1 << 16, SPAN_PER_BIN = 8, PIXELS_EACH = 16 };

// The least value of a type that is at least base + offset, or the nearest end of its range. False if there
// is no such value.
static bool round_up(ga_value *value, af_dtype type, double base, long double offset) {
    long double exact = base + offset;
    if (type == f32) {
        float near = (float)exact;
        value->f32 = near < exact ? nextafterf(near, INFINITY) : near;
    } else if (type == f64) {
        double near = (double)exact;
        value->f64 = near < exact ? nextafter(near, INFINITY) : near;
    } else {
        // Beside a large base, the offset would lose its fraction.
        exact = trunc(base) + ceill(base - trunc(base) + offset);
        bool is_signed = ga_types[type].family == GA_SIGNED;
        long double end = ldexpl(1, 8 * (int)ga_size(type) - is_signed);
        long double whole = fminl(fmaxl(exact, is_signed ? -end : 0), end - 1);
        value->u64 = is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
        if (ga_size(type) == sizeof(uint32_t)) value->u32 = (uint32_t)value->u64;
        return exact < end;
    }
    return true;
}

// The lower edges of the bins that a type reaches, in that type, so that no comparison with them rounds.
static ga_array *bin_edges(af_dtype type, dim_t bins, double low, double high) {
    size_t size = ga_size(type);
    char *table = ga_scratch((size_t)bins * size);
    if (!table) return ga_none();
    ga_allow_long_double();
    // The first bin takes what is below `low`, and `low` itself even if the bins have no width.
    ga_value edge = ga_worst(ga_op_max, type);
    long double width = (long double)high - low, least_step = fmaxl(fabsl(low) * 0x1p-63L, DBL_TRUE_MIN);
    dim_t count = 0;
    do memcpy(table + (size_t)count++ * size, &edge, size);
    while (count < bins && round_up(&edge, type, low, width ? width * count / bins : least_step));
    return ga_from_host(type, GA_SHAPE(count), table);
}

// The numbers that both kernels take first. Each `span` of an image's pixels has a histogram of its own,
// which keeps threads from waiting for each other's counts.
typedef struct {
    dim_t pixels, bins, span, spans, sharers;
} tallies;

// Each pixel's u32 bin, or NULL if arithmetic might round that. f32 is exact for whole numbers up to 2^24,
// and rounds no quotient of them up to the next one.
static ga_array *exact_bins(ga_array *x, dim_t bins, double low, double high) {
    bool whole = !ga_is_floating(x->type) && low == floor(low) && high == floor(high) && low < high;
    if (!whole || fmax(fmax(-low, high), (high - low) * (double)bins) >= 0x1p24) return NULL;
    ga_array *place = ga_over(ga_times(ga_plus(ga_cast(x, f32), -low), (double)bins), high - low);
    return ga_with(ga_op_min, ga_cast(place, u32), (double)bins - 1);
}

static ga_array *count_by_edges(ga_array *counts, ga_array *x, dim_t items, const tallies *t, double low,
                                double high) {
    x = ga_cast(x, ga_exceeds_f32(x->type) ? x->type : f32);
    ga_array *arrays[] = {counts, x, bin_edges(x->type, t->bins, low, high)};
    dim_t edges = arrays[2]->count;
    // A guess leaves two bins to choose from, if it stays in range and its few roundings come to less than
    // half a bin.
    af_dtype real = ga_real_holding(x->type);
    double extent = fmax(fabs(low), fabs(high)), density = (double)t->bins / (high - low);
    bool guesses = edges <= INT32_MAX && fmax(extent, density) < (real == f64 ? DBL_MAX : FLT_MAX) / 16 &&
                   16 * extent * density * (real == f64 ? DBL_EPSILON : FLT_EPSILON) < 1;
    dim_t choices = guesses ? ga_min(edges, 2) : edges;
    ga_call_item(&ga_item_tally_values, x->type, items, arrays,
                 (dim_t[]){t->pixels, t->bins, t->span, t->spans, t->sharers,
                           ga_real_number(real, guesses ? low + 0.5 / density : 0),
                           ga_real_number(real, guesses ? density : 0), edges - choices, choices});
    return arrays[0];
}

ga_array *ga_histogram(ga_array *x, dim_t bins, double low, double high) {
    tallies t = {.pixels = x->dims[0] * x->dims[1], .bins = bins};
    ga_shape shape = GA_SHAPE(bins, 1, x->dims[2], x->dims[3]);
    if (!x->count || !ga_fits_u32(t.pixels)) return ga_zeros(u32, shape);
    t.span = ga_min(t.pixels, ga_max(LEAST_SPAN, SPAN_PER_BIN * bins));
    t.spans = ga_div_up(t.pixels, t.span);
    t.sharers = ga_this_device()->coalesces ? ga_div_up(t.span, PIXELS_EACH) : 1;
    ga_array *arrays[] = {ga_zeros(u32, ga_shape_with(shape, 1, t.spans)), exact_bins(x, bins, low, high)};
    dim_t items = arrays[0]->count / bins * t.sharers;
    if (arrays[1])
        ga_call_item(&ga_item_tally, u32, items, arrays,
                     (dim_t[]){t.pixels, bins, t.span, t.spans, t.sharers});
    else
        arrays[0] = count_by_edges(arrays[0], x, items, &t, low, high);
    return ga_reduce(ga_op_add, arrays[0], 1 << 1);
}

ga_array *ga_equalise(ga_array *x, ga_array *counts) {
    dim_t last = counts->count - 1;
    af_dtype real = ga_widest_real();
    // The first bin counts for nothing, and might swamp the others.
    counts = ga_only(ga_steps(0, 0, last + 1), ga_cast(counts, ga_is_floating(counts->type) ? real : u64));
    ga_array *sums = ga_cast(ga_scan(ga_op_add, counts, 0, true), real);
    ga_array *total = ga_part(sums, 0, last, 1);
    ga_array *levels = ga_only(total, ga_div(ga_times(sums, (double)last), total));
    ga_array *bins =
        ga_is_integer(x->type) && ga_exceeds_f32(x->type) ? ga_saturated_to(x, s32) : ga_cast(x, s32);
    ga_array *spread = ga_gather(ga_rounded_to(levels, x->type), bins);
    return ga_is_floating(x->type) ? ga_select(ga_unary(ga_op_is_nan, x), x, spread) : spread;
}

ga_array *ga_otsu(ga_array *counts) {
    dim_t bins = counts->dims[0];
    counts = ga_cast(counts, u64);
    ga_array *weight = ga_scan(ga_op_add, counts, 0, true);
    ga_array *sum = ga_scan(ga_op_add, ga_mul(counts, ga_steps(0, 0, bins)), 0, true);
    ga_array *below = ga_floats(weight), *above = ga_floats(ga_sub(ga_part(weight, 0, bins - 1, 1), weight));
    ga_array *gap = ga_sub(ga_div(ga_floats(ga_sub(ga_part(sum, 0, bins - 1, 1), sum)), above),
                           ga_div(ga_floats(sum), below));
    // An empty class gives NaN, which the search skips.
    ga_array *best;
    ga_reduce_indexed(ga_op_max, ga_mul(ga_mul(below, above), ga_square(gap)), 1, &best);
    return ga_stored(best);
}
