// The convolution of neural networks and its gradients: one call of a vendor's library where that takes the
// layer, and else products of the filters with a matrix of the windows.
#include "exec/routine.h"
#include "graph/updates.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/linear/product.h"
#include "ops/signal/windows.h"

enum {
    // The elements of the matrix that a layer makes for one piece of its windows.
    CACHED_PIECE = 1 << 20,
    GPU_PIECE = 1 << 26,
    LEAST_WINDOWS = 512, // in a piece; fewer would not pay for reading the filters
};

enum { CHANNELS = 2, IMAGES }; // axes

static ga_array *flipped(ga_array *filters) { return ga_flip(ga_flip(filters, 0), 1); }

// With a library.

static ga_layer_shape layer_of(ga_layer_array wanted, af_dtype type, ga_shape images, ga_shape results,
                               const ga_windows *w) {
    ga_layer_shape layer = {wanted, type, .math_mode = ga_math_mode};
    ga_shape filters = GA_SHAPE(w->size[0], w->size[1], images.dims[CHANNELS], results.dims[CHANNELS]);
    const ga_shape shapes[GA_LAYER_ARRAYS] = {images, filters, results};
    for (int i = 0; i < GA_LAYER_ARRAYS; i++) memcpy(layer.dims[i], shapes[i].dims, sizeof layer.dims[i]);
    memcpy(layer.stride, w->stride, sizeof layer.stride);
    memcpy(layer.padding, w->padding, sizeof layer.padding);
    memcpy(layer.dilation, w->dilation, sizeof layer.dilation);
    return layer;
}

static bool library_takes(const ga_layer_shape *layer) {
    ga_routine plan = ga_this_libraries()->plan_layer;
    bool planned = false;
    if (plan) ga_run_routine(plan, &(ga_job){.layer = *layer, .planned = &planned});
    return planned;
}

static void run_layer(const ga_invocation *call) {
    ga_job job = {.out = call->outputs[0], .layer = *(const ga_layer_shape *)call->parameters};
    const ga_operand *input = call->inputs;
    for (ga_layer_array i = 0; i < GA_LAYER_ARRAYS; i++)
        if (i != job.layer.wanted) job.in[i] = *input++;
    ga_run_routine(ga_this_libraries()->layer, &job);
}

// Given the two arrays that are not wanted, in their order.
static ga_array *call_library(const ga_layer_shape *layer, ga_array *a, ga_array *b) {
    static const ga_callee callee = {.name = "a convolutional layer", .run = run_layer, .comparable = true};
    const dim_t *out = layer->dims[layer->wanted];
    double operations = 2.0 / (double)layer->dims[GA_LAYER_RESULTS][CHANNELS];
    for (int d = 0; d < AF_MAX_DIMS; d++)
        operations *= (double)layer->dims[GA_LAYER_RESULTS][d] * (double)layer->dims[GA_LAYER_FILTERS][d];
    ga_array *arrays[] = {ga_new(layer->type, GA_SHAPE(out[0], out[1], out[2], out[3])), ga_packed(a),
                          ga_packed(b)};
    ga_invoke((ga_opaque_call){&callee, layer, sizeof *layer, 1, 2, operations}, arrays);
    return arrays[0];
}

// Without a library, the windows go through in pieces, each with one product, which bounds the memory that
// they take. A piece is some whole images, or else some columns of one image's windows, or else part of one
// column.

typedef struct {
    ga_shape images, results; // the layer's input and output
    const ga_windows *windows;
    ga_shape most; // of the results, in a piece
    dim_t count;
} cutting;

static cutting cutting_of(ga_shape images, const ga_windows *w, dim_t filters) {
    ga_window_grid all = ga_grid_over(images, w);
    cutting c = {images, GA_SHAPE(all.counts[0], all.counts[1], filters, images.dims[3]), w, .count = 1};
    dim_t taps = ga_windows_shape(images, &all).dims[0];
    if (ga_failed()) return (cutting){.results = GA_SHAPE(0)};
    dim_t room = (ga_this_device()->gpu ? GPU_PIECE : CACHED_PIECE) / (taps * images.dims[CHANNELS]);
    room = ga_max(room, LEAST_WINDOWS);
    c.most = c.results;
    for (int d = 0; d < AF_MAX_DIMS; d++) {
        if (d == CHANNELS) continue;
        dim_t length = c.results.dims[d];
        if (!ga_assert(length > 0)) return (cutting){.results = GA_SHAPE(0)};
        dim_t pieces = ga_div_up(length, ga_max(room, 1));
        c.most.dims[d] = ga_div_up(length, pieces);
        c.count *= ga_div_up(length, c.most.dims[d]);
        room /= length;
    }
    return c;
}

