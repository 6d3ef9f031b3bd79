// Times whole programs that never call af_eval. bench/peers.py has the same loops for CuPy and SciPy.

#include "heat.h"
#include "timing.h"

enum { SIDE = 2000, POISSON_ITERATIONS = 50, FILE_ITERATIONS = 1000, HEAT_STEPS = 1000, RUNS = 3 };
#define TOLERANCE 1e-10 // of the residual's norm, relative to b's

typedef struct {
    af_array A, diagonal, b; // of conjugate gradients
    af_array plate;          // of the heat equation
    int limit;
} problem;

typedef struct {
    double figure; // the relative residual or the highest temperature; NaN if the program's check fails
    int steps;
} answer;

static double dot(af_array a, af_array b) { return afx_dot_all(a, b, AF_MAT_NONE, AF_MAT_NONE); }
static double norm(af_array a) { return sqrt(dot(a, a)); }
static af_array times(af_array A, af_array x) { return afx_matmul(A, x, AF_MAT_NONE, AF_MAT_NONE); }

// Ends the solver's scope.
static answer checked(const problem *in, af_array x, af_array r, int steps) {
    double scale = norm(in->b), residual = norm(afx_sub(in->b, times(in->A, x))) / scale;
    // Rounding lets the true residual drift a little from the one that the iteration tracks.
    bool right = fabs(residual - norm(r) / scale) < 100 * TOLERANCE;
    afx_end();
    return (answer){right ? residual : NAN, steps};
}

// The loop of examples/cg.c.
static answer solve(const problem *in) {
    afx_begin();
    af_array x = afx_constant(0, afx_dims(afx_get_elements(in->b)), f64), r = in->b;
    af_array p = afx_div(r, in->diagonal);
    double rz = dot(r, p), scale = norm(in->b);
    int steps = 0;
    for (; steps < in->limit && norm(r) > TOLERANCE * scale; steps++) {
        af_array Ap = times(in->A, p);
        double alpha = rz / dot(p, Ap);
        x = afx_add(x, afx_mul(alpha, p));
        r = afx_sub(r, afx_mul(alpha, Ap));
        af_array z = afx_div(r, in->diagonal);
        double previous = rz;
        rz = dot(r, z);
        p = afx_add(z, afx_mul(rz / previous, p));
        afx_carry(x, r, p);
    }
    return checked(in, x, r, steps);
}

// The same, with one iteration as a recorded function. Its numbers are arrays, and the host reads only one.
enum { X, R, P, RZ, NORM, STATE };
static af_array inner(af_array a, af_array b) { return afx_dot(a, b, AF_MAT_NONE, AF_MAT_NONE); }

static af_err iteration(af_array *out, const af_array *in, void *system) {
    af_array Ap = times(((const problem *)system)->A, in[P]), alpha = afx_div(in[RZ], inner(in[P], Ap));
    out[X] = afx_add(in[X], afx_mul(alpha, in[P]));
    out[R] = afx_sub(in[R], afx_mul(alpha, Ap));
    af_array z = afx_div(out[R], ((const problem *)system)->diagonal);
    out[RZ] = inner(out[R], z);
    out[P] = afx_add(z, afx_mul(afx_div(out[RZ], in[RZ]), in[P]));
    out[NORM] = afx_sqrt(inner(out[R], out[R]));
    return AF_SUCCESS;
}

static answer solve_recorded(const problem *in) {
    afx_function step = NULL;
    afx_begin();
    afx_check(afx_create_function(&step, iteration, (void *)in, STATE, STATE));
    af_array p = afx_div(in->b, in->diagonal);
    af_array state[] = {afx_mul(0, p), afx_copy_array(in->b), p, inner(in->b, p),
                        afx_sqrt(inner(in->b, in->b))};
    double scale = norm(in->b), left = scale;
    int steps = 0;
    for (; steps < in->limit && left > TOLERANCE * scale && afx_check(afx_call(step, state, STATE, state));
         steps++)
        afx_get_scalar(&left, state[NORM]);
    afx_check(afx_release_function(step));
    return checked(in, state[X], state[R], steps);
}

static answer cool(const problem *in) {
    afx_begin();
    af_array u = in->plate;
    for (int step = 0; step < in->limit; step++) {
        u = heat_step(u);
        afx_carry(u);
    }
    double highest = afx_max_all(u);
    bool conserved = fabs(afx_sum_all(u) / afx_sum_all(in->plate) - 1) < 1e-4;
    afx_end();
    return (answer){conserved ? highest : NAN, in->limit};
}

// A x = A * ones
static problem system_of(af_array A, af_array diagonal, int limit) {
    af_array ones = afx_constant(1, afx_dims(afx_get_elements(diagonal)), f64);
    return (problem){.A = A, .diagonal = afx_eval(diagonal), .b = afx_eval(times(A, ones)), .limit = limit};
}

static problem from_file(const char *path) {
    af_array A = NULL;
    A = afx_take(afx_read_mtx(&A, path, f64), &A);
    if (!afx_is_sparse(A)) A = afx_create_sparse_array_from_dense(A, AF_STORAGE_CSR);
    af_array entries = afx_sparse_convert_to(A, AF_STORAGE_COO);
    af_array on_diagonal = afx_eq(afx_sparse_get_row_idx(entries), afx_sparse_get_col_idx(entries));
    af_array diagonal = afx_lookup(afx_sparse_get_values(entries), afx_where(on_diagonal), 0);
    return system_of(A, diagonal, FILE_ITERATIONS);
}

