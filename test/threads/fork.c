// In a forked child the CPU backend works, and the GPU that the parent used gives a clear error.
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "threads/expression.h"
#include "threads/support.h"

static af_backend parents_backend;
static af_array on_cpu, on_parents;

// Large enough for the team of threads, and for those of the BLAS and FFT libraries.
static void use_everything(void) {
    afx_begin();
    af_array ones = afx_eval(afx_constant(1, afx_dims(512, 512), f32));
    float product = 0;
    af_cfloat transform = {0, 0};
    afx_get_scalar(&product, afx_matmul(ones, ones, AF_MAT_NONE, AF_MAT_NONE));
    afx_get_scalar(&transform, afx_fft2(ones, 1, 0, 0));
    double sum = afx_sum_all(afx_eval(afx_add(ones, ones)));
    double determinant = afx_det(afx_identity(afx_dims(256, 256), f32));
    if (END_SCOPE())
        CHECK(determinant == 1 && product == 512 && transform.real == 512 * 512 && sum == 2 * 512 * 512);
}

// NVIDIA's OpenCL has threads of its own. If one holds a lock at the fork, the driver's exit handler hangs in
// the child, so docs/reliability.md asks for _exit() there.
static bool skips_handlers;

static void end_child(void) {
    if (skips_handlers) _exit(test_failed());
}

static void grandchild(void) {
    computes(5);
    end_child();
}

static void child(void) {
    double sum = 0, imaginary = 0;
    af_array fresh = NULL;
    if (parents_backend != AF_BACKEND_CPU) {
        GIVES(AF_ERR_RUNTIME, "fork", af_sum_all(&sum, &imaginary, on_parents));
        GIVES(AF_ERR_RUNTIME, "fork", af_create_array(&fresh, &sum, afx_dims(1), s64));
    }
    OK(af_release_array(on_parents));
    OK(af_device_gc());
    OK(af_set_backend(AF_BACKEND_CPU));
    OK(af_sum_all(&sum, &imaginary, on_cpu));
    CHECK(sum == 4950);
    use_everything();
    passes_in_child(grandchild);
    end_child();
}

static af_array make_array(af_backend backend) {
    OK(af_set_backend(backend));
    use_everything();
    afx_begin();
    af_array array = afx_keep(afx_eval(afx_range(afx_dims(100), 0, s32)));
    END_SCOPE();
    return array;
}

static void with_arrays(int threads, void (*body)(int)) {
    parents_backend = backend_in_use();
    on_cpu = make_array(AF_BACKEND_CPU);
    on_parents = make_array(parents_backend);
    run_threads(threads, body);
    use_everything();
    OK(af_release_array(on_cpu));
    OK(af_release_array(on_parents));
}

static atomic_bool done;

// The others are in the midst of calls on both backends, of which the CPU's take every kind of lock.
static void fork_or_work(int index) {
    if (!index) {
        for (int i = 0; i < (quick() ? 4 : 10) && passes_in_child(child);) i++;
        done = true;
    }
    if (index > 1) OK(af_set_backend(AF_BACKEND_CPU));
    for (unsigned number = 0; !done; number++) {
        if (index < 3) use_everything();
        afx_begin();
        bool right = expression_is_right(index > 1 ? number : 0);
        if (number % 8 == 0) afx_check(af_device_gc());
        if (END_SCOPE()) CHECK(right);
    }
}

static void fork_once(int index) { CHECK_THAT(passes_in_child(child), "thread %d", index); }

TEST(Fork, AfterUse) { with_arrays(1, fork_once); }
TEST(Fork, FromSeveralThreadsAtOnce) { with_arrays(3, fork_once); }

TEST(Fork, WhileOtherThreadsWork) {
    char name[64] = "";
    OK(af_device_info(name, NULL, NULL, NULL));
    skips_handlers = backend_in_use() == AF_BACKEND_OPENCL && strstr(name, "NVIDIA");
    with_arrays(5, fork_or_work);
}

enum { SIDE = 96, FLUSHERS = 3 };
static af_array product;

static void finish_the_product(void) {
    double sum = 0, imaginary = 0;
    OK(af_sync(-1));
    if (OK(af_sum_all(&sum, &imaginary, product))) CHECK(sum == SIDE * SIDE);
}

// One thread has claimed the chain, and pauses between its products, which are complex so that they go to
// OpenBLAS. Another waits for that claim.
static void fork_or_flush(int index) {
    OK(af_set_backend(AF_BACKEND_CPU));
    for (int round = quick() ? 4 : 20; round > 0; round--) {
        afx_begin();
        if (!index) {
            af_array same = afx_eval(afx_identity(afx_dims(SIDE, SIDE), c32));
            product = afx_eval(afx_constant(1, afx_dims(SIDE, SIDE), c32));
            for (int i = 0; i < 30; i++) product = afx_matmul(same, product, AF_MAT_NONE, AF_MAT_NONE);
        }
        meet();
        if (index)
            finish_the_product();
        else if (!usleep(100 * round))
            passes_in_child(finish_the_product);
        meet();
        END_SCOPE();
    }
}

TEST(Fork, InTheMidstOfAFlush) {
    if (backend_in_use() != AF_BACKEND_CPU) SKIP("a GPU does not survive fork");
    run_threads(FLUSHERS, fork_or_flush);
}
