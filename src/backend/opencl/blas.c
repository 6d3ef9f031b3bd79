// Matrix products, with CLBlast.
#include "backend/opencl/driver.h"

#include <clblast_c.h>

// clang-format off
#define SYMBOLS(X) \
    X(CLBlastSgemv) X(CLBlastDgemv) X(CLBlastCgemv) X(CLBlastZgemv) \
    X(CLBlastSgemm) X(CLBlastDgemm) X(CLBlastCgemm) X(CLBlastZgemm) \
    X(CLBlastSgemmStridedBatched) X(CLBlastDgemmStridedBatched) \
    X(CLBlastCgemmStridedBatched) X(CLBlastZgemmStridedBatched)
// clang-format on

static struct { SYMBOLS(GA_SYMBOL_FIELD) } blas;
static ga_library library = {GA_LIBRARY("libclblast.so.1", blas, SYMBOLS),
                             .remedy = "install CLBlast (libclblast1)"};

// From a size that depends on the device, but is no less than this, the batched routine may ignore offsets
// and steps.
enum { SMALL_PRODUCT = 64 * 64 * 64 };
// Larger products work on copies, whose lengths are padded to a tile. No device's is larger than this.
enum { TILE = 128 };
dim_t ga_clblast_most_copied = INT32_MAX;

// A scalar as each of the routines takes it.
typedef union {
    ga_value value;
    float S;
    double D;
    cl_float2 C;
    cl_double2 Z;
} scalar;

