// af/cuda.h. examples/sharing/cuda_stream.c runs a kernel of the user's as well.
#define AF_DEFINE_CUDA_TYPES
#include <af/cuda.h>

#include <dlfcn.h>

#include "threads/support.h"

enum { COUNT = 1 << 24, NON_BLOCKING = 1 };

// Declared here so that the test builds without the toolkit.
static struct {
    int (*create)(cudaStream_t *stream, unsigned flags);
    int (*destroy)(cudaStream_t stream);
    int (*fill)(void *memory, unsigned value, size_t count, cudaStream_t stream);
} cuda;

// Computing makes the primary context current.
static bool use_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    cuda.create = dlsym(driver, "cuStreamCreate");
    cuda.destroy = dlsym(driver, "cuStreamDestroy_v2");
    cuda.fill = dlsym(driver, "cuMemsetD32Async");
    return computes(1);
}

static af_array filled_on(cudaStream_t stream, unsigned value) {
    af_array x = afx_eval(afx_range(afx_dims(COUNT), 0, u32));
    void *memory = NULL;
    if (OK(af_get_device_ptr(&memory, x))) CHECK(!cuda.fill(memory, value, COUNT, stream));
    OK(af_unlock_array(x));
    return x;
}

static af_array shared;

static void read_shared(int index) {
    double sum = 0;
    OK(af_sum_all(&sum, NULL, shared));
    CHECK_THAT(sum == 3.0 * COUNT, "thread %d has %g", index, sum);
}

TEST(Cuda, TheUsersWorkOnOurStreamIsInOrder) {
    cudaStream_t stream = NULL;
    REQUIRE(use_driver() && OK(afcu_get_stream(&stream, 0)));
    afx_begin();
    shared = filled_on(stream, 3);
    run_threads(2, read_shared);
    END_SCOPE();
}

TEST(Cuda, KernelsAndLibrariesRunOnTheUsersStream) {
    REQUIRE(use_driver());
    for (int round = 0; round < 3; round++) {
        cudaStream_t users = NULL, shown = NULL;
        if (round) REQUIRE(!cuda.create(&users, NON_BLOCKING));
        OK(afx_set_cuda_stream(users));
        CHECK(OK(afcu_get_stream(&shown, 0)) && shown == users);
        afx_begin();
        shared = filled_on(users, 3);
        af_array square = afx_cast(afx_moddims(shared, afx_dims(4096, 4096)), f32);
        af_array product = afx_matmul(square, square, AF_MAT_NONE, AF_MAT_NONE),
                 spectrum = afx_fft(square, 1, 0);
        OK(afx_unset_cuda_stream());
        // Its work goes on, but the library may no longer name it.
        if (round) CHECK(!cuda.destroy(users));
        run_threads(2, read_shared);
        CHECK(afx_min_all(product) == 9 * 4096 && afx_max_all(afx_abs(spectrum)) == 3 * 4096);
        END_SCOPE();
    }
}

// TF32 has 10 bits of fraction.
static double product_with_small_bit(void) {
    afx_begin();
    af_array a = afx_constant(1 + 0x1p-14, afx_dims(512, 512), f32),
             one = afx_identity(afx_dims(512, 512), f32);
    double excess = afx_max_all(afx_matmul(a, one, AF_MAT_NONE, AF_MAT_NONE)) - 1;
    END_SCOPE();
    return excess;
}

// Each result has one term that is not zero: the filters pass each channel on through their middle tap.
static double layer_with_small_bit(void) {
    afx_begin();
    af_array x = afx_constant(1 + 0x1p-14, afx_dims(32, 32, 64, 16), f32);
    af_array middle = afx_eq(afx_iota(afx_dims(3, 3), afx_dims(1), s32), 4);
    af_array filters =
        afx_mul(afx_moddims(afx_identity(afx_dims(64, 64), f32), afx_dims(1, 1, 64, 64)), middle);
    double excess =
        afx_max_all(afx_convolve2_nn(x, filters, afx_dims(1, 1), afx_dims(1, 1), afx_dims(1, 1))) - 1;
    END_SCOPE();
    return excess;
}

static bool keep_small_bit(double expected) {
    return product_with_small_bit() == expected && layer_with_small_bit() == expected;
}

TEST(Cuda, ProductsAndLayersAreTrueF32UnlessAsked) {
    char name[64], platform[64], toolkit[64], compute[10];
    CHECK(keep_small_bit(0x1p-14));
    OK(af_device_info(name, platform, toolkit, compute));
    if (compute[0] < '8' && compute[1] == '.') SKIP("this card has no TF32");
    OK(afcu_cublasSetMathMode(CUBLAS_TF32_TENSOR_OP_MATH));
    CHECK(keep_small_bit(0));
    OK(afcu_cublasSetMathMode(CUBLAS_DEFAULT_MATH));
    CHECK(keep_small_bit(0x1p-14));
    GIVES(AF_ERR_ARG, "mode", afcu_cublasSetMathMode(7));
}

TEST(Cuda, NativeIdsGoBothWays) {
    int native = -1, device = -1;
    CHECK(OK(afcu_get_native_id(&native, 0)) && OK(afcu_set_native_id(native)));
    CHECK(OK(af_get_device(&device)) && device == 0);
    GIVES(AF_ERR_ARG, "nativeid", afcu_set_native_id(-1));
}
