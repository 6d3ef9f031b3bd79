#include "ops/signal/windows.h"

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/signal/kernels/items.def"

enum {
    LEAST_RUN = 4,   // pixels that a CPU adds up faster together than one by one
    HOST_RUN = 2048, // pixels whose sums stay in the first-level cache
};

dim_t ga_window_reach(const ga_windows *w, int axis, dim_t count) {
    return (count - 1) * w->stride[axis] + (w->size[axis] - 1) * w->dilation[axis] + 1;
}

dim_t ga_window_count(const ga_windows *w, int axis, dim_t length) {
    dim_t room = length + 2 * w->padding[axis] - ga_window_reach(w, axis, 1);
    return room < 0 ? 0 : room / w->stride[axis] + 1;
}

// The windows of a batch are an array of four axes, in some order.
enum { TAPS, WINDOWS, CHANNELS, IMAGES, AXES };
static const int orders[][AXES] = {[GA_AS_ROWS] = {WINDOWS, TAPS, CHANNELS, IMAGES},
                                   [GA_AS_COLUMNS] = {TAPS, WINDOWS, CHANNELS, IMAGES},
                                   [GA_AS_ONE_MATRIX] = {WINDOWS, IMAGES, TAPS, CHANNELS}};

ga_window_grid ga_grid_over(ga_shape images, const ga_windows *w) {
    return (ga_window_grid){*w,
                            {ga_window_count(w, 0, images.dims[0]), ga_window_count(w, 1, images.dims[1])}};
}

ga_shape ga_windows_shape(ga_shape images, const ga_window_grid *g) {
    ga_shape shape = GA_SHAPE(g->windows.size[0] * g->windows.size[1],
                              ga_count(GA_SHAPE(g->counts[0], g->counts[1])), images.dims[2], images.dims[3]);
    ga_check(ga_count(shape) >= 0, AF_ERR_SIZE, "the windows would have over 2^56 elements");
    return shape;
}

typedef struct {
    GA_SHAPED;         // by position
    dim_t steps[AXES]; // by name
} layout;

static layout layout_of(ga_shape images, const ga_window_grid *g, const int order[AXES]) {
    layout l = {.shape = GA_SHAPE(0)};
    ga_shape named = ga_windows_shape(images, g);
    if (ga_failed()) return l;
    dim_t step = 1;
    for (int d = 0; d < AXES; step *= l.dims[d++]) {
        l.dims[d] = named.dims[order[d]];
        l.steps[order[d]] = step;
    }
    return l;
}

// The taps and the windows each take two axes of the padded images.
ga_array *ga_spread_windows(ga_array *x, const ga_window_grid *g, ga_window_order how) {
    const int *order = orders[how];
    const ga_windows *w = &g->windows;
    layout l = layout_of(x->shape, g, order);
    ga_shape padded = x->shape;
    for (int d = 0; d < 2; d++)
        padded.dims[d] = ga_max(x->dims[d] + w->padding[d], ga_window_reach(w, d, g->counts[d]));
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

ga_array *ga_add_up_windows(ga_array *x, ga_shape images, const ga_window_grid *g, ga_window_order how) {
    const ga_windows *w = &g->windows;
    layout l = layout_of(images, g, orders[how]);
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

// Unwrapping and wrapping are each other's transposes.
typedef struct {
    ga_windows windows;
    bool as_columns;
} wrapping;

static void pull_unwrap(const ga_pullback *p) {
    const wrapping *how = p->parameters;
    const dim_t *dims = p->shapes[0].dims;
    p->gradients[0] = ga_wrap_windows(p->cotangents[0], dims[0], dims[1], &how->windows, how->as_columns);
}

static void pull_wrap(const ga_pullback *p) {
    const wrapping *how = p->parameters;
    p->gradients[0] = ga_reshape(ga_unwrap(p->cotangents[0], &how->windows, how->as_columns), p->shapes[0]);
}

ga_array *ga_unwrap(ga_array *x, const ga_windows *w, bool as_columns) {
    static const ga_rule rule = {.pull = pull_unwrap};
    ga_window_grid g = ga_grid_over(x->shape, w);
    wrapping how = {*w, as_columns};
    return GA_RULED(ga_spread_windows(x, &g, as_columns ? GA_AS_COLUMNS : GA_AS_ROWS), rule, how, x);
}

ga_array *ga_wrap_windows(ga_array *x, dim_t rows, dim_t columns, const ga_windows *w, bool as_columns) {
    static const ga_rule rule = {.pull = pull_wrap};
    ga_shape images = GA_SHAPE(rows, columns, x->dims[2], x->dims[3]);
    wrapping how = {*w, as_columns};
    ga_window_grid g = ga_grid_over(images, w);
    return GA_RULED(
        ga_cast(ga_add_up_windows(x, images, &g, as_columns ? GA_AS_COLUMNS : GA_AS_ROWS), x->type), rule,
        how, x);
}
