// Printing, the locale, the version and graphics.
#include "support/files.h"
#include "support/harness.h"

namespace {

std::string text_of(af_array x, int precision = 1, bool transpose = true) {
    char *output = nullptr;
    EXPECT_OK(af_array_to_string(&output, "x", x, precision, transpose));
    std::string text = output ? output : "";
    EXPECT_OK(af_free_host(output));
    return text;
}

Tensor counting(af_dtype type, Dims dims) {
    return generate(type, dims, [](dim_t i) { return Real(i); });
}

TEST(Print, GivesALineToEachRowOrColumn) {
    for (Form form : forms()) {
        Array x(counting(f32, {2, 3}), form);
        EXPECT_EQ(text_of(x), "x\n[2 3 1 1]\n    0.0     2.0     4.0 \n    1.0     3.0     5.0 \n\n");
        EXPECT_EQ(text_of(x, 0, false), "x\n[2 3 1 1]\n     0      1 \n     2      3 \n     4      5 \n\n");
    }
}

TEST(Print, ClosesEachBlockButALoneRow) {
    auto text = [](Dims dims) { return text_of(Array(counting(s32, dims)), 0); };
    EXPECT_EQ(text(0), "x\n[0 1 1 1]\n<empty>\n");
    EXPECT_EQ(text(1), "x\n[1 1 1 1]\n     0 \n");
    EXPECT_EQ(text({1, 2}), "x\n[1 2 1 1]\n     0      1 \n");
    EXPECT_EQ(text(2), "x\n[2 1 1 1]\n     0 \n     1 \n\n");
    EXPECT_EQ(text({1, 1, 2}), "x\n[1 1 2 1]\n     0 \n\n     1 \n\n\n");
    EXPECT_EQ(text({1, 1, 1, 2}), "x\n[1 1 1 2]\n     0 \n\n\n     1 \n\n\n\n");
}

TEST(Print, ShowsEveryTypeExactly) {
    auto text = [](af_dtype type, Value value) {
        return text_of(Array(column(type, {value})), 2).substr(12);
    };
    EXPECT_EQ(text(b8, 1), "       1 \n");
    EXPECT_EQ(text(s8, -128), "    -128 \n");
    EXPECT_EQ(text(u8, 255), "     255 \n");
    EXPECT_EQ(text(s16, -32768), "  -32768 \n");
    EXPECT_EQ(text(u16, 65535), "   65535 \n");
    EXPECT_EQ(text(s32, -0x1p31L), "-2147483648 \n");
    EXPECT_EQ(text(u32, 0x1p32L - 1), "4294967295 \n");
    EXPECT_EQ(text(s64, 1 - 0x1p63L), "-9223372036854775807 \n");
    EXPECT_EQ(text(u64, 0x1p64L - 1), "18446744073709551615 \n");
    EXPECT_EQ(text(f16, -2.25), "   -2.25 \n");
    EXPECT_EQ(text(f32, INFINITY), "     inf \n");
    EXPECT_EQ(text(f64, 1e22), "10000000000000000000000.00 \n");
    EXPECT_EQ(text(c32, {1.5, -2}), "       (1.50,-2.00) \n");
    EXPECT_EQ(text(c64, {0, 0.126}), "       (0.00,0.13) \n");
}

TEST(Print, ShowsTheThreePartsOfASparseMatrix) {
    Array x;
    ASSERT_OK(af_create_sparse_array(x.out(), 1, 3, Array(column(f32, {7})), Array(column(s32, {0, 1})),
                                     Array(column(s32, {2})), AF_STORAGE_CSR));
    EXPECT_EQ(text_of(x), "x\nStorage Format : AF_STORAGE_CSR\n[1 3 1 1]\n"
                          "x: Values\n[1 1 1 1]\n    7.0 \n"
                          "x: RowIdx\n[2 1 1 1]\n      0 \n      1 \n\n"
                          "x: ColIdx\n[1 1 1 1]\n      2 \n");
}

TEST(Print, WritesToStandardOutputAndKeepsANameAsText) {
    Array x(column(f32, {0.5}));
    testing::internal::CaptureStdout();
    af_err unnamed = af_print_array(x), named = af_print_array_gen("100%s %n", x, 1);
    EXPECT_EQ(testing::internal::GetCapturedStdout(),
              "No Name Array\n[1 1 1 1]\n    0.5000 \n100%s %n\n[1 1 1 1]\n    0.5 \n");
    EXPECT_OK(unnamed);
    EXPECT_OK(named);
}

TEST(Print, RefusesBadArguments) {
    Array x(column(f32, {1}));
    char *output = nullptr;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "precision", af_array_to_string(&output, "x", x, -1, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "precision", af_print_array_gen("x", x, 1 << 30));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "exp", af_array_to_string(&output, nullptr, x, 4, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "output", af_array_to_string(nullptr, "x", x, 4, true));
    EXPECT_ERROR(AF_ERR_ARG, af_print_array(nullptr));
    EXPECT_EQ(output, nullptr);
}

TEST(Locale, DoesNotChangePrinting) {
    TurkishLocale locale;
    if (!TurkishLocale::active()) GTEST_SKIP() << TurkishLocale::missing;
    EXPECT_EQ(text_of(Array(column(c32, {{1234.5, 2}}))), "x\n[1 1 1 1]\n      (1234.5,2.0) \n");
    EXPECT_TRUE(TurkishLocale::active());
}

TEST(Locale, DoesNotChangeAKernelsText) {
    TurkishLocale locale;
    if (!TurkishLocale::active()) GTEST_SKIP() << TurkishLocale::missing;
    // No other test builds this kernel. Text that the locale had changed would miss the cache on disk.
    const dim_t length = 3;
    Array x(column(f32, {1.5, -2.25, 8})), factor, product, least, sum;
    KernelCounter kernels;
    ASSERT_OK(af_constant(factor.out(), 0.125, 1, &length, f32));
    ASSERT_OK(af_mul(product.out(), x, factor, false));
    ASSERT_OK(af_minof(least.out(), product, x, false));
    ASSERT_OK(af_sum(sum.out(), least, 0));
    EXPECT_SAME(sum, column(f32, {-1.0625}));
    EXPECT_TRUE(active_backend() == AF_BACKEND_CPU || kernels.built() > 0);
}

TEST(Util, GivesSizesAndTheVersion) {
    size_t size = 0;
    for (af_dtype type : all_types()) {
        ASSERT_OK(af_get_size_of(&size, type));
        EXPECT_EQ(size, size_of(type));
    }
    EXPECT_ERROR(AF_ERR_TYPE, af_get_size_of(&size, af_dtype(15)));
    EXPECT_ERROR(AF_ERR_ARG, af_get_size_of(nullptr, f32));
    int major = 0, minor = 0, patch = -1;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "patch", af_get_version(&major, &minor, nullptr));
    EXPECT_EQ(major, 0);
    ASSERT_OK(af_get_version(&major, &minor, &patch));
    EXPECT_EQ(std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch), AF_VERSION);
    EXPECT_EQ(std::string(af_get_revision()).rfind("gpuarray-", 0), 0U);
    EXPECT_OK(af_set_enable_stacktrace(0));
}

TEST(Util, ExampleFunctionDoubles) {
    Array y;
    ASSERT_OK(af_example_function(y.out(), Array(column(f32, {1, -4})), AF_ID));
    EXPECT_SAME(y, column(f32, {2, -8}));
}

TEST(Graphics, AreUnsupported) {
    bool closed = false;
    EXPECT_ERROR_SAYING(AF_ERR_NO_GFX, "af_create_window", af_create_window(out, 640, 480, "title"));
    EXPECT_ERROR(AF_ERR_NO_GFX, af_draw_image(nullptr, nullptr, nullptr));
    EXPECT_ERROR(AF_ERR_NO_GFX, af_is_window_closed(&closed, nullptr));
}

} // namespace
