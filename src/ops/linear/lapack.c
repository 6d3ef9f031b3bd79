#include "ops/linear/lapack.h"

#include <limits.h>

#include "core/buffer.h"
#include "jit/eval.h"
#include "ops/data/layout.h"
#include "ops/linear/library.h"
#include "ops/linear/product.h"

// Where a backend limits the matrices of a job, they hold about this much at most.
enum { JOB_ELEMENTS = 1 << 26 };

ga_array *ga_matrices(ga_array *x, dim_t first, dim_t count) {
    if (!x) return ga_none();
    dim_t step = x->strides[x->dims[2] > 1 ? 2 : 3];
    return ga_view(x, first * step, GA_DIMS(x->dims[0], x->dims[1], count, 1),
                   GA_DIMS(1, ga_lead(x), step, 0));
}

ga_array *ga_run_lapack(ga_lapack_shape shape, ga_lapack_arrays arrays) {
    ga_array *out = arrays.out, *info = ga_new(s32, GA_EACH_OF(out, 1, 1));
    if (!out->count) return ga_zeros(s32, info->dims);
    bool strided = shape.routine == GA_TRSM && (out->dims[2] == 1 || out->dims[3] == 1);
    for (int i = 0; i < GA_LENGTH(arrays.in); i++)
        if (arrays.in[i] && !strided) arrays.in[i] = ga_packed(arrays.in[i]);
    dim_t most = ga_this_libraries()->lapack_batch;
    dim_t each = most ? ga_min(most, ga_div_up(JOB_ELEMENTS, out->dims[0] * out->dims[1])) : info->count;
    for (dim_t first = 0; first < info->count && !ga_failed(); first += each) {
        size_t mark = ga_scope();
        dim_t count = ga_min(each, info->count - first);
        ga_job job = {.lapack = shape};
        for (int i = 0; i <= GA_INFO; i++)
            job.more[i] = ga_writes(ga_matrices(i == GA_INFO ? info : arrays.more[i], first, count));
        ga_array *inputs[] = {ga_matrices(arrays.in[0], first, count),
                              ga_matrices(arrays.in[1], first, count)};
        ga_run_routine(ga_this_libraries()->lapack, job, ga_matrices(out, first, count), 2, inputs);
        ga_scope_end(mark, NULL);
    }
    return info;
}

bool ga_suits_lapack(dim_t rows, dim_t columns) {
    return ga_check(!rows || columns <= INT_MAX / rows, AF_ERR_SIZE,
                    "this needs a matrix of %lld x %lld; the most is 2^31 - 1 elements", rows, columns);
}

ga_array *ga_lapack_new(af_dtype type, const dim_t dims[GA_RANK]) {
    if (!ga_suits_lapack(dims[0], dims[1])) return ga_none();
    dim_t count = ga_count(dims);
    if (!ga_is_complex(type) || count <= 0) return ga_new(type, dims);
    return ga_on_buffer(ga_buffer_new(GA_ARRAYS, count + dims[0], ga_size(type)), type, dims);
}

ga_array *ga_lapack_copy(ga_array *x) {
    ga_array *copy = ga_lapack_new(x->type, x->dims);
    ga_store(copy, x);
    return copy;
}

ga_array *ga_adjoint(ga_array *x) { return ga_conjugate_if(true, ga_swap_axes(x, 0, 1)); }

// x - x is 0, or else NaN, which a sum keeps.
ga_array *ga_is_finite(ga_array *x, unsigned axes) {
    ga_array *zeros = ga_binary(ga_op_sub, x, x);
    return ga_unary(ga_op_is_zero, axes ? ga_reduce(ga_op_add, zeros, axes) : zeros);
}

ga_array *ga_sizes(ga_array *x) {
    if (!ga_is_complex(x->type)) return ga_unary(ga_op_abs, x);
    return ga_binary(ga_op_max, ga_sizes(ga_unary(ga_op_real, x)), ga_sizes(ga_unary(ga_op_imag, x)));
}

int ga_first_info(ga_array *info, dim_t *place) {
    if (ga_is_constant(info) && !info->value.s32) return 0;
    int *values = ga_scratch(info->count * sizeof *values);
    ga_to_host(values, info);
    for (dim_t i = 0; i < info->count && !ga_failed(); i++) {
        if (place) *place = i;
        if (values[i]) return values[i];
    }
    return 0;
}