// The five-point Laplacian on a square grid.
static problem poisson(void) {
    enum { ROWS = SIDE * SIDE };
    static int starts[ROWS + 1], columns[5 * ROWS];
    static double values[5 * ROWS], diagonal[ROWS];
    int count = 0;
    for (int row = 0; row < ROWS; row++) {
        const int column[] = {row - SIDE, row - 1, row, row + 1, row + SIDE};
        const bool on_grid[] = {row >= SIDE, row % SIDE > 0, true, row % SIDE < SIDE - 1, row < ROWS - SIDE};
        diagonal[row] = 4;
        for (int k = 0; k < 5; k++) {
            if (!on_grid[k]) continue;
            columns[count] = column[k];
            values[count++] = column[k] == row ? diagonal[row] : -1;
        }
        starts[row + 1] = count;
    }
    af_array A = afx_create_sparse_array_from_ptr(ROWS, ROWS, count, values, starts, columns, f64,
                                                  AF_STORAGE_CSR, afHost);
    return system_of(A, afx_create_array(diagonal, afx_dims(ROWS), f64), POISSON_ITERATIONS);
}

static problem hot_disc(dim_t side) {
    af_array x = afx_sub(afx_range(afx_dims(side, side), 0, f32), side / 2);
    af_array y = afx_sub(afx_range(afx_dims(side, side), 1, f32), side / 2);
    af_array inside = afx_lt(afx_add(afx_mul(x, x), afx_mul(y, y)), 400);
    // On a background of 0, the edge of the warmth would be subnormal numbers, which slow some CPUs.
    return (problem){.plate = afx_eval(afx_select(inside, 100.0f, 1.0f)), .limit = HEAT_STEPS};
}

// Prints the median of the runs after the first, and returns whether the answer is right.
static bool measure(const char *name, answer (*program)(const problem *), const problem *in) {
    double elapsed[RUNS + 1], before = 0;
    answer out = {NAN, 0};
    for (int run = 0; run <= RUNS; run++) {
        afx_check(af_sync(-1));
        before = launches();
        double begun = seconds();
        out = program(in);
        elapsed[run] = seconds() - begun;
    }
    qsort(elapsed + 1, RUNS, sizeof *elapsed, compare_times);
    bool right = out.steps && !isnan(out.figure);
    if (!afx_error())
        printf("%-14s %12.2f %9.1f %8.1f %6d %12.6g %s\n", name, elapsed[1 + RUNS / 2] / out.steps * 1e6,
               elapsed[0] * 1e3, (launches() - before) / out.steps, out.steps, out.figure,
               right ? "ok" : "WRONG");
    return right;
}

static int usage(FILE *stream, int status) {
    fputs("usage: loops [--size=gpu|cpu] [--mtx=FILE] [NAME...]\n"
          "Times the named programs, or all. A result is the relative residual, or the highest temperature.\n"
          "  cg_file     up to 1,000 iterations on the file's symmetric positive definite matrix\n"
          "  cg_recorded the same, with each iteration a call of a recorded function\n"
          "  cg_poisson  50 iterations on 4 million unknowns, at either size\n"
          "  heat_loop   1,000 steps on a side of 4096 or 1024\n" SIZE_HELP,
          stream);
    return status;
}

int main(int argc, char **argv) {
    enum { CG_FILE, CG_RECORDED, CG_POISSON, HEAT_LOOP, PROGRAMS };
    static const char *const names[] = {"cg_file", "cg_recorded", "cg_poisson", "heat_loop"};
    bool chosen[PROGRAMS] = {false}, any_named = false, gpu = false, all_right = true;
    const char *size = NULL, *path = NULL;
    for (int i = 1; i < argc; i++) {
        int k = 0;
        while (k < PROGRAMS && strcmp(argv[i], names[k]) != 0) k++;
        if (k < PROGRAMS) {
            chosen[k] = any_named = true;
        } else if (is_size_option(argv[i])) {
            size = argv[i];
        } else if (!strncmp(argv[i], "--mtx=", strlen("--mtx="))) {
            path = argv[i] + strlen("--mtx=");
        } else if (is_help_option(argv[i])) {
            return usage(stdout, 0);
        } else {
            fprintf(stderr, "loops: '%s' is not a program or an option\n", argv[i]);
            return usage(stderr, 2);
        }
    }
    if ((chosen[CG_FILE] || chosen[CG_RECORDED]) && !path) {
        fputs("loops: cg_file and cg_recorded need --mtx\n", stderr);
        return 2;
    }
    if (!start("loops", size, &gpu)) return 1;
    printf("%-14s %12s %9s %8s %6s %12s\n", "name", "us/step", "first ms", "kernels", "steps", "result");
    for (int k = path ? CG_FILE : CG_POISSON; k < PROGRAMS; k++) {
        if (any_named && !chosen[k]) continue;
        afx_begin();
        problem in = k < CG_POISSON    ? from_file(path)
                     : k == CG_POISSON ? poisson()
                                       : hot_disc(gpu ? 4096 : 1024);
        all_right &= measure(names[k],
                             k == HEAT_LOOP     ? cool
                             : k == CG_RECORDED ? solve_recorded
                                                : solve,
                             &in);
        all_right &= finish("loops", names[k]);
    }
    return !all_right;
}
