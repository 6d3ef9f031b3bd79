// LAPACK, as OpenBLAS has it. LAPACKE is not used: it would allocate for each matrix, and print if it failed.
#include <float.h>
#include <lapack.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "backend/cpu/libraries.h"
#include "backend/cpu/openblas.h"
#include "core/call.h"
#include "core/pool.h"
#include "core/stack.h"

enum {
    LEAST_SHARED_LU = 10000, // elements, from which OpenBLAS may factor with its threads
    LU_STACK = 12 << 20,     // bytes; it then recurses, and has been seen to take 5 MiB
    LU_HEAP = 2 << 20,       // bytes that it may allocate meanwhile, and the stack's guard
};

// One matrix of a job. A routine with a workspace is first asked for its size, by an `lwork` of -1.
typedef struct {
    const ga_job *job;
    af_dtype type;
    int m, n, info;
    void *a, *more[GA_INFO], *in[2];
    void *work, *rwork;
    int *iwork, lwork, lrwork, liwork;
    const struct padded *padded;
} task;

// OpenBLAS 0.3.21's complex gemv, untransposed, reads one step past the end of its vector, which may be a
// column or a row of a matrix. Past a job's last matrix there may be no memory, so where a routine takes such
// vectors from an output, it works on a copy of that matrix with a spare column.
typedef struct padded {
    void *original, *copy;
    size_t bytes;
} padded;
enum { PADDED_OUTPUTS = 2 };

