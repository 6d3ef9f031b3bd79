// CLBlast and VkFFT on an OpenCL device of CPU type, where each of their kernels takes seconds to compile.
#include "support/linear.h"

extern "C" bool force_gpu_libraries();
extern "C" dim_t limit_clblast_copies(dim_t elements);

namespace {

class GpuLibraries : public testing::Test {
    void SetUp() override {
        if (af_set_backend(AF_BACKEND_OPENCL) != AF_SUCCESS) GTEST_SKIP() << last_error();
        if (!force_gpu_libraries()) GTEST_SKIP() << "blas.opencl and fft.opencl cover them on this device";
    }
};

TEST_F(GpuLibraries, MultiplyAMatrixByAVector) {
    check_product(f32, AF_MAT_NONE, {5, 7}, AF_MAT_NONE, {7, 1}, Form::strided);
    check_product(c32, AF_MAT_CTRANS, {7, 5}, AF_MAT_NONE, {7, 1}, Form::offset);

    Tensor a = random_integers(f32, {3, 4}), x = random_integers(f32, 4);
    Array y(column(f32, {NAN, NAN, NAN}), Form::offset);
    float one = 1, zero = 0;
    ASSERT_OK(af_gemm(y.address(), AF_MAT_NONE, AF_MAT_NONE, &one, Array(a), Array(x), &zero));
    EXPECT_SAME(y, product(a, x));
}

TEST_F(GpuLibraries, MultiplyMatrices) {
    check_product(f32, AF_MAT_NONE, {5, 7}, AF_MAT_NONE, {7, 3}, Form::offset);
    check_product(f32, AF_MAT_NONE, {5, 7, 2, 3}, AF_MAT_NONE, {7, 3, 1, 3}, Form::strided);
}

TEST_F(GpuLibraries, MultiplyInPartsWhatClblastCannotCount) {
    dim_t before = limit_clblast_copies(dim_t{3} * 128 * 128);
    for (Dims mnk : {Dims(301, 30, 31), Dims(30, 301, 31), Dims(30, 31, 301)}) {
        dim_t m = mnk[0], n = mnk[1], k = mnk[2];
        check_product(f32, AF_MAT_NONE, {m, k, 2}, AF_MAT_NONE, {k, n, 2}, Form::packed);
        check_product(f32, AF_MAT_TRANS, {k, m}, AF_MAT_TRANS, {n, k}, Form::offset);
    }
    limit_clblast_copies(before);
}

TEST_F(GpuLibraries, Transform) {
    // Twice, so that one plan meets other buffers.
    for (Form form : {Form::packed, Form::offset}) check_fft(c32, {12, 3}, 1, -1, form);
    check_fft(c32, {1, 6, 5, 2}, 3, 1, Form::packed);
    check_fft(c32, 37, 1, 1, Form::packed);
}

} // namespace
