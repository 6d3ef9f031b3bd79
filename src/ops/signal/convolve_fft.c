// Convolution through FFTs, by overlap-save, and the repair of results that their rounding would swamp.
//
// A transform spreads its rounding errors over the whole block, so each result is off by a few epsilons of
// the block's scale. Each block has a *floor*, a fixed share of that scale. A result is trusted if the
// magnitudes of its products add up to the floor, which its own size or a few of them nearly always show. The
// others are *doubtful*, and are NaN in a draft until they have been computed in another way.
#include <float.h>
#include <math.h>

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/reduce/scan.h"
#include "ops/signal/convolution.h"
#include "ops/signal/fft.h"
#include "ops/signal/kernels/block_layout.h"
#include "ops/signal/kernels/items.def"
#include "ops/signal/tiles.h"

// The least floor, as a share of the scale. Lower floors trust worse results, and higher ones make more work.
#define SINGLE_FLOOR 0x1p-9
#define DOUBLE_FLOOR 0x1p-14
// For doubles that stand in for singles: a quarter of the error.
#define WIDENED_FLOOR (4 * SINGLE_FLOOR * DBL_EPSILON / FLT_EPSILON)

// Layout.

// Shorter blocks would spend too much on their overlap, and fewer would not pay for it.
enum {
    LEAST_COLUMN_BLOCK = 2048,
    LEAST_BLOCK = 256,
    FILTERS_IN_BLOCK = 8,
    LEAST_COLUMN_BLOCKS = 8,
    LEAST_BLOCKS = 4
};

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

// A long signal is cut along its last convolved axis, which makes the filter's transform small. The blocks
// join the first axis of batches, so the filter must have none there.
static void cut_long_axis(ga_block_layout *l, const ga_convolution *c) {
    int axis = c->rank - 1;
    dim_t overlap = l->taps[axis] - 1, block = axis ? LEAST_BLOCK : LEAST_COLUMN_BLOCK;
    while (block < FILTERS_IN_BLOCK * l->taps[axis]) block *= 2;
    if (c->filter->dims[c->rank] > 1 || l->signal[axis] < (axis ? LEAST_BLOCKS : LEAST_COLUMN_BLOCKS) * block)
        return;
    l->blocks = ga_div_up(l->wanted[axis], block - overlap);
    // With few blocks, a last one that is nearly empty would count.
    l->block[axis] = axis ? fast_length(ga_div_up(l->wanted[axis], l->blocks) + overlap) : block;
    l->fresh[axis] = l->block[axis] - overlap;
    l->start[axis] = l->first[axis] - overlap;
}

static dim_t common_divisor(dim_t a, dim_t b) { return b ? common_divisor(b, a % b) : a; }

static void choose_probes(ga_block_layout *l, dim_t taps) {
    // The floor of noise is worth about sqrt(taps) / 64 of its products. The rest allows for edges and
    // chance.
    enum { LEAST_PROBES = 32, ROOTS_PER_PROBE = 16 };
    l->probes = ga_min(taps, LEAST_PROBES + (dim_t)sqrt((double)taps) / ROOTS_PER_PROBE);
    // Steps of the golden ratio cover a filter evenly, however few are taken. No tap may come twice.
    dim_t step = (dim_t)((double)taps * (sqrt(5) - 1) / 2);
    while (common_divisor(taps, step) != 1) step++;
    for (int d = 0; d < GA_LENGTH(l->taps); step /= l->taps[d++]) l->probe_step[d] = step % l->taps[d];
}

static ga_block_layout layout_of(const ga_convolution *c) {
    ga_block_layout l = {.blocks = 1};
    dim_t signals = 1, filters = 1;
    for (int d = 0; d < GA_LENGTH(l.signal); d++) {
        bool convolved = d < c->rank;
        l.signal[d] = convolved ? c->x->dims[d] : 1;
        l.taps[d] = convolved ? c->filter->dims[d] : 1;
        l.first[d] = c->first[d];
        l.fresh[d] = l.wanted[d] = convolved ? c->dims[d] : 1;
        // What wraps round may land outside the wanted part.
        l.block[d] = fast_length(ga_max(l.signal[d] + l.taps[d] - 1 - l.first[d], l.first[d] + l.wanted[d]));

        int axis = c->rank + d;
        l.batch[d] = c->dims[axis];
        if (l.batch[d] == 1) continue;
        if (c->x->dims[axis] > 1) l.signal_step[d] = signals, signals *= l.batch[d];
        if (c->filter->dims[axis] > 1) l.filter_step[d] = filters, filters *= l.batch[d];
    }
    cut_long_axis(&l, c);
    choose_probes(&l, ga_volume(c->filter->shape, c->rank));
    return l;
}

