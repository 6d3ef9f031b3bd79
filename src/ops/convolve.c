#include "ops/convolve.h"

#include <string.h>

#include "jit/eval.h"
#include "kernels/items/signal/items.def"
#include "ops/fft.h"
#include "ops/formula.h"
#include "ops/layout.h"
#include "ops/tiles.h"
#include "ops/windows.h"

// The part of the whole convolution that is wanted.
typedef struct {
    int rank;
    dim_t first[GA_RANK], dims[GA_RANK];
} region;

static region region_of(const ga_array *x, const dim_t filter[GA_RANK], int rank, bool expand) {
    region r = {.rank = rank};
    for (int d = 0; d < GA_RANK; d++) {
        r.first[d] = d < rank && !expand ? filter[d] / 2 : 0;
        r.dims[d] = d >= rank ? ga_max(x->dims[d], filter[d]) : x->dims[d] + (expand ? filter[d] - 1 : 0);
    }
    return r;
}

static dim_t elements_in_one(const ga_array *x, int rank) {
    dim_t count = 1;
    for (int d = 0; d < rank; d++) count *= x->dims[d];
    return count;
}

// Sums of products.

static dim_t step(const ga_array *x, int axis) { return x->dims[axis] == 1 ? 0 : elements_in_one(x, axis); }

static ga_array *by_sums(ga_array *x, ga_array *filter, region r) {
    // The smaller one slides, so that few tiles are at an edge.
    if (elements_in_one(filter, r.rank) > elements_in_one(x, r.rank)) return by_sums(filter, x, r);
    if (ga_suits_tiles_transposed(r.dims) && (r.rank > 1 || filter->dims[1] == 1)) {
        region turned = {(int)ga_max(r.rank, 2),
                         {r.first[1], r.first[0], r.first[2]},
                         {r.dims[1], r.dims[0], r.dims[2], r.dims[3]}};
        return ga_eval(
            ga_swap_axes(by_sums(ga_swap_axes(x, 0, 1), ga_swap_axes(filter, 0, 1), turned), 0, 1));
    }
    dim_t numbers[19] = {[3] = r.dims[2]}, *next = &numbers[4];
    for (int d = 0; d < 3; d++) {
        *next++ = d < r.rank ? x->dims[d] : r.dims[d];
        *next++ = d < r.rank ? filter->dims[d] : 1;
        *next++ = r.first[d];
    }
    for (int d = 1; d < GA_RANK; d++) {
        *next++ = step(x, d);
        *next++ = d < r.rank ? 0 : step(filter, d);
    }
    ga_array *arrays[] = {ga_new(x->type, r.dims), x, filter};
    ga_run_tiles(&ga_item_convolve, arrays, numbers);
    return arrays[0];
}

ga_array *ga_convolve(ga_array *x, ga_array *filter, int rank, bool expand) {
    x = ga_floats(x);
    return ga_failed() ? ga_none()
                       : by_sums(x, ga_cast(filter, x->type), region_of(x, filter->dims, rank, expand));
}

ga_array *ga_convolve_separable(ga_array *x, ga_array *down, ga_array *across, bool expand) {
    size_t mark = ga_scope();
    x = ga_scope_end(mark, ga_convolve(x, ga_flat(down), 2, expand));
    return ga_scope_end(mark, ga_convolve(x, ga_along(across, 1), 2, expand));
}

// Through FFTs.

enum { LEAST_BLOCK = 2048, FILTERS_IN_BLOCK = 8, LEAST_BLOCKS = 8 };

// The next even length with no prime factor over 5.
static dim_t fast_length(dim_t least) {
    dim_t best = 2 * least;
    for (dim_t fives = 2; fives < best; fives *= 5)
        for (dim_t threes = fives; threes < best; threes *= 3) {
            dim_t length = threes;
            while (length < least) length *= 2;
            best = ga_min(best, length);
        }
    return least == 1 ? 1 : best;
}

static ga_array *spectrum(ga_array *x, int rank, const dim_t *lengths) {
    x = ga_fft_resize(x, rank, lengths);
    return ga_is_complex(x->type) ? ga_fft(x, rank, false) : ga_fft_from_real(x, rank);
}

static ga_array *circular(ga_array *x, ga_array *filter, int rank, const dim_t *lengths) {
    size_t mark = ga_scope();
    bool pairs = ga_is_complex(x->type);
    double count = 1;
    for (int d = 0; d < rank; d++) count *= (double)lengths[d];
    filter = ga_over(filter, count);
    x = ga_scope_end(mark, ga_mul(spectrum(x, rank, lengths), spectrum(filter, rank, lengths)));
    return ga_scope_end(mark, pairs ? ga_fft(x, rank, true) : ga_fft_to_real(x, rank, lengths[0]));
}