// Calls the routine for a type; ARGUMENTS gets that type's letter.
#define BY_TYPE(type, routine, ARGUMENTS)                                                                    \
    ((type) == f32   ? blas.CLBlastS##routine(ARGUMENTS(S))                                                  \
     : (type) == f64 ? blas.CLBlastD##routine(ARGUMENTS(D))                                                  \
     : (type) == c32 ? blas.CLBlastC##routine(ARGUMENTS(C))                                                  \
                     : blas.CLBlastZ##routine(ARGUMENTS(Z)))

static CLBlastTranspose operation(af_mat_prop op) {
    return op == AF_MAT_NONE    ? CLBlastTransposeNo
           : op == AF_MAT_TRANS ? CLBlastTransposeYes
                                : CLBlastTransposeConjugate;
}

static CLBlastStatusCode times_vector(cl_command_queue queue, const ga_job *job) {
    const ga_gemm_shape *g = &job->gemm;
    const ga_operand *a = &job->in[0], *x = &job->in[1], *y = &job->out;
    scalar alpha = {g->alpha}, beta = {g->beta};
    size_t size = ga_size(y->type);
    // GEMV reads its output even then.
    if (ga_is_zero(y->type, g->beta) && !GA_CL(clEnqueueFillBuffer, queue, y->memory, &(cl_uint){0},
                                               sizeof(cl_uint), y->offset * size, g->m * size, 0, NULL, NULL))
        return CLBlastSuccess;
    bool plain = g->ops[0] == AF_MAT_NONE;
#define GEMV(letter)                                                                                         \
    CLBlastLayoutColMajor, operation(g->ops[0]), plain ? g->m : g->k, plain ? g->k : g->m, alpha.letter,     \
        a->memory, a->offset, g->leads[0], x->memory, x->offset, 1, beta.letter, y->memory, y->offset, 1,    \
        &queue, NULL
    return BY_TYPE(y->type, gemv, GEMV);
}

static CLBlastStatusCode all_at_once(cl_command_queue queue, const ga_job *job) {
    const ga_gemm_shape *g = &job->gemm;
    const ga_operand *a = &job->in[0], *b = &job->in[1], *c = &job->out;
    scalar alpha = {g->alpha}, beta = {g->beta};
#define BATCH(letter)                                                                                        \
    CLBlastLayoutColMajor, operation(g->ops[0]), operation(g->ops[1]), g->m, g->n, g->k, alpha.letter,       \
        a->memory, a->offset, g->leads[0], g->steps[0], b->memory, b->offset, g->leads[1], g->steps[1],      \
        beta.letter, c->memory, c->offset, g->out_lead, g->out_step, g->batch, &queue, NULL
    return BY_TYPE(c->type, gemmStridedBatched, BATCH);
}

static CLBlastStatusCode just_one(cl_command_queue queue, const ga_job *job) {
    const ga_gemm_shape *g = &job->gemm;
    const ga_operand *a = &job->in[0], *b = &job->in[1], *c = &job->out;
    scalar alpha = {g->alpha}, beta = {g->beta};
#define GEMM(letter)                                                                                         \
    CLBlastLayoutColMajor, operation(g->ops[0]), operation(g->ops[1]), g->m, g->n, g->k, alpha.letter,       \
        a->memory, a->offset, g->leads[0], b->memory, b->offset, g->leads[1], beta.letter, c->memory,        \
        c->offset, g->out_lead, &queue, NULL
    return BY_TYPE(c->type, gemm, GEMM);
}

static bool is_small(const ga_gemm_shape *g) { return g->m * g->n * g->k < SMALL_PRODUCT; }

// The most elements that CLBlast's copies of a product's three matrices take.
typedef struct {
    dim_t largest, total;
} copies;

static copies copies_of(const ga_gemm_shape *g) {
    dim_t m = ga_div_up(g->m, TILE) * TILE, n = ga_div_up(g->n, TILE) * TILE,
          k = ga_div_up(g->k, TILE) * TILE;
    return (copies){ga_max(m * n, ga_max(m, n) * k), m * n + (m + n) * k};
}

// Cuts a product across its longest length, and returns the second half.
static ga_job halve(ga_job *first) {
    ga_job second = *first;
    ga_gemm_shape *g = &first->gemm;
    bool plain_a = g->ops[0] == AF_MAT_NONE, plain_b = g->ops[1] == AF_MAT_NONE;
    if (g->m >= g->n && g->m >= g->k) {
        g->m /= 2;
        second.gemm.m -= g->m;
        second.in[0].offset += g->m * (plain_a ? 1 : g->leads[0]);
        second.out.offset += g->m;
    } else if (g->n >= g->k) {
        g->n /= 2;
        second.gemm.n -= g->n;
        second.in[1].offset += g->n * (plain_b ? g->leads[1] : 1);
        second.out.offset += g->n * g->out_lead;
    } else {
        g->k /= 2;
        second.gemm.k -= g->k;
        second.in[0].offset += g->k * (plain_a ? g->leads[0] : 1);
        second.in[1].offset += g->k * (plain_b ? 1 : g->leads[1]);
        second.gemm.beta = ga_value_from(first->out.type, 1, 0);
    }
    return second;
}

// One product, whose copies share a buffer. Sets `begun` once a part has been queued.
static CLBlastStatusCode in_parts(cl_command_queue queue, ga_job job, bool *begun) {
    if (copies_of(&job.gemm).total > ga_clblast_most_copied) {
        ga_job second = halve(&job);
        CLBlastStatusCode status = in_parts(queue, job, begun);
        return status ? status : in_parts(queue, second, begun);
    }
    CLBlastStatusCode status = is_small(&job.gemm) ? all_at_once(queue, &job) : just_one(queue, &job);
    *begun |= !status;
    return status;
}

static CLBlastStatusCode one_by_one(cl_command_queue queue, const ga_job *job, bool *begun) {
    ga_job one = *job;
    one.gemm.batch = 1;
    CLBlastStatusCode status = CLBlastSuccess;
    for (dim_t i = 0; i < job->gemm.batch && !status; i++) {
        status = in_parts(queue, one, begun);
        one.in[0].offset += one.gemm.steps[0];
        one.in[1].offset += one.gemm.steps[1];
        one.out.offset += one.gemm.out_step;
    }
    return status;
}

static size_t gemm(void *opaque, const ga_job *job) {
    ga_opencl_stream *stream = opaque;
    const ga_gemm_shape *g = &job->gemm;
    const dim_t offsets[] = {job->in[0].offset, job->in[1].offset, job->out.offset};
    const dim_t steps[] = {g->steps[0], g->steps[1], g->out_step};
    const dim_t sizes[] = {g->leads[0] * (g->ops[0] == AF_MAT_NONE ? g->k : g->m),
                           g->leads[1] * (g->ops[1] == AF_MAT_NONE ? g->n : g->k), g->out_lead * g->n};
    bool packed = true;
    for (int i = 0; i < GA_LENGTH(sizes); i++) {
        // Its kernels count elements in an int.
        if (!ga_check(offsets[i] + steps[i] * (g->batch - 1) + sizes[i] <= INT32_MAX, AF_ERR_SIZE,
                      "CLBlast reaches only the first 2^31 - 1 elements of a buffer"))
            return 0;
        packed = packed && !offsets[i] && (g->batch == 1 || steps[i] == sizes[i]);
    }
    CLBlastStatusCode status = CLBlastSuccess;
    bool begun = false;
    if (g->n == 1 && g->batch == 1 && g->ops[1] == AF_MAT_NONE)
        status = times_vector(stream->queue, job);
    else if (is_small(g) || (packed && copies_of(g).largest <= ga_clblast_most_copied / g->batch))
        status = all_at_once(stream->queue, job);
    else
        status = one_by_one(stream->queue, job, &begun);
    // A lack of memory has the job tried again, which would add the finished parts to the output twice.
    if (status && begun && !ga_is_zero(job->out.type, g->beta))
        ga_fail(AF_ERR_RUNTIME, "CLBlast gave error %d part of the way through a product", status);
    // Its codes include OpenCL's.
    ga_opencl_check(status, "CLBlast");
    ga_opencl_watch(stream);
    return 0;
}

size_t ga_clblast_gemm(void *stream, const ga_job *job) {
    return ga_library_run(&library, gemm, stream, job);
}
