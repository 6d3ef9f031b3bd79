#include "ops/signal/windows.h"

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/linear/product.h"
#include "ops/signal/kernels/items.def"

// The elements of the matrices that a layer makes for one group of images.
enum { CACHED_GROUP = 1 << 20, GPU_GROUP = 1 << 26 };

dim_t ga_window_count(const ga_windows *w, int axis, dim_t length) {
    dim_t room = length + 2 * w->padding[axis] - ((w->size[axis] - 1) * w->dilation[axis] + 1);
    return room < 0 ? 0 : room / w->stride[axis] + 1;
}

// The windows of a batch are an array of four axes, in some order.
enum { TAPS, WINDOWS, CHANNELS, IMAGES, AXES };
static const int as_rows[] = {WINDOWS, TAPS, CHANNELS, IMAGES},
                 in_order[] = {TAPS, WINDOWS, CHANNELS, IMAGES},
                 one_matrix[] = {WINDOWS, IMAGES, TAPS, CHANNELS};

typedef struct {
    dim_t counts[2];   // of windows
    GA_SHAPED;         // by position
    dim_t steps[AXES]; // by name
} layout;

static layout layout_of(ga_shape images, const ga_windows *w, const int order[AXES]) {
    layout l = {.counts = {ga_window_count(w, 0, images.dims[0]), ga_window_count(w, 1, images.dims[1])},
                .shape = GA_SHAPE(0)};
    ga_shape named = GA_SHAPE(w->size[0] * w->size[1], ga_count(GA_SHAPE(l.counts[0], l.counts[1])),
                              images.dims[2], images.dims[3]);
    if (!ga_check(ga_count(named) >= 0, AF_ERR_SIZE, "the windows would have over 2^56 elements")) return l;
    dim_t step = 1;
    for (int d = 0; d < AXES; step *= l.dims[d++]) {
        l.dims[d] = named.dims[order[d]];
        l.steps[order[d]] = step;
    }
    return l;
}

// The taps and the windows each take two axes of the padded images.
static ga_array *spread(ga_array *x, const ga_windows *w, const int order[AXES]) {
    layout l = layout_of(x->shape, w, order);
    x = ga_pad(
        x, GA_SHAPE(x->dims[0] + 2 * w->padding[0], x->dims[1] + 2 * w->padding[1], x->dims[2], x->dims[3]),
        GA_STEPS(w->padding[0], w->padding[1]), GA_STRAIGHT);
    if (ga_failed()) return ga_none();
    ga_shape shape = GA_SHAPE(1);
    dim_t in_x[GA_RANK], strides[GA_RANK] = {0};
    ga_packed_strides(in_x, x->shape);
    for (int d = 0, next = 0; d < AXES; d++) {
        int name = order[d];
        if (name >= CHANNELS) shape.dims[next] = x->dims[name], strides[next++] = in_x[name];
        for (int axis = 0; axis < 2 && name < CHANNELS; axis++, next++) {
            shape.dims[next] = (name == TAPS ? w->size : l.counts)[axis];
            if (shape.dims[next] > 1)
                strides[next] = (name == TAPS ? w->dilation : w->stride)[axis] * in_x[axis];
        }
    }
    return ga_reshape(ga_stored(ga_copy(ga_strided(x, 0, shape, strides))), l.shape);
}

// The result has the type that x computes in.
static ga_array *add_up(ga_array *x, ga_shape images, const ga_windows *w, const int order[AXES]) {
    layout l = layout_of(images, w, order);
    af_dtype type = ga_types[x->type].compute;
    ga_array *arrays[] = {ga_new(type, images), ga_cast(x, type)};
    dim_t numbers[] = {images.dims[0],    images.dims[1], images.dims[2], w->size[0],    w->size[1],
                       w->stride[0],      w->stride[1],   w->padding[0],  w->padding[1], w->dilation[0],
                       w->dilation[1],    l.counts[0],    l.counts[1],    l.steps[TAPS], l.steps[WINDOWS],
                       l.steps[CHANNELS], l.steps[IMAGES]};
    ga_call_item(&ga_item_add_windows, type, arrays[0]->count, arrays, numbers);
    return arrays[0];
}

ga_array *ga_unwrap(ga_array *x, const ga_windows *w, bool as_columns) {
    return spread(x, w, as_columns ? in_order : as_rows);
}

