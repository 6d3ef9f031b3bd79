// Matrix products, with OpenBLAS.
#include <string.h>

#include "backend/cpu/libraries.h"
#include "backend/cpu/openblas.h"

// Calls the routine for a type; ARGUMENTS gets its alpha and beta, which complex routines take by address.
#define BY_TYPE(type, routine, ARGUMENTS)                                                                    \
    ((type) == f32   ? cblas_s##routine(ARGUMENTS(g->alpha.f32, g->beta.f32))                                \
     : (type) == f64 ? cblas_d##routine(ARGUMENTS(g->alpha.f64, g->beta.f64))                                \
     : (type) == c32 ? cblas_c##routine(ARGUMENTS(&g->alpha, &g->beta))                                      \
                     : cblas_z##routine(ARGUMENTS(&g->alpha, &g->beta)))

// Enough that a second call for them costs little beside the first.
enum { COPIED_TAIL = 64 };

// y = alpha op(a) x + beta y, where a is m x n as it is stored, and leads[1] is x's step.
static void gemv(af_dtype type, const ga_gemm_shape *g, const void *a, const void *x, void *y) {
#define GEMV(alpha, beta)                                                                                    \
    CblasColMajor, ga_cblas_operation(g->ops[0]), g->m, g->n, alpha, a, g->leads[0], x, g->leads[1], beta,   \
        y, 1
    BY_TYPE(type, gemv, GEMV);
}

// Untransposed, OpenBLAS 0.3.21's complex gemv reads one step past the end of x, which may be the end of the
// user's memory. So the last elements of x go in a second call, from a copy with room after it.
static void gemv_within_x(af_dtype type, ga_gemm_shape g, const char *a, const char *x, void *y) {
    dim_t size = (dim_t)ga_size(type), copied = ga_min(g.n, COPIED_TAIL), head = g.n - copied;
    ga_value tail[COPIED_TAIL + 1];
    for (dim_t i = 0; i < copied; i++)
        memcpy((char *)tail + i * size, x + (head + i) * g.leads[1] * size, size);
    if (head) {
        g.n = head;
        gemv(type, &g, a, x, y);
        g.beta = ga_value_from(type, 1, 0);
    }
    g.n = copied, g.leads[1] = 1;
    gemv(type, &g, a + head * g.leads[0] * size, tail, y);
}

// y = alpha op(a) x + beta y, where y has `length` elements in a row.
static void times_vector(const ga_job *job, af_mat_prop op, const void *a, dim_t lead, const void *x,
                         dim_t x_step, void *y, dim_t length) {
    af_dtype type = job->out.type;
    ga_gemm_shape g = job->gemm;
    // Some releases scale y even by 0, which keeps NaN.
    if (ga_is_zero(type, g.beta)) memset(y, 0, length * ga_size(type));
    g.m = op == AF_MAT_NONE ? length : g.k, g.n = op == AF_MAT_NONE ? g.k : length;
    g.ops[0] = op, g.leads[0] = lead, g.leads[1] = x_step;
    if (ga_is_complex(type) && op == AF_MAT_NONE)
        gemv_within_x(type, g, a, x, y);
    else
        gemv(type, &g, a, x, y);
}

static void *matrix_of(const ga_operand *x, dim_t step, dim_t i) {
    return (char *)ga_address(x) + i * step * ga_size(x->type);
}

static void multiply(const ga_job *job, dim_t i) {
    const ga_gemm_shape *g = &job->gemm;
    const void *a = matrix_of(&job->in[0], g->steps[0], i), *b = matrix_of(&job->in[1], g->steps[1], i);
    void *c = matrix_of(&job->out, g->out_step, i);
    bool plain_a = g->ops[0] == AF_MAT_NONE, plain_b = g->ops[1] == AF_MAT_NONE;
#define GEMM(alpha, beta)                                                                                    \
    CblasColMajor, ga_cblas_operation(g->ops[0]), ga_cblas_operation(g->ops[1]), g->m, g->n, g->k, alpha, a, \
        g->leads[0], b, g->leads[1], beta, c, g->out_lead
    // GEMM would first copy the whole matrix, which takes longer than multiplying it by one vector.
    if (g->n == 1 && g->ops[1] != AF_MAT_CTRANS)
        times_vector(job, g->ops[0], a, g->leads[0], b, plain_b ? 1 : g->leads[1], c, g->m);
    else if (g->m == 1 && g->out_lead == 1 && g->ops[0] != AF_MAT_CTRANS && g->ops[1] != AF_MAT_CTRANS)
        times_vector(job, plain_b ? AF_MAT_TRANS : AF_MAT_NONE, b, g->leads[1], a, plain_a ? g->leads[0] : 1,
                     c, g->n);
    else
        BY_TYPE(job->out.type, gemm, GEMM);
}

static void multiply_some(void *job, int share, dim_t from, dim_t to) {
    (void)share;
    for (dim_t i = from; i < to; i++) multiply(job, i);
}

size_t ga_openblas_gemm(void *stream, const ga_job *job) {
    (void)stream;
    const ga_gemm_shape *g = &job->gemm;
    // Each GEMM takes one lock for its buffer, and threads would wait for it longer than these products take.
    enum { CONTENDED_TERMS = 1 << 12 };
    bool contended = g->m > 1 && g->n > 1 && (double)g->m * g->n * g->k <= CONTENDED_TERMS;
    ga_openblas_enter();
    ga_openblas_run(contended ? 1 : ga_openblas_shares(g->batch, g->m, g->n, g->k), g->batch, multiply_some,
                    (void *)job);
    ga_openblas_leave();
    return 0;
}
