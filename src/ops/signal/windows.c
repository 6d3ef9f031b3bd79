#include "ops/signal/windows.h"

#include "jit/eval.h"
#include "jit/launch.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/linear/product.h"
#include "ops/signal/kernels/items.def"
#include "ops/signal/nest.h"

// The elements of the matrices that a layer makes for one group of images.
enum { CACHED_GROUP = 1 << 20, GPU_GROUP = 1 << 26 };

dim_t ga_window_count(const ga_windows *w, int axis, dim_t length) {
    dim_t room = length + 2 * w->padding[axis] - ((w->size[axis] - 1) * w->dilation[axis] + 1);
    return room < 0 ? 0 : room / w->stride[axis] + 1;
}

// The windows of a batch are an array of four axes, in some order.
enum { TAPS, WINDOWS, CHANNELS, IMAGES };
static const int as_rows[] = {WINDOWS, TAPS, CHANNELS, IMAGES},
                 in_order[] = {TAPS, WINDOWS, CHANNELS, IMAGES},
                 one_matrix[] = {WINDOWS, IMAGES, TAPS, CHANNELS};

typedef struct {
    dim_t counts[2];                     // of windows
    dim_t dims[GA_RANK], steps[GA_RANK]; // by position, and by name
} layout;

static layout layout_of(const dim_t dims[GA_RANK], const ga_windows *w, const int order[GA_RANK]) {
    layout l = {.counts = {ga_window_count(w, 0, dims[0]), ga_window_count(w, 1, dims[1])}};
    dim_t lengths[] = {w->size[0] * w->size[1], ga_count(GA_DIMS(l.counts[0], l.counts[1], 1, 1)), dims[2],
                       dims[3]};
    if (!ga_check(ga_count(lengths) >= 0, AF_ERR_SIZE, "the windows would have over 2^56 elements")) return l;
    dim_t step = 1;
    for (int d = 0; d < GA_RANK; step *= l.dims[d++]) {
        l.dims[d] = lengths[order[d]];
        l.steps[order[d]] = step;
    }
    return l;
}

static ga_array *spread(ga_array *x, const ga_windows *w, const int order[GA_RANK]) {
    layout l = layout_of(x->dims, w, order);
    ga_array *y = ga_new(x->type, l.dims);
    x = ga_packed(ga_pad(
        x, GA_DIMS(x->dims[0] + 2 * w->padding[0], x->dims[1] + 2 * w->padding[1], x->dims[2], x->dims[3]),
        GA_DIMS(w->padding[0], w->padding[1], 0, 0), GA_STRAIGHT));
    if (ga_failed()) return ga_none();
    ga_nest nest = {.arrays = {y, x}};
    for (int d = 0; d < GA_RANK; d++) {
        int name = order[d];
        const dim_t *lengths = name == TAPS ? w->size : l.counts,
                    *gaps = name == TAPS ? w->dilation : w->stride;
        if (name >= CHANNELS)
            ga_nest_add(&nest, (ga_nested_loop){x->dims[name], {l.steps[name], x->strides[name]}});
        for (int axis = 0; axis < 2 && name < CHANNELS; axis++)
            ga_nest_add(&nest, (ga_nested_loop){
                                   lengths[axis],
                                   {l.steps[name] * (axis ? lengths[0] : 1), gaps[axis] * x->strides[axis]}});
    }
    ga_nest_run(&nest);
    return y;
}

// The result has the type that x computes in.
static ga_array *add_up(ga_array *x, const dim_t dims[GA_RANK], const ga_windows *w,
                        const int order[GA_RANK]) {
    layout l = layout_of(dims, w, order);
    af_dtype type = ga_types[x->type].compute;
    ga_array *arrays[] = {ga_new(type, dims), ga_cast(x, type)};
    dim_t numbers[] = {dims[0],           dims[1],        dims[2],       w->size[0],    w->size[1],
                       w->stride[0],      w->stride[1],   w->padding[0], w->padding[1], w->dilation[0],
                       w->dilation[1],    l.counts[0],    l.counts[1],   l.steps[TAPS], l.steps[WINDOWS],
                       l.steps[CHANNELS], l.steps[IMAGES]};
    ga_run_item(&ga_item_add_windows, type, arrays[0]->count, arrays, numbers);
    return arrays[0];
}

ga_array *ga_unwrap(ga_array *x, const ga_windows *w, bool as_columns) {
    return spread(x, w, as_columns ? in_order : as_rows);
}

ga_array *ga_wrap_windows(ga_array *x, dim_t rows, dim_t columns, const ga_windows *w, bool as_columns) {
    const dim_t *dims = GA_DIMS(rows, columns, x->dims[2], x->dims[3]);
    return ga_eval(ga_cast(add_up(x, dims, w, as_columns ? in_order : as_rows), x->type));
}