// The draft.

static dim_t batch_size(ga_shape shape, int rank) { return ga_count(shape) / ga_volume(shape, rank); }

// The elements of `values`, as a column for each signal or filter of a batch with these lengths.
static ga_array *column_for_each(ga_array *values, ga_shape batch, int rank) {
    if (ga_failed()) return ga_none();
    ga_shape shape = GA_SHAPE(values->count / batch_size(batch, rank));
    for (int d = rank; d < GA_RANK; d++) shape.dims[1 + d - rank] = batch.dims[d];
    return ga_reshape(values, shape);
}

static ga_array *spectrum(ga_array *x, int rank) {
    return ga_is_complex(x->type) ? ga_fft(x, rank, false) : ga_fft_from_real(x, rank);
}

// The circular convolution of each block. `energies` gets the sums of the blocks' squares, in parts.
static ga_array *convolved_blocks(const ga_convolution *c, const ga_block_layout *l, ga_array *layout,
                                  ga_array **energies) {
    int rank = c->rank;
    ga_shape shape = ga_shape_with(c->x->shape, rank, c->x->dims[rank] * l->blocks);
    for (int d = 0; d < rank; d++) shape.dims[d] = l->block[d];
    ga_shape covered = GA_SHAPE(l->block[0], l->block[1], l->block[2], batch_size(shape, rank));
    ga_array *arrays[] = {ga_new(c->x->type, shape),
                          ga_new(ga_types[c->x->type].part, GA_SHAPE(ga_tile_items(covered))), c->x, layout};
    ga_call_tiles_over(&ga_item_cut_blocks, covered, arrays, (dim_t[3]){0});
    *energies = column_for_each(arrays[1], shape, rank);

    ga_array *y = spectrum(arrays[0], rank);
    ga_array *filter = ga_fft_resize(ga_over(c->filter, (double)ga_volume(shape, rank)), rank, shape.dims);
    y = ga_mul(y, spectrum(filter, rank));
    return ga_is_complex(c->x->type) ? ga_fft(y, rank, true) : ga_fft_to_real(y, rank, shape.dims[0]);
}

// The root of the sum of `count` squares down each column, allowing for those that underflowed. That also
// keeps every floor above the errors of subnormal numbers.
static ga_array *root_of_sum(ga_array *squares, dim_t count) {
    double lost = (double)count * (squares->type == f64 ? DBL_MIN : FLT_MIN);
    return ga_unary(ga_op_sqrt, ga_plus(ga_reduce(ga_op_add, squares, 1), lost));
}

// The errors of the inverse transform go with a block's largest result, and those of the forward ones with
// the operands' norms, which matter where the products cancel. A NaN in either operand gives NaN.
static ga_array *scales_of(ga_array *y, int rank, ga_array *energies, ga_array *tap_sizes) {
    dim_t length = ga_volume(y->shape, rank);
    ga_array *parts = column_for_each(ga_reinterpret(y, energies->type), y->shape, rank);
    ga_array *level = ga_over(root_of_sum(energies, length), sqrt((double)length));
    return ga_add(ga_reduce(ga_op_max, ga_unary(ga_op_abs, parts), 1),
                  ga_mul(level, root_of_sum(ga_square(tap_sizes), tap_sizes->dims[0])));
}

// With a `share` of 0, nothing is doubted. `doubts` gets a flag that says whether anything is, and may be
// null.
static ga_array *draft_of(const ga_convolution *c, double share, ga_array **doubts) {
    if (ga_failed()) return ga_none();
    size_t mark = ga_scope();
    int rank = c->rank;
    ga_block_layout l = layout_of(c);
    // Under so low a floor, results are zeros rather than small by chance.
    if (share <= WIDENED_FLOOR) l.probes = 0;
    ga_array *sent = ga_from_host(s64, GA_SHAPE(sizeof l / sizeof(ga_s64)), &l);
    ga_array *tap_sizes = column_for_each(ga_unary(ga_op_abs, c->filter), c->filter->shape, rank), *peaks;
    ga_reduce_indexed(ga_op_max, tap_sizes, 1, &peaks);

    ga_array *energies, *y = convolved_blocks(c, &l, sent, &energies);
    if (ga_failed()) return ga_none();

    ga_shape covered = GA_SHAPE(l.fresh[0], l.fresh[1], l.fresh[2], batch_size(y->shape, rank));
    ga_array *floors = share ? ga_times(scales_of(y, rank, energies, tap_sizes), share)
                             : ga_broadcast(ga_number(tap_sizes->type, -1), GA_SHAPE(covered.dims[3]));
    ga_array *arrays[] = {
        ga_new(y->type, c->shape), ga_number(u32, 0), y, floors, c->x, c->filter, peaks, sent};
    ga_call_tiles_over(&ga_item_join_blocks, covered, arrays, (dim_t[3]){0});
    if (doubts) ga_retain(arrays[1]);
    ga_scope_end(mark, arrays[0]);
    if (doubts && ga_defer(arrays[1])) *doubts = arrays[1];
    return arrays[0];
}

