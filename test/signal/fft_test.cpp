// Fourier transforms.
#include "support/linear.h"

namespace {

// Odd, even and prime lengths, axes of length 1, and batches.
Shapes shapes_of_rank(int rank) {
    if (rank == 1) return {1, 2, 16, 77, 257, {12, 3}, {1, 4}, {5, 2, 3, 2}};
    if (rank == 2) return {{8, 8}, {7, 10}, {1, 9}, {6, 1, 3}, {1, 1, 2}, {5, 4, 2, 2}};
    return {{4, 4, 4}, {3, 5, 7}, {1, 6, 5}, {6, 1, 5}, {2, 3, 4, 3}};
}

Tensor resized(const Tensor &x, Dims dims) {
    return generate(x.type, dims, [&](dim_t place) {
        Dims at = dims.coordinates(place);
        return at[0] < x.dims[0] && at[1] < x.dims[1] && at[2] < x.dims[2] ? x.at(at) : Value(0);
    });
}

Tensor half_spectrum(const Tensor &x, int rank, Real factor = 1) {
    return resized(fourier(x, rank, -1, factor), x.dims.with(0, x.dims[0] / 2 + 1));
}

af_err from_real(af_array *out, af_array in, int rank, double factor = 1, Dims sizes = {0, 0, 0}) {
    if (rank == 1) return af_fft_r2c(out, in, factor, sizes[0]);
    if (rank == 2) return af_fft2_r2c(out, in, factor, sizes[0], sizes[1]);
    return af_fft3_r2c(out, in, factor, sizes[0], sizes[1], sizes[2]);
}

TEST(Fft, MatchesTheDefinition) {
    for (int rank = 1; rank <= 3; rank++)
        sweep(blas_types(), shapes_of_rank(rank), [&](af_dtype type, Dims dims, Form form) {
            for (int sign : {-1, 1}) check_fft(type, dims, rank, sign, form);
        });
}

TEST(Fft, CutsPadsAndScales) {
    Tensor x = random_tensor(c32, {6, 5, 4, 2});
    for (int rank = 1; rank <= 3; rank++)
        for (Dims sizes : {Dims(4, 7, 3), Dims(9, 2, 6)}) {
            Dims dims = x.dims;
            std::copy_n(sizes.begin(), rank, dims.begin());
            Tensor expected = fourier(resized(x, dims), rank, 1, 0.25);
            Array y;
            ASSERT_OK(any_fft(y.out(), Array(x), rank, 1, 0.25, sizes));
            EXPECT_SAME(y, expected, fft_tolerance(expected));
        }
}

TEST(Fft, ASizeOfZeroKeepsThatLengthAlone) {
    Tensor x = random_tensor(f32, {6, 5}), column = random_tensor(f32, 6);
    Tensor taller = fourier(resized(x, {8, 5}), 2, -1), wider = fourier(resized(column, {6, 5}), 2, -1);
    Tensor half = half_spectrum(resized(x, {6, 3}), 2);
    Array y;
    ASSERT_OK(af_fft2(y.out(), Array(x), 1, 8, 0));
    EXPECT_SAME(y, taller, fft_tolerance(taller));
    ASSERT_OK(af_fft2(y.out(), Array(column), 1, 0, 5));
    EXPECT_SAME(y, wider, fft_tolerance(wider));
    ASSERT_OK(af_fft2_r2c(y.out(), Array(x), 1, 0, 3));
    EXPECT_SAME(y, half, fft_tolerance(half));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "dimension 1", af_fft2(out, Array(x), 1, 8, -1));
}

TEST(Fft, TakesAFactorOutsideItsTypesRange) {
    Array y;
    ASSERT_OK(af_fft(y.out(), Array(column(f32, {0x1p100, 0})), 0x1p-160, 0));
    EXPECT_SAME(y, column(c32, {0x1p-60, 0x1p-60}));
}

TEST(Fft, FindsOneToneInLongSignals) {
    // Several passes, a prime, and more batches than a grid has rows.
    for (Dims dims : {Dims(1 << 17), Dims(65537), Dims(4, 66000)}) {
        dim_t n = dims[0], tone = n / 4 + 1;
        Tensor x =
            generate(c32, dims, [&](dim_t i) { return std::polar<Real>(1, 2 * M_PIl * (i * tone % n) / n); });
        Tensor expected = generate(c32, dims, [&](dim_t i) { return i % n == tone ? n : 0; });
        Array y;
        ASSERT_OK(af_fft(y.out(), Array(x), 1, 0));
        EXPECT_SAME(y, expected, fft_tolerance(expected)) << dims;
    }
}

TEST(Fft, InPlaceChangesOnlyItsHandle) {
    const std::array forward{af_fft_inplace, af_fft2_inplace, af_fft3_inplace};
    const std::array inverse{af_ifft_inplace, af_ifft2_inplace, af_ifft3_inplace};
    Tensor x = random_tensor(c32, {4, 3, 5, 2});
    for (int rank = 1; rank <= 3; rank++)
        for (Form form : forms()) {
            Array a(x, form), b;
            ASSERT_OK(af_retain_array(b.out(), a));
            ASSERT_OK(forward.at(rank - 1)(a, 0.5));
            EXPECT_SAME(b, x);
            ASSERT_OK(inverse.at(rank - 1)(b, 1));
            Tensor first = fourier(x, rank, -1, 0.5), second = fourier(x, rank, 1);
            EXPECT_SAME(a, first, fft_tolerance(first));
            EXPECT_SAME(b, second, fft_tolerance(second));
        }
}

