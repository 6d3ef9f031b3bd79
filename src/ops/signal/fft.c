#include "ops/signal/fft.h"

#include <math.h>

#include "exec/routine.h"
#include "graph/updates.h"
#include "ops/data/formula.h"

ga_array *ga_fft_resize(ga_array *x, int rank, const dim_t *lengths) {
    ga_shape shape = x->shape;
    for (int d = 0; d < rank; d++) {
        shape.dims[d] = lengths[d];
        x = ga_part(x, d, 0, ga_min(x->dims[d], lengths[d]));
    }
    return ga_pad(x, shape, GA_STEPS(0), GA_STRAIGHT);
}

// Leaves out axes of length 1, which change nothing and which VkFFT refuses.
static ga_fft_shape shape_of(ga_fft_kind kind, int rank, ga_shape whole) {
    ga_fft_shape shape = {.kind = kind, .batch = 1};
    for (int d = 0; d < rank; d++)
        if (whole.dims[d] > 1) shape.lengths[shape.rank++] = whole.dims[d];
    for (int d = rank; d < GA_RANK; d++) shape.batch *= whole.dims[d];
    return shape;
}

static size_t copy_input(void *stream, const ga_job *job) {
    const ga_operand *x = &job->in[0];
    size_t size = ga_size(x->type);
    ga_current()->backend->copy(stream, job->out.memory, 0, x->memory, (size_t)x->offset * size,
                                (size_t)ga_count(x->shape) * size);
    return 0;
}

// cuFFT reads real elements in aligned pairs. GA_ALIGNED would also copy the columns that start at even
// offsets.
static void move_to_scratch(ga_operand *x) {
    void *scratch = ga_device_scratch((size_t)ga_count(x->shape) * ga_size(x->type));
    ga_run_routine(copy_input, &(ga_job){.out.memory = scratch, .in = {*x}});
    x->memory = scratch;
    x->offset = 0;
}

static void run_transform(const ga_invocation *call) {
    ga_job job = {
        .out = call->outputs[0], .in = {call->outputs[1]}, .fft = *(const ga_fft_shape *)call->parameters};
    size_t mark = ga_scope();
    if (job.fft.kind == GA_FROM_REAL && job.in[0].offset % 2) move_to_scratch(&job.in[0]);
    ga_run_routine(ga_this_libraries()->fft, &job);
    ga_scope_end(mark, NULL);
}

// A transform to real numbers overwrites x, which is then a second output.
static ga_array *transform(ga_fft_shape shape, ga_array *x, ga_array *out) {
    static const ga_callee callee = {.name = "an FFT", .run = run_transform};
    bool overwrites = shape.kind == GA_TO_REAL;
    ga_array *arrays[] = {out, overwrites ? x : ga_packed(x)};
    // The usual count is 5 n log2(n) for n complex elements.
    double operations = 5 * (double)x->count * log2((double)x->count / (double)shape.batch);
    ga_invoke((ga_opaque_call){&callee, &shape, sizeof shape, 1 + overwrites, !overwrites, operations},
              arrays);
    return arrays[0];
}

static af_dtype complex_type(const ga_array *x) { return ga_promote(x->type, c32); }

// What a rule needs to know. The adjoint of a transform is the one that goes the other way.
typedef struct {
    int rank;
    bool inverse;
} direction;

static void pull_transform(const ga_pullback *p) {
    const direction *d = p->parameters;
    p->gradients[0] = ga_fft(p->cotangents[0], d->rank, !d->inverse);
}

ga_array *ga_fft(ga_array *x, int rank, bool inverse) {
    static const ga_rule rule = {.pull = pull_transform};
    direction d = {rank, inverse};
    ga_fft_shape shape = shape_of(inverse ? GA_INVERSE : GA_FORWARD, rank, x->shape);
    x = ga_cast(x, complex_type(x));
    return x->count && shape.rank ? GA_RULED(transform(shape, x, ga_new(x->type, x->shape)), rule, d, x) : x;
}

// A missing row is the conjugate of one that is there, so it adds as much to the real part as that one does.
// This says which of x's rows have such an image.
static ga_array *has_image(const ga_array *x, dim_t rows) {
    ga_array *row = ga_steps(0, 0, x->dims[0]);
    return ga_binary(ga_op_both, row, ga_binary(ga_op_lt, row, ga_integer(row->type, (rows + 1) / 2)));
}

static ga_array *doubled(ga_array *x, dim_t rows) { return ga_select(has_image(x, rows), ga_add(x, x), x); }

static void pull_from_real(const ga_pullback *p) {
    ga_array *g = p->cotangents[0];
    dim_t rows = p->shapes[0].dims[0];
    g = ga_select(has_image(g, rows), ga_times(g, 0.5), g);
    p->gradients[0] = ga_fft_to_real_part(g, *(const int *)p->parameters, rows);
}

ga_array *ga_fft_from_real(ga_array *x, int rank) {
    static const ga_rule rule = {.pull = pull_from_real};
    if (!x->count) return ga_cast(x, complex_type(x));
    ga_shape half = ga_shape_with(x->shape, 0, x->dims[0] / 2 + 1);
    if (x->dims[0] == 1) return ga_fft(x, rank, false);
    if (!ga_this_libraries()->real_fft) return ga_copy(ga_part(ga_fft(x, rank, false), 0, 0, half.dims[0]));
    return GA_RULED(transform(shape_of(GA_FROM_REAL, rank, x->shape), x, ga_new(complex_type(x), half)), rule,
                    rank, x);
}

// The first of `rows`, and the middle one of an even number, are their own mirror images, and should be
// conjugate-symmetric. The rest of them adds only to the imaginary part, but cuFFT lets it into the result.
static ga_array *made_symmetric(ga_array *x, int rank, dim_t rows) {
    ga_selection picked = ga_select_all(ga_shape_with(x->shape, 0, rows % 2 ? 1 : 2));
    if (rows % 2 == 0) picked.steps[0] = rows / 2;
    ga_array *lines = ga_slice(x, picked.shape, picked.begin, picked.steps), *mirrored = lines;
    for (int d = 1; d < rank; d++) mirrored = ga_shift(ga_flip(mirrored, d), GA_STEPS(0, d == 1, d == 2));
    return ga_update(x, &picked, ga_add(ga_times(lines, 0.5), ga_times(ga_unary(ga_op_conj, mirrored), 0.5)));
}

static void pull_to_real(const ga_pullback *p) {
    ga_array *g = p->cotangents[0];
    p->gradients[0] = doubled(ga_fft_from_real(g, *(const int *)p->parameters), g->dims[0]);
}

static ga_array *to_real(ga_array *x, int rank, dim_t rows, bool symmetric) {
    static const ga_rule rule = {.pull = pull_to_real};
    af_dtype type = ga_types[x->type].part;
    ga_shape shape = ga_shape_with(x->shape, 0, rows);
    if (!ga_count(shape)) return ga_new(type, shape);
    if (rows == 1 || !ga_this_libraries()->real_fft)
        return ga_unary(ga_op_real, ga_fft(ga_fft_resize(doubled(x, rows), 1, &rows), rank, true));
    return GA_RULED(transform(shape_of(GA_TO_REAL, rank, shape),
                              symmetric ? x : made_symmetric(x, rank, rows), ga_new(type, shape)),
                    rule, rank, x);
}

ga_array *ga_fft_to_real(ga_array *x, int rank, dim_t rows) { return to_real(x, rank, rows, true); }

ga_array *ga_fft_to_real_part(ga_array *x, int rank, dim_t rows) { return to_real(x, rank, rows, false); }
