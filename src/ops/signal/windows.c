#include "ops/signal/windows.h"

#include "exec/item.h"
#include "graph/updates.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/linear/product.h"
#include "ops/signal/kernels/items.def"

enum {
    // The elements of the matrix that a layer makes for one piece of its windows.
    CACHED_PIECE = 1 << 20,
    GPU_PIECE = 1 << 26,
    LEAST_WINDOWS = 512, // in a piece; fewer would not pay for reading the filters
    LEAST_RUN = 4,       // pixels that a CPU adds up faster together than one by one
    HOST_RUN = 2048,     // pixels whose sums stay in the first-level cache
};

// From the first pixel of so many windows to just past their last.
static dim_t reach(const ga_windows *w, int axis, dim_t count) {
    return (count - 1) * w->stride[axis] + (w->size[axis] - 1) * w->dilation[axis] + 1;
}

dim_t ga_window_count(const ga_windows *w, int axis, dim_t length) {
    dim_t room = length + 2 * w->padding[axis] - reach(w, axis, 1);
    return room < 0 ? 0 : room / w->stride[axis] + 1;
}

// The windows of a batch are an array of four axes, in some order.
enum { TAPS, WINDOWS, CHANNELS, IMAGES, AXES };
static const int as_rows[] = {WINDOWS, TAPS, CHANNELS, IMAGES},
                 in_order[] = {TAPS, WINDOWS, CHANNELS, IMAGES},
                 one_matrix[] = {WINDOWS, IMAGES, TAPS, CHANNELS};

// So many windows along each axis. Their padding is that before the image; after it there is what they need.
typedef struct {
    ga_windows windows;
    dim_t counts[2];
} grid;

static grid grid_over(ga_shape images, const ga_windows *w) {
    return (grid){*w, {ga_window_count(w, 0, images.dims[0]), ga_window_count(w, 1, images.dims[1])}};
}

typedef struct {
    GA_SHAPED;         // by position
    dim_t steps[AXES]; // by name
} layout;

static layout layout_of(ga_shape images, const grid *g, const int order[AXES]) {
    layout l = {.shape = GA_SHAPE(0)};
    ga_shape named = GA_SHAPE(g->windows.size[0] * g->windows.size[1],
                              ga_count(GA_SHAPE(g->counts[0], g->counts[1])), images.dims[2], images.dims[3]);
    if (!ga_check(ga_count(named) >= 0, AF_ERR_SIZE, "the windows would have over 2^56 elements")) return l;
    dim_t step = 1;
    for (int d = 0; d < AXES; step *= l.dims[d++]) {
        l.dims[d] = named.dims[order[d]];
        l.steps[order[d]] = step;
    }
    return l;
}

// The taps and the windows each take two axes of the padded images.
static ga_array *spread(ga_array *x, const grid *g, const int order[AXES]) {
    const ga_windows *w = &g->windows;
    layout l = layout_of(x->shape, g, order);
    ga_shape padded = x->shape;
    for (int d = 0; d < 2; d++)
        padded.dims[d] = ga_max(x->dims[d] + w->padding[d], reach(w, d, g->counts[d]));
    x = ga_pad(x, padded, GA_STEPS(w->padding[0], w->padding[1]), GA_STRAIGHT);
    if (ga_failed()) return ga_none();
    ga_shape shape = GA_SHAPE(1);
    dim_t in_x[GA_RANK], strides[GA_RANK] = {0};
    ga_packed_strides(in_x, x->shape);
    for (int d = 0, next = 0; d < AXES; d++) {
        int name = order[d];
        if (name >= CHANNELS) shape.dims[next] = x->dims[name], strides[next++] = in_x[name];
        for (int axis = 0; axis < 2 && name < CHANNELS; axis++, next++) {
            shape.dims[next] = (name == TAPS ? w->size : g->counts)[axis];
            if (shape.dims[next] > 1)
                strides[next] = (name == TAPS ? w->dilation : w->stride)[axis] * in_x[axis];
        }
    }
    return ga_reshape(ga_stored(ga_copy(ga_strided(x, 0, shape, strides))), l.shape);
}

// The result has the type that x computes in.
static ga_array *add_up(ga_array *x, ga_shape images, const grid *g, const int order[AXES]) {
    const ga_windows *w = &g->windows;
    layout l = layout_of(images, g, order);
    af_dtype type = ga_types[x->type].compute;
    ga_array *arrays[] = {ga_new(type, images), ga_cast(x, type)};
    // One row, and its windows, lie in memory as a column and its windows do.
    int down = images.dims[0] == 1 && w->size[0] == 1 && !w->padding[0], across = !down;
    dim_t rows = images.dims[down];
    dim_t numbers[] = {rows,
                       images.dims[across],
                       images.dims[2],
                       w->size[down],
                       w->size[across],
                       w->stride[down],
                       w->stride[across],
                       w->padding[down],
                       w->padding[across],
                       w->dilation[down],
                       w->dilation[across],
                       g->counts[down],
                       g->counts[across],
                       l.steps[TAPS],
                       l.steps[WINDOWS],
                       l.steps[CHANNELS],
                       l.steps[IMAGES],
                       HOST_RUN};
    if (ga_this_device()->coalesces || rows < LEAST_RUN)
        ga_call_item(&ga_item_add_windows, type, arrays[0]->count, arrays, numbers);
    else
        ga_call_item(&ga_item_add_window_runs, type, arrays[0]->count / rows * ga_div_up(rows, HOST_RUN),
                     arrays, numbers);
    return arrays[0];
}

