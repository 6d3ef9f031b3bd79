// Histograms, sums, moments and regions of images.
#include "api/image.h"
#include "ops/data/formula.h"
#include "ops/image/histogram.h"
#include "ops/image/precision.h"
#include "ops/image/regions.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"

enum { MOMENTS = 4 };

// A row or a column with elements, as a column.
static ga_array *vector_in(af_array handle, const char *name) {
    ga_array *x = ga_in_image(handle, name);
    ga_check(x->count && ga_max(x->dims[0], x->dims[1]) == x->count, AF_ERR_ARG,
             "%s is %s; expected a vector with some elements", name, GA_TEXT_OF(x->shape));
    return ga_flat(x);
}

static ga_array *one_image_in(af_array in, af_err code) {
    ga_array *x = ga_in_image(in, "in");
    ga_check(x->dims[2] == 1 && x->dims[3] == 1, code, "in is %s; expected one image", GA_TEXT_OF(x->shape));
    return x;
}

af_err af_histogram(af_array *out, af_array in, unsigned nbins, double minval, double maxval) {
    GA_BEGIN();
    ga_array *x = ga_in_image(in, "in");
    ga_in_positive(nbins);
    if (!ga_check(__builtin_isfinite(minval) && __builtin_isfinite(maxval) && minval <= maxval, AF_ERR_ARG,
                  "minval is %g and maxval is %g; expected finite numbers in that order", minval, maxval))
        return ga_end();
    return ga_return(out, ga_histogram(x, nbins, minval, maxval));
}

af_err af_hist_equal(af_array *out, af_array in, af_array hist) {
    GA_BEGIN();
    ga_array *x = ga_in_image(in, "in"), *counts = vector_in(hist, "hist");
    return ga_return(out, ga_failed() || !x->count ? x : ga_equalise(x, counts));
}

af_err af_sat(af_array *out, af_array in) {
    GA_BEGIN();
    ga_array *x = ga_in(in);
    x = ga_cast(x, x->type == b8 ? s32 : ga_widened(x->type));
    return ga_return(out, ga_scan(ga_op_add, ga_scan(ga_op_add, x, 0, true), 1, true));
}

// Those that are asked for, in one pass, as a column of a floating type for each matrix.
static ga_array *moments(ga_array *x, af_moment_type moment, af_dtype type) {
    if (!ga_check(moment && (unsigned)moment <= AF_MOMENT_FIRST_ORDER, AF_ERR_ARG,
                  "moment is %d; expected af_moment_type flags", moment))
        return ga_none();
    if (ga_is_integer(x->type) && ga_size(x->type) > sizeof(int32_t)) {
        // No float holds every value, but f64 holds each half.
        ga_array *half = ga_integer(x->type, 1LL << 32);
        ga_array *high = moments(ga_cast(ga_div(x, half), type), moment, type);
        return ga_add(ga_times(high, 0x1p32),
                      moments(ga_cast(ga_binary(ga_op_mod, x, half), type), moment, type));
    }
    x = ga_cast(x, type);
    // Selects fill the column in one kernel, where a join would take one for each sum.
    ga_array *sums = NULL, *rows = ga_steps(0, 0, __builtin_popcount(moment));
    int count = 0;
    // Flag k's powers of the coordinates are the bits of k.
    for (int k = 0; k < MOMENTS; k++) {
        if (!(moment >> k & 1)) continue;
        ga_array *weight = NULL;
        for (int d = 0; d < 2; d++) {
            ga_array *place = ga_cast(ga_steps(d, 0, x->dims[d]), type);
            if (k >> d & 1) weight = weight ? ga_mul(weight, place) : place;
        }
        ga_array *sum = ga_reduce(ga_op_add, weight ? ga_mul(x, weight) : x, 1 << 0 | 1 << 1);
        sums = sums ? ga_select(ga_with(ga_op_eq, rows, count), sum, sums) : sum;
        count++;
    }
    return sums;
}

af_err af_moments(af_array *out, af_array in, af_moment_type moment) {
    GA_BEGIN();
    ga_array *x = ga_in_image(in, "in");
    return ga_return(out, ga_cast(moments(x, moment, ga_real_holding(x->type)), f32));
}

af_err af_moments_all(double *out, af_array in, af_moment_type moment) {
    GA_BEGIN();
    ga_array *x = one_image_in(in, AF_ERR_SIZE), *sums = moments(x, moment, ga_widest_real());
    union {
        float f32[MOMENTS];
        double f64[MOMENTS];
    } read = {.f64 = {0}};
    ga_to_host(&read, sums);
    for (int k = 0; ga_given(out) && k < sums->count; k++)
        out[k] = sums->type == f64 ? read.f64[k] : read.f32[k];
    return ga_end();
}

af_err af_regions(af_array *out, af_array in, af_connectivity connectivity, af_dtype ty) {
    GA_BEGIN();
    ga_check(connectivity == AF_CONNECTIVITY_4 || connectivity == AF_CONNECTIVITY_8, AF_ERR_ARG,
             "connectivity is %d; expected 4 or 8", connectivity);
    ga_array *x = one_image_in(in, AF_ERR_SIZE);
    ty = ga_in_type(ty);
    if (!ga_check(!ga_is_complex(ty), AF_ERR_TYPE, "ty is %s; expected a real type", ga_types[ty].name))
        return ga_end();
    return ga_return(out, ga_regions(x, connectivity == AF_CONNECTIVITY_8, ty));
}

static ga_array *seeds_in(af_array handle, const char *name, dim_t length) {
    ga_array *seeds = vector_in(handle, name);
    ga_in_takes(seeds, name, ga_is_integer(seeds->type), "an integer type");
    // Read as unsigned, a negative one lies past the end.
    dim_t farthest = ga_first_integer(ga_reduce(ga_op_max, ga_cast(ga_cast(seeds, s64), u64), GA_ALL_AXES));
    ga_check(farthest >= 0 && farthest < length, AF_ERR_ARG, "%s holds %lld; expected 0 to %lld", name,
             farthest, length - 1);
    return seeds;
}

af_err af_confidence_cc(af_array *out, af_array in, af_array seedx, af_array seedy, unsigned radius,
                        unsigned multiplier, int iter, double segmented_value) {
    GA_BEGIN();
    ga_array *x = one_image_in(in, AF_ERR_ARG);
    ga_array *rows = seeds_in(seedx, "seedx", x->dims[0]), *columns = seeds_in(seedy, "seedy", x->dims[1]);
    if (!ga_check(rows->count == columns->count, AF_ERR_ARG,
                  "seedx has %lld elements and seedy %lld; expected as many", rows->count, columns->count))
        return ga_end();
    ga_array *region = ga_grow_regions(x, rows, columns, radius, multiplier, iter);
    return ga_return(out, ga_only(region, ga_in_number(x->type, segmented_value)));
}