typedef struct {
    ga_selection results, pixels; // the latter may be none, if its windows lie in the padding
    ga_window_grid grid;          // over those pixels
} piece;

static piece piece_of(const cutting *c, dim_t i) {
    piece p = {ga_select_all(c->results), ga_select_all(c->images), {.windows = *c->windows}};
    for (int d = 0; d < AF_MAX_DIMS; d++) {
        dim_t pieces = ga_div_up(c->results.dims[d], c->most.dims[d]), first = i % pieces * c->most.dims[d];
        p.results.begin[d] = first;
        p.results.dims[d] = ga_min(c->most.dims[d], c->results.dims[d] - first);
        i /= pieces;
    }
    p.pixels.begin[IMAGES] = p.results.begin[IMAGES];
    p.pixels.dims[IMAGES] = p.results.dims[IMAGES];
    for (int d = 0; d < 2; d++) {
        p.grid.counts[d] = p.results.dims[d];
        if (p.results.dims[d] == c->results.dims[d]) continue;
        dim_t start = p.results.begin[d] * c->windows->stride[d] - c->windows->padding[d];
        dim_t end = ga_min(start + ga_window_reach(c->windows, d, p.results.dims[d]), c->images.dims[d]);
        p.pixels.dims[d] = ga_max(end - ga_max(start, 0), 0);
        p.pixels.begin[d] = p.pixels.dims[d] ? ga_max(start, 0) : 0;
        p.grid.windows.padding[d] = p.pixels.dims[d] ? p.pixels.begin[d] - start : 0;
    }
    return p;
}

static ga_array *part_of(ga_array *x, const ga_selection *part) {
    return ga_same_shape(part->shape, x->shape) ? x : ga_slice(x, part->shape, part->begin, part->steps);
}

// y with the next piece's values. It ends the piece's scope.
static ga_array *with_part(size_t mark, ga_array *y, const ga_selection *part, ga_array *values) {
    return ga_scope_end(mark, values->count == y->count ? values : ga_stored(ga_update(y, part, values)));
}

// The first `axes` become the rows.
static ga_array *matrix_of(ga_array *x, int axes) {
    ga_shape shape = GA_SHAPE(1);
    for (int d = 0; d < x->rank; d++) shape.dims[d >= axes] *= x->dims[d];
    return ga_reshape(ga_packed(x), shape);
}

// A row for each window of each image.
static ga_array *windows_of(ga_array *x, const piece *p) {
    return matrix_of(ga_spread_windows(part_of(x, &p->pixels), &p->grid, GA_AS_ONE_MATRIX), 2);
}

static ga_array *results_of(ga_array *x, ga_array *filters, const ga_windows *w) {
    cutting c = cutting_of(x->shape, w, filters->dims[3]);
    ga_layer_shape layer = layer_of(GA_LAYER_RESULTS, x->type, x->shape, c.results, w);
    if (library_takes(&layer)) return call_library(&layer, x, flipped(filters));
    ga_array *y = ga_new(x->type, c.results), *weights = matrix_of(flipped(filters), 3);
    size_t mark = ga_scope();
    for (dim_t i = 0; i < c.count && !ga_failed(); i++) {
        piece p = piece_of(&c, i);
        const dim_t *dims = p.results.dims;
        ga_array *product = ga_matrix_product(windows_of(x, &p), weights);
        product = ga_reshape(product, GA_SHAPE(dims[0], dims[1], dims[3], dims[2]));
        y = with_part(mark, y, &p.results, ga_swap_axes(product, 2, 3));
    }
    return y;
}

// A gradient adds up several products, which must not be rounded to halves first.
static ga_array *widened(ga_array *x) { return ga_cast(x, ga_types[x->type].compute); }

// A row for each window of each image, and a column for each filter.
static ga_array *by_filter(ga_array *incoming, const piece *p) {
    return matrix_of(ga_swap_axes(part_of(incoming, &p->results), 2, 3), 3);
}

static ga_array *filters_of(ga_array *incoming, ga_array *x, const ga_windows *w) {
    cutting c = cutting_of(x->shape, w, incoming->dims[2]);
    ga_layer_shape layer = layer_of(GA_LAYER_FILTERS, x->type, x->shape, c.results, w);
    if (library_takes(&layer)) return flipped(call_library(&layer, x, incoming));
    if (ga_is_half(x->type))
        return ga_cast(ga_layer_filter_gradient(widened(incoming), widened(x), w), x->type);
    ga_array *total = ga_none();
    size_t mark = ga_scope();
    for (dim_t i = 0; i < c.count && !ga_failed(); i++) {
        piece p = piece_of(&c, i);
        ga_array *product = ga_adjoint_times(windows_of(x, &p), by_filter(incoming, &p));
        total = ga_scope_end(mark, i ? ga_stored(ga_add(total, product)) : product);
    }
    total = ga_reshape(total, GA_SHAPE(w->size[0], w->size[1], x->dims[2], incoming->dims[2]));
    return flipped(total);
}