// Blocks of a long signal overlap by what wraps round in each.
static ga_array *by_blocks(ga_array *x, ga_array *filter, const region *r, dim_t block) {
    dim_t overlap = filter->dims[0] - 1, fresh = block - overlap, dims[GA_RANK];
    dim_t length = ga_div_up(r->dims[0], fresh) * fresh, before = overlap - r->first[0];
    size_t mark = ga_scope();
    ga_dims_with(dims, x, 0, length + overlap);
    x = ga_pad(x, dims, GA_DIMS(before, 0, 0, 0), GA_STRAIGHT);
    x = ga_scope_end(mark, ga_unwrap(x, &(ga_windows){{block, 1}, {fresh, 1}, {0, 0}, {1, 1}}, true));
    x = ga_scope_end(mark, ga_eval(circular(x, filter, 1, &block)));
    if (ga_failed()) return x;
    x = ga_reshape(ga_part(x, 0, overlap, fresh), GA_DIMS(length, r->dims[1], r->dims[2], r->dims[3]));
    return ga_packed(ga_part(x, 0, 0, r->dims[0]));
}

// The length of those blocks, or 0 if one transform is better.
static dim_t block_length(const ga_array *x, const ga_array *filter, int rank) {
    dim_t block = LEAST_BLOCK;
    while (block < FILTERS_IN_BLOCK * filter->dims[0]) block *= 2;
    return rank == 1 && filter->dims[1] == 1 && x->dims[0] >= LEAST_BLOCKS * block ? block : 0;
}

static ga_array *by_fft(ga_array *x, ga_array *filter, const region *r) {
    dim_t lengths[GA_RANK] = {0}, block = block_length(x, filter, r->rank);
    if (block) return by_blocks(x, filter, r, block);
    // What wraps round may land outside the region.
    for (int d = 0; d < r->rank; d++)
        lengths[d] =
            fast_length(ga_max(x->dims[d] + filter->dims[d] - 1 - r->first[d], r->first[d] + r->dims[d]));
    x = ga_eval(circular(x, filter, r->rank, lengths));
    return ga_failed() ? x : ga_copy(ga_slice(x, r->dims, r->first, GA_DIMS(1, 1, 1, 1)));
}

ga_array *ga_convolve_fft(ga_array *x, ga_array *filter, int rank, bool expand) {
    af_dtype type = ga_promote(x->type, f32);
    region r = region_of(x, filter->dims, rank, expand);
    return ga_failed() ? ga_none() : by_fft(ga_cast(x, type), ga_cast(filter, type), &r);
}

ga_array *ga_fir(ga_array *x, ga_array *filter) {
    filter = ga_part(filter, 0, 0, ga_min(filter->dims[0], x->dims[0]));
    region r = region_of(x, filter->dims, 1, false);
    r.first[0] = 0;
    return ga_prefers_fft(x, filter, 1) ? by_fft(x, filter, &r) : by_sums(x, filter, r);
}

ga_array *ga_iir(ga_array *x, ga_array *forward, ga_array *back) {
    ga_array *lead = ga_part(back, 0, 0, 1), *fed = ga_fir(x, ga_div(forward, lead));
    if (back->dims[0] == 1 || ga_failed()) return fed;
    back = ga_broadcast(ga_div(back, lead), GA_DIMS(back->dims[0], fed->dims[1], fed->dims[2], fed->dims[3]));
    ga_array *arrays[] = {ga_new(x->type, fed->dims), fed, back};
    ga_run_item(&ga_item_feed_back, x->type, fed->count / fed->dims[0], arrays,
                (dim_t[]){fed->dims[0], back->dims[0]});
    return arrays[0];
}

// The thresholds are from bench/crossover.c. On a GPU, the transforms' many launches outlast small sums.
bool ga_prefers_fft(const ga_array *x, const ga_array *filter, int rank) {
    static const int on_host[][3] = {{90, 300, 300}, {50, 170, 170}}, on_device[] = {56, 176, 80};
    dim_t taps = ga_min(elements_in_one(x, rank), elements_in_one(filter, rank));
    if (ga_this_host()) return taps > on_host[ga_is_complex(x->type)][rank - 1];
    bool small = ga_max(x->count, filter->count) < 1 << 18;
    return taps > (small ? 256 : on_device[rank - 1]);
}
