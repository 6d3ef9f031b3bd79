// The harness of the whole-program benchmarks; harness.py is its twin for the peers. A workload file includes
// this first, then has its workloads, a table of them, and a main that calls BENCH.
//   programs_NAME [small|medium|full] [workload] [recorded]
// With "recorded", the step is a recorded function. The constants are among its inputs, as they are the
// peers' arguments: what a step computed from captured arrays alone would be computed only once.
// "check" is the mean square of the first state array after 3 steps, or its value if it has one element.
// Shapes are the reverse of Python's. sci.c and kinds.c must also be valid C++, for programs_NAME_plain.
#pragma once
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__cplusplus) && !defined(WITH_CPP_LAYER)
#include "plain.hpp"
#else
#include <gpuarray.h>
#endif

#define add afx_add
#define sub afx_sub
#define mul afx_mul
#define dvd afx_div
// Python's a:b, with b == 0 for "to the end"; AT(i) is i:i+1.
#define R(a, b) af_make_seq(a, (b)-1, 1)
#define AT(i) af_make_seq(i, i, 1)
#define ALL af_span
#define MID R(1, -1)
#define HI R(2, 0)
#define LO R(0, -2)
#define GET(a, ...) afx_index(a, afx_seqs(__VA_ARGS__))
#define SET(a, value, ...) afx_assign_seq(a, afx_seqs(__VA_ARGS__), value)
#define SCATTER(a, ...) afx_check(afx_scatter(&(a), a, __VA_ARGS__))
#define SQ(a) afx_pow(a, 2)

// By the size in argv. Medium is for a CPU: about a sixteenth of the full elements.
#define SIZE(small, medium, full) by_size(small, medium, full)