static ga_array *images_of(ga_array *incoming, ga_shape x_shape, ga_array *filters, const ga_windows *w) {
    cutting c = cutting_of(x_shape, w, incoming->dims[2]);
    ga_layer_shape layer = layer_of(GA_LAYER_IMAGES, incoming->type, x_shape, c.results, w);
    if (library_takes(&layer)) return call_library(&layer, flipped(filters), incoming);
    if (ga_is_half(incoming->type))
        return ga_cast(ga_layer_data_gradient(widened(incoming), x_shape, widened(filters), w),
                       incoming->type);
    // Pieces of one image share pixels, or leave some out.
    bool whole_images = c.most.dims[0] == c.results.dims[0] && c.most.dims[1] == c.results.dims[1];
    ga_array *y = (whole_images ? ga_new : ga_zeros)(incoming->type, x_shape);
    ga_array *weights = matrix_of(flipped(filters), 3);
    size_t mark = ga_scope();
    for (dim_t i = 0; i < c.count && !ga_failed(); i++) {
        piece p = piece_of(&c, i);
        if (!ga_count(p.pixels.shape)) continue;
        ga_array *windows = ga_times_adjoint(by_filter(incoming, &p), weights);
        ga_array *sums = ga_add_up_windows(windows, p.pixels.shape, &p.grid, GA_AS_ONE_MATRIX);
        y = with_part(mark, y, &p.pixels, whole_images ? sums : ga_add(part_of(y, &p.pixels), sums));
    }
    return y;
}

// Gradients. The sum of the results times their cotangents is linear in the images, the filters and those
// cotangents. Each of the three functions is its derivative along one of them, so they are each other's
// rules.

typedef struct {
    ga_layer_array wanted;
    ga_shape images;
    ga_windows windows;
} request;

// The role of input k.
static ga_layer_array role_of(const request *r, int k) { return (r->wanted + 1 + k) % GA_LAYER_ARRAYS; }

static void pull_layer(const ga_pullback *p);

// The array that is wanted is null.
static ga_array *compute(request r, ga_array *const of[GA_LAYER_ARRAYS]) {
    static const ga_rule rule = {.pull = pull_layer, {2, 1}};
    ga_array *x = of[GA_LAYER_IMAGES], *filters = of[GA_LAYER_FILTERS], *y = of[GA_LAYER_RESULTS];
    return GA_RULED(r.wanted == GA_LAYER_RESULTS   ? results_of(x, filters, &r.windows)
                    : r.wanted == GA_LAYER_FILTERS ? filters_of(y, x, &r.windows)
                                                   : images_of(y, r.images, filters, &r.windows),
                    rule, r, of[role_of(&r, 0)], of[role_of(&r, 1)]);
}

static void pull_layer(const ga_pullback *p) {
    const request *r = p->parameters;
    for (int k = 0; k < 2; k++) {
        ga_array *of[GA_LAYER_ARRAYS] = {NULL};
        of[r->wanted] = p->cotangents[0];
        of[role_of(r, !k)] = p->inputs[!k];
        if (p->wanted[k]) p->gradients[k] = compute((request){role_of(r, k), r->images, r->windows}, of);
    }
}

ga_array *ga_convolve_layer(ga_array *x, ga_array *filters, const ga_windows *w) {
    return compute((request){GA_LAYER_RESULTS, x->shape, *w},
                   (ga_array *[GA_LAYER_ARRAYS]){[GA_LAYER_IMAGES] = x, [GA_LAYER_FILTERS] = filters});
}

ga_array *ga_layer_filter_gradient(ga_array *incoming, ga_array *x, const ga_windows *w) {
    return compute((request){GA_LAYER_FILTERS, x->shape, *w},
                   (ga_array *[GA_LAYER_ARRAYS]){[GA_LAYER_IMAGES] = x, [GA_LAYER_RESULTS] = incoming});
}

ga_array *ga_layer_data_gradient(ga_array *incoming, ga_shape x_shape, ga_array *filters,
                                 const ga_windows *w) {
    return compute(
        (request){GA_LAYER_IMAGES, x_shape, *w},
        (ga_array *[GA_LAYER_ARRAYS]){[GA_LAYER_FILTERS] = filters, [GA_LAYER_RESULTS] = incoming});
}