TEST(RealFft, KeepsHalfTheRows) {
    for (int rank = 1; rank <= 3; rank++)
        sweep({f32, f64}, shapes_of_rank(rank), [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_tensor(type, dims), expected = half_spectrum(x, rank);
            check(
                form, {x}, [&](af_array *out, const af_array *in) { return from_real(out, in[0], rank); },
                {expected}, fft_tolerance(expected));
        });
}

TEST(RealFft, PadsAndScales) {
    Tensor x = random_tensor(f32, {5, 6, 2}), expected = half_spectrum(resized(x, {8, 3, 2}), 2, 0.5);
    Array y;
    ASSERT_OK(from_real(y.out(), Array(x), 2, 0.5, {8, 3}));
    EXPECT_SAME(y, expected, fft_tolerance(expected));
}

TEST(RealFft, InverseGivesTheSignalBackAndKeepsItsInput) {
    const std::array inverse{af_fft_c2r, af_fft2_c2r, af_fft3_c2r};
    for (int rank = 1; rank <= 3; rank++)
        sweep({f32, f64}, shapes_of_rank(rank), [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_tensor(type, dims);
            double factor = 1;
            for (int d = 0; d < rank; d++) factor /= static_cast<double>(dims[d]);
            check(
                form, {half_spectrum(x, rank)},
                [&](af_array *out, const af_array *in) {
                    return inverse.at(rank - 1)(out, in[0], factor, dims[0] % 2);
                },
                {x}, fft_tolerance(x));
        });
}

TEST(RealFft, InverseOfAnySpectrumIsTheRealPart) {
    const std::array inverse{af_fft_c2r, af_fft2_c2r, af_fft3_c2r};
    Tensor x = random_tensor(c32, {5, 4, 3});
    for (int rank = 1; rank <= 3; rank++)
        for (dim_t rows : {8, 9}) {
            // A missing row adds as much to the real part as its conjugate does.
            Tensor doubled = resized(x, x.dims.with(0, rows));
            for (dim_t i = 0; i < doubled.size(); i++)
                if (i % rows && 2 * (i % rows) != rows) doubled[i] *= 2;
            Tensor whole = fourier(doubled, rank, 1);
            Tensor expected = generate(f32, whole.dims, [&](dim_t i) { return whole[i].real(); });
            Array y;
            ASSERT_OK(inverse.at(rank - 1)(y.out(), Array(x), 1, rows % 2));
            EXPECT_SAME(y, expected, fft_tolerance(expected));
        }
}

// The CPU takes the later axes of a transform this large in strips, and these leave a part of one over.
TEST(Fft, MatchesTheDefinitionWhenLarge) {
    check_fft(c32, {35, 31, 32, 2}, 3, 1, Form::offset);
    for (auto [rank, dims] : {std::pair{2, Dims(181, 182)}, {3, Dims(38, 30, 29)}}) {
        Tensor x = random_tensor(sample({f32, f64}).back(), dims), expected = half_spectrum(x, rank);
        Array y, back;
        ASSERT_OK(from_real(y.out(), Array(x), rank));
        EXPECT_SAME(y, expected, fft_tolerance(expected));
        ASSERT_OK((rank == 2 ? af_fft2_c2r : af_fft3_c2r)(back.out(), y, 1.0 / x.size(), dims[0] % 2));
        EXPECT_SAME(back, x, fft_tolerance(x));
    }
}

TEST(Fft, WorksWithAnyPlanCacheSize) {
    for (size_t size : {0, 1, 8}) {
        ASSERT_OK(af_set_fft_plan_cache_size(size));
        for (dim_t length : {16, 77, 16, 16}) check_fft(c32, length, 1, -1, Form::packed);
    }
}

TEST(Fft, OfNothingIsNothing) {
    Array empty(Tensor(f32, 0)), y;
    ASSERT_OK(af_fft2(y.out(), empty, 2, 4, 4));
    EXPECT_EQ(y.dims().count(), 0);
    ASSERT_OK(af_fft_r2c(y.out(), empty, 1, 0));
    EXPECT_EQ(y.dims().count(), 0);
    ASSERT_OK(af_fft3_c2r(y.out(), empty, 1, true));
    EXPECT_EQ(y.dims().count(), 0);
    EXPECT_OK(af_ifft_inplace(empty, 1));
}

TEST(Fft, RefusesBadArguments) {
    Array real(Tensor(f32, 8)), pairs(Tensor(c32, {8, 2}));
    for (af_dtype type : {s32, b8, f16}) EXPECT_ERROR(AF_ERR_TYPE, af_fft(out, Array(Tensor(type, 8)), 1, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "2 dimensions", af_fft2(out, real, 1, 0, 0));
    EXPECT_ERROR(AF_ERR_SIZE, af_ifft3(out, pairs, 1, 0, 0, 0));
    EXPECT_ERROR(AF_ERR_TYPE, af_fft_inplace(real, 1));
    EXPECT_ERROR(AF_ERR_TYPE, af_fft_r2c(out, pairs, 1, 0));
    EXPECT_ERROR(AF_ERR_TYPE, af_fft_c2r(out, real, 1, false));
    EXPECT_ERROR(AF_ERR_SIZE, af_fft2(out, pairs, 1, dim_t{1} << 40, dim_t{1} << 40));
    EXPECT_ERROR(AF_ERR_ARG, af_fft(nullptr, real, 1, 0));
}

} // namespace