// A row of the table: name_step, after init_init.
#define WORK(name, init)                                                                                     \
    { #name, init##_init, name##_step }
#define BENCH(works, argc, argv) bench(works, sizeof works / sizeof *works, argc, argv)
typedef struct {
    const char *name;
    void (*init)(void), (*step)(void);
} workload;

static enum { SMALL, MEDIUM, FULL } size;
static int tick; // the step's number
static dim_t n;
static af_array s[4], k[8]; // the state, and constants; these handles are ours
__attribute__((
    unused)) static af_array ticks; // in a recorded step, `tick` as an array, since a C number would freeze

static inline dim_t by_size(dim_t small, dim_t medium, dim_t full) {
    const dim_t lengths[] = {small, medium, full};
    return lengths[size];
}
static inline af_array noise(unsigned seed, unsigned rank, const dim_t *dims) { // in [0, 1), as in harness.py
    size_t count = 1;
    for (unsigned i = 0; i < rank; i++) count *= dims[i];
    float *host = (float *)malloc(count * sizeof *host);
    if (!host) exit(2);
    for (size_t i = 0; i < count; i++) {
        uint32_t h = (uint32_t)i + seed * 0x9e3779b9u;
        h = (h ^ h >> 16) * 0x7feb352du, h = (h ^ h >> 15) * 0x846ca68bu, h ^= h >> 16;
        host[i] = (float)(h >> 8) / 16777216.0f;
    }
    af_array a = afx_create_array(host, rank, dims, f32);
    free(host);
    return a;
}
static inline void put(af_array *slot, af_array value) {
    af_array kept = afx_keep(value);
    if (*slot) af_release_array(*slot);
    *slot = kept;
}
static inline af_array fill(double value, dim_t a, dim_t b) {
    return afx_constant(value, afx_dims(a, b), f32);
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}
static afx_stats stats(void) {
    afx_stats st = AFX_STATS_INIT;
    afx_get_stats(&st);
    return st;
}

#ifndef __cplusplus
static afx_function recorded;
static af_array clock_array;

// The arrays of a call: the state, the clock, which are updated, and then the constants.
enum { CLOCK = 4, UPDATED, ARRAYS = UPDATED + 8 };
static af_array *array_at(int j) { return j < CLOCK ? s + j : j == CLOCK ? &clock_array : k + j - UPDATED; }

static af_err recorded_body(af_array *out, const af_array *in, void *work) {
    af_array outside[ARRAYS];
    for (int j = 0; j < ARRAYS; j++) outside[j] = *array_at(j), *array_at(j) = in[j];
    ticks = in[CLOCK];
    ((const workload *)work)->step();
    clock_array = add(ticks, 1);
    for (int j = 0; j < UPDATED; j++) out[j] = *array_at(j);
    for (int j = 0; j < ARRAYS; j++) *array_at(j) = outside[j];
    return AF_SUCCESS;
}
static void recorded_step(void) {
    af_array arrays[ARRAYS];
    for (int j = 0; j < ARRAYS; j++) arrays[j] = *array_at(j);
    afx_check(afx_call(recorded, arrays, ARRAYS, arrays));
}
static workload as_recorded(const workload *work) {
    for (int j = 0; j < ARRAYS; j++)
        if (!*array_at(j)) put(array_at(j), fill(0, 1, 1));
    put(&clock_array, fill(0, 1, 1));
    afx_check(afx_release_function(recorded));
    afx_check(afx_create_function(&recorded, recorded_body, (void *)work, ARRAYS, UPDATED));
    return (workload){work->name, work->init, recorded_step};
}
#endif

static double run(void (*step)(void), int steps) { // seconds a step
    double start = now();
    for (int i = 0; i < steps && !afx_error(); i++, tick++) {
        afx_begin();
        step();
        afx_end();
        for (int j = 0; j < 4; j++)
            if (s[j]) afx_eval(s[j]);
    }
    afx_check(af_sync(-1));
    return (now() - start) / steps;
}
static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int bench(const workload *works, size_t count, int argc, char **argv) {
    const char *asked = argc > 1 ? argv[1] : "full";
    size = !strcmp(asked, "small") ? SMALL : !strcmp(asked, "medium") ? MEDIUM : FULL;
    if ((size == FULL && strcmp(asked, "full")) || (argc > 3 && strcmp(argv[3], "recorded"))) {
        fprintf(stderr, "usage: %s [small|medium|full] [workload] [recorded]\n", argv[0]);
        return 2;
    }
    int failed = 0;
    for (size_t w = 0; w < count; w++) {
        if (argc > 2 && strcmp(argv[2], works[w].name)) continue;
        af_array *slots[12];
        for (int j = 0; j < 12; j++) slots[j] = j < 4 ? s + j : k + j - 4;
        tick = 0;
        afx_begin();
        afx_begin();
        workload work = works[w];
        work.init();
#ifndef __cplusplus
        if (argc > 3) work = as_recorded(&works[w]);
#endif
        afx_end();
        for (int j = 0; j < 12; j++)
            if (*slots[j]) afx_eval(*slots[j]);
        afx_check(af_sync(-1));
        afx_stats a = stats();
        double first = run(work.step, 1);
        run(work.step, 1);
        double warm = run(work.step, 1), times[5];
        afx_stats b = stats();
        afx_begin();
        double check =
            afx_get_elements(s[0]) == 1 ? afx_value(s[0]) : afx_mean_all(SQ(afx_cast(afx_abs(s[0]), f64)));
        afx_end();
        int steps = warm > 0.1 ? 1 : warm > 0.01 ? 3 : 10;
        afx_stats c = stats();
        for (int r = 0; r < 5; r++) times[r] = run(work.step, steps);
        afx_stats d = stats();
        qsort(times, 5, sizeof *times, by_value);
        size_t pool = 0, unused;
        af_device_mem_info(&pool, &unused, &unused, &unused);
        if (afx_end()) {
            printf("%-12s FAILED %s\n", works[w].name, afx_error_message());
            afx_clear_error(); // which no scope does in the plain form
            failed = 1;
        } else {
            printf(
                "%-12s %11.1f us/step  first %8.1f ms  launched/step %6.1f  compiled %3llu  from_disk %3llu"
                "  pool %7.1f MB  check %.6g\n",
                works[w].name, 1e6 * times[2], 1e3 * first,
                (double)(d.kernels_launched - c.kernels_launched) / (5 * steps),
                b.kernels_compiled - a.kernels_compiled + d.kernels_compiled - c.kernels_compiled,
                b.kernels_loaded - a.kernels_loaded + d.kernels_loaded - c.kernels_loaded, pool / 1e6, check);
        }
        fflush(stdout);
        for (int j = 0; j < 12; j++)
            if (*slots[j]) af_release_array(*slots[j]), *slots[j] = NULL;
        af_device_gc();
    }
#ifndef __cplusplus
    afx_release_function(recorded);
    af_release_array(clock_array);
#endif
    return failed;
}
