#include "ops/signal/convolve.h"

#include "graph/updates.h"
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

static ga_array *convolved(ga_convolution c, af_conv_domain domain) {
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

// Gradients.

typedef struct {
    ga_convolution c; // of which the operands mean nothing
    af_conv_domain domain;
} request;

static void pull_convolution(const ga_pullback *p);

static ga_array *in_type(ga_convolution c, af_conv_domain domain) {
    static const ga_rule rule = {.pull = pull_convolution, {2, 1}};
    request r = {c, domain};
    return GA_RULED(convolved(c, domain), rule, r, c.x, c.filter);
}

static ga_array *reversed(ga_array *x, int rank) {
    for (int d = 0; d < rank; d++) x = ga_flip(x, d);
    return x;
}

// Up to this many taps, a sum for each takes less time than transforms. The parts of a join that is no
// longer than the second share a loop.
enum { FEW_TAPS = 64, SUMS_IN_A_LOOP = 16 };

// For each tap, the sum of g times the elements that the tap meets.
static ga_array *gradient_by_taps(const ga_convolution *c, ga_array *g, ga_array *other, ga_shape own) {
    unsigned axes = 0;
    for (int d = 0; d < GA_RANK; d++) {
        if (d < c->rank)
            other = ga_stretch(other, d, c->first[d] - (own.dims[d] - 1), g->dims[d] + own.dims[d] - 1);
        if (d < c->rank || own.dims[d] == 1) axes |= 1U << d;
    }
    other = ga_stored(other), g = ga_stored(g);
    ga_array *sums[FEW_TAPS] = {ga_none()};
    dim_t taps = ga_volume(own, c->rank);
    for (dim_t tap = 0; tap < taps && !ga_failed(); tap++) {
        ga_selection met = ga_select_all(other->shape);
        for (dim_t d = 0, rest = tap; d < c->rank; rest /= own.dims[d++])
            met.dims[d] = g->dims[d], met.begin[d] = own.dims[d] - 1 - rest % own.dims[d];
        sums[tap] = ga_sum_over(ga_mul(g, ga_slice(other, met.shape, met.begin, met.steps)), axes);
    }
    if (taps == 1) return sums[0];
    int joins = (int)ga_div_up(taps, SUMS_IN_A_LOOP);
    for (int i = 0; i < joins && !ga_failed(); i++)
        sums[i] =
            ga_concatenate(0, (int)((i + 1) * taps / joins - i * taps / joins), sums + i * taps / joins);
    return ga_failed() ? ga_none() : ga_reshape(joins > 1 ? ga_concatenate(0, joins, sums) : sums[0], own);
}

// That of the operand with the shape `own`: the correlation of g with the other.
static ga_array *operand_gradient(const request *r, ga_array *g, ga_array *other, ga_shape own) {
    const ga_convolution *c = &r->c;
    g = ga_floats(g);
    other = ga_conjugate(ga_cast(other, ga_is_complex(other->type) ? g->type : ga_types[g->type].part));
    dim_t taps = ga_volume(own, c->rank);
    if (taps <= FEW_TAPS && taps < ga_volume(other->shape, c->rank))
        return gradient_by_taps(c, g, other, own);
    ga_convolution back = convolution_of(g, reversed(other, c->rank), c->rank, true);
    dim_t before[GA_RANK] = {0};
    ga_shape shape = back.shape;
    // Elements that reach no result lie outside the whole of this convolution.
    for (int d = 0; d < c->rank; d++) {
        dim_t first = other->dims[d] - 1 - c->first[d];
        back.first[d] = ga_max(first, 0);
        before[d] = back.first[d] - first;
        back.dims[d] = ga_min(first + own.dims[d], back.dims[d]) - back.first[d];
        shape.dims[d] = own.dims[d];
    }
    af_conv_domain domain = taps < ga_volume(other->shape, c->rank) ? AF_CONV_AUTO : r->domain;
    return ga_pad(in_type(back, domain), shape, before, GA_STRAIGHT);
}

static void pull_convolution(const ga_pullback *p) {
    for (int k = 0; k < 2; k++)
        if (p->wanted[k])
            p->gradients[k] = operand_gradient(p->parameters, p->cotangents[0], p->inputs[!k], p->shapes[k]);
}

ga_array *ga_fir_filter_gradient(ga_array *g, ga_array *x, ga_shape filter) {
    return operand_gradient(&(request){{.rank = 1}, AF_CONV_AUTO}, g, x, filter);
}

// The kinds of convolution.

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