ga_array *ga_wrap_windows(ga_array *x, dim_t rows, dim_t columns, const ga_windows *w, bool as_columns) {
    ga_shape images = GA_SHAPE(rows, columns, x->dims[2], x->dims[3]);
    return ga_cast(add_up(x, images, w, as_columns ? in_order : as_rows), x->type);
}

// Layers. Images go through in groups, each with one product, which bounds the memory that windows take.

static dim_t group_size(ga_shape images, const ga_windows *w) {
    layout l = layout_of(images, w, in_order);
    if (ga_failed() || !l.dims[WINDOWS] || !l.steps[IMAGES]) return 1;
    // Fewer rows than this would not pay for reading the filters.
    dim_t least = ga_div_up(512, l.dims[WINDOWS]);
    return ga_max(least, (ga_this_device()->gpu ? GPU_GROUP : CACHED_GROUP) / l.steps[IMAGES]);
}

static ga_array *group_of(ga_array *x, dim_t first, dim_t size) {
    return ga_part(x, 3, first, ga_min(size, x->dims[3] - first));
}

// y with the next group's results. It ends the group's scope.
static ga_array *with_group(size_t mark, ga_array *y, dim_t first, ga_array *results) {
    bool all = results->count == y->count;
    return ga_scope_end(mark,
                        all ? results : ga_stored(ga_with_part(y, 3, first, results->dims[3], results)));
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

ga_array *ga_convolve_layer(ga_array *x, ga_array *filters, const ga_windows *w) {
    dim_t size = group_size(x->shape, w);
    ga_array *y = ga_new(x->type, GA_SHAPE(ga_window_count(w, 0, x->dims[0]),
                                           ga_window_count(w, 1, x->dims[1]), filters->dims[3], x->dims[3]));
    ga_array *weights = matrix_of(flipped(filters), 3);
    size_t mark = ga_scope();
    for (dim_t first = 0; first < x->dims[3] && !ga_failed(); first += size) {
        ga_array *images = group_of(x, first, size);
        ga_array *product =
            times(matrix_of(spread(images, w, one_matrix), 2), AF_MAT_NONE, weights, AF_MAT_NONE);
        product = ga_reshape(product, GA_SHAPE(y->dims[0], y->dims[1], images->dims[3], y->dims[2]));
        y = with_group(mark, y, first, ga_swap_axes(product, 2, 3));
    }
    return y;
}

// A row for each window of each image, and a column for each filter.
static ga_array *by_filter(ga_array *incoming) { return matrix_of(ga_swap_axes(incoming, 2, 3), 3); }

ga_array *ga_layer_filter_gradient(ga_array *incoming, ga_array *x, const ga_windows *w) {
    dim_t size = group_size(x->shape, w);
    ga_array *total = ga_none();
    size_t mark = ga_scope();
    for (dim_t first = 0; first < x->dims[3] && !ga_failed(); first += size) {
        ga_array *windows = matrix_of(spread(group_of(x, first, size), w, one_matrix), 2);
        ga_array *product =
            times(windows, AF_MAT_TRANS, by_filter(group_of(incoming, first, size)), AF_MAT_NONE);
        product = ga_cast(product, ga_types[x->type].compute);
        total = ga_scope_end(mark, first ? ga_stored(ga_add(total, product)) : product);
    }
    total = ga_reshape(total, GA_SHAPE(w->size[0], w->size[1], x->dims[2], incoming->dims[2]));
    return ga_cast(flipped(total), x->type);
}

ga_array *ga_layer_data_gradient(ga_array *incoming, ga_shape x_shape, ga_array *filters,
                                 const ga_windows *w) {
    dim_t size = group_size(x_shape, w);
    ga_array *y = ga_new(incoming->type, x_shape), *weights = matrix_of(flipped(filters), 3);
    size_t mark = ga_scope();
    for (dim_t first = 0; first < x_shape.dims[3] && !ga_failed(); first += size) {
        ga_array *group = group_of(incoming, first, size);
        ga_array *windows = times(by_filter(group), AF_MAT_NONE, weights, AF_MAT_TRANS);
        ga_array *sums = add_up(windows, ga_shape_with(x_shape, 3, group->dims[3]), w, one_matrix);
        y = with_group(mark, y, first, ga_cast(sums, incoming->type));
    }
    return y;
}