// Repairs.

static ga_array *is_nan(ga_array *x) { return ga_unary(ga_op_is_nan, x); }
static ga_array *is_inf(ga_array *x) { return ga_unary(ga_op_is_inf, x); }
static ga_array *is_nonzero(ga_array *x) { return ga_unary(ga_op_is_nonzero, x); }

static ga_array *summed_where_nan(const ga_convolution *c, ga_array *draft) {
    return ga_repair_by_sums(c, draft, ga_number(u32, 1));
}

// Whether sums for so many results would cost more than another pass through FFTs.
static bool are_sums_dear(const ga_convolution *c, dim_t results) {
    // In products: a pass for each result, and a GPU's tenth of a millisecond for its launches and waits.
    enum { PASS = 128, GPU_DELAYS = 1 << 28 };
    double pass = PASS * (double)ga_count(c->shape) + (ga_this_device()->gpu ? GPU_DELAYS : 0);
    return (double)results * (double)ga_volume(c->filter->shape, c->rank) > pass;
}

static bool has_many_doubts(const ga_convolution *c, ga_array *draft) {
    enum { TILE = GA_LONGEST_TILE };
    dim_t tiles = draft->count / TILE;
    if (!are_sums_dear(c, tiles * TILE)) return false;
    ga_array *whole = ga_reshape(ga_part(ga_flat(draft), 0, 0, tiles * TILE), GA_SHAPE(TILE, tiles));
    ga_array *count = ga_reduce(ga_op_add, ga_cast(ga_reduce(ga_op_max, is_nan(whole), 1), s64), GA_ALL_AXES);
    return are_sums_dear(c, ga_first_integer(count) * TILE);
}

// Which results have a product with a marked element of one operand: a difference of running counts, along
// each axis in turn.
static ga_array *reached_by(const ga_convolution *c, ga_array *marks, const ga_array *other) {
    size_t mark = ga_scope();
    for (int d = 0; d < c->rank && !ga_failed(); d++) {
        // Result i takes the padded elements from i + 1 to i + window.
        dim_t window = other->dims[d];
        ga_shape before = ga_shape_with(marks->shape, d, window - c->first[d]);
        ga_shape after = ga_shape_with(marks->shape, d, c->first[d] + c->dims[d] - marks->dims[d]);
        ga_array *parts[] = {ga_zeros(u32, before), ga_cast(marks, u32), ga_zeros(u32, after)};
        ga_array *counts = ga_scan(ga_op_add, ga_join(d, GA_LENGTH(parts), parts), d, true);
        if (ga_failed()) break;
        marks = ga_scope_end(mark, ga_binary(ga_op_ne, ga_part(counts, d, window, c->dims[d]),
                                             ga_part(counts, d, 0, c->dims[d])));
    }
    return marks;
}

static bool has(ga_array *marks) { return ga_first_integer(ga_reduce(ga_op_max, marks, GA_ALL_AXES)); }

// Which results have a product with an element of either operand that passes the test; null if there is none.
static ga_array *reached_by_any(const ga_convolution *c, ga_array *(*test)(ga_array *)) {
    ga_array *by_signal = has(test(c->x)) ? reached_by(c, test(c->x), c->filter) : NULL;
    if (!has(test(c->filter))) return by_signal;
    ga_array *by_filter = reached_by(c, test(c->filter), c->x);
    return by_signal ? ga_binary(ga_op_either, by_signal, by_filter) : by_filter;
}

static ga_array *finite_part(ga_array *x) { return ga_packed(ga_only(ga_finite(x), x)); }

