// Sliding windows, and the convolution of neural networks.
#include "ops/signal/windows.h"

#include "api/checks.h"
#include "api/writes.h"
#include "ops/data/formula.h"
#include "ops/signal/exact.h"

static bool check_number(dim_t value, const char *name, dim_t least, dim_t most, af_err code) {
    return ga_check(value >= least && value <= most, code, "%s is %lld; expected %lld to %lld", name, value,
                    least, most);
}

static bool check_windows(const ga_windows *w, af_err padding_code) {
    for (int d = 0; d < 2; d++) {
        check_number(w->size[d], d ? "wy" : "wx", 1, GA_MAX_WINDOW_NUMBER, AF_ERR_ARG);
        check_number(w->stride[d], d ? "sy" : "sx", 1, GA_MAX_WINDOW_NUMBER, AF_ERR_ARG);
    }
    for (int d = 0; d < 2; d++)
        check_number(w->padding[d], d ? "py" : "px", 0, GA_MAX_WINDOW_NUMBER, padding_code);
    return !ga_failed();
}

af_err af_unwrap(af_array *out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py,
                 bool is_column) {
    GA_BEGIN();
    ga_array *x = ga_in(in);
    ga_windows w = {{wx, wy}, {sx, sy}, {px, py}, {1, 1}};
    if (!ga_given(out) || !check_windows(&w, AF_ERR_ARG)) return ga_end();
    if (!x->count) return ga_return(out, x);
    for (int d = 0; d < 2; d++)
        check_number(w.size[d], d ? "wy" : "wx", 1, x->dims[d] + 2 * w.padding[d], AF_ERR_ARG);
    return ga_failed() ? ga_end() : ga_return(out, ga_unwrap(x, &w, is_column));
}

static ga_array *wrap(af_array in, dim_t ox, dim_t oy, const ga_windows *w, bool is_column) {
    ga_array *x = ga_in(in);
    check_windows(w, AF_ERR_SIZE);
    check_number(ox, "ox", 1, GA_MAX_ELEMENTS, AF_ERR_SIZE);
    if (!check_number(oy, "oy", 1, GA_MAX_ELEMENTS, AF_ERR_SIZE)) return ga_none();
    dim_t down = ga_window_count(w, 0, ox), across = ga_window_count(w, 1, oy);
    if (!ga_check(x->dims[!is_column] == w->size[0] * w->size[1] &&
                      x->dims[is_column] == ga_count(GA_SHAPE(down, across)),
                  AF_ERR_SIZE, "in is %s; expected a %s of %lld elements for each of %lld by %lld windows",
                  GA_TEXT_OF(x->shape), is_column ? "column" : "row", w->size[0] * w->size[1], down, across))
        return ga_none();
    return x->count ? ga_wrap_windows(x, ox, oy, w, is_column)
                    : ga_zeros(x->type, GA_SHAPE(ox, oy, x->dims[2], x->dims[3]));
}

af_err af_wrap(af_array *out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy,
               dim_t px, dim_t py, bool is_column) {
    GA_BEGIN();
    return ga_return(out, wrap(in, ox, oy, &(ga_windows){{wx, wy}, {sx, sy}, {px, py}, {1, 1}}, is_column));
}

af_err af_wrap_v2(af_array *out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy,
                  dim_t px, dim_t py, bool is_column) {
    GA_BEGIN();
    return ga_return_into(out,
                          wrap(in, ox, oy, &(ga_windows){{wx, wy}, {sx, sy}, {px, py}, {1, 1}}, is_column));
}

// ArrayFire's callers leave out trailing ones.
static void read_pair(dim_t pair[2], unsigned count, const dim_t *given, const char *name, dim_t least) {
    if (!ga_check(count >= 1 && count <= 2, AF_ERR_ARG, "%s has %u numbers; expected 1 or 2", name, count) ||
        !ga_check(given, AF_ERR_ARG, "%s is null", name))
        return;
    for (unsigned d = 0; d < 2; d++) {
        pair[d] = d < count ? given[d] : 1;
        check_number(pair[d], name, least, GA_MAX_WINDOW_NUMBER, AF_ERR_ARG);
    }
}

static ga_windows layer_windows(unsigned stride_dims, const dim_t *strides, unsigned padding_dims,
                                const dim_t *paddings, unsigned dilation_dims, const dim_t *dilations) {
    ga_windows w = {.size = {0}};
    read_pair(w.stride, stride_dims, strides, "strides", 1);
    read_pair(w.padding, padding_dims, paddings, "paddings", 0);
    read_pair(w.dilation, dilation_dims, dilations, "dilations", 1);
    return w;
}