// Layers. Images go through in groups, each with one product, which bounds the memory that windows take.

static dim_t group_size(const dim_t dims[GA_RANK], const ga_windows *w) {
    layout l = layout_of(dims, w, in_order);
    if (ga_failed() || !l.dims[WINDOWS] || !l.steps[IMAGES]) return 1;
    // Fewer rows than this would not pay for reading the filters.
    dim_t least = ga_div_up(512, l.dims[WINDOWS]);
    return ga_max(least, (ga_this_device()->gpu ? GPU_GROUP : CACHED_GROUP) / l.steps[IMAGES]);
}

static ga_array *group_of(ga_array *x, dim_t first, dim_t size) {
    return ga_part(x, 3, first, ga_min(size, x->dims[3] - first));
}

// The first `axes` become the rows.
static ga_array *matrix_of(ga_array *x, int axes) {
    dim_t dims[GA_RANK] = {1, 1, 1, 1};
    for (int d = 0; d < GA_RANK; d++) dims[d >= axes] *= x->dims[d];
    return ga_reshape(ga_packed(x), dims);
}

static ga_array *flipped(ga_array *filters) { return ga_flip(ga_flip(filters, 0), 1); }

static ga_array *times(ga_array *a, af_mat_prop op_a, ga_array *b, af_mat_prop op_b) {
    return ga_product(ga_value_from(a->type, 1, 0), (ga_factor){a, op_a}, (ga_factor){b, op_b});
}

ga_array *ga_convolve_layer(ga_array *x, ga_array *filters, const ga_windows *w) {
    dim_t size = group_size(x->dims, w);
    ga_array *y = ga_new(x->type, GA_DIMS(ga_window_count(w, 0, x->dims[0]),
                                          ga_window_count(w, 1, x->dims[1]), filters->dims[3], x->dims[3]));
    ga_array *weights = matrix_of(flipped(filters), 3);
    x = ga_eval(x);
    size_t mark = ga_scope();
    for (dim_t first = 0; first < x->dims[3] && !ga_failed(); first += size, ga_scope_end(mark, NULL)) {
        ga_array *part = group_of(y, first, size);
        ga_array *windows = matrix_of(spread(group_of(x, first, size), w, one_matrix), 2);
        ga_array *product = times(windows, AF_MAT_NONE, weights, AF_MAT_NONE);
        ga_store(part,
                 ga_swap_axes(ga_reshape(product, GA_DIMS(y->dims[0], y->dims[1], part->dims[3], y->dims[2])),
                              2, 3));
    }
    return y;
}

// A row for each window of each image, and a column for each filter.
static ga_array *by_filter(ga_array *incoming) { return matrix_of(ga_swap_axes(incoming, 2, 3), 3); }

ga_array *ga_layer_filter_gradient(ga_array *incoming, ga_array *x, const ga_windows *w) {
    dim_t size = group_size(x->dims, w);
    ga_array *total =
        ga_new(ga_types[x->type].compute, GA_DIMS(w->size[0], w->size[1], x->dims[2], incoming->dims[2]));
    x = ga_eval(x);
    incoming = ga_eval(incoming);
    size_t mark = ga_scope();
    for (dim_t first = 0; first < x->dims[3] && !ga_failed(); first += size, ga_scope_end(mark, NULL)) {
        ga_array *windows = matrix_of(spread(group_of(x, first, size), w, one_matrix), 2);
        ga_array *product =
            times(windows, AF_MAT_TRANS, by_filter(group_of(incoming, first, size)), AF_MAT_NONE);
        product = ga_reshape(product, total->dims);
        ga_store(total, first ? ga_add(total, product) : product);
    }
    return ga_eval(ga_cast(flipped(total), x->type));
}

ga_array *ga_layer_data_gradient(ga_array *incoming, const dim_t x_dims[GA_RANK], ga_array *filters,
                                 const ga_windows *w) {
    dim_t size = group_size(x_dims, w);
    ga_array *y = ga_new(incoming->type, x_dims), *weights = matrix_of(flipped(filters), 3);
    incoming = ga_eval(incoming);
    size_t mark = ga_scope();
    for (dim_t first = 0; first < x_dims[3] && !ga_failed(); first += size, ga_scope_end(mark, NULL)) {
        ga_array *part = group_of(y, first, size);
        ga_array *windows =
            times(by_filter(group_of(incoming, first, size)), AF_MAT_NONE, weights, AF_MAT_TRANS);
        ga_store(part, add_up(windows, part->dims, w, one_matrix));
    }
    return y;
}
