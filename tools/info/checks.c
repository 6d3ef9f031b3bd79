#include "checks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    VALUES = 251, // the input's elements are from 0 to one less than this prime
    ORDER = 64,   // of the linear system: too large for the kernels that solve small ones
};
// Rounding in f32 stays far below this, and a wrong kernel does not.
#define ROUNDING 1e-5

static af_array arithmetic(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[i] = in[i] > 100 ? in[i] * in[i] + 3 : in[i] / 4;
    return afx_select(afx_gt(x, 100), afx_add(afx_mul(x, x), 3), afx_div(x, 4));
}

static af_array integers(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[i] = ((int)in[i] + 100) % 256 * 0.5;
    return afx_mul(afx_add(afx_cast(x, u8), 100), 0.5);
}

static af_array functions(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[i] = sin((double)in[i]) + log1p((double)in[i]);
    return afx_add(afx_sin(x), afx_log1p(x));
}

// In f32 the first sum would lose x.
static af_array doubles(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[i] = in[i];
    return afx_sub(afx_add(afx_cast(x, f64), 0x1p40), 0x1p40);
}

static af_array complex_numbers(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[i] = 2 * in[i] * (in[i] + 1);
    af_array z = afx_eval(afx_cplx2(x, afx_add(x, 1)));
    return afx_imag(afx_eval(afx_mul(z, z)));
}

static af_array transpose(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[i % ROWS * COLUMNS + i / ROWS] = in[i];
    return afx_transpose(x, false);
}

static af_array sums(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) {
        expected[i % ROWS] += in[i];
        expected[ROWS] += in[i];
    }
    af_array rows = afx_eval(afx_sum(x, 1));
    return afx_join(0, rows, afx_eval(afx_sum_all_array(x)));
}

// The first of equal maxima.
static af_array search(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) {
        int column = i / ROWS;
        if (in[i] > in[column * ROWS + (int)expected[column]]) expected[column] = i % ROWS;
    }
    return afx_imax(x, 0).second;
}

static af_array scan(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[i] = (i ? expected[i - 1] : 0) + in[i];
    return afx_accum(afx_flat(x), 0);
}

static int compare(const void *a, const void *b) { return (int)(*(const double *)a - *(const double *)b); }

static af_array sort(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[i] = in[i];
    qsort(expected, ELEMENTS, sizeof *expected, compare);
    return afx_sort(afx_flat(x), 0, true);
}

static af_array histogram(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) expected[(int)in[i]]++;
    return afx_histogram(x, VALUES, -0.5, VALUES - 0.5);
}

static af_array product(af_array x, const float *in, double *expected) {
    for (int i = 0; i < COLUMNS * COLUMNS; i++)
        for (int k = 0; k < ROWS; k++) expected[i] += in[i % COLUMNS * ROWS + k] * in[i / COLUMNS * ROWS + k];
    return afx_matmul(x, x, AF_MAT_TRANS, AF_MAT_NONE);
}

static af_array sparse_product(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ELEMENTS; i++) {
        int column = i / ROWS;
        expected[i % ROWS] += (double)in[i] * column;
    }
    af_array matrix = afx_create_sparse_array_from_dense(x, AF_STORAGE_CSR);
    return afx_matmul(matrix, afx_range(afx_dims(COLUMNS), 0, f32), AF_MAT_NONE, AF_MAT_NONE);
}

// The diagonal outweighs the rest of its row, so the system is well conditioned.
static af_array solve(af_array x, const float *in, double *expected) {
    for (int i = 0; i < ORDER; i++) expected[i] = in[i];
    af_seq first = af_make_seq(0, ORDER - 1, 1);
    af_array a = afx_add(afx_index(x, afx_seqs(first, first)),
                         afx_mul(afx_identity(afx_dims(ORDER, ORDER), f32), ORDER * VALUES));
    af_array b = afx_matmul(a, afx_create_array(in, afx_dims(ORDER), f32), AF_MAT_NONE, AF_MAT_NONE);
    return afx_solve(a, b, AF_MAT_NONE);
}

static af_array fft(af_array x, const float *in, double *expected) {
    for (int k = 0; k < ROWS; k++)
        for (int i = 0; i < ROWS; i++) expected[k] -= in[i] * sin(2 * M_PI * i * k / ROWS);
    return afx_imag(afx_fft(afx_index(x, afx_seqs(af_span, af_make_seq(0, 0, 1))), 1, 0));
}

const check checks[] = {
    {.name = "arithmetic", .run = arithmetic},
    {.name = "integers", .run = integers},
    {.name = "functions", .run = functions, .tolerance = ROUNDING},
    {.name = "doubles", .run = doubles, .needs_doubles = true},
    {.name = "complex numbers", .run = complex_numbers},
    {.name = "transpose", .run = transpose},
    {.name = "sums", .run = sums},
    {.name = "search", .run = search},
    {.name = "scan", .run = scan},
    {.name = "sort", .run = sort},
    {.name = "histogram", .run = histogram},
    {.name = "matrix product", .run = product},
    {.name = "sparse product", .run = sparse_product},
    {.name = "linear system", .run = solve, .tolerance = ROUNDING},
    {.name = "FFT", .run = fft, .tolerance = ROUNDING},
    {0},
};

bool run_check(const check *c, char *fault, size_t fault_bytes) {
    static float in[ELEMENTS], got[ELEMENTS];
    static double expected[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++) in[i] = (float)((i * i + i / ROWS) % VALUES), expected[i] = got[i] = 0;

    afx_begin();
    af_array result = afx_cast(c->run(afx_create_array(in, afx_dims(ROWS, COLUMNS), f32), in, expected), f32);
    dim_t count = afx_get_elements(result);
    if (count <= ELEMENTS) afx_get_data_ptr(got, result);
    if (afx_end()) {
        snprintf(fault, fault_bytes, "%s", afx_error_message());
        return false;
    }

    // Past the result both are 0, so one of the wrong size fails too.
    double largest = 0;
    for (int i = 0; i < ELEMENTS; i++) largest = fmax(largest, fabs(expected[i]));
    for (int i = 0; i < ELEMENTS; i++) {
        if (fabs(got[i] - expected[i]) <= c->tolerance * largest) continue;
        snprintf(fault, fault_bytes, "element %d of %lld is %.9g; expected %.9g", i, count, got[i],
                 expected[i]);
        return false;
    }
    return true;
}
