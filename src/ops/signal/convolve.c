#include "ops/signal/convolve.h"

#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/signal/convolution.h"
#include "ops/signal/exact.h"
#include "ops/signal/kernels/items.def"
#include "ops/signal/tiles.h"

static ga_convolution convolution_of(ga_array *x, ga_array *filter, int rank, bool expand) {
    ga_convolution c = {.x = x, .filter = filter, .rank = rank};
    for (int d = 0; d < GA_RANK; d++) {
        dim_t taps = filter->dims[d];
        c.first[d] = d < rank && !expand ? taps / 2 : 0;
        c.dims[d] = d >= rank ? ga_max(x->dims[d], taps) : x->dims[d] + (expand ? taps - 1 : 0);
    }
    return c;
}

// The part of one operand that reaches the result along an axis, where the other has this length.
static ga_array *reaching(ga_convolution *c, ga_array *x, int axis, dim_t other) {
    dim_t begin = ga_max(c->first[axis] - (other - 1), 0),
          end = ga_min(x->dims[axis], c->first[axis] + c->dims[axis]);
    c->first[axis] -= begin;
    return ga_failed() ? x : ga_part(x, axis, begin, end - begin);
}

ga_convolution ga_trimmed(ga_convolution c) {
    for (int d = 0; d < c.rank; d++) {
        c.filter = reaching(&c, c.filter, d, c.x->dims[d]);
        c.x = reaching(&c, c.x, d, c.filter->dims[d]);
    }
    if (ga_volume(c.filter->shape, c.rank) > ga_volume(c.x->shape, c.rank)) {
        ga_array *larger = c.filter;
        c.filter = c.x, c.x = larger;
    }
    while (c.rank > 1 && c.filter->dims[c.rank - 1] == 1) c.rank--;
    return c;
}

ga_convolution ga_transposed(const ga_convolution *c) {
    return ga_trimmed((ga_convolution){ga_swap_axes(c->x, 0, 1),
                                       ga_swap_axes(c->filter, 0, 1),
                                       (int)ga_max(c->rank, 2),
                                       {c->first[1], c->first[0], c->first[2]},
                                       .shape = GA_SHAPE(c->dims[1], c->dims[0], c->dims[2], c->dims[3])});
}

static dim_t step(const ga_array *x, int axis) { return x->dims[axis] == 1 ? 0 : ga_volume(x->shape, axis); }

// If `doubts` is empty, the draft is blank and every sum is taken.
ga_array *ga_repair_by_sums(const ga_convolution *c, ga_array *draft, ga_array *doubts) {
    if (ga_failed()) return ga_none();
    if (ga_suits_tiles_transposed(c->shape) && (c->rank > 1 || c->filter->dims[1] == 1)) {
        ga_convolution turned = ga_transposed(c);
        draft = doubts->count ? ga_swap_axes(draft, 0, 1) : ga_new(c->x->type, turned.shape);
        return ga_swap_axes(ga_repair_by_sums(&turned, draft, doubts), 0, 1);
    }
    dim_t numbers[20] = {[3] = c->dims[2], [19] = doubts->count != 0}, *next = &numbers[4];
    for (int d = 0; d < 3; d++) {
        *next++ = d < c->rank ? c->x->dims[d] : c->dims[d];
        *next++ = d < c->rank ? c->filter->dims[d] : 1;
        *next++ = c->first[d];
    }
    for (int d = 1; d < AF_MAX_DIMS; d++) {
        *next++ = step(c->x, d);
        *next++ = d < c->rank ? 0 : step(c->filter, d);
    }
    // Mesa's llvmpipe reads through a pointer even in a branch that is not taken, so it must not be null.
    if (!doubts->count) doubts = c->filter;
    return ga_call_tiles(&ga_item_convolve, (ga_array *[]){draft, c->x, c->filter, doubts}, numbers);
}

ga_array *ga_convolve_by_sums(const ga_convolution *c) {
    return ga_repair_by_sums(c, ga_new(c->x->type, c->shape), ga_new(u32, GA_SHAPE(0)));
}

// The thresholds are from bench/crossover.c. On a GPU, the transforms' many launches outlast small sums.
static bool prefers_fft(const ga_convolution *c) {
    static const int on_host[][3] = {{90, 300, 300}, {50, 170, 170}}, on_device[] = {56, 176, 80};
    dim_t taps = ga_volume(c->filter->shape, c->rank);
    if (!ga_this_device()->coalesces)
        return taps > on_host[ga_is_complex(c->x->type) || ga_is_complex(c->filter->type)][c->rank - 1];
    bool small = ga_max(c->x->count, c->filter->count) < 1 << 18;
    return taps > (small ? 256 : on_device[c->rank - 1]);
}

// The operands may have any types here.
typedef struct {
    ga_convolution shape;
    bool by_fft;
} method;

static ga_array *apply_method(const void *data, ga_array *const *operands, bool finite) {
    const method *m = data;
    ga_convolution c = m->shape;
    c.x = operands[0], c.filter = operands[1];
    c = ga_trimmed(c);
    return m->by_fft ? ga_convolve_by_fft(&c, !finite) : ga_convolve_by_sums(&c);
}

static ga_array *in_type(ga_convolution c, af_conv_domain domain) {
    ga_convolution least = ga_trimmed(c);
    if (ga_failed()) return ga_none();
    method m = {c, domain == AF_CONV_AUTO ? prefers_fft(&least) : domain == AF_CONV_FREQ};
    return ga_sums_of_products(&(ga_multilinear){apply_method,
                                                 &m,
                                                 2,
                                                 {c.x, c.filter},
                                                 ga_volume(least.filter->shape, least.rank),
                                                 m.by_fft ? GA_FFT_LOST_BITS : 0});
}

ga_array *ga_convolve(ga_array *x, ga_array *filter, int rank, bool expand) {
    return ga_convolve_in_type(ga_floats(x), filter, rank, expand, AF_CONV_SPATIAL);
}

ga_array *ga_convolve_in_type(ga_array *x, ga_array *filter, int rank, bool expand, af_conv_domain domain) {
    return in_type(convolution_of(x, filter, rank, expand), domain);
}

ga_array *ga_convolve_separable(ga_array *x, ga_array *down, ga_array *across, bool expand) {
    return ga_convolve(ga_convolve(x, ga_flat(down), 2, expand), ga_along(across, 1), 2, expand);
}

static ga_array *apply_separable(const void *expand, ga_array *const *operands, bool finite) {
    (void)finite;
    return ga_convolve_separable(operands[0], operands[1], operands[2], *(const bool *)expand);
}

ga_array *ga_convolve_separable_in_type(ga_array *x, ga_array *down, ga_array *across, bool expand) {
    dim_t terms = ga_min(down->count, x->dims[0]) * ga_min(across->count, x->dims[1]);
    return ga_sums_of_products(&(ga_multilinear){apply_separable, &expand, 3, {x, down, across}, terms, 0});
}

ga_array *ga_fir(ga_array *x, ga_array *filter) {
    ga_convolution c = convolution_of(x, filter, 1, false);
    c.first[0] = 0;
    return in_type(c, AF_CONV_AUTO);
}