// The transforms take the finite elements. A NaN then settles the results that it reaches, and those that
// only infinities reach are summed.
static ga_array *around_the_infinite(const ga_convolution *c) {
    ga_convolution finite = *c;
    finite.x = finite_part(c->x), finite.filter = finite_part(c->filter);
    ga_array *y = ga_convolve_by_fft(&finite, true);
    ga_array *nan = ga_constant(y->type, GA_SHAPE(1), ga_value_from(y->type, NAN, NAN));
    ga_array *spoilt = reached_by_any(c, is_nan), *infinite = reached_by_any(c, is_inf);
    if (infinite && spoilt) infinite = ga_binary(ga_op_gt, infinite, spoilt);
    if (infinite) y = summed_where_nan(c, ga_select(infinite, nan, y));
    return spoilt ? ga_select(spoilt, nan, y) : y;
}

static ga_array *in_doubles(const ga_convolution *c, ga_array *draft) {
    ga_convolution wide = *c;
    af_dtype type = ga_promote(c->x->type, f64);
    wide.x = ga_packed(ga_cast(c->x, type)), wide.filter = ga_packed(ga_cast(c->filter, type));
    ga_array *better = ga_cast(draft_of(&wide, WIDENED_FLOOR, NULL), draft->type);
    return ga_select(is_nan(draft), better, draft);
}

// Counts the products that are not zero, through FFTs, and clears the results that have none.
static ga_array *without_empty_sums(const ga_convolution *c, ga_array *draft) {
    ga_convolution counts = *c;
    bool many = ga_volume(c->filter->shape, c->rank) > 1 << (FLT_MANT_DIG - GA_FFT_LOST_BITS);
    if (many && !ga_this_device()->doubles) return draft;
    counts.x = ga_packed(ga_cast(is_nonzero(c->x), many ? f64 : f32));
    counts.filter = ga_packed(ga_cast(is_nonzero(c->filter), counts.x->type));
    return ga_only(ga_with(ga_op_gt, draft_of(&counts, 0, NULL), 0.5), draft);
}

// Each step is dearer than the one before, and is taken only while sums would be dearer still.
static ga_array *repaired(const ga_convolution *c, ga_array *draft) {
    size_t mark = ga_scope();
    if (!has_many_doubts(c, draft)) return summed_where_nan(c, draft);
    if (has(ga_unary(ga_op_is_zero, ga_finite(c->x))) || has(ga_unary(ga_op_is_zero, ga_finite(c->filter))))
        return around_the_infinite(c);
    draft = ga_scope_end(mark, ga_stored(ga_only(reached_by(c, is_nonzero(c->x), c->filter), draft)));
    bool many = has_many_doubts(c, draft);
    if (many && ga_types[draft->type].part == f32 && ga_this_device()->doubles) {
        draft = ga_scope_end(mark, ga_stored(in_doubles(c, draft)));
        many = has_many_doubts(c, draft);
    }
    if (many) draft = ga_scope_end(mark, ga_stored(without_empty_sums(c, draft)));
    return summed_where_nan(c, draft);
}

// A short filter's products are larger beside its results, so as few of them reach a higher floor.
static double share_for(const ga_convolution *c) {
    enum { LONG_FILTER = 2048, SHORT_FILTER = 128 };
    dim_t taps = ga_min(ga_max(ga_volume(c->filter->shape, c->rank), SHORT_FILTER), LONG_FILTER);
    return (ga_types[c->x->type].part == f64 ? DOUBLE_FLOOR : SINGLE_FLOOR) *
           sqrt(LONG_FILTER / (double)taps);
}

ga_array *ga_convolve_by_fft(const ga_convolution *c, bool checked) {
    if (ga_failed()) return ga_none();
    if (c->rank > 1 && ga_suits_tiles_transposed(c->shape)) {
        ga_convolution turned = ga_transposed(c);
        return ga_swap_axes(ga_convolve_by_fft(&turned, checked), 0, 1);
    }
    size_t mark = ga_scope();
    ga_convolution packed = *c;
    packed.x = ga_packed(c->x), packed.filter = ga_packed(c->filter);
    if (!checked) return ga_scope_end(mark, draft_of(&packed, 0, NULL));
    ga_array *doubts = ga_none(), *draft = draft_of(&packed, share_for(c), &doubts);
    // Where even all the sums are cheap, the host has nothing to choose.
    if (!are_sums_dear(c, ga_count(c->shape)))
        return ga_scope_end(mark, ga_repair_by_sums(&packed, draft, doubts));
    return ga_scope_end(mark, ga_first_integer(doubts) ? repaired(&packed, draft) : draft);
}
