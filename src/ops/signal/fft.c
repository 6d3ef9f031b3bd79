#include "ops/signal/fft.h"

#include <string.h>

#include "jit/eval.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/linear/library.h"

ga_array *ga_fft_resize(ga_array *x, int rank, const dim_t *lengths) {
    dim_t dims[GA_RANK];
    memcpy(dims, x->dims, sizeof dims);
    memcpy(dims, lengths, rank * sizeof *lengths);
    for (int d = 0; d < rank; d++) x = ga_part(x, d, 0, ga_min(x->dims[d], dims[d]));
    return ga_pad(x, dims, GA_DIMS(0, 0, 0, 0), GA_STRAIGHT);
}

// Leaves out axes of length 1, which change nothing and which VkFFT refuses.
static ga_fft_shape shape_of(ga_fft_kind kind, int rank, const dim_t dims[GA_RANK]) {
    ga_fft_shape shape = {.kind = kind, .batch = 1};
    for (int d = 0; d < rank; d++)
        if (dims[d] > 1) shape.lengths[shape.rank++] = dims[d];
    for (int d = rank; d < GA_RANK; d++) shape.batch *= dims[d];
    return shape;
}

static ga_array *transform(ga_fft_shape shape, ga_array *in, af_dtype type, const dim_t dims[GA_RANK]) {
    ga_array *out = ga_new(type, dims);
    ga_run_routine(ga_this_libraries()->fft, (ga_job){.fft = shape}, out, 1, &in);
    return out;
}

static af_dtype complex_type(const ga_array *x) { return ga_promote(x->type, c32); }

ga_array *ga_fft(ga_array *x, int rank, bool inverse) {
    ga_fft_shape shape = shape_of(inverse ? GA_INVERSE : GA_FORWARD, rank, x->dims);
    x = ga_cast(x, complex_type(x));
    return x->count && shape.rank ? transform(shape, ga_packed(x), x->type, x->dims) : x;
}

ga_array *ga_fft_from_real(ga_array *x, int rank) {
    if (!x->count) return ga_cast(x, complex_type(x));
    dim_t dims[GA_RANK];
    ga_dims_with(dims, x, 0, x->dims[0] / 2 + 1);
    if (x->dims[0] == 1 || !ga_this_libraries()->real_fft)
        return ga_packed(ga_part(ga_fft(x, rank, false), 0, 0, dims[0]));
    x = ga_packed(x);
    // cuFFT reads real elements in aligned pairs.
    return transform(shape_of(GA_FROM_REAL, rank, x->dims), x->offset % 2 ? ga_copy(x) : x, complex_type(x),
                     dims);
}

// A missing row is the conjugate of one that is there, so it adds as much to the real part as that one does.
static ga_array *doubled_and_padded(ga_array *x, dim_t rows) {
    ga_array *row = ga_steps(0, 0, x->dims[0]);
    ga_array *mirrored =
        ga_binary(ga_op_both, row, ga_binary(ga_op_lt, row, ga_integer(row->type, (rows + 1) / 2)));
    return ga_fft_resize(ga_select(mirrored, ga_binary(ga_op_add, x, x), x), 1, &rows);
}

// A row that is its own mirror image should be conjugate-symmetric. The rest of it adds only to the imaginary
// part, but cuFFT lets it into the result.
static void make_symmetric(ga_array *x, int rank, dim_t row) {
    ga_array *line = ga_part(x, 0, row, 1), *mirrored = line;
    for (int d = 1; d < rank; d++) mirrored = ga_shift(ga_flip(mirrored, d), GA_DIMS(0, d == 1, d == 2, 0));
    ga_store(line, ga_add(ga_times(line, 0.5), ga_times(ga_unary(ga_op_conj, mirrored), 0.5)));
}

static ga_array *to_real(ga_array *x, int rank, dim_t rows, bool symmetric) {
    af_dtype type = ga_types[x->type].part;
    dim_t dims[GA_RANK];
    ga_dims_with(dims, x, 0, rows);
    if (!ga_count(dims)) return ga_new(type, dims);
    if (rows == 1 || !ga_this_libraries()->real_fft)
        return ga_unary(ga_op_real, ga_fft(doubled_and_padded(x, rows), rank, true));
    x = ga_copy(x);
    if (!symmetric && !ga_failed()) make_symmetric(x, rank, 0);
    if (!symmetric && !ga_failed() && rows % 2 == 0) make_symmetric(x, rank, rows / 2);
    return transform(shape_of(GA_TO_REAL, rank, dims), x, type, dims);
}

ga_array *ga_fft_to_real(ga_array *x, int rank, dim_t rows) { return to_real(x, rank, rows, true); }

ga_array *ga_fft_to_real_part(ga_array *x, int rank, dim_t rows) { return to_real(x, rank, rows, false); }
