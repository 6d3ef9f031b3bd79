// What the benchmark programs share: the clock, the timing loop and the device copy that sets the pace.
#pragma once

#include <gpuarray.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
enum { ROUNDS = 7, STEPS = 10, MAX_INPUTS = 5 };

// A step builds one result or two from its job's inputs. The caller evaluates them.
typedef struct job job;
typedef afx_pair step_function(const job *j);
struct job {
    step_function *step;
    af_array in[MAX_INPUTS];
    const void *detail; // for the step
};

static inline afx_pair one(af_array result) { return (afx_pair){result, NULL}; }

static inline double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double launches(void) {
    afx_stats stats = AFX_STATS_INIT;
    afx_check(afx_get_stats(&stats));
    return (double)stats.kernels_launched;
}

static inline size_t size_of(af_dtype type) {
    size_t size = 1;
    afx_check(af_get_size_of(&size, type));
    return size;
}

// 0 for null.
static inline double bytes_of(af_array x) {
    return x ? (double)afx_get_elements(x) * (double)size_of(afx_get_type(x)) : 0;
}

static inline afx_pair evaluate(const job *j) {
    afx_pair out = j->step(j);
    // af_eval_multiple takes arrays of one type and shape.
    if (out.second && afx_get_type(out.first) == afx_get_type(out.second) &&
        afx_get_elements(out.first) == afx_get_elements(out.second))
        afx_check(af_eval_multiple(afx_arrays(out.first, out.second)));
    else if (afx_eval(out.first) && out.second)
        afx_eval(out.second);
    return out;
}

static inline int compare_times(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

typedef struct {
    double seconds, kernels; // a step
} timing;

// The median of at most ROUNDS rounds, each ending in a sync.
static inline timing time_job(const job *j, int rounds, int steps) {
    double times[ROUNDS], before = launches();
    for (int round = 0; round < rounds; round++) {
        double start = seconds();
        for (int i = 0; i < steps; i++) {
            afx_begin();
            evaluate(j);
            afx_end();
        }
        afx_check(af_sync(-1));
        times[round] = (seconds() - start) / steps;
    }
    qsort(times, (size_t)rounds, sizeof *times, compare_times);
    return (timing){times[rounds / 2], (launches() - before) / (rounds * steps)};
}

static inline afx_pair copy_step(const job *j) {
    void *source = NULL;
    afx_get_raw_ptr(&source, j->in[0]);
    return one(afx_write_array(j->in[1], source, (size_t)bytes_of(j->in[0]), afDevice));
}

// The size of a large input: 512 MiB on a GPU, else 32 MiB.
static inline dim_t large_bytes(bool gpu) { return gpu ? 1 << 29 : 1 << 25; }

// Bytes a second, read plus written, of the driver's own copy.
static inline double copy_rate(bool gpu) {
    afx_begin();
    job copy = {.step = copy_step};
    for (int i = 0; i < 2; i++) copy.in[i] = afx_eval(afx_constant(i, afx_dims(large_bytes(gpu) / 4), f32));
    time_job(&copy, 1, STEPS);
    double rate = 2 * (double)large_bytes(gpu) / time_job(&copy, ROUNDS, STEPS).seconds;
    afx_end();
    af_device_gc();
    return rate;
}

static inline bool is_size_option(const char *argument) {
    return !strcmp(argument, "--size=gpu") || !strcmp(argument, "--size=cpu");
}

static inline bool is_help_option(const char *argument) {
    return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

#define SIZE_HELP                                                                                            \
    "AF_DEFAULT_BACKEND=cpu|cuda|opencl picks the backend. The size is cpu on the CPU backend and gpu,\n"    \
    "16 times larger, on the others.\n"

// Prints the device, and settles the size from an option or, if that is null, from the backend.
static inline bool start(const char *program, const char *size_option, bool *gpu) {
    af_backend backend = AF_BACKEND_DEFAULT;
    char device[64], platform[10], toolkit[64], compute[10];
    if (!afx_check(af_get_active_backend(&backend)) ||
        !afx_check(af_device_info(device, platform, toolkit, compute))) {
        fprintf(stderr, "%s: %s\n", program, afx_error_message());
        return false;
    }
    *gpu = size_option ? !strcmp(size_option, "--size=gpu") : backend != AF_BACKEND_CPU;
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%s: %s; %s sizes\n", platform, device, *gpu ? "gpu" : "cpu");
    return true;
}

// Closes the scope of one measurement, empties the pool, and reports an error.
static inline bool finish(const char *program, const char *name) {
    bool failed = afx_end();
    if (failed) fprintf(stderr, "%s: %s: %s\n", program, name, afx_error_message());
    af_device_gc();
    return !failed;
}
