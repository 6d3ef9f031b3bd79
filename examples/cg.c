// Solves A x = A * ones by Jacobi-preconditioned conjugate gradients, on each backend in turn.
// afx_cg() does the same in one call. It is written out to show a loop: there is no af_eval, since the
// library decides what to fuse and when to evaluate.

#include <gpuarray.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define TOLERANCE 1e-10 // of the residual's norm, relative to b's

static const char usage[] =
    "usage: cg [FILE.mtx]\n"
    "Solves A x = A * ones on each backend. A is a symmetric positive definite matrix in Matrix Market\n"
    "format or, with no file, a 2-D Poisson problem.\n";

static double dot(af_array a, af_array b) { return afx_dot_all(a, b, AF_MAT_NONE, AF_MAT_NONE); }
static double norm(af_array a) { return sqrt(dot(a, a)); }
static af_array times(af_array A, af_array x) { return afx_matmul(A, x, AF_MAT_NONE, AF_MAT_NONE); }

static af_array solve(af_array A, af_array diagonal, af_array b, dim_t limit, dim_t *iterations) {
    afx_begin();
    af_array x = afx_constant(0, afx_dims(afx_get_elements(b)), f64);
    af_array r = b;
    af_array p = afx_div(r, diagonal);
    double rz = dot(r, p), goal = TOLERANCE * norm(b);

    // After an error the norm is NaN, which ends the loop.
    for (*iterations = 0; *iterations < limit && norm(r) > goal; ++*iterations) {
        af_array Ap = times(A, p);
        double alpha = rz / dot(p, Ap);
        x = afx_add(x, afx_mul(alpha, p));
        r = afx_sub(r, afx_mul(alpha, Ap));
        af_array z = afx_div(r, diagonal);
        double previous = rz;
        rz = dot(r, z);
        p = afx_add(z, afx_mul(rz / previous, p));
        afx_carry(x, r, p);
    }
    return afx_return(x);
}

// The five-point Laplacian on a square grid, in compressed rows.
static af_array poisson(void) {
    enum { SIDE = 200, N = SIDE * SIDE };
    static int starts[N + 1], columns[5 * N];
    static double values[5 * N];
    int count = 0;
    for (int row = 0; row < N; row++) {
        const int column[] = {row - SIDE, row - 1, row, row + 1, row + SIDE};
        const bool on_grid[] = {row >= SIDE, row % SIDE > 0, true, row % SIDE < SIDE - 1, row < N - SIDE};
        for (int k = 0; k < 5; k++) {
            if (!on_grid[k]) continue;
            columns[count] = column[k];
            values[count++] = column[k] == row ? 4 : -1;
        }
        starts[row + 1] = count;
    }
    return afx_create_sparse_array_from_ptr(N, N, count, values, starts, columns, f64, AF_STORAGE_CSR,
                                            afHost);
}

static af_array load(const char *path) {
    af_array A = NULL;
    A = afx_take(afx_read_mtx(&A, path, f64), &A);
    return afx_is_sparse(A) ? A : afx_create_sparse_array_from_dense(A, AF_STORAGE_CSR);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Solves on the active backend and prints a line. Returns what is wrong with the problem, or null.
static const char *run(const char *backend, const char *path) {
    afx_stats before = AFX_STATS_INIT, after = AFX_STATS_INIT;
    afx_check(afx_get_stats(&before));

    af_array A = path ? load(path) : poisson();
    dim_t n = afx_length(A, 0), iterations = 0;
    if (n != afx_length(A, 1)) return "the matrix is not square";
    af_array diagonal = afx_diag_extract(A, 0);
    if (!n || !(afx_min_all(afx_mul(diagonal, afx_get(diagonal, 0))) > 0))
        return "the matrix is not definite: its diagonal has a zero or changes sign";
    af_array b = times(A, afx_constant(1, afx_dims(n), f64));

    double start = seconds();
    af_array x = solve(A, diagonal, b, 10 * n + 100, &iterations);
    double error = afx_max_all(afx_abs(afx_sub(x, 1)));
    double elapsed = seconds() - start;
    double residual = norm(afx_sub(b, times(A, x))) / norm(b);
    dim_t entries = afx_sparse_get_nnz(A);
    afx_check(afx_get_stats(&after));
    if (afx_error()) return NULL;

    printf("%-6s %lld rows, %lld entries: %lld iterations, residual %.1e, largest error %.1e, %.3f s; "
           "kernels: %llu compiled, %llu from disk\n",
           backend, (long long)n, (long long)entries, (long long)iterations, residual, error, elapsed,
           after.kernels_compiled - before.kernels_compiled, after.kernels_loaded - before.kernels_loaded);
    // Rounding lets the true residual drift from the one that the iteration tracks.
    return residual < 100 * TOLERANCE ? NULL : "no convergence; is the matrix symmetric positive definite?";
}

int main(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
        fputs(usage, help ? stdout : stderr);
        return help ? 0 : 2;
    }
    static const af_backend backends[] = {AF_BACKEND_CUDA, AF_BACKEND_OPENCL, AF_BACKEND_CPU};
    static const char *const names[] = {"CUDA", "OpenCL", "CPU"};

    setvbuf(stdout, NULL, _IOLBF, 0);
    int available = 0, status = 0;
    af_get_available_backends(&available);
    for (int i = 0; i < 3; i++) {
        if (!(available & backends[i])) {
            printf("%-6s not available; gpuarray-info says why\n", names[i]);
            continue;
        }
        afx_begin();
        afx_check(af_set_backend(backends[i]));
        const char *problem = run(names[i], argc == 2 ? argv[1] : NULL);
        if (afx_end()) problem = afx_error_message();
        if (problem) {
            fprintf(stderr, "cg: %s: %s\n", names[i], problem);
            status = 1;
        }
    }
    return status;
}
