#include "ops/linear/lapack.h"

#include <limits.h>

#include "exec/eval.h"
#include "exec/routine.h"
#include "ops/data/formula.h"
#include "ops/linear/product.h"

// Where a backend limits the matrices of a job, they hold about this much at most.
enum { JOB_ELEMENTS = 1 << 26 };
// A routine takes about as long as so many of a product's operations, for each element and each pivot.
enum { OPERATIONS = 16 };

// The outputs of a call, which the inputs follow.
enum { OUT, MORE, INFO = MORE + GA_INFO, OUTPUTS };

typedef struct {
    ga_lapack_shape shape;
    bool singly;
} lapack_call;

// Some matrices of a batch through which one stride leads.
static ga_operand matrices_of(const ga_operand *x, dim_t first, dim_t count) {
    if (!x->memory) return *x;
    dim_t lead = ga_lead(x), step = x->dims[2] > 1   ? x->strides[2]
                                    : x->dims[3] > 1 ? x->strides[3]
                                                     : lead * x->dims[1];
    return (ga_operand){x->memory, x->type, .shape = GA_SHAPE(x->dims[0], x->dims[1], count),
                        .offset = x->offset + first * step, .strides = {1, lead, step}};
}

static void run_lapack(const ga_invocation *invocation) {
    const lapack_call *call = invocation->parameters;
    const ga_operand *out = &invocation->outputs[OUT];
    dim_t batch = out->dims[2] * out->dims[3], columns = out->dims[1];
    dim_t most = call->singly ? 1 : ga_this_libraries()->lapack_batch;
    dim_t each = most ? ga_min(most, ga_div_up(JOB_ELEMENTS, out->dims[0] * columns)) : batch;
    dim_t slab = call->shape.routine == GA_UNMQR ? GA_MOST_REFLECTED : columns;
    for (dim_t first = 0; first < batch; first += each)
        for (dim_t column = 0; column < columns && !ga_failed(); column += slab) {
            dim_t count = ga_min(each, batch - first);
            ga_job job = {.out = matrices_of(out, first, count), .lapack = call->shape};
            job.out.offset += column * out->dims[0];
            job.out.dims[1] = ga_min(slab, columns - column);
            for (int i = 0; i <= GA_INFO; i++)
                job.more[i] = matrices_of(&invocation->outputs[MORE + i], first, count);
            for (int i = 0; i < 2; i++) job.in[i] = matrices_of(&invocation->inputs[i], first, count);
            ga_run_routine(ga_this_libraries()->lapack, &job);
            if (first || column) ga_forbid_retry();
        }
}

ga_array *ga_call_lapack(ga_lapack_shape shape, ga_lapack_arrays *arrays) {
#define CALLEE(text)                                                                                         \
    { .name = (text), .run = run_lapack }
    static const ga_callee callees[GA_LAPACK_ROUTINES] = {
        [GA_GETRF] = CALLEE("an LU factorisation"),
        [GA_GETRS] = CALLEE("a solve with LU factors"),
        [GA_TRSM] = CALLEE("a triangular solve"),
        [GA_POTRF] = CALLEE("a Cholesky factorisation"),
        [GA_GEQRF] = CALLEE("a QR factorisation"),
        [GA_UNGQR] = CALLEE("the forming of Q"),
        [GA_UNMQR] = CALLEE("a product with Q"),
        [GA_GESVD] = CALLEE("a singular value decomposition"),
        [GA_HEEVD] = CALLEE("a Hermitian eigenproblem"),
        [GA_GEEV] = CALLEE("an eigenproblem"),
    };
    ga_array *out = arrays->out,
             *list[OUTPUTS + 2] = {[OUT] = out, [INFO] = ga_new(s32, GA_EACH_OF(out, 1, 1))};
    if (!out->count || !ga_suits_lapack(out->dims[0], out->dims[1])) return ga_zeros(s32, list[INFO]->shape);
    bool strided = shape.routine == GA_TRSM && (out->dims[2] == 1 || out->dims[3] == 1);
    for (int i = 0; i < GA_INFO; i++) list[MORE + i] = arrays->more[i] ? arrays->more[i] : ga_none();
    for (int i = 0; i < 2; i++)
        list[OUTPUTS + i] =
            arrays->in[i] ? ga_laid_out(arrays->in[i], strided ? GA_IN_COLUMNS : GA_PACKED) : ga_none();
    dim_t order = ga_min(out->dims[0], arrays->in[0] ? arrays->in[0]->dims[0] : out->dims[1]);
    ga_invoke((ga_opaque_call){&callees[shape.routine], &(lapack_call){shape, arrays->singly},
                               sizeof(lapack_call), OUTPUTS, 2,
                               OPERATIONS * (double)out->count * (double)order},
              list);
    arrays->out = list[OUT];
    for (int i = 0; i < GA_INFO; i++)
        if (arrays->more[i]) arrays->more[i] = list[MORE + i];
    return list[INFO];
}

bool ga_suits_lapack(dim_t rows, dim_t columns) {
    return ga_check(!rows || columns <= INT_MAX / rows, AF_ERR_SIZE,
                    "this needs a matrix of %lld x %lld; the most is 2^31 - 1 elements", rows, columns);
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

ga_array *ga_lower_half(ga_array *x) {
    ga_array *diagonal = ga_eye(b8, GA_SHAPE(x->dims[0], x->dims[1]));
    return ga_triangle(ga_select(diagonal, ga_times(x, 0.5), x), false, false);
}