ga_array *ga_unwrap(ga_array *x, const ga_windows *w, bool as_columns) {
    grid g = grid_over(x->shape, w);
    return spread(x, &g, as_columns ? in_order : as_rows);
}

ga_array *ga_wrap_windows(ga_array *x, dim_t rows, dim_t columns, const ga_windows *w, bool as_columns) {
    ga_shape images = GA_SHAPE(rows, columns, x->dims[2], x->dims[3]);
    grid g = grid_over(images, w);
    return ga_cast(add_up(x, images, &g, as_columns ? in_order : as_rows), x->type);
}

// Layers. The windows go through in pieces, each with one product, which bounds the memory that they take. A
// piece is some whole images, or else some columns of one image's windows, or else part of one column.

typedef struct {
    ga_shape images, results; // the layer's input and output
    const ga_windows *windows;
    ga_shape most; // of the results, in a piece
    dim_t count;
} cutting;

static cutting cutting_of(ga_shape images, const ga_windows *w, dim_t filters) {
    grid all = grid_over(images, w);
    cutting c = {images, GA_SHAPE(all.counts[0], all.counts[1], filters, images.dims[3]), w, .count = 1};
    layout l = layout_of(images, &all, in_order);
    if (ga_failed()) return (cutting){.results = GA_SHAPE(0)};
    dim_t room = (ga_this_device()->gpu ? GPU_PIECE : CACHED_PIECE) / (l.dims[TAPS] * l.dims[CHANNELS]);
    room = ga_max(room, LEAST_WINDOWS);
    c.most = c.results;
    for (int d = 0; d < AXES; d++) {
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
    grid grid;                    // over those pixels
} piece;

static piece piece_of(const cutting *c, dim_t i) {
    piece p = {ga_select_all(c->results), ga_select_all(c->images), {.windows = *c->windows}};
    for (int d = 0; d < AXES; d++) {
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
        dim_t end = ga_min(start + reach(c->windows, d, p.results.dims[d]), c->images.dims[d]);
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

static ga_array *flipped(ga_array *filters) { return ga_flip(ga_flip(filters, 0), 1); }

static ga_array *times(ga_array *a, af_mat_prop op_a, ga_array *b, af_mat_prop op_b) {
    return ga_product(ga_value_from(a->type, 1, 0), (ga_factor){a, op_a}, (ga_factor){b, op_b});
}

// A row for each window of each image.
static ga_array *windows_of(ga_array *x, const piece *p) {
    return matrix_of(spread(part_of(x, &p->pixels), &p->grid, one_matrix), 2);
}

ga_array *ga_convolve_layer(ga_array *x, ga_array *filters, const ga_windows *w) {
    cutting c = cutting_of(x->shape, w, filters->dims[3]);
    ga_array *y = ga_new(x->type, c.results), *weights = matrix_of(flipped(filters), 3);
    size_t mark = ga_scope();
    for (dim_t i = 0; i < c.count && !ga_failed(); i++) {
        piece p = piece_of(&c, i);
        const dim_t *dims = p.results.dims;
        ga_array *product = times(windows_of(x, &p), AF_MAT_NONE, weights, AF_MAT_NONE);
        product = ga_reshape(product, GA_SHAPE(dims[0], dims[1], dims[3], dims[2]));
        y = with_part(mark, y, &p.results, ga_swap_axes(product, 2, 3));
    }
    return y;
}

// A row for each window of each image, and a column for each filter.
static ga_array *by_filter(ga_array *incoming, const piece *p) {
    return matrix_of(ga_swap_axes(part_of(incoming, &p->results), 2, 3), 3);
}

ga_array *ga_layer_filter_gradient(ga_array *incoming, ga_array *x, const ga_windows *w) {
    cutting c = cutting_of(x->shape, w, incoming->dims[2]);
    ga_array *total = ga_none();
    size_t mark = ga_scope();
    for (dim_t i = 0; i < c.count && !ga_failed(); i++) {
        piece p = piece_of(&c, i);
        ga_array *product = times(windows_of(x, &p), AF_MAT_TRANS, by_filter(incoming, &p), AF_MAT_NONE);
        product = ga_cast(product, ga_types[x->type].compute);
        total = ga_scope_end(mark, i ? ga_stored(ga_add(total, product)) : product);
    }
    total = ga_reshape(total, GA_SHAPE(w->size[0], w->size[1], x->dims[2], incoming->dims[2]));
    return ga_cast(flipped(total), x->type);
}

ga_array *ga_layer_data_gradient(ga_array *incoming, ga_shape x_shape, ga_array *filters,
                                 const ga_windows *w) {
    cutting c = cutting_of(x_shape, w, incoming->dims[2]);
    // Pieces of one image share pixels, or leave some out.
    bool whole_images = c.most.dims[0] == c.results.dims[0] && c.most.dims[1] == c.results.dims[1];
    ga_array *y = (whole_images ? ga_new : ga_zeros)(ga_types[incoming->type].compute, x_shape);
    ga_array *weights = matrix_of(flipped(filters), 3);
    size_t mark = ga_scope();
    for (dim_t i = 0; i < c.count && !ga_failed(); i++) {
        piece p = piece_of(&c, i);
        if (!ga_count(p.pixels.shape)) continue;
        ga_array *windows = times(by_filter(incoming, &p), AF_MAT_NONE, weights, AF_MAT_TRANS);
        ga_array *sums = add_up(windows, p.pixels.shape, &p.grid, one_matrix);
        y = with_part(mark, y, &p.pixels, whole_images ? sums : ga_add(part_of(y, &p.pixels), sums));
    }
    return ga_cast(y, incoming->type);
}