// Fills in the windows' size.
static bool check_layer(const ga_array *x, const ga_array *f, ga_windows *w) {
#define SHAPES "the signal is %s and the filter %s; "
#define OF_BOTH GA_TEXT_OF(x->shape), GA_TEXT_OF(f->shape)
    ga_in_real(x, "the signal", AF_ERR_TYPE);
    ga_in_real(f, "the filter", AF_ERR_TYPE);
    ga_check(x->count && f->count, AF_ERR_SIZE, SHAPES "neither may be empty", OF_BOTH);
    ga_check(x->dims[2] == f->dims[2], AF_ERR_SIZE, SHAPES "the channels, in dimension 2, must match",
             OF_BOTH);
    for (int d = 0; d < 2 && !ga_failed(); d++) {
        w->size[d] = f->dims[d];
        ga_check(f->dims[d] <= GA_MAX_WINDOW_NUMBER && ga_window_count(w, d, x->dims[d]), AF_ERR_SIZE,
                 SHAPES "the dilated filter must fit the padded signal in dimension %d", OF_BOTH, d);
    }
    return !ga_failed();
}

// What the sums of products below need besides their operands.
typedef struct {
    ga_windows windows;
    ga_shape signal_shape;
} layer;

static ga_array *forward(const void *data, ga_array *const *operands, bool finite) {
    (void)finite;
    return ga_convolve_layer(operands[0], operands[1], &((const layer *)data)->windows);
}

static ga_array *by_bias(const void *data, ga_array *const *operands, bool finite) {
    (void)data, (void)finite;
    return ga_reduce(ga_op_add, operands[0], GA_ALL_AXES & ~(1U << 2));
}

static ga_array *by_filter(const void *data, ga_array *const *operands, bool finite) {
    (void)finite;
    return ga_layer_filter_gradient(operands[0], operands[1], &((const layer *)data)->windows);
}

static ga_array *by_signal(const void *data, ga_array *const *operands, bool finite) {
    (void)finite;
    const layer *l = data;
    return ga_layer_data_gradient(operands[0], l->signal_shape, operands[1], &l->windows);
}

// A layer takes halves as they are, and adds them up in f32.
static ga_array *layer_sums(const ga_multilinear *f) {
    bool halves = f->count == 2 && f->operands[0]->type == f16 && f->operands[1]->type == f16;
    return halves ? f->apply(f->data, f->operands, false) : ga_sums_of_products(f);
}

af_err af_convolve2_nn(af_array *out, af_array signal, af_array filter, unsigned stride_dims,
                       const dim_t *strides, unsigned padding_dims, const dim_t *paddings,
                       unsigned dilation_dims, const dim_t *dilations) {
    GA_BEGIN();
    ga_array *x = ga_in(signal), *f = ga_in(filter);
    ga_windows w = layer_windows(stride_dims, strides, padding_dims, paddings, dilation_dims, dilations);
    if (!ga_given(out) || !check_layer(x, f, &w)) return ga_end();
    layer l = {w, x->shape};
    return ga_return(out, layer_sums(&(ga_multilinear){forward, &l, 2, {x, f}, f->count / f->dims[3], 0}));
}

af_err af_convolve2_gradient_nn(af_array *out, af_array incoming_gradient, af_array original_signal,
                                af_array original_filter, af_array convolved_output, unsigned stride_dims,
                                const dim_t *strides, unsigned padding_dims, const dim_t *paddings,
                                unsigned dilation_dims, const dim_t *dilations,
                                af_conv_gradient_type grad_type) {
    GA_BEGIN();
    ga_array *incoming = ga_in(incoming_gradient), *x = ga_in(original_signal), *f = ga_in(original_filter);
    ga_in_form(convolved_output);
    ga_windows w = layer_windows(stride_dims, strides, padding_dims, paddings, dilation_dims, dilations);
    ga_check((unsigned)grad_type <= AF_CONV_GRADIENT_BIAS, AF_ERR_ARG,
             "grad_type is %d; expected an af_conv_gradient_type", grad_type);
    ga_in_real(incoming, "incoming_gradient", AF_ERR_TYPE);
    if (!ga_given(out) || !check_layer(x, f, &w)) return ga_end();
    ga_shape shape = GA_SHAPE(ga_window_count(&w, 0, x->dims[0]), ga_window_count(&w, 1, x->dims[1]),
                              f->dims[3], x->dims[3]);
    if (!ga_check(ga_same_shape(incoming->shape, shape), AF_ERR_SIZE,
                  "incoming_gradient is %s, but the convolution is %s", GA_TEXT_OF(incoming->shape),
                  GA_TEXT_OF(shape)))
        return ga_end();
    layer l = {w, x->shape};
    dim_t for_each_filter = incoming->count / f->dims[3];
    ga_multilinear gradient = {by_signal, &l, 2, {incoming, f}, f->count / f->dims[2], 0};
    if (grad_type == AF_CONV_GRADIENT_BIAS)
        gradient = (ga_multilinear){by_bias, &l, 1, {incoming}, for_each_filter, 0};
    if (grad_type == AF_CONV_GRADIENT_FILTER)
        gradient = (ga_multilinear){by_filter, &l, 2, {incoming, x}, for_each_filter, 0};
    return ga_return(out, layer_sums(&gradient));
}
