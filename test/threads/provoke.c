// What the rest of a program may do to the CUDA device under us. These make the driver report errors on
// purpose, and one takes nearly all of the card, so they run apart from the other tests.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "threads/support.h"

// The driver's functions, declared here so that the test builds without the toolkit. Each gives 0 or an
// error.
static struct {
    int (*retain)(void **context, int device);
    int (*reset)(int device);
    int (*set_current)(void *context);
    int (*synchronize)(void);
    int (*memory_info)(size_t *free, size_t *total);
    int (*alloc)(uint64_t *memory, size_t bytes);
    int (*free)(uint64_t memory);
    int (*load)(void **module, const void *image);
    int (*function)(void **function, void *module, const char *name);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
                  unsigned z, unsigned shared, void *stream, void **arguments, void **extra);
} cuda;

// With one device in sight, the driver's numbering and ours agree.
__attribute__((constructor)) static void use_one_device(void) {
    setenv("AF_DEFAULT_BACKEND", "cuda", 1);
    setenv("CUDA_VISIBLE_DEVICES", "0", 0);
}

// Makes the primary context current, as the CUDA runtime does.
static bool use_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL;
    if (!CHECK(driver)) return false;
    cuda.retain = dlsym(driver, "cuDevicePrimaryCtxRetain");
    cuda.reset = dlsym(driver, "cuDevicePrimaryCtxReset_v2");
    cuda.set_current = dlsym(driver, "cuCtxSetCurrent");
    cuda.synchronize = dlsym(driver, "cuCtxSynchronize");
    cuda.memory_info = dlsym(driver, "cuMemGetInfo_v2");
    cuda.alloc = dlsym(driver, "cuMemAlloc_v2");
    cuda.free = dlsym(driver, "cuMemFree_v2");
    cuda.load = dlsym(driver, "cuModuleLoadData");
    cuda.function = dlsym(driver, "cuModuleGetFunction");
    cuda.launch = dlsym(driver, "cuLaunchKernel");
    return CHECK(!cuda.retain(&context, 0) && !cuda.set_current(context));
}

// Kernels, and each vendor's library with its handles and plans.
static void use_everything(void) {
    computes(3);
    afx_begin();
    af_array ones = afx_constant(1, afx_dims(64, 64), f32);
    af_array csr = afx_create_sparse_array_from_dense(ones, AF_STORAGE_CSR);
    float dense = 0, sparse = 0, layer = 0;
    af_cfloat transform = {0, 0};
    afx_get_scalar(&dense, afx_matmul(ones, ones, AF_MAT_NONE, AF_MAT_NONE));
    afx_get_scalar(&sparse, afx_matmul(csr, ones, AF_MAT_NONE, AF_MAT_NONE));
    afx_get_scalar(&transform, afx_fft(ones, 1, 0));
    af_array images = afx_moddims(ones, afx_dims(4, 4, 4, 64));
    afx_get_scalar(&layer, afx_convolve2_nn(images, images, afx_dims(1, 1), afx_dims(0, 0), afx_dims(1, 1)));
    if (END_SCOPE()) CHECK(dense == 64 && sparse == 64 && transform.real == 64 && layer == 64);
}

TEST(Provoke, AnotherAllocatorHoldsMostOfTheCard) {
    size_t available = 0, total = 0;
    uint64_t held = 0;
    REQUIRE(use_driver() && !cuda.memory_info(&available, &total));
    if (available <= total / 20) SKIP("other processes hold 95% of the card already");
    REQUIRE(!cuda.alloc(&held, available - total / 20));
    use_everything();

    af_array large = NULL;
    GIVES(AF_ERR_NO_MEM, "cannot allocate", af_create_handle(&large, afx_dims((dim_t)total / 10), u8));
    afx_begin();
    afx_eval(afx_range(afx_dims((dim_t)total / 40), 0, s32));
    CHECK(afx_end() == AF_ERR_NO_MEM);
    use_everything();

    // Each of these fits only once the one before has left the cache.
    REQUIRE(!cuda.memory_info(&available, &total));
    for (dim_t percent = 60; percent < 63; percent++) {
        OK(af_create_handle(&large, afx_dims((dim_t)available / 100 * percent), u8));
        OK(af_release_array(large));
    }
    OK(af_device_gc());
    CHECK(!cuda.free(held));
}

static int round_number;

static void live_through_a_reset(int index) {
    use_everything();
    afx_begin();
    af_array stored = afx_eval(afx_range(afx_dims(1000), 0, s32)), pending = afx_add(stored, 1), out = NULL;
    af_event event = NULL;
    void *device = NULL, *pinned = NULL;
    OK(af_create_event(&event));
    OK(af_mark_event(event));
    OK(af_alloc_device_v2(&device, 100));
    OK(af_alloc_pinned(&pinned, 100));
    OK(af_sync(-1));
    meet();
    // The second time, the program has used CUDA again before we notice, and the context has its old handle.
    if (!index && CHECK(!cuda.reset(0)) && round_number) use_driver();
    meet();

    int host[1000];
    if (index % 2) use_everything();
    GIVES(AF_ERR_DEVICE, "reset", af_get_data_ptr(host, stored));
    GIVES(AF_ERR_DEVICE, "reset", af_eval(pending));
    GIVES(AF_ERR_DEVICE, "reset", af_add(&out, stored, stored, false));
    OK(af_delete_event(event));
    OK(af_free_device_v2(device));
    OK(af_free_pinned(pinned));
    END_SCOPE();
    use_everything();
}

static bool poisoned;

// The process ends with a dead context, and an owner that outlives it.
static void reset_at_exit(void) {
    af_array array = NULL;
    if (poisoned) return;
    if (af_create_handle(&array, afx_dims(100), f32) || cuda.reset(0) || af_release_array(array))
        _exit(EXIT_FAILURE);
}

TEST(Provoke, DeviceReset) {
    REQUIRE(use_driver());
    for (round_number = 0; round_number < 2; round_number++) run_threads(4, live_through_a_reset);
    use_everything();
    atexit(reset_at_exit);
}

static void meet_the_error(int index) {
    for (int i = 0; i < 2; i++) {
        afx_begin();
        afx_sum_all(afx_eval(afx_range(afx_dims(1000 + index), 0, s32)));
        af_err error = afx_end();
        CHECK_THAT(error == AF_ERR_RUNTIME && strstr(afx_error_message(), "sticky"), "gave %d: %s", error,
                   afx_error_message());
    }
    OK(af_set_backend(AF_BACKEND_CPU));
    use_everything();
}

// Last, since CUDA is of no more use to the process.
TEST(Provoke, StickyError) {
    static const char trap[] = ".version 6.0\n.target sm_50\n.address_size 64\n.entry fail() { trap; }\n";
    void *module = NULL, *function = NULL;
    af_array array = NULL;
    computes(3);
    OK(af_create_handle(&array, afx_dims(100), f32));
    REQUIRE(use_driver() && !cuda.load(&module, trap) && !cuda.function(&function, module, "fail"));
    poisoned = true;
    REQUIRE(cuda.launch(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL) || cuda.synchronize());
    run_threads(2, meet_the_error);
    OK(af_release_array(array));
}