#define REAL(name, ...)                                                                                      \
    (t->type == f32 ? (void)LAPACK_s##name(__VA_ARGS__, &t->info)                                            \
                    : (void)LAPACK_d##name(__VA_ARGS__, &t->info))
#define COMPLEX(name, ...)                                                                                   \
    (t->type == c32 ? (void)LAPACK_c##name(__VA_ARGS__, &t->info)                                            \
                    : (void)LAPACK_z##name(__VA_ARGS__, &t->info))
#define EITHER(real, complex, ...)                                                                           \
    (ga_is_complex(t->type) ? COMPLEX(complex, __VA_ARGS__) : REAL(real, __VA_ARGS__))

static void getrf(task *t) { EITHER(getrf, getrf, &t->m, &t->n, t->a, &t->m, t->more[0]); }
static void potrf(task *t) { EITHER(potrf, potrf, t->job->lapack.upper ? "U" : "L", &t->n, t->a, &t->n); }

static void substitute(task *t, ga_lapack_shape how) {
    int lead = t->job->in[0].strides[1], order = t->job->in[0].dims[1];
    CBLAS_UPLO side = how.upper ? CblasUpper : CblasLower;
    CBLAS_TRANSPOSE op = ga_cblas_operation(how.op);
    CBLAS_DIAG diagonal = how.unit_diagonal ? CblasUnit : CblasNonUnit;
    ga_value one = ga_value_from(t->type, 1, 0);
    // TRSM would first copy the whole triangle, which takes longer than solving for one vector.
#define SOLVE(letter, alpha)                                                                                 \
    (t->n == 1 ? cblas_##letter##trsv(CblasColMajor, side, op, diagonal, order, t->in[0], lead, t->a, 1)     \
               : cblas_##letter##trsm(CblasColMajor, CblasLeft, side, op, diagonal, order, t->n, alpha,      \
                                      t->in[0], lead, t->a, t->m))
    t->type == f32   ? SOLVE(s, 1)
    : t->type == f64 ? SOLVE(d, 1)
    : t->type == c32 ? SOLVE(c, &one)
                     : SOLVE(z, &one);
}

static void trsm(task *t) { substitute(t, t->job->lapack); }

static inline void swap_rows_of(task *t, size_t size, bool undo) {
    const int *swaps = t->in[1];
    char *column = t->a, held[sizeof(ga_value)];
    for (int j = 0; j < t->n; j++, column += t->m * size)
        for (int step = 0; step < t->m; step++) {
            int i = undo ? t->m - 1 - step : step;
            char *here = column + i * size, *there = column + (swaps[i] - 1) * size;
            memcpy(held, here, size);
            memmove(here, there, size);
            memcpy(there, held, size);
        }
}

static inline void swap_rows(task *t, bool undo) {
    size_t size = ga_size(t->type);
    size == 4 ? swap_rows_of(t, 4, undo) : size == 8 ? swap_rows_of(t, 8, undo) : swap_rows_of(t, 16, undo);
}

// OpenBLAS's own wakes its threads for a matrix of any size.
static void getrs(task *t) {
    af_mat_prop op = t->job->lapack.op;
    const ga_lapack_shape lower = {.op = op, .unit_diagonal = true}, upper = {.op = op, .upper = true};
    if (op == AF_MAT_NONE) {
        swap_rows(t, false);
        substitute(t, lower);
        substitute(t, upper);
    } else {
        substitute(t, upper);
        substitute(t, lower);
        swap_rows(t, true);
    }
}

static void geqrf(task *t) {
    EITHER(geqrf, geqrf, &t->m, &t->n, t->a, &t->m, t->more[0], t->work, &t->lwork);
}

static void ungqr(task *t) {
    int reflectors = t->job->in[0].dims[0];
    EITHER(orgqr, ungqr, &t->m, &t->n, &reflectors, t->a, &t->m, t->in[0], t->work, &t->lwork);
}

static void unmqr(task *t) {
    int reflectors = t->job->in[0].dims[0];
    const char *op = t->job->lapack.op == AF_MAT_NONE ? "N" : t->job->lapack.op == AF_MAT_TRANS ? "T" : "C";
    EITHER(ormqr, unmqr, "L", op, &t->m, &t->n, &reflectors, t->more[0], &t->m, t->in[0], t->a, &t->m,
           t->work, &t->lwork);
}

static void gesdd(task *t) {
    const char *which = !t->job->lapack.vectors ? "N" : t->job->more[1].dims[1] == t->m ? "A" : "S";
    t->liwork = 8 * t->n;
#define SVD                                                                                                  \
    which, &t->m, &t->n, t->a, &t->m, t->more[0], t->more[1], &t->m, t->more[2], &t->n, t->work, &t->lwork
    if (!ga_is_complex(t->type)) {
        REAL(gesdd, SVD, t->iwork);
        return;
    }
    // A matrix over twice as tall as wide is first reduced to a square.
    dim_t n = t->n, m = ga_min(t->m, 2 * n);
    t->lrwork = ga_min(*which == 'N' ? 7 * n : n * ga_max(5 * n + 5, 2 * m + 2 * n + 1), INT_MAX);
    COMPLEX(gesdd, SVD, t->rwork, t->iwork);
}

static void heevd(task *t) {
    bool vectors = t->job->lapack.vectors;
    t->liwork = 3 + 5 * t->n;
#define EIGEN vectors ? "V" : "N", "L", &t->n, t->a, &t->n, t->more[0], t->work, &t->lwork
    if (!ga_is_complex(t->type)) {
        REAL(syevd, EIGEN, t->iwork, &t->liwork);
        return;
    }
    t->lrwork = vectors ? 1 + t->n * (5 + 2 * t->n) : t->n;
    COMPLEX(heevd, EIGEN, t->rwork, &t->lrwork, t->iwork, &t->liwork);
}

static void geev(task *t) {
    t->lrwork = 2 * t->n;
#define MATRIX "N", t->job->lapack.vectors ? "V" : "N", &t->n, t->a, &t->n
#define VECTORS NULL, &t->n, t->more[1], &t->n, t->work, &t->lwork
    if (ga_is_complex(t->type)) {
        COMPLEX(geev, MATRIX, t->more[0], VECTORS, t->rwork);
        return;
    }
    size_t size = ga_size(t->type), n = t->lwork < 0 ? 0 : t->n;
    char *parts = t->rwork, *values = t->more[0];
    REAL(geev, MATRIX, t->rwork, (void *)(parts + n * size), VECTORS);
    for (size_t i = 0; i < 2 * n; i++) memcpy(values + i * size, parts + (i / 2 + i % 2 * n) * size, size);
}

static const struct {
    void (*run)(task *t);
    bool workspace;
} routines[GA_LAPACK_ROUTINES] = {
    [GA_GETRF] = {getrf, false}, [GA_GETRS] = {getrs, false}, [GA_TRSM] = {trsm, false},
    [GA_POTRF] = {potrf, false}, [GA_GEQRF] = {geqrf, true},  [GA_UNGQR] = {ungqr, true},
    [GA_UNMQR] = {unmqr, true},  [GA_GESVD] = {gesdd, true},  [GA_HEEVD] = {heevd, true},
    [GA_GEEV] = {geev, true},
};

static void select_matrix(task *t, dim_t i) {
    t->a = ga_matrix_address(&t->job->out, i);
    for (int j = 0; j < GA_LENGTH(t->more); j++) t->more[j] = ga_matrix_address(&t->job->more[j], i);
    for (int j = 0; j < GA_LENGTH(t->in); j++) t->in[j] = ga_matrix_address(&t->job->in[j], i);
}

// A negative info is the place of an argument that the routine refused, doing nothing.
static bool check_info(const task *t) {
    return ga_check(t->info >= 0, AF_ERR_INTERNAL, "LAPACK refused its argument %d for a matrix of %d x %d",
                    -t->info, t->m, t->n);
}

static void make_workspace(task *t) {
    ga_value answers[3] = {0};
    task query = *t;
    query.work = &answers[0];
    query.rwork = &answers[1];
    query.iwork = &answers[2].s32;
    query.lwork = -1;
    select_matrix(&query, 0);
    routines[t->job->lapack.routine].run(&query);
    af_dtype part = ga_types[t->type].part;
    // A float may have rounded the size down.
    double length = (part == f32 ? answers[0].f32 * (1. + FLT_EPSILON) : answers[0].f64) + 1;
    if (!check_info(&query) ||
        !ga_check(length >= 1 && length <= INT_MAX, AF_ERR_SIZE, "the matrix is too large for LAPACK"))
        return;
    t->lwork = (int)length;
    // The workspace holds matrices too, so it has the spare column that `padded` explains.
    size_t spare = ga_is_complex(t->type) ? ga_max(t->m, t->n) : 0;
    t->work = ga_scratch((t->lwork + spare) * ga_size(t->type));
    t->rwork = ga_scratch(query.lrwork * ga_size(part));
    t->iwork = ga_scratch(query.liwork * sizeof(int));
}

static padded padded_copy(const ga_operand *x) {
    size_t column = x->dims[0] * ga_size(x->type), bytes = column * x->dims[1];
    return (padded){ga_matrix_address(x, x->dims[2] - 1), ga_scratch(bytes + column), bytes};
}

// U is left out: its reflectors are applied from the left, by a transposed gemv.
static void find_padding(padded copies[PADDED_OUTPUTS], const ga_job *job) {
    ga_lapack_routine routine = job->lapack.routine;
    if (!ga_is_complex(job->out.type)) return;
    bool solves_vector = (routine == GA_GETRS || routine == GA_TRSM) && job->out.dims[1] == 1;
    if (solves_vector || routine == GA_GESVD || routine == GA_HEEVD || routine == GA_GEEV)
        copies[0] = padded_copy(&job->out);
    if (job->lapack.vectors && routine != GA_HEEVD)
        copies[1] = padded_copy(&job->more[routine == GA_GESVD ? 2 : 1]);
}

static void run_last_matrix(task *t) {
    void **outputs[PADDED_OUTPUTS] = {&t->a, &t->more[t->job->lapack.routine == GA_GESVD ? 2 : 1]};
    const padded *copies = t->padded;
    for (int i = 0; i < PADDED_OUTPUTS; i++)
        if (copies[i].copy) *outputs[i] = memcpy(copies[i].copy, copies[i].original, copies[i].bytes);
    routines[t->job->lapack.routine].run(t);
    for (int i = 0; i < PADDED_OUTPUTS; i++)
        if (copies[i].copy) memcpy(copies[i].original, copies[i].copy, copies[i].bytes);
}

static void run_matrices(void *tasks, int share, dim_t from, dim_t to) {
    task t = ((task *)tasks)[share];
    int *info = ga_address(&t.job->more[GA_INFO]);
    for (dim_t i = from; i < to && t.info >= 0; i++) {
        select_matrix(&t, i);
        (i == t.job->out.dims[2] - 1 ? run_last_matrix : routines[t.job->lapack.routine].run)(&t);
        info[i] = t.info;
    }
    ((task *)tasks)[share].info = t.info;
}

static void run_job(void *t) { run_matrices(t, 0, 0, ((task *)t)->job->out.dims[2]); }

// Callers take turns here, since inside OpenBLAS they would spin, on the very cores that its threads need.
static void run_shared_lu(task *t) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    // The stack may have to be mapped first.
    if (!ga_need_room(GA_OWN_STACK + LU_HEAP, "OpenBLAS")) return;
    pthread_mutex_lock(&turn);
    ga_with_stack(LU_STACK, run_job, t);
    pthread_mutex_unlock(&turn);
}

size_t ga_openblas_lapack(void *stream, const ga_job *job) {
    (void)stream;
    ga_lapack_routine routine = job->lapack.routine;
    padded copies[PADDED_OUTPUTS] = {0};
    find_padding(copies, job);
    task tasks[GA_OPENBLAS_SHARES] = {
        {.job = job, .padded = copies, .type = job->out.type, .m = job->out.dims[0], .n = job->out.dims[1]}};
    dim_t elements = job->out.dims[0] * job->out.dims[1], batch = job->out.dims[2];
    int shares = ga_openblas_shares(batch, job->out.dims[0], job->out.dims[1], job->out.dims[0]);
    ga_openblas_enter();
    for (int i = 0; i < shares; i++) {
        tasks[i] = tasks[0];
        if (routines[routine].workspace) make_workspace(&tasks[i]);
    }
    if (routine == GA_GETRF && elements >= LEAST_SHARED_LU && openblas_get_num_threads() > 1)
        run_shared_lu(tasks);
    else if (!ga_failed())
        ga_openblas_run(shares, batch, run_matrices, tasks);
    ga_openblas_leave();
    for (int i = 0; i < shares; i++) check_info(&tasks[i]);
    return 0;
}
