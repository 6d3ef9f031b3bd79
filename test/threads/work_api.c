#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "threads/expression.h"
#include "threads/work.h"

static af_err finish(bool right) {
    af_err error = afx_end();
    if (error || !right) fprintf(stderr, "%s\n", error ? afx_error_message() : "a result is wrong");
    return error ? error : right ? AF_SUCCESS : AF_ERR_INTERNAL;
}

static bool transforms(dim_t length) {
    af_cfloat first = {0, 0};
    afx_get_scalar(&first, afx_fft(afx_constant_complex(1, 0, 1, &length, c32), 1, 0));
    return fabs(first.real / (double)length - 1) < 1e-4;
}

static bool multiplies(void) {
    af_array ones = afx_constant(1, afx_dims(300, 300), f32);
    float first = 0;
    afx_get_scalar(&first, afx_matmul(ones, ones, AF_MAT_NONE, AF_MAT_NONE));
    return first == 300;
}

static bool factors(void) {
    float first = 0;
    afx_get_scalar(&first, afx_inverse(afx_identity(afx_dims(256, 256), f32), AF_MAT_NONE));
    return first == 1;
}

static bool convolves(dim_t images) {
    af_array ones = afx_constant(1, afx_dims(8, 8, 4, images), f32);
    float first = 0;
    afx_get_scalar(&first, afx_convolve2_nn(ones, ones, afx_dims(1, 1), afx_dims(0, 0), afx_dims(1, 1)));
    return first == 256;
}

static af_err increment(af_array *out, const af_array *in, void *user) {
    (void)user;
    out[0] = afx_add(afx_flip(in[0], 0), 1);
    return AF_SUCCESS;
}

// Threads share it, and it is never released.
static afx_function recorded_step;
static void make_recorded_step(void) {
    afx_check(afx_create_function(&recorded_step, increment, NULL, 1, 1));
}

// It does not wait for them, so that kernels are still running at exit.
static bool launches(void) {
    af_array x = afx_eval(afx_range(afx_dims(1 << 18), 0, s32));
    for (int i = 0; i < 20; i++) {
        x = afx_eval(afx_add(x, 1));
        afx_carry(x);
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, make_recorded_step);
        if (i % 2 && !afx_error()) afx_check(afx_call(recorded_step, &x, 1, &x));
    }
    return true;
}

af_err work(work_kind kind, unsigned number) {
    afx_begin();
    switch (kind) {
    case COMPILE: return finish(expression_is_right(number));
    case LAUNCH: return finish(launches());
    case PLAN_FFT: return finish(transforms(100 + number % 3000));
    case FACTOR: return finish(factors());
    case CONVOLVE: return finish(convolves(2 + number % 100));
    default: return finish(multiplies());
    }
}

// These must not call the library, since some cases are about who calls it first.
static bool backend_is(const char *name) {
    const char *chosen = getenv("AF_DEFAULT_BACKEND");
    return chosen && !strcmp(chosen, name);
}

bool work_needs_gpu(void) { return !backend_is("cpu"); }
bool work_needs_nvrtc(void) { return backend_is("cuda"); }

void *work_hold(void) {
    afx_begin();
    af_array held = afx_keep(afx_eval(afx_range(afx_dims(100), 0, s32)));
    finish(true);
    return held;
}

af_err work_use(void *held) {
    afx_begin();
    return finish(afx_sum_all(held) == 4950);
}

af_err work_release(void *held) {
    afx_begin();
    af_backend backend = AF_BACKEND_DEFAULT;
    afx_check(af_get_active_backend(&backend));
    afx_check(af_unlock_array(held));
    afx_check(af_release_array(held));
    afx_check(af_device_gc());
    afx_check(af_sync(-1));
    afx_check(af_set_backend(AF_BACKEND_CPU));
    bool right = expression_is_right(1) && transforms(64) && multiplies();
    afx_check(af_set_backend(backend));
    return finish(right);
}
